//! Something that kept part of a pass from running, told to the user once.

use std::fmt::Display;
use std::path::Path;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Problem {
    /// The file, folder or model at fault.
    pub source: String,
    /// The cause and, where there is one, the mend.
    pub message: String,
    pub kind: ProblemKind,
}

/// Only as fine as the window needs in order to offer the right button.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum ProblemKind {
    /// A source, or one file of it, could not be read.
    Unreadable,
    /// helix's log is torn, and notes are being lost.
    DamagedLog,
    Repository,
    Model,
    Notice,
}

impl Problem {
    pub fn new(kind: ProblemKind, source: impl Display, message: impl Display) -> Self {
        Self { source: source.to_string(), message: format!("{message:#}"), kind }
    }

    pub fn unreadable(path: &Path, cause: impl Display) -> Self {
        Self::new(ProblemKind::Unreadable, path.display(), cause)
    }
}

impl Display for Problem {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}: {}", self.source, self.message)
    }
}
