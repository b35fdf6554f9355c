//! What discovery passed over, and what the agents load.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use helix_bg_core::config::Config;
use helix_bg_core::dirs::Dirs;
use helix_bg_core::problem::{Problem, ProblemKind};
use helix_bg_sources::discovery::{self, Skipped};
use helix_bg_sources::markdown::{self, Load};

use super::Api;

impl Api {
    /// What each agent loads at the start of a conversation in each project, heaviest first.
    pub fn loads(&self) -> Result<Vec<Load>> {
        Ok(markdown::loads(&self.dirs, &self.config()?))
    }

    /// The project of each memory folder, whose path hardly tells, and what was skipped.
    pub fn survey(&self) -> Result<(BTreeMap<PathBuf, String>, Vec<Skipped>)> {
        let config = self.config()?;
        let survey = config.sources.discover.then(|| discovery::survey(&self.dirs, &config));
        Ok(survey.map(|it| (it.memories(), it.skipped.clone())).unwrap_or_default())
    }
}

/// Why no code can be checked, if git does not run.
pub fn git_problem() -> Option<Problem> {
    let cause = helix_bg_code::git::program().err()?;
    Some(Problem::new(ProblemKind::Repository, "git", format_args!("{cause:#}, so no code is checked")))
}

/// The folders that were found and are not read, with the reasons. Like [`super::diagnose`], it needs no state.
pub fn skipped(dirs: &Dirs, config: &Config) -> Vec<Skipped> {
    if config.sources.discover { discovery::survey(dirs, config).skipped.clone() } else { Vec::new() }
}
