//! What the user has typed, cut into sentences that are compared as notes are.

pub(crate) mod correction;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use helix_bg_core::cache::Cache;
use helix_bg_core::model::Embedder;
use helix_bg_core::note::{Note, Place};
use helix_bg_core::phrase::{day, shorten};
use helix_bg_core::progress::Report;
use helix_bg_core::purpose::Agent;
use helix_bg_core::question::Turn;
use helix_bg_core::source::{Source, SourceKind};
use helix_bg_text::{sentences, words};

use crate::similarity::{Neighbour, Similarity, Vectors};

/// Months of steady work, and under a minute to embed the first time.
const MOST_TURNS: usize = 3000;
/// The user's own words stand before and after what they paste.
const FIRST_SENTENCES: usize = 3;
const LAST_SENTENCES: usize = 2;
const SENTENCE_WORDS: Range<usize> = 3..61;
/// Ten turns of this length fit a small model's context with the instructions.
const LONGEST_SHOWN: usize = 480;

#[derive(Default)]
pub struct Conversations {
    /// Oldest first.
    pub turns: Vec<Turn>,
    /// Each project's instruction file, which need not exist yet.
    pub rule_files: BTreeMap<String, (Arc<Source>, PathBuf)>,
    pub private: BTreeSet<String>,
    /// The agent of each conversation.
    pub agents: BTreeMap<String, Agent>,
    /// Each with the position of its turn. Positions here index `similarity`.
    pub(crate) sentences: Vec<(usize, Range<usize>)>,
    pub(crate) similarity: Similarity,
}

impl Conversations {
    /// Compares the sentences of the newest turns. `cache` is given their words and vectors.
    pub fn compare(
        &mut self,
        embedder: Option<&mut (dyn Embedder + 'static)>,
        cache: &Cache,
        report: Report,
    ) {
        for (i, turn) in self.turns.iter().enumerate().skip(self.turns.len().saturating_sub(MOST_TURNS)) {
            let mut own = typed_sentences(&turn.text);
            if own.len() > FIRST_SENTENCES + LAST_SENTENCES {
                own.drain(FIRST_SENTENCES..own.len() - LAST_SENTENCES);
            }
            self.sentences.extend(own.into_iter().map(|range| (i, range)));
        }
        let source = Arc::new(Source { kind: SourceKind::Markdown, path: PathBuf::new() });
        let as_note = |i: usize| Note {
            // So that its neighbours "elsewhere" are those of other conversations.
            project: Some(self.turn(i).session.clone()),
            ..Note::new(
                source.clone(),
                Place::Log { offset: 0 },
                String::new(),
                String::new(),
                self.text(i).into(),
            )
        };
        let notes: Vec<Note> = (0..self.sentences.len()).map(as_note).collect();
        let vectors = embedder.map(|model| Vectors::embed(&notes, model, cache, report)).unwrap_or_default();
        self.similarity = Similarity::build(&notes, vectors, cache, report);
    }

    pub(crate) fn turn(&self, sentence: usize) -> &Turn {
        &self.turns[self.sentences[sentence].0]
    }

    pub(crate) fn text(&self, sentence: usize) -> &str {
        &self.turn(sentence).text[self.sentences[sentence].1.clone()]
    }

    /// The turn as a judge is shown it, cut to the part around the sentence.
    pub(crate) fn shown(&self, sentence: usize) -> Turn {
        let (turn, range) = (self.turn(sentence), &self.sentences[sentence].1);
        let start = range.start.saturating_sub(LONGEST_SHOWN.saturating_sub(range.len()) / 2);
        let start = turn.text.floor_char_boundary(start.min(turn.text.len().saturating_sub(LONGEST_SHOWN)));
        Turn {
            text: turn.text.part(start..turn.text.floor_char_boundary(start + LONGEST_SHOWN)),
            ..turn.clone()
        }
    }

    pub(crate) fn is_private(&self, sentence: usize) -> bool {
        self.turn(sentence).project.as_ref().is_some_and(|project| self.private.contains(project))
    }

    /// The nearest sentences of other conversations, best first. A private project's are near only each other.
    pub(crate) fn near(&self, sentence: usize) -> impl Iterator<Item = &Neighbour> {
        self.similarity.related_elsewhere(sentence).iter().filter(move |other| {
            self.turn(sentence).project == self.turn(other.note).project
                || !(self.is_private(sentence) || self.is_private(other.note))
        })
    }
}

/// Some of a turn's words as evidence, after their day.
pub(crate) fn dated_quote(turn: &Turn, words: &str) -> String {
    let day = turn.time.map(|time| format!("{}: ", day(time)));
    format!("{}“{}”", day.unwrap_or_default(), shorten(words, 200))
}

/// A prompt has no wrapped lines and few capitals, so it is cut in more places than a note.
fn typed_sentences(text: &str) -> Vec<Range<usize>> {
    let whole = sentences::sentences(text).into_iter().flat_map(|range| text[range].lines());
    let parts =
        whole.flat_map(|line| line.split_inclusive("? ")).flat_map(|part| part.split_inclusive(".. "));
    let range = |part: &str| words::offset(text, part)..words::offset(text, part) + part.len();
    parts.map(str::trim).filter(|part| is_prose(part)).map(range).collect()
}

/// Pasted logs and code have more that is not a word.
fn is_prose(sentence: &str) -> bool {
    let is_word = |chunk: &&str| {
        let bare = chunk.trim_matches(|c: char| !c.is_alphanumeric());
        !bare.is_empty() && bare.chars().all(|c| c.is_alphabetic() || "'’-，、".contains(c))
    };
    let chunks: Vec<&str> = sentence.split_whitespace().collect();
    // Without spaces, a word has about two characters.
    let unspaced = sentence.chars().filter(|&c| words::is_unspaced(c)).count() / 2;
    let (all, plain) = (chunks.len() + unspaced, chunks.iter().copied().filter(is_word).count() + unspaced);
    SENTENCE_WORDS.contains(&all) && 10 * plain >= 7 * all
}
