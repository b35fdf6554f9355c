//! What is kept of the last pass.

use std::collections::BTreeSet;

use anyhow::Result;
use helix_bg_core::config::Config;
use helix_bg_core::dirs::Dirs;
use helix_bg_core::source::{Source, file_stamp};

use super::inputs;
use crate::store::{Store, Stored};
use crate::views::{Pass, Scope, SourceView};
use crate::{conversations, library};

/// The stamp of the configuration whose sources were last compared with the findings.
const SETTINGS: &str = "settings";

pub fn last_pass(store: &Store) -> Result<Option<Pass>> {
    store.memo("last-pass")
}

pub fn record_pass(dirs: &Dirs, store: &Store, pass: &Pass, scope: &Scope) -> Result<()> {
    if scope.sources.is_empty() {
        withdraw_from_dropped_sources(dirs, store)?;
    }
    store.set_memo("last-pass", pass)
}

/// Withdraws the findings of a source, and the open questions, at once when the user has taken it out of the settings.
pub fn follow_settings(dirs: &Dirs, store: &Store) -> Result<()> {
    let was_edited = store.memo::<String>(SETTINGS)?.is_some_and(|seen| seen != file_stamp(&dirs.config()));
    if was_edited && withdraw_from_dropped_sources(dirs, store)? { store.empty_queue() } else { Ok(()) }
}

/// Deletes what was kept of the conversations, if the user has switched them off.
pub fn follow_consent(dirs: &Dirs, store: &Store) -> Result<()> {
    if conversations::forget_unless_agreed(dirs, store, false)? { inputs::reset(store) } else { Ok(()) }
}

/// Whether there was one. A source that has only vanished keeps its findings, as its disk may come back.
fn withdraw_from_dropped_sources(dirs: &Dirs, store: &Store) -> Result<bool> {
    let settings = file_stamp(&dirs.config());
    let was_edited = store.memo::<String>(SETTINGS)?.is_some_and(|seen| seen != settings);
    let current = library::sources(dirs, &Config::load(&dirs.config())?);
    let current: BTreeSet<Source> = current.iter().map(SourceView::source).collect();
    let mut dropped: BTreeSet<Source> = store.memo("sources")?.unwrap_or_default();
    dropped.retain(|source| !current.contains(source) && (was_edited || source.file().exists()));
    store.transaction(|| {
        if !dropped.is_empty() {
            inputs::reset(store)?;
            for finding in store.undecided_findings()? {
                if finding.draft.sources().any(|source| dropped.contains(source)) {
                    store.save_finding(&Stored { status: None, ..finding })?;
                }
            }
        }
        store.set_memo(SETTINGS, &settings)?;
        store.set_memo("sources", &current).map(|()| !dropped.is_empty())
    })
}
