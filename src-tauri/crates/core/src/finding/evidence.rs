//! What the user checks a claim against. Each variant is one view in the window.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::note::NoteId;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "view", rename_all = "kebab-case")]
pub enum Evidence {
    /// The cited notes below the change to the code.
    Code {
        hunks: Vec<Hunk>,
    },
    /// The first two cited notes side by side.
    Pair,
    /// The cited notes one below the other, after any counts that the claim rests on.
    List {
        facts: Vec<String>,
    },
    Timeline {
        terms: Vec<Term>,
    },
    Topics {
        sides: Vec<TopicSide>,
    },
}

/// A passage of a cited note to highlight, wherever it occurs in that note.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Mark {
    pub note: NoteId,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Hunk {
    pub commit: String,
    pub subject: String,
    #[ts(type = "string")]
    pub when: Timestamp,
    pub path: String,
    /// Lines that start with `-`, `+` or a space.
    pub diff: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Term {
    pub term: String,
    /// Oldest first.
    pub uses: Vec<TermUse>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct TermUse {
    pub note: NoteId,
    #[ts(type = "string | null")]
    pub when: Option<Timestamp>,
    pub quote: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct TopicSide {
    pub topic: String,
    /// How many notes it holds.
    pub size: usize,
    /// Its notes that are closest to the other topic. They are among the cited notes.
    pub closest: Vec<NoteId>,
}
