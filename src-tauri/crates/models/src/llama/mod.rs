//! Text from a GGUF model through llama.cpp, under a grammar. It always takes the likeliest token.

mod template;

use std::num::NonZeroU32;
use std::path::Path;
use std::sync::LazyLock;
use std::time::Instant;

use anyhow::{Context, Result, anyhow};
use helix_bg_core::hash;
use helix_bg_core::model::OutOfTime;
use llama_cpp_2::LogOptions;
use llama_cpp_2::context::LlamaContext;
use llama_cpp_2::context::params::LlamaContextParams;
use llama_cpp_2::llama_backend::LlamaBackend;
use llama_cpp_2::llama_batch::LlamaBatch;
use llama_cpp_2::model::LlamaModel;
use llama_cpp_2::model::params::LlamaModelParams;
use llama_cpp_2::sampling::LlamaSampler;
use llama_cpp_2::token::LlamaToken;
use llama_cpp_2::token::data_array::LlamaTokenDataArray;

pub use template::Frame;

use crate::status::HAS_METAL;

/// The clock is read between batches. One that is larger than the context's `n_batch` aborts the process.
const BATCH_TOKENS: usize = 128;
/// Beyond that, generating waits on memory and only heats the machine.
const MOST_THREADS: usize = 4;

fn backend() -> Result<&'static LlamaBackend> {
    static BACKEND: LazyLock<Result<LlamaBackend, String>> = LazyLock::new(|| {
        // Before the backend starts, as Metal prints its devices then.
        llama_cpp_2::send_logs_to_tracing(LogOptions::default().with_logs_enabled(false));
        LlamaBackend::init().map_err(|error| error.to_string())
    });
    BACKEND.as_ref().map_err(|error| anyhow!("{error}"))
}

/// Names the model without reading it.
pub fn key(path: &Path) -> String {
    let file = path.metadata().ok().map(|file| (file.len(), file.modified().ok()));
    format!("gguf-{}", hash::hex([format!("{:?} {file:?}", path.file_name())]))
}

pub fn load(path: &Path) -> Result<LlamaModel> {
    tracing::info!("loading {}", path.display());
    let params = LlamaModelParams::default().with_n_gpu_layers(if HAS_METAL { 999 } else { 0 });
    LlamaModel::load_from_file(backend()?, path, &params)
        .map_err(|_| anyhow!("{}: llama.cpp cannot load it. It may be cut short or too new", path.display()))
}

/// Only a [`Frame`] may hold control tokens. In a note, `<|im_end|>` is ten characters.
pub fn plain(model: &LlamaModel, text: &str) -> Vec<LlamaToken> {
    model.vocab().tokenize(text.as_bytes(), false, false)
}

/// The model, with what it has read so far.
pub struct Reader<'a> {
    model: &'a LlamaModel,
    context: LlamaContext<'a>,
    batch: LlamaBatch<'static>,
    read: Vec<LlamaToken>,
}

pub struct Written {
    /// Unfinished if the tokens ran out before the grammar's end.
    pub text: String,
    /// The tokens that went through the model, of both the prompt and the text.
    pub evaluated: usize,
}

impl<'a> Reader<'a> {
    pub fn new(model: &'a LlamaModel, tokens: usize) -> Result<Self> {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let threads = (cores / 2).clamp(1, MOST_THREADS) as i32;
        let params = LlamaContextParams::default()
            .with_n_ctx(NonZeroU32::new(tokens.max(BATCH_TOKENS) as u32))
            .with_n_batch(BATCH_TOKENS as u32)
            .with_n_ubatch(BATCH_TOKENS as u32)
            .with_n_threads(threads)
            .with_n_threads_batch(threads);
        let context = model.new_context(backend()?, params).context("llama.cpp cannot start the model")?;
        Ok(Self { model, context, batch: LlamaBatch::new(BATCH_TOKENS, 1), read: Vec::new() })
    }

    pub fn capacity(&self) -> usize {
        self.context.n_ctx() as usize
    }

    /// What `prompt` shares with the start of the last one is not evaluated again.
    pub fn write(
        &mut self,
        prompt: &[LlamaToken],
        grammar: &str,
        most: usize,
        deadline: Instant,
    ) -> Result<Written> {
        let in_time = || if Instant::now() < deadline { Ok(()) } else { Err(OutOfTime) };
        let mut grammar = LlamaSampler::grammar(self.model, grammar, "root").context("a bad grammar")?;
        let shared = self.rewind_for(prompt);
        for batch in prompt[shared..].chunks(BATCH_TOKENS) {
            in_time()?;
            self.read(batch)?;
        }
        let (vocab, mut text) = (self.model.vocab(), Vec::new());
        for _ in 0..most {
            in_time()?;
            let Some(token) = self.likeliest(&mut grammar).filter(|&token| !vocab.is_eog(token)) else {
                break;
            };
            grammar.accept(token);
            text.extend(vocab.token_to_piece(token, false, None));
            self.read(&[token])?;
        }
        Ok(Written { text: String::from_utf8_lossy(&text).into_owned(), evaluated: self.read.len() - shared })
    }

    /// Forgets all but the start of `prompt`, and returns that start's length.
    fn rewind_for(&mut self, prompt: &[LlamaToken]) -> usize {
        // The last token is read in any case, as that is what predicts the next.
        let known = self.read.iter().zip(&prompt[..prompt.len().saturating_sub(1)]);
        let mut shared = known.take_while(|(read, wanted)| read == wanted).count();
        // A recurrent model cannot forget a part.
        if !self.context.clear_kv_cache_seq(Some(0), Some(shared as u32), None).unwrap_or(false) {
            self.context.clear_kv_cache();
            shared = 0;
        }
        self.read.truncate(shared);
        shared
    }

    fn read(&mut self, tokens: &[LlamaToken]) -> Result<()> {
        self.batch.clear();
        for (at, &token) in tokens.iter().enumerate() {
            self.batch.add(token, (self.read.len() + at) as i32, &[0], at + 1 == tokens.len())?;
        }
        self.context.decode(&mut self.batch).context("llama.cpp cannot run the model")?;
        self.read.extend(tokens);
        Ok(())
    }

    /// The likeliest next token that the grammar allows. Accepting any other would abort the process.
    fn likeliest(&self, grammar: &mut LlamaSampler) -> Option<LlamaToken> {
        let candidates = || self.context.candidates_ith(self.batch.n_tokens() - 1);
        let mut allowed = |mut tokens: LlamaTokenDataArray| {
            tokens.apply_sampler(grammar);
            let allowed = tokens.data.into_iter().filter(|token| token.logit().is_finite());
            allowed.max_by(|a, b| a.logit().total_cmp(&b.logit())).map(|token| token.id())
        };
        // Matching the whole vocabulary against a grammar costs more than running the model.
        let favourite = candidates().max_by(|a, b| a.logit().total_cmp(&b.logit()));
        allowed(LlamaTokenDataArray::from_iter(favourite, false))
            .or_else(|| allowed(LlamaTokenDataArray::from_iter(candidates(), false)))
    }
}
