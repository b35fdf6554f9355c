//! An action is a list of edits: add a note, revise, move, retire or revive one, or carry a whole memory along.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::Put;
use crate::note::{Frame, Note, NoteId, Target};
use crate::source::Source;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Action {
    /// What the button says, such as "Update 3 notes".
    pub label: String,
    pub edits: Vec<Edit>,
    /// The part that the user may edit before approving.
    pub field: Option<Field>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Field {
    pub kind: FieldKind,
    pub value: String,
}

/// Says which part of the action's edits an edited value replaces.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum FieldKind {
    /// The text of every added entry, and of every [`Revision::Prepend`].
    Text,
    /// The topic of every [`Edit::Move`].
    Topic,
    /// Every [`Revision::Tag`].
    Tag,
    /// The old value, within every [`Revision::Replace`] and [`Revision::Cite`].
    Name,
}

/// One action holds at most one edit for each note.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "edit", rename_all = "kebab-case")]
pub enum Edit {
    Add {
        entry: Entry,
    },
    Revise {
        target: Target,
        revisions: Vec<Revision>,
    },
    Move {
        target: Target,
        topic: String,
    },
    /// Links to the retired note pass to `successor`, if there is one.
    Retire {
        target: Target,
        successor: Option<Target>,
    },
    /// Moves all of the memory folder that `target` is in to another, which need not exist.
    Carry {
        target: Target,
        folder: PathBuf,
    },
    Revive {
        note: Former,
    },
    /// Makes a whole file, or a whole entry of a log, as another machine has it.
    Put(Put),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "revision", rename_all = "kebab-case")]
pub enum Revision {
    /// Replaces bytes of [`Note::text`]. Ranges refer to the text as read, and do not overlap.
    Replace {
        range: Range<usize>,
        with: String,
    },
    /// Puts a line before the text.
    Prepend {
        line: String,
    },
    /// Replaces one of [`Note::cites`].
    Cite {
        old: String,
        new: String,
    },
    Tag {
        tag: String,
    },
    /// Replaces the front matter of a Markdown note's file.
    FrontMatter {
        with: String,
    },
    /// `topic` and `title` describe the note linked to, for when it is in another source.
    Link {
        to: Target,
        topic: String,
        title: String,
    },
}

/// A new note. The source marks it as written by helix-bg.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub source: Arc<Source>,
    pub topic: String,
    /// The agent is shown the first two lines, about 100 bytes, so they must make sense alone.
    pub text: String,
    pub tags: Vec<String>,
    pub links: Vec<Target>,
    /// In a Markdown source, the file to append to instead of the one that the folder's convention picks.
    pub file: Option<PathBuf>,
}

/// A note that has gone. It is put back as its author wrote it, with no mark of helix-bg's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Former {
    pub source: Arc<Source>,
    pub topic: String,
    /// `None` for a note of a log.
    pub file: Option<PathBuf>,
    pub created: Option<Timestamp>,
    pub headings: Vec<String>,
    pub frame: Frame,
    pub text: String,
    pub tags: Vec<String>,
    pub cites: Vec<String>,
}

/// Where an insight goes that is about no one topic.
pub const INSIGHTS_TOPIC: &str = "helix-insights";

impl Action {
    pub fn new(label: impl Into<String>, edits: impl IntoIterator<Item = Edit>) -> Self {
        Self { label: label.into(), edits: edits.into_iter().collect(), field: None }
    }

    /// Adds entries that share one text, which the user may edit.
    pub fn record(label: impl Into<String>, entries: impl IntoIterator<Item = Entry>) -> Self {
        let entries: Vec<Entry> = entries.into_iter().collect();
        let text = entries.first().map(|entry| entry.text.clone()).unwrap_or_default();
        Self::new(label, entries.into_iter().map(|entry| Edit::Add { entry })).editable(FieldKind::Text, text)
    }

    pub fn editable(mut self, kind: FieldKind, value: impl Into<String>) -> Self {
        self.field = Some(Field { kind, value: value.into() });
        self
    }
}

impl Edit {
    pub fn revise(note: &Note, revisions: impl IntoIterator<Item = Revision>) -> Self {
        Self::Revise { target: note.target(), revisions: revisions.into_iter().collect() }
    }

    pub fn move_to(note: &Note, topic: impl Into<String>) -> Self {
        Self::Move { target: note.target(), topic: topic.into() }
    }

    pub fn retire(note: &Note, successor: Option<&Note>) -> Self {
        Self::Retire { target: note.target(), successor: successor.map(Note::target) }
    }

    /// The note that it changes.
    pub fn target(&self) -> Option<&Target> {
        match self {
            Self::Add { .. } | Self::Revive { .. } | Self::Put(_) => None,
            Self::Revise { target, .. }
            | Self::Move { target, .. }
            | Self::Retire { target, .. }
            | Self::Carry { target, .. } => Some(target),
        }
    }

    /// The id under which the finding shows the note that it changes.
    pub fn note(&self) -> Option<&NoteId> {
        if let Self::Put(put) = self { Some(&put.note) } else { self.target().map(|target| &target.note) }
    }

    pub fn source(&self) -> &Arc<Source> {
        match self {
            Self::Put(put) => &put.source,
            Self::Add { entry } => &entry.source,
            Self::Revive { note } => &note.source,
            Self::Revise { target, .. }
            | Self::Move { target, .. }
            | Self::Retire { target, .. }
            | Self::Carry { target, .. } => &target.source,
        }
    }
}

impl Revision {
    pub fn link(to: &Note) -> Self {
        Self::Link { to: to.target(), topic: to.topic.clone(), title: crate::phrase::headline(&to.text, 60) }
    }
}

impl Entry {
    /// An entry in the insights topic of `source`.
    pub fn insight(source: &Arc<Source>, text: impl Into<String>) -> Self {
        let (topic, text) = (INSIGHTS_TOPIC.to_owned(), text.into());
        Self { source: source.clone(), topic, text, tags: Vec::new(), links: Vec::new(), file: None }
    }

    /// An entry in the same source and topic as `note`.
    pub fn beside(note: &Note, text: impl Into<String>) -> Self {
        Self { topic: note.topic.clone(), ..Self::insight(&note.source, text) }
    }

    pub fn tagged(mut self, tag: &str) -> Self {
        self.tags.push(tag.to_owned());
        self
    }

    pub fn linking<'a>(mut self, notes: impl IntoIterator<Item = &'a Note>) -> Self {
        self.links.extend(notes.into_iter().map(Note::target));
        self
    }
}
