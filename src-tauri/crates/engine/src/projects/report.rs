//! How the projects stand, as the window and the command line are given it.

use std::path::PathBuf;

use helix_bg_core::source::SourceKind;
use helix_bg_sources::markdown::Load;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::store::TrendPoint;

#[derive(Clone, Debug, Default, Serialize, TS)]
pub struct ProjectsReport {
    /// When the notes were last read. `None` before the first pass.
    #[ts(type = "string | null")]
    pub checked: Option<Timestamp>,
    pub briefing: Briefing,
    /// The faults of all projects, and the tokens of the heaviest.
    pub trend: Vec<TrendPoint>,
    /// What was checked in no project.
    pub unchecked: Vec<Unchecked>,
    /// Those with most faults first.
    pub projects: Vec<ProjectReport>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct ProjectReport {
    /// `None` for the notes, and the findings, that belong to no one project.
    pub name: Option<String>,
    pub repository: Option<PathBuf>,
    pub notes: usize,
    pub read: Vec<SourceRead>,
    /// Heaviest first.
    pub loads: Vec<Load>,
    /// The ids of the pending and snoozed findings that say a note is wrong.
    pub faults: Vec<String>,
    /// The ids of the others.
    pub suggestions: Vec<String>,
    pub unchecked: Vec<Unchecked>,
    pub briefing: Briefing,
    /// Oldest first. Each holds until the next, and the last is now.
    pub trend: Vec<TrendPoint>,
}

/// What one source holds of one project.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct SourceRead {
    pub kind: SourceKind,
    pub path: PathBuf,
    pub notes: usize,
    pub files: usize,
    /// The first few of those files.
    pub first_files: Vec<PathBuf>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Unchecked {
    pub what: String,
    pub why: String,
    pub remedy: Option<Remedy>,
}

/// The part of the settings that would have it checked.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum Remedy {
    Repository,
    Sources,
    Findings,
    Models,
    Judge,
}

/// The last seven days.
#[derive(Clone, Debug, Default, Serialize, TS)]
pub struct Briefing {
    pub changed: Vec<BriefingLine>,
    pub learned: Vec<BriefingLine>,
    /// The three findings that matter most.
    pub matters: Vec<BriefingLine>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct BriefingLine {
    pub text: String,
    /// Never empty.
    pub evidence: Vec<Citation>,
    /// How many more there are than `evidence` lists.
    pub more: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Citation {
    pub of: Cited,
    /// A note's or finding's id, or a project's name.
    pub id: String,
    pub label: String,
    /// A note's file and line, or its topic. A finding's project.
    pub place: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum Cited {
    Note,
    Finding,
    Project,
}
