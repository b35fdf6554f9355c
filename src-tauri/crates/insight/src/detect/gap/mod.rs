//! What deserves a note and has none. Each sort asks the agent one question.

mod asked;
mod build_errors;
mod busy_code;
mod missing_kinds;
#[cfg(test)]
mod tests;
mod unexplained;

use helix_bg_core::finding::{Action, Draft, Entry, Evidence, Kind, detail};
use helix_bg_core::note::Note;
use serde::{Deserialize, Serialize};

use super::caps::Cap;
use crate::corpus::Corpus;

/// How many notes a finding shows as examples.
const MOST_SHOWN: usize = 6;
/// How many questions of one sort are open at a time.
const MOST_IN_ALL: usize = 3;
const MOST_A_PROJECT: usize = 2;

#[derive(Serialize, Deserialize)]
struct Detail {
    reason: Reason,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Reason {
    BuildError,
    BusyCode,
    UnexplainedName,
    MissingKind,
    Asked,
}

pub fn detect(corpus: &Corpus) -> Vec<Draft> {
    [build_errors::detect, busy_code::detect, unexplained::detect, missing_kinds::detect, asked::detect]
        .iter()
        .flat_map(|detect| detect(corpus))
        .collect()
}

pub fn cap(draft: &Draft, _: usize) -> Option<Cap> {
    let Detail { reason, .. } = detail::read((draft.kind == Kind::Gap).then_some(&draft.detail)?)?;
    let (project, most) = match reason {
        Reason::BuildError | Reason::MissingKind => (None, MOST_IN_ALL),
        Reason::BusyCode | Reason::UnexplainedName | Reason::Asked => {
            (draft.project.as_deref(), MOST_A_PROJECT)
        }
    };
    Some(Cap { sort: format!("{reason:?} {}", project.unwrap_or_default()), most })
}

/// Completes a draft with its counts and the entry that asks the question.
fn asking(draft: Draft, facts: Vec<String>, entry: Entry) -> Draft {
    draft.evidence(Evidence::List { facts }).action(Action::record("Ask the agent", [entry.tagged("gap")]))
}

/// An entry in the note's project, where that project's agent will meet it.
fn question(note: &Note, text: &str) -> Entry {
    let entry = Entry::beside(note, format!("gap: {text}"));
    match &note.project {
        Some(project) => Entry { topic: format!("{project}/gaps"), ..entry },
        None => Entry::insight(&note.source, entry.text),
    }
}

/// A note that asks about something does not explain it, but shows that the gap is known.
fn is_question(note: &Note) -> bool {
    note.tags.iter().any(|tag| tag == "gap") || note.text.starts_with("gap:")
}

/// The newest notes, oldest first.
fn newest<'a>(notes: &[&'a Note], most: usize) -> Vec<&'a Note> {
    let mut sorted = notes.to_vec();
    sorted.sort_by_key(|note| note.last_written());
    sorted.split_off(sorted.len().saturating_sub(most))
}
