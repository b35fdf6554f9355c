//! What the window, the command line and MCP are given. Secrets are masked in all of it.

use std::path::PathBuf;

use helix_bg_code::{Chosen, Repository};
use helix_bg_core::finding::{ActionView, Kind};
use helix_bg_core::note::{NoteId, NoteView};
use helix_bg_core::problem::Problem;
use helix_bg_core::source::{Source, SourceKind};
use helix_bg_insight::detect::quality::Score;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// How the user wants a finding applied.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Choice {
    /// From 1.
    pub action: usize,
    /// The edited value of the action's field.
    pub value: Option<String>,
    /// Members that were unticked.
    pub skip: Vec<NoteId>,
}

impl Default for Choice {
    fn default() -> Self {
        Self { action: 1, value: None, skip: Vec::new() }
    }
}

/// The exact change that an approval or undo makes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Preview {
    pub changes: Vec<Diff>,
    pub warnings: Vec<String>,
    /// The notes that an approval takes out whole.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[ts(as = "Option<Vec<NoteId>>", optional)]
    pub retired: Vec<NoteId>,
    /// The notes whose words it corrects or takes out.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[ts(as = "Option<Vec<NoteId>>", optional)]
    pub mended: Vec<NoteId>,
    /// Its action, after any edit and without the notes that were left out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub action: Option<ActionView>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Diff {
    pub source: PathBuf,
    /// The topic or file before, or `None` for something added.
    pub from: Option<String>,
    /// The topic or file after, or `None` for something retired.
    pub to: Option<String>,
    /// Lines that start with `-`, `+` or a space, and `…` between hunks.
    pub diff: String,
}

/// One write to the sources.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Write {
    pub id: u32,
    #[ts(type = "string")]
    pub when: Timestamp,
    /// The finding's id, which `undo` takes.
    pub finding: String,
    pub kind: Kind,
    pub title: String,
    /// The action's label, or "Undo".
    pub label: String,
    pub is_undo: bool,
    pub can_undo: bool,
    /// A compaction by helix lost it afterwards.
    pub lost: bool,
    /// The notes that the finding cited or changed.
    pub notes: Vec<NoteId>,
    #[serde(flatten)]
    pub preview: Preview,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Acceptance {
    pub kind: Kind,
    pub approved: u32,
    pub dismissed: u32,
}

/// What to read. With no sources named, the configured and discovered ones are read.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Scope {
    pub sources: Vec<Source>,
    pub repositories: Chosen,
    /// Empty means every kind that the configuration allows.
    pub kinds: Vec<Kind>,
}

/// The outcome of one pass.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Pass {
    #[ts(type = "string")]
    pub finished: Timestamp,
    pub stats: Stats,
    pub problems: Vec<Problem>,
    pub repositories: Vec<Repository>,
    /// When the latest working session will count as ended, if it was still going on.
    #[ts(type = "string | null")]
    pub session_ends: Option<Timestamp>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Stats {
    pub notes: usize,
    /// Notes that this pass had to embed.
    pub embedded: usize,
    /// Pairs that this pass put to the inference model, and the time that took.
    pub judged: usize,
    pub judging_cpu_seconds: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct SourceView {
    pub kind: SourceKind,
    pub path: PathBuf,
    /// It was found in a usual place, not named in the configuration.
    pub discovered: bool,
    pub read_only: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Overview {
    pub sources: Vec<SourceView>,
    pub pending: usize,
    pub last_pass: Option<Pass>,
    pub acceptance: Vec<Acceptance>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ListingOptions {
    /// How many related notes to give for each note.
    pub related: Option<usize>,
    pub map: bool,
    /// Embed nothing, and make do with the vectors in the cache.
    pub cached: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Listing {
    pub notes: Vec<ListedNote>,
    pub problems: Vec<Problem>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct ListedNote {
    #[serde(flatten)]
    pub note: NoteView,
    pub links: Vec<NoteId>,
    /// `None` for an entry that helix-bg added.
    pub score: Option<Score>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub related: Option<Vec<NoteId>>,
    /// Its place on the map, in the unit square.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub position: Option<[f32; 2]>,
}
