//! Lists the findings, and keeps track of which were announced.

use std::collections::HashSet;

use anyhow::Result;
use helix_bg_core::finding::{Finding, Status};
use jiff::Timestamp;

use super::Api;
use crate::inbox::{self, mixed, view, withdrawn};
use crate::scan;
use crate::store::Stored;

impl Api {
    /// The findings of one status or of all, best first. Undecided ones of a muted kind are left out.
    pub fn findings(&self, status: Option<Status>) -> Result<Vec<Finding>> {
        scan::follow_settings(&self.dirs, &self.store)?;
        inbox::findings(&self.store, &self.config()?, status)
    }

    pub fn finding(&self, id: &str) -> Result<Finding> {
        view(self.store.finding(id)?, &self.store.acceptance()?, Timestamp::now())
            .ok_or_else(|| withdrawn(id))
    }

    /// The pending findings, with the first ten mixed across kinds.
    pub fn inbox(&self) -> Result<Vec<Finding>> {
        Ok(mixed(self.findings(Some(Status::Pending))?))
    }

    /// The pending findings that no notification has been sent for, best first.
    pub fn unannounced(&self) -> Result<Vec<Finding>> {
        let stored = self.store.undecided_findings()?;
        let new: HashSet<&str> =
            stored.iter().filter(|one| one.notified.is_none()).map(|one| one.id.as_str()).collect();
        Ok(self
            .findings(Some(Status::Pending))?
            .into_iter()
            .filter(|finding| new.contains(finding.id.as_str()))
            .collect())
    }

    pub fn mark_announced(&self, ids: &[String]) -> Result<()> {
        self.store.transaction(|| {
            ids.iter().try_for_each(|id| {
                self.store
                    .save_finding(&Stored { notified: Some(Timestamp::now()), ..self.store.finding(id)? })
            })
        })
    }
}
