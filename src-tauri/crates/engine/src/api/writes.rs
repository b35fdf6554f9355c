//! The record of what was written, and the repair of a damaged log.

use std::collections::{HashMap, HashSet};

use anyhow::{Context, Result};
use helix_bg_core::finding::Status;
use helix_bg_core::source::{Source, SourceKind};
use helix_bg_sources::helix::{self, Repair};

use super::Api;
use crate::apply;
use crate::store::{State, Stored};
use crate::views::Write;

impl Api {
    /// Every write, newest first.
    pub fn history(&self) -> Result<Vec<Write>> {
        let findings: HashMap<String, Stored> =
            self.store.all_findings()?.into_iter().map(|f| (f.id.clone(), f)).collect();
        let (mut undoable, mut writes) = (HashSet::new(), Vec::new());
        for operation in self.store.history()? {
            let finding =
                findings.get(&operation.finding).context("the history names a finding that is not stored")?;
            let stands = operation.state == State::Done
                && !operation.is_undo
                && finding.status == Some(Status::Approved);
            writes.push(Write {
                id: operation.id,
                when: operation.time,
                kind: finding.draft.kind,
                title: finding.worded().title,
                is_undo: operation.is_undo,
                can_undo: stands && undoable.insert(finding.id.clone()),
                lost: operation.state == State::Lost,
                notes: finding.draft.notes.iter().map(|target| target.note.clone()).collect(),
                preview: apply::preview(&operation.parts),
                finding: operation.finding,
                label: operation.label,
            });
        }
        Ok(writes)
    }

    /// Recovers the whole records of a damaged helix log or, unless `write`, says what it would recover.
    pub fn repair(&self, folder: &std::path::Path, write: bool) -> Result<Repair> {
        let source = Source::new(SourceKind::Helix, folder);
        let _only_writer = apply::exclusive(&self.dirs)?;
        if write {
            self.with_apply(|apply| apply.check_writable(&source.file()))?;
        }
        helix::repair(&source.path, write.then(|| self.dirs.home.join("backups")).as_deref())
    }
}
