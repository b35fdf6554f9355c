//! Brings the journal back in step with the sources, after a crash or a compaction that raced with a write.

use std::collections::{BTreeMap, HashSet};
use std::time::Duration;

use anyhow::{Context, Result};
use helix_bg_core::dirs::Dirs;
use helix_bg_core::lock;
use helix_bg_core::problem::{Problem, ProblemKind};
use helix_bg_sources::part::Plan;
use helix_bg_sources::{format, helix};
use jiff::{SignedDuration, Timestamp};

use crate::store::{Operation, Store};

/// A racing compaction ends within seconds, but the laptop may stay shut for days before the next look.
const IN_DOUBT: SignedDuration = SignedDuration::from_hours(7 * 24);

/// Finishes or takes back each write that a crash left open. `locked` says that the caller holds the lock.
pub fn settle(store: &Store, dirs: &Dirs, locked: bool) -> Result<()> {
    if store.open_operations()?.is_empty() {
        return Ok(());
    }
    let lock = if locked { None } else { lock::attempt(&super::write_lock(dirs), 0o600, Duration::ZERO)? };
    if locked || lock.is_some() {
        store.check_pages()?;
        let settle = |operation: &Operation| {
            let settled = settle_one(store, dirs, operation).map(drop);
            settled.with_context(|| format!("an interrupted write for {} is not settled", operation.finding))
        };
        // One that cannot be settled does not keep the others open.
        let outcomes: Vec<Result<()>> = store.open_operations()?.iter().map(settle).collect();
        return outcomes.into_iter().collect();
    }
    Ok(())
}

/// Returns whether the operation is in the sources. If only some sources have it, it is taken back.
pub(super) fn settle_one(store: &Store, dirs: &Dirs, operation: &Operation) -> Result<bool> {
    let mut landed = Vec::new();
    for part in &operation.parts {
        let mut writer = format::open(&part.source, dirs, true)?;
        if writer.settle(&part.plan)? {
            landed.push((writer, &part.plan));
        }
    }
    if landed.len() == operation.parts.len() {
        return store.close_operation(operation, false).map(|()| true);
    }
    for (mut writer, plan) in landed {
        let opposite = writer.plan_undo(plan, &[])?;
        writer.write(&opposite)?;
    }
    store.drop_operation(operation).map(|()| false)
}

/// Finds recent writes that a compaction has dropped, and puts their findings back as they were. It only
/// reads the sources. The caller holds the lock.
pub fn notice_lost_writes(store: &Store) -> Result<Vec<Problem>> {
    let operations = store.operations_in_doubt(Timestamp::now() - IN_DOUBT)?;
    let (mut logs, mut later, mut problems) = (BTreeMap::new(), HashSet::new(), Vec::new());
    for operation in &operations {
        let (mut lost, mut certain) = (None, true);
        let mut touched = Vec::new();
        for part in &operation.parts {
            let Plan::Helix(plan) = &part.plan else { continue };
            touched.extend(plan.notes());
            // What a later write did to the same notes hides whether this one is there.
            if operation.confirmed || touched.iter().any(|note| later.contains(note)) {
                continue;
            }
            let log =
                logs.entry(&part.source).or_insert_with(|| helix::Writer::for_preview(&part.source).ok());
            match log.as_ref().and_then(|log| log.has_lost(plan)) {
                Some(true) if operation.parts.len() == 1 => lost = Some(part.source.file()),
                Some(_) => {}
                None => certain = false,
            }
        }
        if let Some(log) = lost {
            store.close_operation(operation, true)?;
            let (what, mend) = if operation.is_undo { ("undo", "Undo") } else { ("approval", "Approve") };
            let id = &operation.finding;
            let message = format!(
                "the {what} of {id} has gone missing, as when helix compacts at that moment. {mend} it again."
            );
            problems.push(Problem::new(ProblemKind::Notice, log.display(), message));
            continue;
        }
        if certain && !operation.confirmed {
            store.confirm_operation(operation)?;
        }
        later.extend(touched);
    }
    Ok(problems)
}
