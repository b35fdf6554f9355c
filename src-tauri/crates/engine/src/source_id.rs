//! Names a source in a way that does not depend on this machine's paths.
//!
//! A source that belongs to a repository is named after its first commit. Projects made from one template
//! share that, so the later one takes the first of its commits that names no other source.

use std::path::Path;

use anyhow::{Context, Result};
use helix_bg_core::checkout;
use helix_bg_core::dirs::Dirs;
use helix_bg_core::source::{Source, SourceKind};
use helix_bg_sources::Reading;

use crate::store::Store;

/// The id that a source has, or is now given for good.
pub fn of(source: &Source, reading: &Reading, dirs: &Dirs, store: &Store) -> Result<String> {
    if let Some(id) = store.source_id(source)? {
        return Ok(id);
    }
    let names = names(source, reading, dirs);
    store.transaction(|| {
        if let Some(id) = store.source_id(source)? {
            return Ok(id);
        }
        let last = names.last().context("a source has at least one name")?;
        let mut ids = names.iter().cloned().chain((2..).map(|n| format!("{last}#{n}")));
        loop {
            let id = ids.next().context("the ids have run out")?;
            // A source that has moved takes its history along.
            if store.source_path(&id)?.is_none_or(|other| !other.exists()) {
                return store.name_source(source, &id).map(|()| id);
            }
        }
    })
}

/// Its possible ids, best first.
fn names(source: &Source, reading: &Reading, dirs: &Dirs) -> Vec<String> {
    let home = dirs.user.canonicalize().unwrap_or_else(|_| dirs.user.clone());
    let enclosing = checkout::root_of(&source.path).filter(|root| *root != home);
    let within = enclosing.and_then(|root| source.path.strip_prefix(root).ok());
    let plain = || match source.path.strip_prefix(&home) {
        Ok(rest) => format!("~/{}", rest.display()),
        Err(_) => Path::new(source.path.file_name().unwrap_or_default()).display().to_string(),
    };
    let (kind, repository, within, plain) = match source.kind {
        SourceKind::Helix => ("helix", None, None, plain()),
        SourceKind::Markdown => ("markdown", enclosing, within, plain()),
        SourceKind::Instructions => ("instructions", enclosing, within, plain()),
        // Its own path spells out that of its repository.
        SourceKind::ClaudeMemory => {
            let only = reading.repositories.values().find(|folders| folders.len() == 1);
            let project = reading.notes.iter().find_map(|note| note.project.as_ref());
            let name = project.or(reading.repositories.keys().next()).cloned().unwrap_or_default();
            ("claude-memory", only.map(|folders| &*folders[0]), None, name)
        }
    };
    let within = within.filter(|path| *path != Path::new("")).map(|path| format!("/{}", path.display()));
    let commits = repository.map(helix_bg_code::first_commits).unwrap_or_default();
    let by_commit =
        commits.iter().map(|commit| format!("{kind}:{commit}{}", within.as_deref().unwrap_or_default()));
    if commits.is_empty() { vec![format!("{kind}:{plain}")] } else { by_commit.collect() }
}
