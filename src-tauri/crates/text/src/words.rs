//! Splits text into words, and words into stems.

use std::ops::Range;
use std::sync::LazyLock;

use helix_bg_core::hash;
use rust_stemmers::{Algorithm, Stemmer};
use unicode_segmentation::GraphemeCursor;
use whatlang::{Lang, Script};

pub use crate::lexicon::{NUMBERS, is_stop_word};
use crate::markdown::{Structure, overlaps};

/// A stem as a number, which is the same in every pass and on every machine.
pub type Stem = u32;

/// The length of the runs of characters that stand in for stems in other languages.
const GRAM: usize = 4;
/// So many words tell a language.
const LANGUAGE_SAMPLE: usize = 400;

/// Runs of letters, digits and `_`, each with its byte offset. A letter keeps the accents that follow it.
pub fn words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let is_inner = |c: char| c.is_alphanumeric() || c == '_';
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end + text[end..].find(is_inner)?;
        let is_attached =
            |at: usize| GraphemeCursor::new(at, text.len(), true).is_boundary(text, 0) == Ok(false);
        let ends = |&(at, c): &(usize, char)| !is_inner(c) && (c.is_ascii() || !is_attached(start + at));
        end = text[start..].char_indices().find(ends).map_or(text.len(), |(at, _)| start + at);
        Some((start, &text[start..end]))
    })
}

/// The [`words`] that are in no web address.
pub fn outside_addresses(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let all = text.split_whitespace().map(before_address).flat_map(words);
    all.map(move |(_, word)| (offset(text, word), word))
}

/// A part of a sentence as it is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Piece<'a> {
    /// A word, number, path or flag, with the punctuation within it: `don't`, `1,500`, `src/a.rs`, `--force`.
    Word(&'a str),
    /// What stands between two backticks.
    Code(&'a str),
    /// Any other character, white space too.
    Sign(char),
}

/// The whole of a sentence, each piece with its byte offset.
pub fn pieces(sentence: &str) -> impl Iterator<Item = (usize, Piece<'_>)> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let (start, rest) = (at, &sentence[at..]);
        let first = rest.chars().next()?;
        let (piece, length) = match rest.strip_prefix('`').and_then(|inner| inner.split_once('`')) {
            Some((code, _)) => (Piece::Code(code), code.len() + 2),
            None => match word_length(rest) {
                0 => (Piece::Sign(first), first.len_utf8()),
                length => (Piece::Word(&rest[..length]), length),
            },
        };
        at += length;
        Some((start, piece))
    })
}

fn word_length(text: &str) -> usize {
    /// It keeps a line of dashes from being read to its end from each of them.
    const LONGEST_LEAD: usize = 16;
    let is_inner = |c: char| c.is_alphanumeric() || "_-./'’#+~$@".contains(c);
    let mut end = 0;
    for (at, c) in text.char_indices() {
        let in_number = ",:".contains(c)
            && text[..at].ends_with(|c: char| c.is_ascii_digit())
            && text[at + 1..].starts_with(|c: char| c.is_ascii_digit());
        if !(is_inner(c) || in_number) || (at == 0 && "'’".contains(c)) || at > end + LONGEST_LEAD {
            break;
        }
        if c.is_alphanumeric() || (end > 0 && "+#".contains(c)) {
            end = at + c.len_utf8();
        }
    }
    end
}

/// Where `part`, which is a slice of `text`, starts in it.
pub fn offset(text: &str, part: &str) -> usize {
    part.as_ptr() as usize - text.as_ptr() as usize
}

/// The number of a stem.
pub fn stem_id(stem: &str) -> Stem {
    u128::from_le_bytes(hash::of([stem])) as Stem
}

/// The lower-case English stem.
pub fn stem(word: &str) -> String {
    static ENGLISH: LazyLock<Stemmer> = LazyLock::new(|| Stemmer::create(Algorithm::English));
    ENGLISH.stem(&word.to_lowercase()).into_owned()
}

/// The stems of the words that carry meaning, in order. Scripts without spaces give pairs of characters.
pub fn terms(text: &str) -> Vec<String> {
    let mut terms = Vec::new();
    for (_, word) in words(text) {
        if word.chars().any(is_unspaced) {
            terms.extend(character_pairs(word).into_iter().map(stem));
        } else if !is_stop_word(&word.to_lowercase()) {
            terms.push(stem(word));
        }
    }
    terms
}

/// The [`terms`] of a text and of the words within its identifiers. In a language that the stemmer does not
/// know, runs of characters are added.
pub fn search_terms(text: &str, english: bool) -> Vec<String> {
    let mut found = Vec::new();
    for (_, word) in words(text) {
        found.extend(terms(word));
        let parts = parts(word);
        if parts.len() > 1 {
            found.extend(parts.into_iter().flat_map(terms));
        } else if !english && !word.chars().any(is_unspaced) {
            let letters: Vec<char> = word.to_lowercase().chars().collect();
            found.extend(letters.windows(GRAM).map(String::from_iter));
        }
    }
    found
}

/// Whether a name is made of several words, as `load_cfg` and `loadCfg` are. No ordinary word is.
pub fn is_compound(name: &str) -> bool {
    let hump = |three: &[u8]| {
        three[0].is_ascii_uppercase() && three[1].is_ascii_uppercase() && three[2].is_ascii_lowercase()
    };
    let bytes = name.as_bytes();
    name.trim_matches('_').contains('_')
        || bytes
            .windows(2)
            .any(|two| !two[0].is_ascii_uppercase() && two[0] != b'_' && two[1].is_ascii_uppercase())
        || bytes[..bytes.len().saturating_sub(1)].windows(3).any(hump)
}

/// The words within an identifier: `parseHTTPHeader` and `parse_http_header` both have three.
pub fn parts(identifier: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    for piece in identifier.split('_').filter(|piece| !piece.is_empty()) {
        let letters: Vec<(usize, char)> = piece.char_indices().collect();
        let lower = |i: usize| letters.get(i).is_some_and(|(_, c)| c.is_lowercase());
        let mut start = 0;
        for (i, &(at, letter)) in letters.iter().enumerate().skip(1) {
            // Two lower-case letters, so that the plural in `URLs` starts no word.
            if letter.is_uppercase() && (lower(i - 1) || (lower(i + 1) && lower(i + 2))) {
                parts.push(&piece[start..at]);
                start = at;
            }
        }
        parts.push(&piece[start..]);
    }
    parts
}

/// What comes before the web address in a run of text without spaces, or all of it if it has none.
pub fn before_address(chunk: &str) -> &str {
    if !chunk.contains('/') {
        return chunk;
    }
    chunk.find("https://").or_else(|| chunk.find("http://")).map_or(chunk, |at| &chunk[..at])
}

/// Whether a character is of a script that puts no spaces between words: Chinese, Japanese, Thai and kin.
pub fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{0E00}'..='\u{0EFF}' | '\u{1000}'..='\u{109F}' | '\u{1780}'..='\u{17FF}'
        | '\u{3040}'..='\u{30FF}' | '\u{3400}'..='\u{9FFF}' | '\u{F900}'..='\u{FAFF}'
        | '\u{20000}'..='\u{3134F}')
}

/// Whether a text is English or only code. Notes are short, so it is unless the detector is sure.
pub fn is_english(text: &str) -> bool {
    is_english_outside(text, &Structure::of(text).code())
}

pub(crate) fn is_english_outside(text: &str, code: &[Range<usize>]) -> bool {
    // Identifiers, paths and flags are in no language.
    let is_prose = |chunk: &&str| {
        let (at, word) =
            (offset(text, chunk), chunk.trim_matches(|c: char| c.is_ascii_punctuation() && c != '-'));
        let is_plain = word.starts_with(char::is_alphabetic)
            && word.bytes().skip(1).all(|byte| byte.is_ascii_lowercase() || byte == b'\'');
        !chunk.is_ascii() || (is_plain && !overlaps(code, &(at..at + chunk.len())))
    };
    let mut prose = String::new();
    for chunk in text.split_whitespace().filter(is_prose).take(LANGUAGE_SAMPLE) {
        // The detector counts characters, and one of a script without spaces says as much as several letters.
        let weighed = |c: char| std::iter::repeat_n(c, if is_unspaced(c) { 4 } else { 1 });
        prose.extend(chunk.chars().take(LANGUAGE_SAMPLE).flat_map(weighed).chain([' ']));
    }
    whatlang::detect(&prose).is_none_or(|found| {
        found.script() == Script::Latin && (found.lang() == Lang::Eng || !found.is_reliable())
    })
}

/// Overlapping pairs from each unspaced run of a word, and its other runs whole.
fn character_pairs(word: &str) -> Vec<&str> {
    let letters: Vec<(usize, char)> = word.char_indices().collect();
    let text = |run: &[(usize, char)]| {
        let (last, letter) = run[run.len() - 1];
        &word[run[0].0..last + letter.len_utf8()]
    };
    let runs = letters.chunk_by(|a, b| is_unspaced(a.1) == is_unspaced(b.1));
    runs.flat_map(|run| run.windows(if is_unspaced(run[0].1) { run.len().min(2) } else { run.len() }))
        .map(text)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn terms_are_stems_or_pairs_of_characters() {
        assert_eq!(terms("The uploads were retried."), ["upload", "retri"]);
        assert_eq!(terms("先运行cargo测试"), ["先运", "运行", "cargo", "测试"]);
    }

    #[test]
    fn a_letter_keeps_its_accents() {
        let found: Vec<&str> = words("Cafe\u{301}s — परीक्षण!").map(|(_, word)| word).collect();
        assert_eq!(found, ["Cafe\u{301}s", "परीक्षण"]);
    }

    #[test]
    fn pieces_keep_paths_flags_and_code_whole() {
        use Piece::*;
        let found: Vec<Piece> = pieces("Don't(-v,src/a.rs)`a b`1,500.").map(|(_, piece)| piece).collect();
        let expected = [
            Word("Don't"),
            Sign('('),
            Word("-v"),
            Sign(','),
            Word("src/a.rs"),
            Sign(')'),
            Code("a b"),
            Word("1,500"),
            Sign('.'),
        ];
        assert_eq!(found, expected);
    }

    #[test]
    fn identifiers_come_apart() {
        assert_eq!(parts("parseHTTPHeader"), ["parse", "HTTP", "Header"]);
        assert_eq!(parts("__max_URLs"), ["max", "URLs"]);
    }

    #[test]
    fn other_languages_are_told_from_english_and_code() {
        for text in [
            "Use the café's Wi-Fi.",
            "ls -la | du -sh",
            "Jest config: run jest --runInBand",
            "The label reads 保存 in the Chinese build.",
            "",
        ] {
            assert!(is_english(text), "{text}");
        }
        for text in [
            "Журнал хранится месяц",
            "发布前运行 cargo test",
            "Vor jedem Commit müssen die Tests laufen, sonst schlägt der Build fehl.",
        ] {
            assert!(!is_english(text), "{text}");
        }
    }
}
