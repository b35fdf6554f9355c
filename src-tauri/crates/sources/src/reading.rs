//! The result of reading a source.

use std::collections::BTreeMap;
use std::path::PathBuf;

use helix_bg_core::fault::Fault;
use helix_bg_core::note::Note;
use helix_bg_core::problem::Problem;

/// What one source holds. The notes have no ids yet.
#[derive(Default)]
pub struct Reading {
    pub notes: Vec<Note>,
    /// From one position in `notes` to another.
    pub links: Vec<(usize, usize)>,
    /// The repository that a project is known to belong to. Several mean that the user must pick.
    pub repositories: BTreeMap<String, Vec<PathBuf>>,
    pub faults: Vec<Fault>,
    /// Files that could not be read this time. Their notes are not taken to be gone.
    pub unread: Vec<PathBuf>,
    pub problems: Vec<Problem>,
}
