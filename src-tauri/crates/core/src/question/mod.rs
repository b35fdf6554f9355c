//! What a judge is asked, and what it answers.
//!
//! A judge may say how the notes that it is shown relate, and may suggest words. It never chooses what it is
//! shown, never writes, and whatever it quotes is checked.

mod answer;
mod prompt;
mod task;
#[cfg(test)]
mod tests;
mod wording;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub use answer::{Answer, JudgedBy, Judgement, Refusal};
pub use task::{Relation, Task};
pub use wording::find_quote;

use crate::hash;
use crate::note::{Note, NoteView};
use crate::secrets::Masked;

/// Nine real notes in ten are shorter. Two of this length fit a context of 4,096 tokens with the instructions.
const LONGEST_SHOWN: usize = 3600;
/// What the notes of one question share, so that a question about many fits too.
const ALL_SHOWN: usize = 2 * LONGEST_SHOWN;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Question {
    /// A hash of the task and the texts, so it is the same in every home that holds them.
    pub id: String,
    pub task: Task,
    /// What is asked about within the notes, as each [`Task`] says.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub subject: Vec<Masked>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<Shown>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub turns: Vec<Turn>,
}

/// A note as a judge sees it: masked, and cut if it is long.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shown {
    #[serde(flatten)]
    pub note: NoteView,
    pub headings: Vec<Masked>,
    /// The [`digest`] of the whole note.
    pub digest: String,
}

/// What the user typed to an agent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Turn {
    pub id: String,
    pub session: String,
    pub time: Option<Timestamp>,
    pub project: Option<String>,
    pub text: Masked,
    /// The end of what the agent had just said, or the call that the user refused.
    #[serde(default, skip_serializing_if = "str::is_empty")]
    pub before: Masked,
}

/// Stands for a note's words in questions and answers, wherever the note is kept.
pub fn digest(note: &Note) -> String {
    hash::hex(note.headings.iter().chain([&note.text]).map(|text| Masked::new(text.trim()).to_string()))
}

impl Question {
    pub fn pair(older: &Note, newer: &Note) -> Self {
        Self::about(Task::Pair, &[], &[older, newer])
    }

    pub fn about(task: Task, subject: &[&str], notes: &[&Note]) -> Self {
        let subject: Vec<Masked> = subject.iter().map(|text| Masked::new(text)).collect();
        let room = (ALL_SHOWN / notes.len().max(1)).min(LONGEST_SHOWN);
        let notes: Vec<Shown> = notes.iter().map(|note| Shown::of(note, &subject, room)).collect();
        let digests = notes.iter().map(|shown| shown.digest.as_str());
        let id = task.question_id(subject.iter().map(|text| &**text).chain(digests));
        Self { id, task, subject, notes, turns: Vec::new() }
    }

    pub fn rule(turns: Vec<Turn>) -> Self {
        let id = Task::Rule.question_id(turns.iter().map(|turn| &*turn.text));
        Self { id, task: Task::Rule, subject: Vec::new(), notes: Vec::new(), turns }
    }

    pub fn turn(closest: Option<&Note>, turn: Turn) -> Self {
        let notes = Vec::from_iter(closest.map(|note| Shown::of(note, &[], LONGEST_SHOWN)));
        let id = Task::Turn.question_id(notes.iter().map(|it| it.digest.as_str()).chain([&*turn.text]));
        Self { id, task: Task::Turn, subject: Vec::new(), notes, turns: vec![turn] }
    }

    /// The project of each note or turn that has one.
    pub fn projects(&self) -> impl Iterator<Item = &str> {
        let of_notes = self.notes.iter().map(|shown| &shown.note.project);
        of_notes.chain(self.turns.iter().map(|turn| &turn.project)).flatten().map(String::as_str)
    }

    fn texts(&self) -> impl Iterator<Item = &str> {
        let of_notes = self.notes.iter().map(|shown| shown.note.text.as_str());
        of_notes.chain(self.turns.iter().map(|turn| &*turn.text))
    }
}

impl Shown {
    /// Of a note longer than `room`, it shows the part around the subject, or else the start.
    fn of(note: &Note, subject: &[Masked], room: usize) -> Self {
        let mut view = note.view();
        if view.text.len() > room {
            let text = &view.text;
            let centre = subject.iter().find_map(|part| text.find(&**part)).unwrap_or(0);
            let start = text.floor_char_boundary(centre.saturating_sub(room / 2).min(text.len() - room));
            let end = text.floor_char_boundary(start + room);
            let [before, after] = [start > 0, end < text.len()].map(|cut| if cut { "…" } else { "" });
            view.text = format!("{before}{}{after}", &text[start..end]);
        }
        let headings = note.headings.iter().map(|heading| Masked::new(heading)).collect();
        Self { note: view, headings, digest: digest(note) }
    }
}
