//! The share of an operation that falls in one source, whichever its format.

use std::sync::Arc;

use anyhow::{Result, bail};
use helix_bg_core::finding::Mark;
use helix_bg_core::source::Source;
use serde::{Deserialize, Serialize};

use crate::write::{Change, Plan as _, Request, Writer as _};
use crate::{helix, markdown};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Part {
    pub source: Arc<Source>,
    pub plan: Plan,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Plan {
    Helix(helix::Plan),
    Markdown(markdown::Plan),
}

pub enum Writer {
    Helix(helix::Writer),
    Markdown(markdown::Writer),
}

impl Plan {
    pub fn changes(&self) -> Vec<Change> {
        match self {
            Self::Helix(plan) => plan.changes(),
            Self::Markdown(plan) => plan.changes(),
        }
    }

    pub fn warnings(&self) -> Vec<String> {
        match self {
            Self::Helix(plan) => plan.warnings(),
            Self::Markdown(plan) => plan.warnings(),
        }
    }
}

const MISMATCH: &str = "the journal holds a plan of another format than its source";

impl Writer {
    pub fn plan(&mut self, request: &Request) -> Result<Plan> {
        match self {
            Self::Helix(writer) => writer.plan(request).map(Plan::Helix),
            Self::Markdown(writer) => writer.plan(request).map(Plan::Markdown),
        }
    }

    /// As [`Self::plan`], for notes that `earlier` writes have changed elsewhere than in the words of `marks`.
    pub fn plan_after(&mut self, request: &Request, earlier: &[&Plan], marks: &[Mark]) -> Result<Plan> {
        let Self::Markdown(writer) = self else { return self.plan(request) };
        writer.plan_after(request, &of_markdown(earlier), marks).map(Plan::Markdown)
    }

    /// `later` are the writes since that still stand.
    pub fn plan_undo(&mut self, done: &Plan, later: &[&Plan]) -> Result<Plan> {
        match (self, done) {
            (Self::Helix(writer), Plan::Helix(done)) => writer.plan_undo(done).map(Plan::Helix),
            (Self::Markdown(writer), Plan::Markdown(done)) => {
                writer.plan_undo_under(done, &of_markdown(later)).map(Plan::Markdown)
            }
            _ => bail!(MISMATCH),
        }
    }

    pub fn write(&mut self, plan: &Plan) -> Result<()> {
        match (self, plan) {
            (Self::Helix(writer), Plan::Helix(plan)) => writer.write(plan),
            (Self::Markdown(writer), Plan::Markdown(plan)) => writer.write(plan),
            _ => bail!(MISMATCH),
        }
    }

    pub fn settle(&mut self, plan: &Plan) -> Result<bool> {
        match (self, plan) {
            (Self::Helix(writer), Plan::Helix(plan)) => writer.settle(plan),
            (Self::Markdown(writer), Plan::Markdown(plan)) => writer.settle(plan),
            _ => bail!(MISMATCH),
        }
    }
}

fn of_markdown<'a>(plans: &[&'a Plan]) -> Vec<&'a markdown::Plan> {
    plans.iter().filter_map(|plan| if let Plan::Markdown(plan) = plan { Some(plan) } else { None }).collect()
}
