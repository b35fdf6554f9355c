//! Where notes are kept, and whether they have changed.

pub mod files;
mod stamp;
mod walk;

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// A hundred times a long note.
pub const LARGEST_NOTE: usize = 1 << 20;
/// Notes in one pass: more than twice what the benchmark covers.
pub const MOST_NOTES: usize = 250_000;

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, TS)]
pub struct Source {
    pub kind: SourceKind,
    /// Absolute, with symlinks resolved where it exists.
    pub path: PathBuf,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum SourceKind {
    /// A folder with helix's `data.log`.
    Helix,
    /// A Markdown file or folder.
    Markdown,
    /// One of Claude Code's memory folders.
    ClaudeMemory,
    /// A repository, for its `CLAUDE.md`, `AGENTS.md` and the like.
    Instructions,
}

impl Source {
    pub fn new(kind: SourceKind, path: impl Into<PathBuf>) -> Self {
        let path: PathBuf = path.into();
        Self { kind, path: path.canonicalize().or_else(|_| std::path::absolute(&path)).unwrap_or(path) }
    }

    /// A value that changes when its notes do.
    pub fn stamp(&self) -> String {
        if self.kind == SourceKind::Helix { file_stamp(&self.file()) } else { files::stamp(self) }
    }

    /// The file or folder that a problem with this source is about.
    pub fn file(&self) -> PathBuf {
        if self.kind == SourceKind::Helix { log_path(&self.path) } else { self.path.clone() }
    }
}

/// A value that changes when a file is written or replaced.
pub fn file_stamp(path: &Path) -> String {
    let state = |file: std::fs::Metadata| {
        format!("{} {} {}.{}", file.ino(), file.len(), file.mtime(), file.mtime_nsec())
    };
    path.metadata().map(state).unwrap_or_default()
}

/// helix's log in its folder.
pub fn log_path(dir: &Path) -> PathBuf {
    dir.join("data.log")
}
