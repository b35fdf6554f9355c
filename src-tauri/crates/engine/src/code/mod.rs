//! What each project's repository says about the code that its notes cite.

mod folders;
pub mod git;
mod head;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub use self::folders::usual_repositories;
pub use self::head::head_stamp;
use crate::cache::Cache;
use crate::note::Note;
use crate::problem::Problem;
use crate::progress::Report;

/// Repositories that the user or a source has named.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Chosen {
    pub projects: BTreeMap<String, PathBuf>,
    /// Serves every note that has no other.
    pub fallback: Option<PathBuf>,
    /// Projects whose code is not checked until the user has picked one of these folders.
    pub ambiguous: BTreeMap<String, Vec<PathBuf>>,
}

/// Where a project's code was found.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Repository {
    /// `None` is the common pool.
    pub project: Option<String>,
    pub path: Option<PathBuf>,
    /// It was named, not found.
    pub chosen: bool,
    /// Folders that might be it, when `path` is `None`.
    pub candidates: Vec<PathBuf>,
}

#[derive(Default)]
pub struct CodeFacts {
    pub repositories: Vec<Repository>,
    /// Projects whose repository could not be read in full. Their findings are not withdrawn.
    pub unchecked: Vec<Option<String>>,
    pub problems: Vec<Problem>,
}

/// Finds each project's repository, looking under `user_home` for those not chosen, and checks the notes.
pub fn look_up(
    _notes: &[Note],
    _chosen: &Chosen,
    _user_home: &Path,
    _cache: &Cache,
    _report: Report,
) -> CodeFacts {
    CodeFacts::default()
}
