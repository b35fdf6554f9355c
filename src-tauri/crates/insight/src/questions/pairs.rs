//! Picks the pairs of notes that a judge should read, most promising first.

use helix_bg_core::note::Note;
use helix_bg_core::purpose::Role;
use helix_bg_core::question::{Question, Task};
use rustc_hash::FxHashSet;

use super::may_be_shown;
use crate::corpus::Corpus;

/// More than a judge answers between two passes, each of which fills the queue again.
const MOST_OPEN: usize = 2000;
const NEAREST: usize = 6;
const LEAST_SCORE: f32 = 0.15;

/// The open `pair` questions, each with its promise from 0 to 1.
pub fn pairs(corpus: &Corpus) -> Vec<(f32, Question)> {
    let (notes, similarity) = (corpus.notes, corpus.similarity);
    let is_asked = |note: &Note| may_be_shown(corpus, note) && note.role != Role::Record;
    let mut found = Vec::new();
    for at in (0..notes.len()).filter(|&at| is_asked(&notes[at])) {
        for nearest in [similarity.related_in_project(at), similarity.related_elsewhere(at)] {
            let nearest =
                nearest.iter().filter(|near| near.score >= LEAST_SCORE && is_asked(&notes[near.note]));
            for (rank, near) in nearest.take(NEAREST).enumerate() {
                let mut pair = [at, near.note];
                pair.sort_by_key(|&at| (notes[at].last_written(), at));
                found.push((near.score / (1.0 + rank as f32).sqrt(), pair));
            }
        }
    }
    found.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
    let mut seen = FxHashSet::default();
    let is_open = |&(_, pair): &(f32, [usize; 2])| {
        let id = Task::Pair.question_id(pair.map(|at| corpus.answers.digest(notes, at)));
        notes[pair[0]].scope.meets(&notes[pair[1]].scope)
            && corpus.answers.get(&id).is_none()
            && seen.insert(id)
    };
    let ask = |(promise, [older, newer]): (f32, [usize; 2])| {
        (promise, Question::pair(&notes[older], &notes[newer]))
    };
    found.into_iter().filter(is_open).take(MOST_OPEN).map(ask).collect()
}
