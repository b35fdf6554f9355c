//! A note as the agent is given it.

use std::path::PathBuf;

use helix_bg_core::dirs::Dirs;
use helix_bg_core::note::{Note, NoteId, Place};
use helix_bg_core::secrets;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

/// Secrets are masked in all of it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Card {
    pub id: NoteId,
    pub project: Option<String>,
    pub topic: String,
    /// Where the note is kept and when it was last written, for reading.
    pub provenance: String,
    /// The Markdown file that holds it. `None` means helix's log.
    pub file: Option<PathBuf>,
    /// In Unix seconds.
    pub written: Option<i64>,
    /// The heading above it, where that is not part of its text.
    pub heading: Option<String>,
    pub text: String,
    pub cites: Vec<String>,
}

impl Card {
    pub fn new(note: &Note, dirs: &Dirs) -> Self {
        let topic = secrets::mask(&note.topic).into_owned();
        let (place, file) = match &note.place {
            Place::Log { .. } => (format!("{topic} in {}", dirs.abbreviate(&note.source.path)), None),
            Place::File { path, line } => (format!("{}:{line}", dirs.abbreviate(path)), Some(path.clone())),
        };
        let date = note.last_written().map(|when| when.to_zoned(TimeZone::system()).date().to_string());
        Self {
            id: note.id.clone(),
            project: note.project.clone(),
            provenance: format!("{place}, {}", date.as_deref().unwrap_or("undated")),
            topic,
            file,
            written: note.last_written().map(|when| when.as_second()),
            heading: note.headings.last().map(|heading| secrets::mask(heading).into_owned()),
            text: secrets::mask(&note.text).into_owned(),
            cites: note.cites.iter().map(|cite| secrets::mask(cite).into_owned()).collect(),
        }
    }

    pub fn is_in_helix(&self) -> bool {
        self.file.is_none()
    }
}
