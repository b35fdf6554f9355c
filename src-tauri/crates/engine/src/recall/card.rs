//! A note as the agent is given it.

use std::path::PathBuf;

use helix_bg_core::dirs::Dirs;
use helix_bg_core::note::{Note, NoteId, NoteView, Origin, Place};
use helix_bg_core::phrase::{day, is_same_name};
use helix_bg_core::purpose::Role;
use helix_bg_core::secrets::Masked;
use jiff::Timestamp;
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
    #[serde(default)]
    pub filing: Filing,
}

/// What a [`NoteView`] has besides.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Filing {
    source: PathBuf,
    offset: u32,
    /// In Unix seconds.
    created: Option<i64>,
    tags: Vec<String>,
    pub is_insight: bool,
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
        let date = note.last_written().map(|when| day(when).to_string());
        let past = if note.role == Role::Record { ", a record of the past" } else { "" };
        Self {
            id: note.id.clone(),
            project: note.project.clone(),
            provenance: format!("{}, {}{past}", masked(&place), date.as_deref().unwrap_or("undated")),
            topic,
            file,
            line,
            written: note.last_written().map(|when| when.as_second()),
            heading: note.headings.last().map(masked),
            text: masked(&note.text),
            cites: note.cites.iter().map(masked).collect(),
            is_reference: note.role == Role::Reference,
            filing: Filing {
                source: note.source.path.clone(),
                offset: if let Place::Log { offset } = note.place { offset } else { 0 },
                created: note.created.map(Timestamp::as_second),
                tags: note.tags.iter().map(masked).collect(),
                is_insight: note.origin == Origin::Insight,
            },
        }
    }

    pub(crate) fn created(&self) -> Option<Timestamp> {
        Timestamp::from_second(self.filing.created?).ok()
    }

    /// For a note that is not machine-made.
    pub(crate) fn view(&self) -> NoteView {
        let Self { id, project, topic, file, line, text, cites, filing, .. } = self.clone();
        let Filing { source, offset, tags, is_insight, .. } = filing;
        let place = file.zip(line).map_or(Place::Log { offset }, |(path, line)| Place::File { path, line });
        let origin = if is_insight { Origin::Insight } else { Origin::Written };
        NoteView { id, topic, project, created: self.created(), text, place, source, tags, cites, origin }
    }

    pub fn is_in_helix(&self) -> bool {
        self.file.is_none()
    }
}

/// Whether a note of `project` is of the `wanted` one. A note with none is of all, and with none wanted all are.
pub(crate) fn is_of(project: &Option<String>, wanted: Option<&str>) -> bool {
    wanted.zip(project.as_deref()).is_none_or(|(wanted, own)| is_same_name(wanted, own))
}
