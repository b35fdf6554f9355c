//! Leaves a pass's open questions for a judge.

use anyhow::Result;
use helix_bg_core::finding::Kind;
use helix_bg_core::question::Task;
use helix_bg_insight::corpus::Corpus;
use helix_bg_insight::questions;

use crate::store::Store;

/// What the answer to a `pair` question may become.
const OF_PAIRS: [Kind; 4] = [Kind::Contradiction, Kind::Duplicate, Kind::Pattern, Kind::CrossProject];

/// A task keeps its questions if the pass looked for none of the kinds that it serves.
pub fn ask(store: &Store, corpus: &Corpus, looked_for: &[Kind]) -> Result<()> {
    if OF_PAIRS.iter().any(|kind| looked_for.contains(kind)) {
        store.set_queue(Task::Pair, &questions::pairs(corpus))?;
    }
    if let Some(talk) = corpus.conversations {
        store.set_queue(Task::Rule, &questions::rules(corpus, talk))?;
    }
    Ok(())
}
