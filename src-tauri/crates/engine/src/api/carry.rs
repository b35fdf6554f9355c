//! Bundles and sync. A passphrase is asked for only when it is needed, and is never stored here.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use helix_bg_core::config::Config;
use helix_bg_core::file;
use helix_bg_core::problem::{Problem, ProblemKind};
use jiff::Timestamp;
use serde::Serialize;
use ts_rs::TS;

use super::Api;
use crate::apply::{self, Apply, Intent};
use crate::carry::{self, Arrived, Bundle, Here, Machine, Opened, Own, Round, Synced};
use crate::views::Preview;

/// What went wrong in the last sync with the folder of the settings.
const PROBLEMS: &str = "sync-problems";

/// Gives the passphrase. It is told whether that is a new one, which nothing checks for a slip of the finger.
pub type Ask<'a> = &'a dyn Fn(bool) -> Result<String>;

/// Who made a bundle, and how much it holds.
#[derive(Debug, Serialize)]
pub struct Contents {
    pub signer: Machine,
    pub notes: usize,
    pub projects: Vec<String>,
    pub dismissals: usize,
    pub answers: usize,
}

/// A finding that an import would raise, with what its first action would do.
#[derive(Debug, Serialize)]
pub struct Foreseen {
    pub title: String,
    pub summary: String,
    pub project: Option<String>,
    #[serde(flatten)]
    pub preview: Preview,
}

#[derive(Debug, Serialize, TS)]
pub struct SyncStatus {
    pub machine: Machine,
    pub others: Vec<Machine>,
    pub problems: Vec<Problem>,
}

impl Api {
    pub fn export_bundle(&self, path: &Path, ask: Ask) -> Result<(Contents, Vec<Problem>)> {
        let is_free = path.metadata().map_or(true, |file| file.is_file() && file.len() == 0)
            || carry::read(path).is_ok();
        ensure!(is_free, "{}: is there already and is not a bundle, so it was left as it is", path.display());
        let (passphrase, here) = (ask(true)?, Here::list(&self.dirs)?);
        let own = Own::get(&self.dirs, &here.config)?;
        let mut round = Round::begin(&here, &self.store, Vec::new(), false)?;
        round.store()?;
        let (bundle, problems) =
            (Bundle { made: Timestamp::now(), ..round.pack(&own)? }, round.arrived.problems.clone());
        drop(round);
        let written = file::replace(path, &carry::seal(&bundle, &own.key, &passphrase)?);
        written.with_context(|| format!("{}: cannot be written", path.display()))?;
        Ok((contents(&bundle, Machine { made: Some(bundle.made), ..own.machine }), problems))
    }

    pub fn verify_bundle(&self, path: &Path, ask: Ask) -> Result<Contents> {
        Ok(self.open_bundle(path, ask)?.0)
    }

    /// What [`Self::import_bundle`] would raise now.
    pub fn diff_bundle(&self, path: &Path, ask: Ask) -> Result<(Contents, Vec<Foreseen>, Arrived)> {
        let ((contents, opened), here) = (self.open_bundle(path, ask)?, Here::list(&self.dirs)?);
        let round = Round::begin(&here, &self.store, vec![opened], true)?;
        let apply = Apply { store: &self.store, dirs: &self.dirs, read_only: &[] };
        let foreseen = round.drafts().map(|draft| {
            let preview =
                match apply.plan(&Intent::Approve { draft, action: &draft.actions[0], confidence: 0.0 }) {
                    Ok(parts) => apply::preview(&parts),
                    Err(error) => Preview { warnings: vec![format!("{error:#}")], ..Preview::default() },
                };
            let (title, summary, project) =
                (draft.title.clone(), draft.summary.clone(), draft.project.clone());
            Foreseen { title, summary, project, preview }
        });
        Ok((contents, foreseen.collect(), round.arrived.clone()))
    }

    /// Raises `incoming` findings, and writes to no source.
    pub fn import_bundle(&self, path: &Path, ask: Ask) -> Result<(Contents, Arrived)> {
        let ((contents, opened), here) = (self.open_bundle(path, ask)?, Here::list(&self.dirs)?);
        let mut round = Round::begin(&here, &self.store, vec![opened], false)?;
        round.store()?;
        // It may be older than that machine's bundle in the shared folder.
        carry::forget_reading(&self.store)?;
        self.tell_hooks();
        Ok((contents, round.arrived))
    }

    /// Leaves this machine's bundle in `folder`, and imports the others'.
    pub fn sync(&self, folder: &Path, ask: Ask) -> Result<Synced> {
        let folder = folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
        let chosen = self.config()?.sync.folder.map(|it| self.dirs.resolve(&it));
        let synced = carry::sync(&self.dirs, &self.store, &folder, ask);
        if synced.as_ref().is_ok_and(|synced| synced.arrived.decisions > 0) {
            self.tell_hooks();
        }
        let problems = match &synced {
            Ok(synced) => synced.arrived.problems.clone(),
            Err(error) => vec![Problem::new(ProblemKind::Notice, "sync", error)],
        };
        if chosen == Some(folder)
            && self.store.memo::<Vec<Problem>>(PROBLEMS)?.unwrap_or_default() != problems
        {
            self.store.set_memo(PROBLEMS, &problems)?;
        }
        synced
    }

    /// Makes this machine's key if it has none.
    pub fn sync_status(&self) -> Result<SyncStatus> {
        let machine = Own::get(&self.dirs, &self.config()?)?.machine;
        let others =
            carry::machines(&self.store)?.into_values().filter(|other| other.id != machine.id).collect();
        Ok(SyncStatus { machine, others, problems: self.sync_problems()? })
    }

    /// Says whether the machine with this id is the user's own.
    pub fn trust(&self, id: &str, known: bool) -> Result<Machine> {
        carry::trust(&self.dirs, &self.store, id, known)
    }

    /// Changes when the folder of the settings calls for a sync. `None` if there is no such folder.
    pub fn sync_stamp(&self, config: &Config) -> Option<String> {
        carry::stamp(&self.dirs, &self.store, config)
    }

    pub(super) fn sync_problems(&self) -> Result<Vec<Problem>> {
        let problems: Vec<Problem> = self.store.memo(PROBLEMS)?.unwrap_or_default();
        let holds = !problems.is_empty() && self.config().is_ok_and(|config| config.sync.folder.is_some());
        Ok(if holds { problems } else { Vec::new() })
    }

    /// The pass stands either way, and the next one tries again.
    pub(super) fn follow_other_machines(&self) {
        match carry::follow(&self.dirs, &self.store) {
            Ok(true) => self.tell_hooks(),
            Ok(false) => {}
            Err(error) => tracing::warn!("the other machines' changes were not looked at again: {error:#}"),
        }
    }

    fn open_bundle(&self, path: &Path, ask: Ask) -> Result<(Contents, Opened)> {
        let name = || path.display().to_string();
        let bytes = carry::read(path).with_context(name)?;
        let opened = carry::open(&bytes, &ask(false)?).with_context(name)?;
        Ok((contents(&opened.bundle, carry::signer(&self.dirs, &self.store, &opened)?), opened))
    }
}

fn contents(bundle: &Bundle, signer: Machine) -> Contents {
    Contents {
        signer,
        notes: bundle.notes(),
        projects: bundle.projects(),
        dismissals: bundle.dismissals.values().filter(|&count| count % 2 == 1).count(),
        answers: bundle.answers.len(),
    }
}
