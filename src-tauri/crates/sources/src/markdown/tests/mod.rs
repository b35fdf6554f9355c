//! Tests that read and edit real folders, each described by one string.
//!
//! A line `== path` starts a file.

mod editing;
mod fuzz;
mod harm;
mod properties;
mod purpose;
mod reading;
mod undoing;

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use helix_bg_core::cache::Cache;
use helix_bg_core::dirs::Dirs;
use helix_bg_core::finding::{Edit, Entry, Revision};
use helix_bg_core::note::Note;
use helix_bg_core::source::{Source, SourceKind};
use helix_bg_fixture as fixture;

use super::{Plan, Writer};
use crate::Reading;
use crate::write::{Request, Writer as _};

struct Folder {
    source: Arc<Source>,
    dirs: Dirs,
    _scratch: tempfile::TempDir,
}

/// Every file's bytes, and `None` for every folder.
type Snapshot = BTreeMap<PathBuf, Option<Vec<u8>>>;

impl Folder {
    fn new(description: &str) -> Self {
        Self::of(SourceKind::Markdown, description)
    }

    fn of(kind: SourceKind, description: &str) -> Self {
        let scratch = tempfile::tempdir().unwrap();
        fs::create_dir(scratch.path().join("kiln")).unwrap();
        let source = Arc::new(Source::new(kind, scratch.path().join("kiln")));
        let folder = Self { source, dirs: Dirs::under(scratch.path()), _scratch: scratch };
        for (name, text) in description.split("== ").filter_map(|file| file.split_once('\n')) {
            folder.put(name, text);
        }
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.source.path.join(name)
    }

    fn put(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    fn text(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn read(&self) -> Reading {
        let mut reading =
            super::read(&self.source, &mut HashSet::new(), &self.dirs, &Cache::in_memory()).unwrap();
        for (i, note) in reading.notes.iter_mut().enumerate() {
            note.id = i.to_string();
        }
        reading
    }

    /// A line a note, as `topic: text`.
    fn notes(&self) -> Vec<String> {
        self.read().notes.iter().map(|note| format!("{}: {}", note.topic, note.text)).collect()
    }

    fn note(&self, words: &str) -> Note {
        self.read().notes.into_iter().find(|note| note.text.contains(words)).unwrap()
    }

    fn writer(&self) -> Writer {
        Writer::open(&self.source, &self.dirs).unwrap()
    }

    /// The plan as it comes back from the journal.
    fn plan(&self, edits: &[Edit]) -> Result<Plan> {
        let (expects, edits) = (Vec::new(), edits.iter().collect());
        let request = Request { expects, edits, confidence: 0.8, now: fixture::time("2026-06-15T12:00") };
        Ok(serde_json::from_str(&serde_json::to_string(&self.writer().plan(&request)?)?)?)
    }

    fn apply(&self, edits: &[Edit]) -> Plan {
        let plan = self.plan(edits).unwrap();
        self.writer().write(&plan).unwrap();
        plan
    }

    fn undo(&self, done: &Plan) -> Result<()> {
        let plan = self.writer().plan_undo(done)?;
        self.writer().write(&plan)
    }

    /// Asserts what the folder holds after the edits, and that their undo gives back the same bytes.
    #[track_caller]
    fn check(&self, edits: &[Edit], expected: &str) {
        let before = self.snapshot();
        let plan = self.apply(edits);
        assert_eq!(self.describe(), expected);
        self.undo(&plan).unwrap();
        assert_eq!(self.snapshot(), before);
    }

    fn snapshot(&self) -> Snapshot {
        let entries = ignore::WalkBuilder::new(&self.source.path).standard_filters(false).build().flatten();
        let name = |path: &Path| path.strip_prefix(&self.source.path).unwrap().to_owned();
        entries.map(|entry| (name(entry.path()), fs::read(entry.path()).ok())).collect()
    }

    fn describe(&self) -> String {
        let files = self.snapshot().into_iter().filter_map(|(name, bytes)| Some((name, bytes?)));
        files
            .map(|(name, bytes)| format!("== {}\n{}", name.display(), String::from_utf8_lossy(&bytes)))
            .collect()
    }
}

const RULES: &str = "== CLAUDE.md
# Kiln

## Firing

- Bisque firing peaks at 950 degrees.
- Glaze firing peaks at 1220 degrees,
  held for ten minutes.

## Clay

Wedge the clay before throwing.
";

fn is_refused_for_its_structure(error: &anyhow::Error) -> bool {
    format!("{error:#}").contains(" would ")
}

fn replace(note: &Note, old: &str, with: &str) -> Edit {
    let at = note.text.find(old).unwrap();
    Edit::revise(note, [Revision::Replace { range: at..at + old.len(), with: with.into() }])
}

fn add(folder: &Folder, text: &str) -> Edit {
    Edit::Add { entry: Entry::insight(&folder.source, text) }
}
