//! What a detector returns: a finding that has no id or status yet.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Action, Evidence, Kind, Mark};
use crate::note::{Note, Target};
use crate::source::Source;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Draft {
    pub kind: Kind,
    pub key: Key,
    pub project: Option<String>,
    /// The claim, in one line of the user's words.
    pub title: String,
    /// A sentence or two on why it is raised. It holds no relative date, as it is stored.
    pub summary: String,
    /// The chance that a typical user accepts it, from the detector's measured precision.
    pub precision: f32,
    /// The cited notes. An approval is refused if any of them has changed.
    pub notes: Vec<Target>,
    pub marks: Vec<Mark>,
    pub evidence: Evidence,
    pub detail: Map<String, Value>,
    /// The first mends the notes where there is a mend. The last records the insight as a new entry.
    pub actions: Vec<Action>,
    /// It may break the daily limit on notifications.
    pub urgent: bool,
    /// Its first action loses nothing at all, so it may be approved in bulk.
    pub bulk: bool,
}

/// What makes a draft the same finding as one from an earlier pass, within its kind.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Key {
    /// Such as a repository and a symbol, or a pair of topics. Never an offset, a score or a message.
    Natural(String),
    /// The stored finding with this label that shares most of its notes.
    Cluster(String),
}

impl Key {
    /// A key for things whose order does not matter, such as a pair of note ids.
    pub fn unordered<'a>(parts: impl IntoIterator<Item = &'a str>) -> Self {
        let mut parts: Vec<&str> = parts.into_iter().collect();
        parts.sort_unstable();
        Self::Natural(parts.join("\n"))
    }
}

impl Draft {
    /// A draft that cites `notes` as a list, in the project that they share, if they share one.
    pub fn new(kind: Kind, key: Key, title: impl Into<String>, precision: f32, notes: &[&Note]) -> Self {
        let first = notes.first().and_then(|note| note.project.as_ref());
        Self {
            kind,
            key,
            project: first.filter(|_| notes.iter().all(|note| note.project.as_ref() == first)).cloned(),
            title: title.into(),
            summary: String::new(),
            precision,
            notes: notes.iter().map(|note| note.target()).collect(),
            marks: Vec::new(),
            evidence: Evidence::List { facts: Vec::new() },
            detail: Map::new(),
            actions: Vec::new(),
            urgent: false,
            bulk: false,
        }
    }

    /// The source of each note that it cites or would write, with repeats.
    pub fn sources(&self) -> impl Iterator<Item = &Source> {
        let edited = self.actions.iter().flat_map(|action| &action.edits).map(|edit| &**edit.source());
        self.notes.iter().map(|target| &*target.source).chain(edited)
    }

    pub fn summary(mut self, summary: impl Into<String>) -> Self {
        self.summary = summary.into();
        self
    }

    pub fn evidence(mut self, evidence: Evidence) -> Self {
        self.evidence = evidence;
        self
    }

    pub fn mark(mut self, note: &Note, text: impl Into<String>) -> Self {
        self.marks.push(Mark { note: note.id.clone(), text: text.into() });
        self
    }

    /// Adds the fields of a typed detail.
    pub fn with(mut self, detail: &impl Serialize) -> Self {
        super::detail::write(&mut self.detail, detail);
        self
    }

    pub fn detail(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.detail.insert(name.to_owned(), value.into());
        self
    }

    pub fn action(mut self, action: Action) -> Self {
        self.actions.push(action);
        self
    }
}
