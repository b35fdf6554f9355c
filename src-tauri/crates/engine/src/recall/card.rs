//! A note as the agent is given it.

use std::path::PathBuf;

use helix_bg_core::dirs::Dirs;
use helix_bg_core::note::{Note, NoteId, Place};
use helix_bg_core::purpose::Role;
use helix_bg_core::secrets::Masked;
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
    /// Its first line in that file.
    pub line: Option<u32>,
    /// In Unix seconds.
    pub written: Option<i64>,
    /// The heading above it, where that is not part of its text.
    pub heading: Option<String>,
    pub text: String,
    pub cites: Vec<String>,
    /// It is neither always loaded nor a record of the past.
    pub is_reference: bool,
}

impl Card {
    pub fn new(note: &Note, dirs: &Dirs) -> Self {
        let masked = |text: &String| String::from(Masked::new(text));
        let topic = masked(&note.topic);
        let (place, file, line) = match &note.place {
            Place::Log { .. } => (format!("{topic} in {}", dirs.abbreviate(&note.source.path)), None, None),
            Place::File { path, line } => {
                (format!("{}:{line}", dirs.abbreviate(path)), Some(path.clone()), Some(*line))
            }
        };
        let date = note.last_written().map(|when| when.to_zoned(TimeZone::system()).date().to_string());
        let past = if note.role == Role::Record { ", a record of the past" } else { "" };
        Self {
            id: note.id.clone(),
            project: note.project.clone(),
            provenance: format!("{place}, {}{past}", date.as_deref().unwrap_or("undated")),
            topic,
            file,
            line,
            written: note.last_written().map(|when| when.as_second()),
            heading: note.headings.last().map(masked),
            text: masked(&note.text),
            cites: note.cites.iter().map(masked).collect(),
            is_reference: note.role == Role::Reference,
        }
    }

    pub fn is_in_helix(&self) -> bool {
        self.file.is_none()
    }
}
