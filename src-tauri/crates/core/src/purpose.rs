//! What a note is for, and where it applies.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    /// The agent loads it in every conversation. Its faults rank first, and a mend adds no commentary.
    Loaded,
    #[default]
    Reference,
    /// It describes the past, so it never decays and is never rewritten.
    Record,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Agent {
    ClaudeCode,
    Codex,
    Gemini,
    Copilot,
    Cursor,
}

impl Agent {
    pub fn name(self) -> &'static str {
        match self {
            Self::ClaudeCode => "Claude Code",
            Self::Codex => "Codex",
            Self::Gemini => "Gemini CLI",
            Self::Copilot => "Copilot",
            Self::Cursor => "Cursor",
        }
    }
}

/// Where a note applies. The default is everywhere.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Applies {
    /// The part of the repository that a nested instruction file is for.
    pub folder: Option<PathBuf>,
    pub globs: Vec<String>,
    /// The only agent that loads it.
    pub agent: Option<Agent>,
    /// From its headings and lead-ins, such as "on windows".
    pub conditions: Vec<String>,
}

impl Applies {
    /// Whether both can bear on one piece of work. Notes that cannot are neither duplicates nor in conflict.
    pub fn meets(&self, other: &Self) -> bool {
        let folders = self.folder.as_ref().zip(other.folder.as_ref());
        let within = |a: &[String], b: &[String]| a.iter().all(|condition| b.contains(condition));
        folders.is_none_or(|(a, b)| a.starts_with(b) || b.starts_with(a))
            && self.agent.zip(other.agent).is_none_or(|(a, b)| a == b)
            && (self.globs.is_empty()
                || other.globs.is_empty()
                || self.globs.iter().any(|glob| other.globs.contains(glob)))
            && (within(&self.conditions, &other.conditions) || within(&other.conditions, &self.conditions))
    }
}
