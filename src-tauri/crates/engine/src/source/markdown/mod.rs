//! Markdown memory: Claude Code's memory folders, instruction files and plain folders.

mod claude;
mod dates;
mod document;
mod faults;
mod files;
mod front_matter;
mod home;
mod index;
mod links;
mod marks;
mod read;
mod shelf;
mod split;

pub use claude::discover;
pub use faults::{DeadLink, Fault, FaultKind};
pub use files::stamp;
pub use index::{LOADED_BYTES, LOADED_LINES};
pub use read::read;

use std::sync::Arc;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::Source;
use super::write::{self, Change, Request};
use crate::dirs::Dirs;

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
