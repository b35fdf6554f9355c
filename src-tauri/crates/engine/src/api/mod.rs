//! The one API that the window, the command line and MCP call.

mod views;

pub use views::*;

use crate::code::Chosen;
use crate::note::Note;
use crate::problem::Problem;
use crate::source::Source;
use crate::source::markdown::Fault;

/// The notes of every source in a scope, with their ids.
#[derive(Default)]
pub struct Library {
    /// Written and machine-made notes: the detectors' input.
    pub notes: Vec<Note>,
    /// Entries that helix-bg added.
    pub insights: Vec<Note>,
    /// The sources that could be read.
    pub sources: Vec<Source>,
    /// Files of those sources that could not.
    pub unread: Vec<std::path::PathBuf>,
    pub repositories: Chosen,
    pub faults: Vec<Fault>,
    pub problems: Vec<Problem>,
}
