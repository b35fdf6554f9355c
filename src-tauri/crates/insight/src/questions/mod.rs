//! Finds what is worth asking a judge.

mod pairs;
mod rules;

pub use pairs::pairs;
pub use rules::rules;

use helix_bg_core::note::Note;

use crate::corpus::Corpus;

/// Whether a note may be shown to a judge.
fn may_be_shown(corpus: &Corpus, note: &Note) -> bool {
    note.is_written() && !note.project.as_ref().is_some_and(|project| corpus.private.contains(project))
}
