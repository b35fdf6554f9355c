//! The notes that match a build's error or the user's prompt.
//!
//! With no model at hand, a note must share an unusual name, a phrase or most words with one line of it.

use std::cmp::Reverse;

use helix_bg_text::sentences::sentences;
use helix_bg_text::words::{self, is_stop_word};
use rustc_hash::FxHashMap;

use super::{Prepared, Scope, WORD};
use crate::recall::quote::Served;
use crate::recall::table::Key;

/// A word in more notes than this points at none of them.
const MOST_NOTES_A_WORD: usize = 64;
/// A name in more notes than this needs a second word beside it.
const MOST_NOTES_A_NAME: usize = 4;
/// These three bound the hook's time.
const MOST_WORDS_A_LINE: usize = 24;
const MOST_WORDS: usize = 48;
const MOST_LOOKED_AT: usize = 8;
/// What is asked for comes first, and the rest is mostly pasted.
const LONGEST_PROMPT_BYTES: usize = 2000;
/// Every failure has these.
const ERROR_WORDS: [&str; 10] =
    ["error", "errors", "failed", "failure", "fatal", "exit", "code", "line", "file", "src"];

/// A word of a line.
struct Clue<'a> {
    word: &'a str,
    /// How many notes have it.
    notes: usize,
}

impl Prepared {
    /// The notes that match any of `lines`, best first, among those that are `wanted`.
    pub fn about_error(
        &self,
        lines: &[&str],
        scope: &Scope,
        wanted: impl Fn(&Served) -> bool,
    ) -> Vec<Served> {
        self.matching(lines, scope, matches_error).into_iter().filter(wanted).collect()
    }

    /// The same for what the user asks. The agent has the notes that it always loads, so those need a warning.
    pub fn about_prompt(&self, prompt: &str, scope: &Scope, wanted: impl Fn(&Served) -> bool) -> Vec<Served> {
        let prompt = &prompt[..prompt.floor_char_boundary(LONGEST_PROMPT_BYTES)];
        let lines: Vec<&str> = sentences(prompt).into_iter().map(|range| &prompt[range]).collect();
        let adds = |note: &Served| note.card.is_reference || note.warnings.iter().any(|w| w.is_certain());
        self.matching(&lines, scope, matches_prompt).into_iter().filter(adds).filter(wanted).collect()
    }

    fn matching(&self, lines: &[&str], scope: &Scope, matches: fn(&[Clue], &[&str]) -> bool) -> Vec<Served> {
        let mut weights: FxHashMap<u32, usize> = FxHashMap::default();
        let mut clues: Vec<Vec<Clue>> = Vec::new();
        let mut allowance = MOST_WORDS;
        for line in lines {
            let clue = |word| {
                let rows = self.notes.find(Key::new(WORD, word));
                let notes = rows.len();
                for row in rows.take(if notes <= MOST_NOTES_A_WORD { notes } else { 0 }) {
                    *weights.entry(row).or_default() += (2 * MOST_NOTES_A_WORD / notes).ilog2() as usize;
                }
                Clue { word, notes }
            };
            let line: Vec<Clue> = words(line).take(allowance.min(MOST_WORDS_A_LINE)).map(clue).collect();
            allowance -= line.len();
            clues.push(line);
        }
        let mut rows: Vec<(u32, usize)> = weights.into_iter().collect();
        rows.sort_unstable_by_key(|&(row, weight)| (Reverse(weight), row));
        let cards = rows.iter().take(4 * MOST_LOOKED_AT).filter_map(|&(row, _)| self.notes.row(row));
        let is_match = |text: &str| {
            let text: Vec<&str> = words::words(text).map(|(_, word)| word).collect();
            clues.iter().any(|line| matches(line, &text))
        };
        cards
            .filter(|card| scope.includes(&card.project))
            .take(MOST_LOOKED_AT)
            .filter(|card| is_match(&card.text))
            .filter_map(|card| self.serve(card))
            .collect()
    }
}

/// The words that can tell one error from another.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    words::words(text).map(|(_, word)| word).filter(|word| is_telling(word))
}

fn is_telling(word: &str) -> bool {
    let is_common = |word: &str| is_stop_word(word) || ERROR_WORDS.contains(&word);
    let has_capital = word.bytes().any(|byte| byte.is_ascii_uppercase());
    word.len() > 2
        && !word.bytes().all(|byte| byte.is_ascii_digit())
        && !if has_capital { is_common(&word.to_ascii_lowercase()) } else { is_common(word) }
}

fn matches_error(line: &[Clue], text: &[&str]) -> bool {
    let shared = shared(line, text);
    let has_name = |clue: &&Clue| is_name(clue.word) && (clue.notes <= MOST_NOTES_A_NAME || shared.len() > 2);
    shared.iter().any(has_name)
        || has_most(line, &shared, text)
        || (shared.len() >= 2 && has_phrase(line, text, line.len().clamp(2, 4)))
}

/// People choose their words more freely than compilers, so what is shared must include a rare word.
fn matches_prompt(line: &[Clue], text: &[&str]) -> bool {
    let shared = shared(line, text);
    let mut rare = shared.iter().filter(|clue| clue.notes <= MOST_NOTES_A_NAME).peekable();
    // A product's name, such as `GitHub`, is mentioned in passing.
    let is_identifier = |word: &str| word.contains('_') || word.starts_with(char::is_lowercase);
    rare.peek().is_some()
        && (rare.any(|clue| is_name(clue.word) && is_identifier(clue.word))
            || has_most(line, &shared, text)
            || has_phrase(line, text, 4))
}

fn shared<'a>(line: &'a [Clue<'a>], text: &[&str]) -> Vec<&'a Clue<'a>> {
    line.iter().filter(|clue| text.iter().any(|word| word.eq_ignore_ascii_case(clue.word))).collect()
}

/// A long note holds most of any line's words by chance.
fn has_most(line: &[Clue], shared: &[&Clue], text: &[&str]) -> bool {
    shared.len() >= 3 && shared.len() * 3 >= line.len() * 2 && text.len() <= 40 * shared.len()
}

fn has_phrase(line: &[Clue], text: &[&str], length: usize) -> bool {
    let text: Vec<&str> = text.iter().copied().filter(|word| is_telling(word)).collect();
    let is_same = |a: &[Clue], b: &[&str]| a.iter().zip(b).all(|(a, b)| a.word.eq_ignore_ascii_case(b));
    line.windows(length).any(|phrase| text.windows(length).any(|words| is_same(phrase, words)))
}

/// Such as `E0502`, `open_db`, `ECONNRESET` or `readFile`.
fn is_name(word: &str) -> bool {
    let is_class_of_error = word.ends_with("Error") || word.ends_with("Exception");
    word.len() >= 5
        && !is_class_of_error
        && word.bytes().skip(1).any(|byte| byte == b'_' || byte.is_ascii_digit() || byte.is_ascii_uppercase())
}

#[cfg(test)]
mod tests {
    use super::super::sample;

    const WORLD: &str = "
        kiln/build  2026-03-01  If you see \"linker cc not found\", install build-essential.
        kiln/build  2026-03-02  E0502 in the scheduler means that the queue is borrowed across an await.
        kiln/build  2026-03-03  A failed build leaves an error file that cannot be removed.
        kiln/api    2026-03-04  Handlers raise TypeError for a value of the wrong kind.
        loom/build  2026-03-05  E0502 is common here too.";

    fn matching(line: &str) -> String {
        let prepared = sample(WORLD, &[]);
        let notes = prepared.about_error(&[line], &prepared.scope("/code/kiln".as_ref()), |_| true);
        notes.into_iter().map(|note| note.card.id).collect()
    }

    #[test]
    fn a_phrase_or_an_unusual_name_matches() {
        assert_eq!(matching("error: linker `cc` not found"), "0");
        assert_eq!(matching("error[E0502]: cannot borrow `jobs` as mutable"), "1");
    }

    #[test]
    fn a_prompt_must_share_most_of_a_sentence() {
        let prepared = sample(WORLD, &[]);
        let found =
            |prompt| prepared.about_prompt(prompt, &prepared.scope("/code/kiln".as_ref()), |_| true).len();
        assert_eq!(found("Thanks. Why is the scheduler's queue borrowed?"), 1);
        for prompt in ["build it", "Add a retry limit to the scheduler and document the queue", "go on"] {
            assert_eq!(found(prompt), 0, "{prompt}");
        }
    }

    #[test]
    fn the_words_of_any_failure_do_not() {
        assert_eq!(matching("error: build failed, cannot open file config.h"), "");
        assert_eq!(matching("TypeError: undefined is not a function"), "");
    }
}
