//! The one API that the window, the command line and MCP call.

mod carry;
mod conversations;
mod decisions;
mod discovery;
mod findings;
#[cfg(test)]
mod format_tests;
mod history;
mod judge;
mod names;
mod notes;
mod projects;
mod questions;
mod recall;
mod sources;
mod writes;

pub use helix_bg_core::finding::{ActionView, Finding, Status, WordedBy};
pub use helix_bg_core::phrase::{counted, is_same_name, number};
pub use helix_bg_core::prose::Prose;
pub use helix_bg_sources::discovery::{Reason as SkipReason, Skipped};
pub use helix_bg_sources::markdown::{Load, LoadLimit, LoadUnit, LoadedFile};
pub use helix_bg_text::typeset;

pub use self::carry::{Ask, Contents, Foreseen, SyncStatus};
pub use self::conversations::Turns;
pub use self::discovery::{git_problem, skipped};
pub use crate::carry::{Arrived, Machine, Synced};
pub use crate::conversations::stamp as conversations_stamp;
pub use crate::history::{DeletedNote, NoteVersion, VersionChange, Versions, parse_moment};
pub use crate::library::Library;
pub use crate::names::{About, Asked, Event, EventKind, OtherName, RelatedName, Remark, RemarkKind};
pub use crate::projects::gist;
pub use crate::projects::report::*;
pub use crate::store::TrendPoint;
pub use crate::views::*;
pub use history::{Restore, Restored};
pub use judge::{Batch, ExamResult, JudgeReport, TaskScore, Terms, Usage, peek_at_judge};
pub use questions::{Answered, Queue};
pub use recall::Search;

use anyhow::Result;
use helix_bg_code::git;
use helix_bg_core::cache::Cache;
use helix_bg_core::config::Config;
use helix_bg_core::dirs::{self, Dirs};
use helix_bg_core::model::Models;
use helix_bg_core::problem::{Problem, ProblemKind};
use helix_bg_core::progress::Report;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::store::Store;
use crate::{apply, scan};

pub struct Api {
    pub dirs: Dirs,
    store: Store,
}

impl Api {
    /// Opens the state, and settles any write that a crash left open.
    pub fn open(dirs: &Dirs) -> Result<Self> {
        dirs::create_private(&dirs.home)?;
        let store = Store::open(&dirs.state())?;
        if let Err(error) = apply::settle(&store, dirs, false) {
            // Reading goes on. The next pass reports it, and the next decision is refused with the cause.
            tracing::warn!("{error:#}");
        }
        if let Err(error) = scan::follow_consent(dirs, &store) {
            // The next pass tries again, and fails with the cause.
            tracing::warn!("{error:#}");
        }
        Ok(Self { dirs: dirs.clone(), store })
    }

    /// The configuration as it is on disk now.
    pub fn config(&self) -> Result<Config> {
        Config::load(&self.dirs.config())
    }

    pub fn save_config(&self, config: &Config) -> Result<()> {
        config.save(&self.dirs.config())?;
        scan::follow_consent(&self.dirs, &self.store)?;
        self.tell_hooks();
        Ok(())
    }

    /// Runs one pass in this process. `stored` is called when only the wording is left to do.
    pub fn scan(
        &self,
        scope: &Scope,
        models: Models,
        report: Report,
        stored: &dyn Fn(&Pass),
    ) -> Result<Pass> {
        let stored = |pass: &Pass| {
            self.follow_other_machines();
            stored(pass);
        };
        scan::scan(&self.dirs, &self.store, scope, models, report, &stored)
    }

    pub fn last_pass(&self) -> Result<Option<Pass>> {
        let (pass, of_sync) = (scan::last_pass(&self.store)?, self.sync_problems()?);
        Ok(pass.map(|pass| Pass { problems: [pass.problems, of_sync].concat(), ..pass }))
    }

    pub fn overview(&self) -> Result<Overview> {
        self.overview_of(&self.inbox()?)
    }

    /// The same for a caller that has read the inbox.
    pub fn overview_of(&self, inbox: &[Finding]) -> Result<Overview> {
        Ok(Overview {
            sources: self.sources()?,
            pending: inbox.len(),
            last_pass: self.last_pass()?,
            acceptance: self.store.acceptance()?,
        })
    }

    /// A value that changes when another process, or another `Api`, has changed the state.
    pub fn revision(&self) -> Result<i64> {
        self.store.revision()
    }

    /// A small value that a front end keeps with the state, such as a pause.
    pub fn memo<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        self.store.memo(name)
    }

    pub fn set_memo(&self, name: &str, value: &impl Serialize) -> Result<()> {
        self.store.set_memo(name, value)
    }
}

/// What is wrong with the configuration, the state and the sources. It changes nothing.
pub fn diagnose(dirs: &Dirs, scope: &Scope) -> (Config, Library, Vec<Problem>) {
    let mut faults = Vec::new();
    let mut fault = |file: std::path::PathBuf, error: anyhow::Error| {
        let cause = format!("{error:#}").replacen(&format!("{}: ", file.display()), "", 1);
        faults.push(Problem::new(ProblemKind::Unreadable, file.display(), cause));
    };
    let config = Config::load(&dirs.config()).unwrap_or_else(|error| {
        fault(dirs.config(), error);
        Config::default()
    });
    if dirs.state().exists()
        && let Err(error) = Store::inspect(&dirs.state())
    {
        fault(dirs.state(), error);
    }
    let mut library =
        Library::read(dirs, &config, scope, &Cache::in_memory(), &|_, _| Ok(())).unwrap_or_default();
    faults.append(&mut library.problems);
    let missing = library.repositories.projects.iter().filter(|(_, folder)| !folder.is_dir());
    faults.extend(missing.map(|(project, folder)| {
        let mend = format!("the repository of {project} is not there; correct it in the settings");
        Problem::new(ProblemKind::Repository, folder.display(), mend)
    }));
    for folder in library.repositories.projects.values().filter(|_| git::program().is_ok()) {
        let opened = git::Git::containing(folder).map(|git| git.text(&["rev-parse", "--git-dir"]));
        let failure = opened.and_then(Result::err);
        faults.extend(failure.map(|error| Problem::new(ProblemKind::Repository, folder.display(), error)));
    }
    (config, library, faults)
}
