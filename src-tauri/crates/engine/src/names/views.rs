//! The story of a name, as it is given out. Secrets are masked in all of it.

use helix_bg_core::note::{NoteId, NoteView};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct About {
    /// As the notes mostly spell it.
    pub name: String,
    /// Those that mention it or one of its other names, oldest first.
    pub notes: Vec<NoteView>,
    /// How many more there are past the limit.
    pub untold: usize,
    pub other_names: Vec<OtherName>,
    /// Closest first.
    pub related: Vec<RelatedName>,
    /// Oldest first.
    pub story: Vec<Event>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct OtherName {
    pub name: String,
    pub project: Option<String>,
    /// The repository links the two. Otherwise the user has said that they mean the same.
    pub is_rename: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct RelatedName {
    pub name: String,
    /// In how many of the notes it stands beside the name.
    pub notes: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Event {
    pub kind: EventKind,
    #[ts(type = "string | null")]
    pub when: Option<Timestamp>,
    pub project: Option<String>,
    /// A topic, or a commit with its subject.
    pub place: String,
    /// The heading that the note opens with or stands under.
    pub title: Option<String>,
    /// What the note says or said of the name, or what the commit did to it.
    pub text: String,
    pub note: Option<NoteId>,
    pub remarks: Vec<Remark>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum EventKind {
    Note,
    Commit,
    /// A note that no longer mentions the name.
    Rewritten,
    Deleted,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Remark {
    pub kind: RemarkKind,
    pub text: String,
    /// The words of the other note.
    pub quote: Option<String>,
    pub note: Option<NoteId>,
    pub finding: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum RemarkKind {
    /// The repository shows that it no longer holds.
    Stale,
    /// The user has agreed that it is overruled, or it has gone.
    Replaced,
    /// Another note disagrees, and the user has not settled it.
    Disputed,
    Repeats,
    /// Another project does it another way.
    Differs,
}
