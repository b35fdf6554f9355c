//! Cuts a note into the overlapping passages that the embedder reads.
//!
//! Markup, symbols, addresses and hashes are left out: they are a third of the tokens in real notes, and
//! tokens are what embedding costs.

use std::ops::Range;

use helix_bg_text::words;

/// Estimated tokens that a passage has to itself. With the next two, it stays within a window of 256.
const SIZE: usize = 184;
/// How far a cut may move to fall between two sentences.
const SLACK: usize = 16;
/// How much of the passage before is read again.
const OVERLAP: usize = 16;
/// About 50 KB of prose. A longer note is sampled evenly, from its first passage to its last.
const MOST_PASSAGES: usize = 64;
/// Anything longer is a key or encoded data.
const LONGEST_WORD: usize = 48;

pub struct Passage {
    /// The part of the text that is this passage's own.
    pub range: Range<usize>,
    /// What the embedder reads.
    pub input: String,
}

/// A text with no words has no passages.
pub fn split(text: &str) -> Vec<Passage> {
    let pieces = pieces(text);
    let Some(total) = pieces.last().map(|last| last.tokens_before + 1) else { return Vec::new() };
    let count = total.saturating_sub(SLACK).div_ceil(SIZE).max(1);
    let reaching = |tokens: usize| pieces.partition_point(|piece| piece.tokens_before < tokens);
    let cut = |i: usize| {
        let even = total * i / count;
        if i == 0 || i == count {
            return reaching(even);
        }
        (reaching(even.saturating_sub(SLACK))..reaching(even + SLACK))
            .filter(|&at| pieces[at].opening.is_some())
            .min_by_key(|&at| pieces[at].tokens_before.abs_diff(even))
            .unwrap_or(reaching(even))
    };
    let offset = |at: usize| match pieces.get(at) {
        Some(_) if at == 0 => 0,
        Some(piece) => piece.opening.unwrap_or(piece.range.start),
        None => text.len(),
    };
    let kept = count.min(MOST_PASSAGES);
    (0..kept)
        .map(|i| i * (count - 1) / (kept - 1).max(1))
        .map(|i| {
            let (start, end) = (cut(i), cut(i + 1));
            let lead = reaching(pieces[start].tokens_before.saturating_sub(OVERLAP));
            Passage { range: offset(start)..offset(end), input: join(text, &pieces[lead..end]) }
        })
        .collect()
}

/// A text as the embedder reads notes. A query should be given to it in the same form.
pub fn model_input(text: &str) -> String {
    join(text, &pieces(text))
}

/// A word, with the full stop or comma after it.
struct Piece {
    range: Range<usize>,
    tokens_before: usize,
    /// Where the line or sentence starts, if this is its first word.
    opening: Option<usize>,
}

fn pieces(text: &str) -> Vec<Piece> {
    let offset = |part: &str| part.as_ptr() as usize - text.as_ptr() as usize;
    let (mut pieces, mut tokens_before) = (Vec::new(), 0);
    for line in text.lines() {
        let mut opening = Some(offset(line));
        let mut sentence_ended = false;
        for chunk in line.split_whitespace() {
            if sentence_ended {
                opening = opening.or(Some(offset(chunk)));
            }
            sentence_ended = chunk.ends_with(['.', '?', '!']);
            let prose = words::before_address(chunk);
            for word in prose.split(|c: char| !c.is_alphanumeric() && c != '\'') {
                let word = word.trim_matches('\'');
                if word.is_empty() || word.len() > LONGEST_WORD || is_hash(word) {
                    continue;
                }
                let (start, end) = (offset(word), offset(word) + word.len());
                let stop = usize::from(matches!(&text[end..offset(chunk) + chunk.len()], "." | "," | "?"));
                pieces.push(Piece { range: start..end + stop, tokens_before, opening: opening.take() });
                tokens_before += tokens(word) + stop;
            }
        }
    }
    pieces
}

fn join(text: &str, pieces: &[Piece]) -> String {
    pieces.iter().map(|piece| &text[piece.range.clone()]).collect::<Vec<_>>().join(" ")
}

fn is_hash(word: &str) -> bool {
    word.len() >= 12 && word.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// An estimate of MiniLM's word pieces, as the engine has no tokenizer.
fn tokens(word: &str) -> usize {
    if word.bytes().all(|byte| byte.is_ascii_alphabetic()) {
        1 + usize::from(word.len() > 8) + word.len() / 14
    } else {
        word.len().div_ceil(2)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn markup_and_addresses_cost_nothing() {
        let text = "## Retry\n| **Don't** call `send_all()`, see [docs](https://example.com/a) | 0123456789abcdef |\nOk.";
        assert_eq!(model_input(text), "Retry Don't call send all see docs Ok.");
        assert!(split("--- ***").is_empty());
    }

    #[test]
    fn passages_overlap_and_are_cut_between_sentences() {
        let text = "The pump starts when the tank is low. ".repeat(60) + "Drain it in winter.";
        let passages = split(&text);
        assert_eq!(passages.len(), 3);
        assert!(passages[2].input.ends_with("Drain it in winter."));
        assert!(text[passages[1].range.clone()].starts_with("The pump"));
        assert!(passages[1].input.len() > passages[1].range.len() + 40);
    }

    #[test]
    fn a_huge_note_is_sampled_to_its_end() {
        let passages = split(&("word ".repeat(100_000) + "last"));
        assert_eq!(passages.len(), MOST_PASSAGES);
        assert!(passages[MOST_PASSAGES - 1].input.ends_with("last"));
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 48, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default()
        })]

        #[test]
        fn passages_tile_any_text(text in "a ([a-z0-9é語']{1,30}[ .,_\n`]{1,2}){0,300}") {
            let whole: String = split(&text).into_iter().map(|passage| &text[passage.range]).collect();
            prop_assert_eq!(whole, text);
        }
    }
}
