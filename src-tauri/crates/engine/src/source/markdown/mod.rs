//! Markdown memory: Claude Code's memory folders, instruction files and plain folders.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::write::{self, Change, Request};
use super::{Reading, Source};
use crate::cache::Cache;
use crate::dirs::Dirs;

/// Something wrong with a memory folder as a format.
pub struct Fault;

/// The memory folders in the usual places, and their repositories' instruction files.
pub fn discover(_dirs: &Dirs) -> Vec<Source> {
    Vec::new()
}

/// Fails only if nothing of the source can be read. `seen` holds the real files that the pass has read.
pub fn read(
    source: &Arc<Source>,
    _seen: &mut HashSet<PathBuf>,
    _dirs: &Dirs,
    _cache: &Cache,
) -> Result<Reading> {
    anyhow::bail!("{} is not read yet", source.path.display())
}

/// A value that changes when the source does. It opens no note and runs no git command.
pub fn stamp(_source: &Source) -> String {
    String::new()
}

pub struct Writer;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Plan;

impl Writer {
    pub fn open(_source: &Arc<Source>, _dirs: &Dirs) -> Result<Self> {
        Ok(Self)
    }
}

impl write::Writer for Writer {
    type Plan = Plan;
    fn plan(&mut self, _request: &Request) -> Result<Plan> {
        anyhow::bail!("not built")
    }
    fn plan_undo(&mut self, _done: &Plan) -> Result<Plan> {
        anyhow::bail!("not built")
    }
    fn write(&mut self, _plan: &Plan) -> Result<()> {
        anyhow::bail!("not built")
    }
    fn settle(&mut self, _plan: &Plan) -> Result<bool> {
        anyhow::bail!("not built")
    }
}

impl write::Plan for Plan {
    fn changes(&self) -> Vec<Change> {
        Vec::new()
    }
    fn warnings(&self) -> Vec<String> {
        Vec::new()
    }
}
