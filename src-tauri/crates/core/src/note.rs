//! A note as read from any source.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::purpose::{Applies, Role};
use crate::secrets;
use crate::source::Source;

/// helix-bg's own id for a note, carried from scan to scan through edits and moves.
pub type NoteId = String;

/// A pause this long between notes ends a working session.
pub const SESSION_GAP: SignedDuration = SignedDuration::from_mins(30);

#[derive(Clone, Debug)]
pub struct Note {
    /// Empty until the reading has been matched with the notes seen before.
    pub id: NoteId,
    pub source: Arc<Source>,
    pub place: Place,
    /// Changes whenever an edit planned on this note would no longer be safe.
    pub version: String,
    pub topic: String,
    /// `None` is the common pool.
    pub project: Option<String>,
    pub created: Option<Timestamp>,
    /// When it was last revised, if that is known to be later than `created`.
    pub modified: Option<Timestamp>,
    /// Only its file's time dates it, which a sync or a restore moves with no word changed.
    pub is_dated_by_file: bool,
    /// The headings above a Markdown note, outermost first.
    pub headings: Vec<String>,
    /// The text with `\n` line ends and no metadata lines or front matter. Secrets are not masked.
    pub text: String,
    pub tags: Vec<String>,
    /// What its front matter states besides its name, dates and tags, by key. Secrets are not masked.
    pub properties: Vec<(String, String)>,
    /// The values of its `[source:]` lines, such as `src/net/client.rs:88`.
    pub cites: Vec<String>,
    /// The notes that it links to.
    pub links: Vec<NoteId>,
    pub origin: Origin,
    pub role: Role,
    pub scope: Applies,
    /// It was already there when helix-bg first read its source.
    pub in_first_reading: bool,
    pub frame: Frame,
}

/// What stands around a Markdown note's text, and is needed to write it again. Secrets are not masked.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Frame {
    /// That of its file, with the blank lines after it.
    pub front_matter: Option<Arc<str>>,
    /// The lines of the headings above it, as they are written.
    #[serde(default)]
    pub headings: Vec<Arc<str>>,
    /// How many notes stand between it and the last of those.
    #[serde(default)]
    pub position: usize,
    /// A list item's marker, with the space around it.
    pub bullet: Option<Box<str>>,
    pub is_whole_file: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[serde(untagged)]
pub enum Place {
    /// The offset of its record in `data.log`.
    Log { offset: u32 },
    /// Its first line, from 1.
    File { path: PathBuf, line: u32 },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum Origin {
    /// Written by the agent or the user.
    Written,
    /// Stored by helix's own machinery, such as a build error.
    Machine,
    /// Added by helix-bg on an approval. Never a detector's input.
    Insight,
}

/// One version of one note: what an edit expects to find.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Target {
    pub note: NoteId,
    pub source: Arc<Source>,
    /// Where it was when it was read: a hint, as notes move.
    pub place: Place,
    pub version: String,
}

/// A note as it is shown, with secrets masked.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct NoteView {
    pub id: NoteId,
    pub topic: String,
    pub project: Option<String>,
    #[ts(type = "string | null")]
    pub created: Option<Timestamp>,
    pub text: String,
    #[serde(flatten)]
    pub place: Place,
    pub source: PathBuf,
    pub tags: Vec<String>,
    pub cites: Vec<String>,
    pub origin: Origin,
}

impl Note {
    /// `None` for a note in a log.
    pub fn file(&self) -> Option<&Path> {
        match &self.place {
            Place::File { path, .. } => Some(path),
            Place::Log { .. } => None,
        }
    }

    /// A written note with no date or metadata, for a reader to fill in.
    pub fn new(source: Arc<Source>, place: Place, version: String, topic: String, text: String) -> Self {
        Self {
            id: NoteId::new(),
            source,
            place,
            version,
            topic,
            project: None,
            created: None,
            modified: None,
            is_dated_by_file: false,
            headings: Vec::new(),
            text,
            tags: Vec::new(),
            properties: Vec::new(),
            cites: Vec::new(),
            links: Vec::new(),
            origin: Origin::Written,
            role: Role::default(),
            scope: Applies::default(),
            in_first_reading: false,
            frame: Frame::default(),
        }
    }

    pub fn last_written(&self) -> Option<Timestamp> {
        self.modified.max(self.created)
    }

    pub fn is_written(&self) -> bool {
        self.origin == Origin::Written
    }

    pub fn target(&self) -> Target {
        Target {
            note: self.id.clone(),
            source: self.source.clone(),
            place: self.place.clone(),
            version: self.version.clone(),
        }
    }

    pub fn view(&self) -> NoteView {
        let masked = |texts: &[String]| texts.iter().map(|text| secrets::mask(text).into_owned()).collect();
        NoteView {
            id: self.id.clone(),
            topic: secrets::mask(&self.topic).into_owned(),
            project: self.project.clone(),
            created: self.created,
            text: secrets::mask(&self.text).into_owned(),
            place: self.place.clone(),
            source: self.source.path.clone(),
            tags: masked(&self.tags),
            cites: masked(&self.cites),
            origin: self.origin,
        }
    }
}
