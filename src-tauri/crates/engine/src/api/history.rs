//! The history of the notes: any past date, each note's versions, and putting one back.

use anyhow::{Result, ensure};
use helix_bg_core::phrase::slug;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Api, Library, Preview, Scope};
use crate::apply::Intent;
use crate::history::{self, DeletedNote, Restorable, Version, Versions};
use crate::store::Stored;
use crate::{masking, scan};

/// Which version of a note to put back.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Restore {
    pub note: String,
    /// From 1. With none, it is the last that says something else.
    pub version: Option<usize>,
    /// The `latest` of a preview. The write is refused if the note has changed since.
    pub latest: Option<usize>,
    /// The user knows that a mask will be written where the note had a secret.
    pub allow_masks: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Restored {
    /// What `undo` takes, once it is written.
    pub id: Option<String>,
    pub title: String,
    pub version: usize,
    /// How many versions the note had.
    pub latest: usize,
    /// How many masks it writes where the note had a secret.
    pub masks: usize,
    #[serde(flatten)]
    pub preview: Preview,
}

impl Api {
    /// The notes as they stood at a time.
    pub fn library_as_of(&self, scope: &Scope, when: Timestamp) -> Result<Library> {
        let then = history::as_of(&self.store, &self.dirs, self.recorded(scope)?, scope, when)?;
        if then.notes.is_empty() {
            then.ensure_read()?;
        }
        Ok(then)
    }

    /// The notes that have gone since helix-bg first read their sources, latest first.
    pub fn deleted_notes(&self, scope: &Scope) -> Result<Vec<DeletedNote>> {
        history::deleted(&self.store, &self.recorded(scope)?, scope)
    }

    /// A note's versions up to the present one.
    pub fn versions(&self, note: &str) -> Result<Versions> {
        self.recorded(&self.scope_of(note)?)?;
        self.stored_versions(note)
    }

    /// Those that the history has so far. It reads no source.
    pub fn stored_versions(&self, note: &str) -> Result<Versions> {
        history::versions(&self.store, note)
    }

    /// Puts back a version as an approved finding, which can be undone. Unless `write`, it only shows the change.
    pub fn restore(&self, wanted: &Restore, write: bool) -> Result<Restored> {
        let today = self.recorded(&self.scope_of(&wanted.note)?)?;
        let Restorable { draft, then, cited, version, latest, masks, warnings } =
            history::restorable(&self.store, &today, &wanted.note, wanted.version)?;
        ensure!(
            wanted.latest.is_none_or(|seen| seen == latest),
            "the note has changed since, so nothing was written"
        );
        let draft = masking::draft(draft)?;
        let intent = Intent::Approve { draft: &draft, action: &draft.actions[0], confidence: 1.0 };
        let (mut id, mut preview) = (None, self.carry_out("", &intent, false)?);
        if write {
            ensure!(
                masks == 0 || wanted.allow_masks,
                "this version held a secret, which the history does not keep, so nothing was written. \
                 --dry-run shows where, and --allow-masks writes it with the mask."
            );
            let stored = self.store.transaction(|| {
                let taken = self.store.all_findings()?.into_iter().map(|old| old.id);
                let new = Stored::new(
                    scan::new_id(&draft, &mut taken.collect()),
                    draft.clone(),
                    cited,
                    Timestamp::now(),
                );
                // It is in no list unless the write succeeds.
                self.store.save_finding(&Stored { status: None, ..new.clone() }).map(|()| new.id)
            })?;
            self.store.await_return(&then)?;
            preview = self.deciding(&stored, || self.carry_out(&stored, &intent, true))?;
            // The write stands in any case, and the next pass would record it.
            self.recorded(&self.scope_of(&wanted.note)?).ok();
            id = Some(stored);
        }
        preview.warnings.extend(warnings);
        Ok(Restored { id, title: draft.title, version, latest, masks, preview })
    }

    /// Deletes the stored versions of a project's notes and its log of decisions, and returns how many
    /// versions there were. What is dismissed stays so, and every write can still be undone.
    pub fn forget(&self, project: &str) -> Result<usize> {
        ensure!(project.is_empty() || !slug(project).is_empty(), "{project:?} is no project's name");
        scan::reset(&self.store)?;
        crate::projects::forget(&self.store, |name| slug(name) == slug(project))?;
        self.store.forget(|name| slug(name) == slug(project))
    }

    /// Reads the notes, and brings the history up to date with them as a pass would.
    pub(super) fn recorded(&self, scope: &Scope) -> Result<Library> {
        let library = Library::identified(&self.dirs, &self.store, scope)?;
        history::record(&self.store, &library, &scan::PROGRAM, Timestamp::now())?;
        Ok(library)
    }

    /// A note remembers its source, even one that was only ever named by a flag.
    fn scope_of(&self, note: &str) -> Result<Scope> {
        let first = self.store.versions_of::<Version>(note.trim())?.into_iter().next();
        let (usual, mut sources) = (self.sources()?, self.store.sources()?);
        sources.retain(|(id, source)| {
            first.as_ref().is_some_and(|version| version.source == *id)
                && !history::is_emptied(source)
                && usual.iter().all(|known| known.source() != *source)
        });
        Ok(Scope { sources: sources.into_iter().map(|(_, source)| source).collect(), ..Scope::default() })
    }
}
