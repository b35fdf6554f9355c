//! Changes a Markdown source for `apply`.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use helix_bg_core::dirs::Dirs;
use helix_bg_core::source::Source;
use serde::{Deserialize, Serialize};

use super::patch::Patch;
use super::shelf::Shelf;
use super::{commit, edit};
use crate::write::{self, Change, Request};

pub struct Writer {
    source: Arc<Source>,
    dirs: Dirs,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Plan {
    /// In the order of writing: a note reaches its new place before it leaves the old one.
    pub(super) files: Vec<Patch>,
    /// Folders that files move into or out of, innermost first. They go when they are left empty.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) folders: Vec<PathBuf>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) warnings: Vec<String>,
}

impl Writer {
    pub fn open(source: &Arc<Source>, dirs: &Dirs) -> Result<Self> {
        Ok(Self { source: source.clone(), dirs: dirs.clone() })
    }
}

impl write::Writer for Writer {
    type Plan = Plan;

    fn plan(&mut self, request: &Request) -> Result<Plan> {
        let shelf = Shelf::load(&self.source, &mut HashSet::new(), &self.dirs)?;
        edit::plan(&self.source, &shelf, request)
    }

    fn plan_undo(&mut self, done: &Plan) -> Result<Plan> {
        let mut plan = Plan { folders: done.folders.clone(), ..Plan::default() };
        for patch in done.files.iter().rev() {
            plan.files.extend(patch.undo()?);
        }
        Ok(plan)
    }

    fn write(&mut self, plan: &Plan) -> Result<()> {
        commit::write(plan)
    }

    fn settle(&mut self, plan: &Plan) -> Result<bool> {
        commit::settle(plan)
    }
}

impl write::Plan for Plan {
    fn changes(&self) -> Vec<Change> {
        self.files.iter().map(Patch::change).collect()
    }

    fn warnings(&self) -> Vec<String> {
        self.warnings.clone()
    }
}
