//! `config.toml`. Every key is optional; `template.toml` explains each.

mod file;
mod judge;
mod list;

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub use judge::{JudgeKind, JudgeSettings};

use crate::finding::Kind;
use crate::phrase::slug;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub sources: Sources,
    pub projects: BTreeMap<String, Project>,
    pub conversations: Conversations,
    pub findings: Findings,
    pub models: ModelSettings,
    pub judge: JudgeSettings,
    pub sync: SyncSettings,
    pub schedule: Schedule,
    pub notifications: Notifications,
    pub app: App,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct Sources {
    /// Also read what is found in the usual places.
    pub discover: bool,
    pub helix: Vec<PathBuf>,
    pub markdown: Vec<PathBuf>,
    /// Nothing at or below these paths is ever written.
    pub read_only: Vec<PathBuf>,
    /// Nothing at or below these paths is discovered.
    pub ignore: Vec<PathBuf>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct Project {
    pub repository: Option<PathBuf>,
    /// Never compare its notes with another project's.
    pub private: bool,
    pub muted: Vec<Kind>,
    /// Discover nothing of it: no instruction file, memory or conversation.
    pub ignore: bool,
    /// Those of `sources.markdown` that are about it, though they are not in its repository.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[ts(as = "Option<Vec<PathBuf>>", optional)]
    pub notes: Vec<PathBuf>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct Conversations {
    /// The user agrees that what they typed to their agents is read and kept.
    pub enabled: bool,
    /// Folders of Claude Code's transcripts, to read in place of the agents' usual ones.
    pub folders: Vec<PathBuf>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct Findings {
    pub disabled: Vec<Kind>,
    pub snooze_days: u16,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct ModelSettings {
    /// Use the generative model, if it is present.
    pub generative: bool,
    /// Any GGUF file, instead of the default model.
    pub gguf: Option<PathBuf>,
    /// How long one pass may spend generating.
    pub generative_seconds: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct SyncSettings {
    /// A folder that the user's machines share. With none, nothing is synced unasked.
    pub folder: Option<PathBuf>,
    /// What the other machines call this one, instead of its host name.
    pub name: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct Schedule {
    pub quiet_minutes: f64,
    /// The share of all cores that other programs may be using.
    pub max_cpu_percent: u8,
    pub min_free_memory_mb: u32,
    pub on_battery: bool,
    pub min_battery_percent: u8,
    /// A worker that reports nothing for this long has hung, and is ended.
    pub stall_seconds: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct Notifications {
    pub enabled: bool,
    pub per_day: u32,
    pub min_confidence: f64,
    pub hide_note_text: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct App {
    pub start_at_login: bool,
    /// The command that opens a note's file. Empty for an editor that is installed.
    pub editor: String,
}

impl Config {
    /// The settings of a project, in whichever letter case they name it. `None` is the common pool.
    pub fn project(&self, name: Option<&str>) -> impl Iterator<Item = &Project> {
        let name = slug(name.unwrap_or_default());
        self.projects.iter().filter(move |(other, _)| slug(other) == name).map(|(_, project)| project)
    }

    pub fn is_private(&self, project: &str) -> bool {
        self.project(Some(project)).any(|project| project.private)
    }

    /// Whether its notes are kept from judges and from other machines.
    pub fn withholds(&self, project: &str) -> bool {
        self.project(Some(project)).any(|project| project.private || project.ignore)
    }

    pub fn mutes(&self, kind: Kind, project: Option<&str>) -> bool {
        self.findings.disabled.contains(&kind) || self.project(project).any(|own| own.muted.contains(&kind))
    }

    pub fn ignores_project(&self, project: &str) -> bool {
        self.project(Some(project)).any(|project| project.ignore)
    }
}

impl Default for Sources {
    fn default() -> Self {
        Self {
            discover: true,
            helix: Vec::new(),
            markdown: Vec::new(),
            read_only: Vec::new(),
            ignore: Vec::new(),
        }
    }
}

impl Default for Findings {
    fn default() -> Self {
        Self { disabled: Vec::new(), snooze_days: 7 }
    }
}

impl Default for ModelSettings {
    fn default() -> Self {
        Self { generative: true, gguf: None, generative_seconds: 60 }
    }
}

impl Default for Schedule {
    fn default() -> Self {
        Self {
            quiet_minutes: 5.0,
            max_cpu_percent: 40,
            min_free_memory_mb: 1024,
            on_battery: false,
            min_battery_percent: 60,
            stall_seconds: 600,
        }
    }
}

impl Default for Notifications {
    fn default() -> Self {
        Self { enabled: true, per_day: 1, min_confidence: 0.8, hide_note_text: false }
    }
}
