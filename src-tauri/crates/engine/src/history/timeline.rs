//! One note's versions, and the notes that have been deleted.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use anyhow::{Context, Result};
use helix_bg_core::note::{Note, NoteView};
use helix_bg_core::secrets::mask;
use helix_bg_core::source::Source;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::restore::differs;
use super::version::{Version, beginnings};
use crate::diff::diff;
use crate::library::Library;
use crate::store::Store;
use crate::views::Scope;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Versions {
    /// Oldest first.
    pub versions: Vec<NoteVersion>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct NoteVersion {
    /// From 1.
    pub number: usize,
    #[ts(type = "string")]
    pub when: Timestamp,
    pub change: VersionChange,
    /// `None` once it was deleted.
    pub note: Option<NoteView>,
    /// From the version before. Lines start with `-`, `+` or a space, and `…` stands between hunks.
    pub diff: String,
    /// It says something other than the note does now.
    pub can_restore: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum VersionChange {
    Written,
    Edited,
    /// To another topic, file or heading, with the same words.
    Moved,
    Deleted,
    /// It is there again after a deletion.
    Returned,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct DeletedNote {
    /// As it last was.
    #[serde(flatten)]
    pub note: NoteView,
    /// When it was first missed.
    #[ts(type = "string")]
    pub deleted: Timestamp,
}

/// Each version of a note with its beginning. A note that the history lacks has none.
pub(super) fn of(store: &Store, note: &str) -> Result<Vec<(Timestamp, Option<Note>)>> {
    let stored = store.versions_of::<Version>(note.trim())?;
    let Some(id) = stored.first().map(|version| &version.source) else { return Ok(Vec::new()) };
    let source = store.sources()?.into_iter().find(|(other, _)| other == id);
    let source = Arc::new(source.context("the history names a source that is not stored")?.1);
    let times = beginnings(&stored, store.first_seen(id)?.unwrap_or_default());
    Ok(times.into_iter().zip(stored.iter().map(|version| version.note(&source))).collect())
}

pub fn versions(store: &Store, note: &str) -> Result<Versions> {
    let all = of(store, note)?;
    let now = all.last().and_then(|(_, note)| note.as_ref());
    let version = |(i, (when, note)): (usize, &(Timestamp, Option<Note>))| {
        let before = all[..i].iter().rev().find_map(|(_, note)| note.as_ref());
        let [old, new] = [before, note.as_ref()].map(|note| note.map(written).unwrap_or_default());
        let change = match (before, note) {
            (None, _) => VersionChange::Written,
            (_, None) => VersionChange::Deleted,
            _ if all[i - 1].1.is_none() => VersionChange::Returned,
            (Some(a), Some(b)) if old == new && home(a) != home(b) => VersionChange::Moved,
            _ => VersionChange::Edited,
        };
        NoteVersion {
            number: i + 1,
            when: *when,
            change,
            note: note.as_ref().map(Note::view),
            diff: if old == new { String::new() } else { diff(&old, &new) },
            can_restore: note.as_ref().is_some_and(|then| now.is_none_or(|now| differs(then, now))),
        }
    };
    Ok(Versions { versions: all.iter().enumerate().map(version).collect() })
}

/// The written notes that have gone, latest first. One whose every line is still in its project has only been
/// cut up, joined or rid of a copy. `today` is the reading of `scope`, which the history already holds.
pub fn deleted(store: &Store, today: &Library, scope: &Scope) -> Result<Vec<DeletedNote>> {
    let sources: HashMap<String, Arc<Source>> =
        super::covered(store, today, scope)?.into_iter().map(|(id, it)| (id, Arc::new(it))).collect();
    let mut gone: Vec<(Note, Timestamp)> = Vec::new();
    for versions in store.versions_of_changed::<Version>("")?.chunk_by(|a, b| a.note == b.note) {
        if let [.., last, going] = versions
            && going.content.is_none()
            && let Some(note) = sources.get(&last.source).and_then(|source| last.note(source))
        {
            gone.extend(note.is_written().then_some((note, going.seen)));
        }
    }
    let projects: HashSet<_> = gone.iter().map(|(note, _)| &note.project).collect();
    let near = today.notes.iter().filter(|note| projects.contains(&note.project));
    let texts: Vec<_> = near.map(|note| (&note.project, mask(&note.text))).collect();
    let standing: HashSet<_> =
        texts.iter().flat_map(|(project, text)| lines(text).map(move |line| (*project, line))).collect();
    let is_lost = |note: &Note| lines(&note.text).any(|line| !standing.contains(&(&note.project, line)));
    let lost = gone.iter().filter(|(note, _)| is_lost(note));
    let mut deleted: Vec<_> =
        lost.map(|(note, time)| DeletedNote { note: note.view(), deleted: *time }).collect();
    deleted.sort_by_key(|it| (Reverse(it.deleted), Reverse(it.note.created)));
    Ok(deleted)
}

/// What a text says, however its file is cut into notes: no headings or list markers.
fn lines(text: &str) -> impl Iterator<Item = &str> {
    let is_marker = |c: char| c.is_whitespace() || c.is_ascii_digit() || "-*+.)".contains(c);
    let prose = text.lines().filter(|line| !line.starts_with('#'));
    prose.map(move |line| line.trim_start_matches(is_marker).trim_end()).filter(|line| !line.is_empty())
}

/// All that a diff of two versions compares.
fn written(note: &Note) -> String {
    let front_matter = note.frame.front_matter.as_deref().filter(|_| note.frame.is_whole_file);
    let tags = Some(note.tags.join(", ")).filter(|tags| !tags.is_empty() && front_matter.is_none());
    let cites = note.cites.iter().map(|cite| format!("\nSource: {cite}"));
    let below: String = cites.chain(tags.map(|tags| format!("\nTags: {tags}"))).collect();
    format!("{}{}{below}", mask(front_matter.unwrap_or_default()), note.text)
}

fn home(note: &Note) -> impl PartialEq {
    (&note.topic, note.file(), &note.headings)
}
