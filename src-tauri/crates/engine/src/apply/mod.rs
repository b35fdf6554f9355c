//! The only code that changes a source: plan every part, journal them all, then write.

mod preview;
mod recover;

use std::collections::{BTreeMap, HashSet};
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, bail};
use helix_bg_sources::format;
use helix_bg_sources::part::{Part, Plan, Writer};
use jiff::Timestamp;
pub use preview::preview;
pub use recover::{notice_lost_writes, settle};

use helix_bg_core::dirs::Dirs;
use helix_bg_core::finding::{Action, Draft};
use helix_bg_core::lock;
use helix_bg_core::source::Source;
use helix_bg_sources::write::{Changed, Raced, Request};

use crate::store::{Operation, State, Store};

/// How often a write is planned again after a compaction has swallowed it.
const ATTEMPTS: usize = 8;

/// What is to be written.
pub enum Intent<'a> {
    Approve { draft: &'a Draft, action: &'a Action, confidence: f32 },
    Undo { done: &'a Operation },
}

pub struct Apply<'a> {
    pub store: &'a Store,
    pub dirs: &'a Dirs,
    /// Nothing at or below these paths is written.
    pub read_only: &'a [PathBuf],
}

/// Keeps other helix-bg processes from deciding or writing. An open operation that nobody holds it for has crashed.
pub fn exclusive(dirs: &Dirs) -> Result<File> {
    lock::exclusive(&write_lock(dirs), 0o600, Duration::from_secs(30))
}

fn write_lock(dirs: &Dirs) -> PathBuf {
    dirs.home.join("write.lock")
}

impl Apply<'_> {
    /// What [`Self::write`] would write now.
    pub fn plan(&self, intent: &Intent) -> Result<Vec<Part>> {
        Ok(self.prepare(intent, false)?.1)
    }

    /// The caller holds [`exclusive`].
    pub fn write(&self, finding: &str, intent: &Intent) -> Result<Vec<Part>> {
        self.store.check_pages()?;
        let mut attempts = 1..ATTEMPTS;
        loop {
            match self.attempt(finding, intent) {
                Err(error) if error.is::<Raced>() && attempts.next().is_some() => {}
                outcome => return outcome,
            }
        }
    }

    fn attempt(&self, finding: &str, intent: &Intent) -> Result<Vec<Part>> {
        let (mut writers, parts) = self.prepare(intent, true)?;
        let (label, is_undo) = match intent {
            Intent::Approve { action, .. } => (action.label.as_str(), false),
            Intent::Undo { .. } => ("Undo", true),
        };
        let operation = self.store.open_operation(finding, label, is_undo, parts)?;
        let written =
            writers.iter_mut().zip(&operation.parts).try_for_each(|(writer, part)| writer.write(&part.plan));
        if let Err(error) = written {
            drop(writers);
            // If this fails too, the operation stays open and the next start settles it.
            return match recover::settle_one(self.store, self.dirs, &operation) {
                Ok(true) => Ok(operation.parts),
                _ => Err(error),
            };
        }
        self.store.close_operation(&operation, false).map_err(|error| {
            error.context("the change is written, and will be entered in the history at the next start")
        })?;
        Ok(operation.parts)
    }

    /// Sources are opened in one order by every process, so that two cannot wait for each other.
    fn prepare(&self, intent: &Intent, writing: bool) -> Result<(Vec<Writer>, Vec<Part>)> {
        let (mut writers, mut parts) = (Vec::new(), Vec::new());
        match intent {
            Intent::Approve { draft, action, confidence } => {
                for (source, request) in requests(draft, action, *confidence) {
                    let edited = !request.edits.is_empty();
                    if edited {
                        self.check_writable(&source.path)?;
                    } else if format::of(source.kind).writer().is_none() {
                        continue;
                    }
                    let mut writer = format::open(source, self.dirs, writing && edited)?;
                    let plan = match writer.plan(&request) {
                        // The journal is dear to read, and seldom needed.
                        Err(error) if error.is::<Changed>() => {
                            let history = self.store.history()?;
                            let parts = history.iter().flat_map(|operation| &operation.parts);
                            let earlier: Vec<_> = parts.map(|part| &part.plan).collect();
                            writer.plan_after(&request, &earlier, &draft.marks)?
                        }
                        planned => planned?,
                    };
                    if edited {
                        writers.push(writer);
                        parts.push(Part { source: source.clone(), plan });
                    }
                }
            }
            Intent::Undo { done } => {
                let history = self.store.history()?;
                let later = standing_since(done, &history);
                for part in &done.parts {
                    self.check_writable(&part.source.path)?;
                    let mut writer = format::open(&part.source, self.dirs, writing)?;
                    parts.push(Part {
                        source: part.source.clone(),
                        plan: writer.plan_undo(&part.plan, &later)?,
                    });
                    writers.push(writer);
                }
            }
        }
        for change in parts.iter().flat_map(|part| part.plan.changes()) {
            [change.before, change.after]
                .iter()
                .flatten()
                .try_for_each(|side| self.check_writable(Path::new(&side.place)))?;
        }
        Ok((writers, parts))
    }

    pub fn check_writable(&self, path: &Path) -> Result<()> {
        if self.read_only.iter().any(|root| path.starts_with(root)) {
            bail!("{}: this is marked read-only in the settings, so nothing was written", path.display());
        }
        Ok(())
    }
}

/// The plans of the approvals after `done` that have not been undone. `history` is newest first.
fn standing_since<'a>(done: &Operation, history: &'a [Operation]) -> Vec<&'a Plan> {
    let mut findings = HashSet::new();
    let later = history.iter().filter(|it| it.id > done.id && it.state == State::Done);
    let standing = later.filter(|it| findings.insert(&it.finding) && !it.is_undo);
    standing.flat_map(|operation| &operation.parts).map(|part| &part.plan).collect()
}

fn requests<'a>(
    draft: &'a Draft,
    action: &'a Action,
    confidence: f32,
) -> BTreeMap<&'a Arc<Source>, Request<'a>> {
    let now = Timestamp::now();
    let empty = || Request { expects: Vec::new(), edits: Vec::new(), confidence, now };
    let mut requests = BTreeMap::new();
    for target in &draft.notes {
        requests.entry(&target.source).or_insert_with(empty).expects.push(target);
    }
    for edit in &action.edits {
        requests.entry(edit.source()).or_insert_with(empty).edits.push(edit);
    }
    requests
}
