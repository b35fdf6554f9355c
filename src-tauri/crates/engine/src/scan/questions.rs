//! Leaves a pass's open questions for a judge.

use anyhow::Result;
use helix_bg_core::finding::{Draft, Kind};
use helix_bg_core::question::{Question, Task};
use helix_bg_insight::corpus::Corpus;
use helix_bg_insight::{detect, questions};

use crate::choice;
use crate::masking::Secrets;
use crate::store::Store;

/// Each task with the kinds of finding that its answers bear on.
const SERVED: [(Task, &[Kind]); 6] = [
    (Task::Pair, &[Kind::Contradiction, Kind::Duplicate, Kind::Pattern, Kind::CrossProject]),
    (Task::Terms, &[Kind::Drift]),
    (Task::Theme, &[Kind::Theme]),
    (Task::Name, &[Kind::Decay]),
    (Task::Plan, &[Kind::Quality]),
    (Task::Reword, &[Kind::Decay, Kind::Contradiction]),
];

/// Applies the judges' answers to `drafts`, and returns the open questions about them.
pub fn review(corpus: &Corpus, drafts: &mut Vec<Draft>) -> Vec<(f32, Question)> {
    // A theme keeps its own name if the judge's is none.
    detect::review(corpus, drafts, |theme, name| drop(choice::reword(theme, name)))
}

/// A task keeps its questions if the pass looked for none of the kinds that it serves.
pub fn ask(
    store: &Store,
    corpus: &Corpus,
    of_drafts: &[(f32, Question)],
    looked_for: &[Kind],
    secrets: &Secrets,
) -> Result<()> {
    let set_queue = |task, mut open: Vec<(f32, Question)>| {
        open.iter_mut().for_each(|(_, question)| secrets.hide_in_question(question));
        store.set_queue(task, &open)
    };
    for (task, _) in SERVED.iter().filter(|(_, kinds)| kinds.iter().any(|kind| looked_for.contains(kind))) {
        let start = std::time::Instant::now();
        let open = match task {
            Task::Pair => questions::pairs(corpus),
            Task::Plan => questions::plans(corpus),
            _ => of_drafts.iter().filter(|(_, question)| question.task == *task).cloned().collect(),
        };
        set_queue(*task, open)?;
        tracing::debug!("{} questions took {} ms", task.name(), start.elapsed().as_millis());
    }
    if let Some(talk) = corpus.conversations {
        set_queue(Task::Rule, questions::rules(corpus, talk))?;
        set_queue(Task::Turn, questions::turns(corpus, talk))?;
    }
    Ok(())
}
