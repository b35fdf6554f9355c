//! One stored version of a note.

use std::path::{Component, PathBuf};
use std::sync::Arc;

use helix_bg_core::hash;
use helix_bg_core::note::{Frame, Note, Origin, Place};
use helix_bg_core::secrets::{Masked, mask};
use helix_bg_core::source::Source;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::store::StoredVersion;

#[derive(Serialize, Deserialize)]
pub struct Version {
    topic: Masked,
    /// From the source's folder. A note in a log has none.
    path: Option<PathBuf>,
    line: Option<u32>,
    created: Option<Timestamp>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    modified: Option<Timestamp>,
    headings: Vec<Masked>,
    text: Masked,
    tags: Vec<Masked>,
    cites: Vec<Masked>,
    origin: Origin,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    frame: Option<Frame>,
}

impl Version {
    pub(super) fn of(note: &Note) -> Self {
        let masked = |texts: &[String]| texts.iter().map(|text| Masked::new(text)).collect();
        let (path, line) = file(note).unzip();
        let front_matter = note.frame.front_matter.as_ref().map(|text| mask(text).into());
        let headings = note.frame.headings.iter().map(|text| mask(text).into()).collect();
        Self {
            topic: Masked::new(&note.topic),
            frame: path.is_some().then(|| Frame { front_matter, headings, ..note.frame.clone() }),
            path,
            line,
            created: note.created,
            modified: note.modified,
            headings: masked(&note.headings),
            text: Masked::new(&note.text),
            tags: masked(&note.tags),
            cites: masked(&note.cites),
            origin: note.origin,
        }
    }
}

impl StoredVersion<Version> {
    /// `None` if this is the record of its going. The offset of a note in a log is not kept, and reads as 0.
    pub fn note(&self, source: &Arc<Source>) -> Option<Note> {
        let version = self.content.as_ref()?;
        let plain = |texts: &[Masked]| texts.iter().map(Masked::to_string).collect();
        let place = version.path.as_ref().map_or(Place::Log { offset: 0 }, |relative| {
            let mut path = source.path.clone();
            for part in relative.components() {
                if part == Component::ParentDir {
                    path.pop();
                } else {
                    path.push(part);
                }
            }
            Place::File { path, line: version.line.unwrap_or(1) }
        });
        let (topic, text) = (version.topic.to_string(), version.text.to_string());
        Some(Note {
            id: self.note.clone(),
            project: self.project.clone(),
            created: version.created,
            modified: version.modified,
            headings: plain(&version.headings),
            tags: plain(&version.tags),
            cites: plain(&version.cites),
            origin: version.origin,
            frame: version.frame.clone().unwrap_or_default(),
            ..Note::new(source.clone(), place, hash::hex([&text]), topic, text)
        })
    }
}

/// When each of one note's versions began to hold. A pass may see it days later, so the note's own date counts
/// if it falls after the last time that something else was seen. `first` is when its source's history begins.
pub(super) fn beginnings(versions: &[StoredVersion<Version>], first: Timestamp) -> Vec<Timestamp> {
    let mut before = versions.first().filter(|version| version.seen > first).map(|_| first);
    let beginning = |version: &StoredVersion<Version>| {
        let written = version.content.as_ref().and_then(|it| it.modified.max(it.created));
        let before = before.replace(version.seen);
        written.filter(|&time| Some(time) > before && time < version.seen).unwrap_or(version.seen)
    };
    versions.iter().map(beginning).collect()
}

/// A note that only moves down its file is the same version.
pub(super) fn stamp(note: &Note) -> String {
    let path = file(note).map(|(path, _)| path.display().to_string()).unwrap_or_default();
    hash::hex([&note.version, &note.topic, &path].into_iter().chain(&note.headings).chain(&note.tags))
}

fn file(note: &Note) -> Option<(PathBuf, u32)> {
    let Place::File { path, line } = &note.place else { return None };
    Some((pathdiff::diff_paths(path, &note.source.path)?, *line))
}
