/* Prints the most multiply-adds that one core does in a CPU second, on bytes and then on floats, with
   nothing to load or store. Build it for the machine that it runs on. */
#include <stdio.h>
#include <time.h>

#if defined(__aarch64__) && defined(__ARM_FEATURE_DOTPROD)
#define WIDTH 16
#define REGISTER "w"
#define BYTES(sum) __asm__ volatile("sdot %0.4s, %1.16b, %1.16b" : "+w"(sum) : "w"(factor));
#define FLOATS(sum) __asm__ volatile("fmla %0.4s, %1.4s, %1.4s" : "+w"(sum) : "w"(factor));
#elif defined(__AVX2__) && defined(__FMA__)
#define REGISTER "x"
#define FLOATS(sum) __asm__ volatile("vfmadd231ps %1, %1, %0" : "+x"(sum) : "x"(factor));
#if defined(__AVX512VNNI__)
#define WIDTH 64
#define BYTES(sum) __asm__ volatile("vpdpbusd %1, %1, %0" : "+x"(sum) : "x"(factor));
#elif defined(__AVXVNNI__)
#define WIDTH 32
#define BYTES(sum) __asm__ volatile("%{vex%} vpdpbusd %1, %1, %0" : "+x"(sum) : "x"(factor));
#else
#define WIDTH 32
#define BYTES(sum)                                                                  \
    __asm__ volatile("vpmaddubsw %2, %2, %1; vpmaddwd %2, %1, %1; vpaddd %1, %0, %0" \
                     : "+x"(sum), "=&x"(products) : "x"(factor));
#endif
#else
#error "this processor's vector instructions are not known"
#endif

typedef float vector __attribute__((vector_size(WIDTH)));

/* Enough independent sums to hide each instruction's latency. */
#define SUMS 12
#define EACH(DO) DO(a) DO(b) DO(c) DO(d) DO(e) DO(f) DO(g) DO(h) DO(i) DO(j) DO(k) DO(l)
#define DECLARE(sum) vector sum = {0}; __asm__ volatile("" : "+" REGISTER(sum));
#define ROUNDS 1000000

#define PRINT_BEST_RATE(STEP, LANES)                                                  \
    {                                                                                 \
        double best = 0;                                                              \
        for (int attempt = 0; attempt < 100; attempt++) {                             \
            clock_t start = clock();                                                  \
            vector factor = {0}, products;                                            \
            EACH(DECLARE)                                                             \
            for (int round = 0; round < ROUNDS; round++) { EACH(STEP) }               \
            double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;              \
            double rate = (double)ROUNDS * SUMS * (LANES) / seconds;                  \
            best = rate > best ? rate : best;                                         \
        }                                                                             \
        printf("%.0f\n", best);                                                       \
    }

int main(void) {
    PRINT_BEST_RATE(BYTES, WIDTH)
    PRINT_BEST_RATE(FLOATS, WIDTH / 4)
}
