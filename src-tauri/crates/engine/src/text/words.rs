//! Splits text into words, and words into stems.

use std::sync::LazyLock;

use rust_stemmers::{Algorithm, Stemmer};

/// Runs of letters, digits and `_`, each with its byte offset.
pub fn words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_')
        .filter(|word| !word.is_empty())
        .map(move |word| (word.as_ptr() as usize - text.as_ptr() as usize, word))
}

/// The lower-case English stem.
pub fn stem(word: &str) -> String {
    static ENGLISH: LazyLock<Stemmer> = LazyLock::new(|| Stemmer::create(Algorithm::English));
    ENGLISH.stem(&word.to_lowercase()).into_owned()
}

/// Whether a lower-case word is an English function word.
pub fn is_stop_word(word: &str) -> bool {
    const WORDS: &str = "a about after all also an and any are as at be because been before being both but by can \
        could did do does each every for from had has have he her here his how i if in into is it its just may me \
        more most must my no nor not of on once only or other our out over s she should so some such t than that \
        the their them then there these they this those through to too under until up us very was we were what \
        when where which while who why will with would you your";
    static SET: LazyLock<rustc_hash::FxHashSet<&str>> = LazyLock::new(|| WORDS.split_whitespace().collect());
    SET.contains(word)
}

/// The stems of the words that carry meaning, in order.
pub fn terms(text: &str) -> Vec<String> {
    words(text).filter(|(_, word)| !is_stop_word(&word.to_lowercase())).map(|(_, word)| stem(word)).collect()
}
