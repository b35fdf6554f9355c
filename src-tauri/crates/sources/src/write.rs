//! What `apply` needs from a format in order to change it safely.
//!
//! `apply` opens a writer for every source of an action, asks each for a plan, journals the plans and
//! only then writes. The same plans make the preview, the history and the undo.

use anyhow::Result;
use helix_bg_core::finding::Edit;
use helix_bg_core::note::Target;
use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// The part of an action that falls in one source.
pub struct Request<'a> {
    /// Cited notes that must be unchanged, whether or not they are edited.
    pub expects: Vec<&'a Target>,
    pub edits: Vec<&'a Edit>,
    pub confidence: f32,
    pub now: Timestamp,
}

pub trait Writer {
    /// The exact before and after. It is stored as JSON, and later versions must be able to read it.
    type Plan: Plan;

    /// Changes nothing. Fails with [`Changed`] if a note is not the expected version.
    fn plan(&mut self, request: &Request) -> Result<Self::Plan>;
    /// The opposite edits, on the source as it is now. Fails with [`Changed`] if they no longer fit.
    fn plan_undo(&mut self, done: &Self::Plan) -> Result<Self::Plan>;
    /// Writes and syncs all of the plan or, on an error, leaves none of it.
    fn write(&mut self, plan: &Self::Plan) -> Result<()>;
    /// After a crash: leaves all of the plan in the source and returns true, or none of it and false.
    fn settle(&mut self, plan: &Self::Plan) -> Result<bool>;
}

pub trait Plan: Serialize + DeserializeOwned {
    fn changes(&self) -> Vec<Change>;
    /// What the user should know before approving.
    fn warnings(&self) -> Vec<String>;
}

/// One note or file, before and after. `None` means that it does not exist.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Change {
    pub before: Option<Side>,
    pub after: Option<Side>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Side {
    /// A topic, or a file's path.
    pub place: String,
    pub text: String,
}

/// The error for a note that is not what a finding or an undo expects. It names the note's place.
#[derive(Debug, thiserror::Error)]
#[error("{0} has changed since, so nothing was written")]
pub struct Changed(pub String);

/// The error for a write that a compaction replaced before any of it was safe. It is planned again.
#[derive(Debug, thiserror::Error)]
#[error("{0}: helix kept compacting the log, so nothing was written")]
pub struct Raced(pub std::path::PathBuf);
