//! Tells from file metadata whether the table of notes is still what the sources hold.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;
use helix_bg_core::dirs::Dirs;
use helix_bg_core::hash;
use helix_bg_core::source::{Source, SourceKind, file_stamp};
use serde::{Deserialize, Serialize};

use crate::library::Library;
use crate::store::Store;
use crate::views::Scope;

const MEMO: &str = "prepared-reading";

/// What was read. A source or an instruction file that is new waits for the next pass, as finding it is dear.
#[derive(PartialEq, Serialize, Deserialize)]
pub struct Reading {
    /// The sources that flags named, if any did.
    pub named: Vec<Source>,
    pub sources: Vec<Source>,
    instruction_files: BTreeSet<PathBuf>,
    stamp: String,
}

impl Reading {
    pub fn of(dirs: &Dirs, scope: &Scope, library: &Library) -> Self {
        let instructions = library.notes.iter().filter(|note| note.source.kind == SourceKind::Instructions);
        let files = instructions.filter_map(|note| Some(note.file()?.to_owned()));
        let (named, sources) = (scope.sources.clone(), library.sources.clone());
        let reading = Self { named, sources, instruction_files: files.collect(), stamp: String::new() };
        Self { stamp: reading.stamp(dirs), ..reading }
    }

    /// The one from which the table was made.
    pub fn prepared(store: &Store) -> Result<Option<Self>> {
        store.memo(MEMO)
    }

    pub fn mark_prepared(&self, store: &Store) -> Result<()> {
        if Self::prepared(store)?.as_ref() == Some(self) { Ok(()) } else { store.set_memo(MEMO, self) }
    }

    pub fn is_current(&self, dirs: &Dirs) -> bool {
        self.stamp == self.stamp(dirs)
    }

    fn stamp(&self, dirs: &Dirs) -> String {
        let folders = self.sources.iter().filter(|source| source.kind != SourceKind::Instructions);
        let files = self.instruction_files.iter().map(|file| file_stamp(file));
        hash::hex(folders.map(Source::stamp).chain(files).chain([file_stamp(&dirs.config())]))
    }
}
