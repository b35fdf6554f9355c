//! What is kept of the last pass.

use anyhow::Result;
use helix_bg_core::config::Config;
use helix_bg_core::dirs::Dirs;
use helix_bg_core::source::Source;

use crate::library;
use crate::store::{Store, Stored};
use crate::views::{Pass, Scope, SourceView};

pub fn last_pass(store: &Store) -> Result<Option<Pass>> {
    store.memo("last-pass")
}

pub fn record_pass(dirs: &Dirs, store: &Store, pass: &Pass, scope: &Scope) -> Result<()> {
    if scope.sources.is_empty() {
        withdraw_from_dropped_sources(dirs, store)?;
    }
    store.set_memo("last-pass", pass)
}

/// Findings go with a source that the user has taken out of the settings, but not with one that has vanished.
fn withdraw_from_dropped_sources(dirs: &Dirs, store: &Store) -> Result<()> {
    let current: Vec<Source> =
        library::sources(dirs, &Config::load(&dirs.config())?).iter().map(SourceView::source).collect();
    let mut dropped: Vec<Source> = store.memo("sources")?.unwrap_or_default();
    dropped.retain(|source| !current.contains(source) && source.file().exists());
    store.transaction(|| {
        for finding in store.undecided_findings()? {
            if finding.draft.sources().any(|source| dropped.contains(source)) {
                store.save_finding(&Stored { status: None, ..finding })?;
            }
        }
        store.set_memo("sources", &current)
    })
}
