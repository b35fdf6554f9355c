//! Changes a Markdown source for `apply`.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, ensure};
use helix_bg_core::dirs::Dirs;
use helix_bg_core::encoding;
use helix_bg_core::finding::{Edit, Mark};
use helix_bg_core::source::{Source, SourceKind, files};
use serde::{Deserialize, Serialize};

use super::document::Document;
use super::home::Homes;
use super::patch::Patch;
use super::revised::{self, Revised};
use super::shelf::{Outcome, Shelf};
use super::{broken, commit, edit, whole};
use crate::write::{self, Change, Request};

pub struct Writer {
    source: Arc<Source>,
    dirs: Dirs,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Plan {
    /// In the order of writing: a note reaches its new place before it leaves the old one.
    pub(super) files: Vec<Patch>,
    /// Folders that files enter or leave, innermost first. They go when they are left empty.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) folders: Vec<PathBuf>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) warnings: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) revised: Vec<Revised>,
    /// It puts whole files into a folder that may hold much besides notes, and so is not read for links.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) is_whole: bool,
}

impl Plan {
    /// For whole files, whose new folders an undo takes away again.
    pub(super) fn of(mut files: Vec<Patch>, warnings: Vec<String>) -> Self {
        files.sort_by_key(|patch| (!patch.takes_a_name(), patch.after.is_none()));
        let above = files.iter().flat_map(|patch| patch.path().ancestors().skip(1));
        let made: BTreeSet<&Path> = above.filter(|folder| !folder.exists()).collect();
        let folders = made.into_iter().rev().map(Path::to_owned).collect();
        Self { files, folders, warnings, ..Self::default() }
    }
}

impl Writer {
    pub fn open(source: &Arc<Source>, dirs: &Dirs) -> Result<Self> {
        Ok(Self { source: source.clone(), dirs: dirs.clone() })
    }

    /// Plans on notes that `earlier` writes have changed since they were read. `marks` are the words that the
    /// request rests on.
    pub(crate) fn plan_after(&self, request: &Request, earlier: &[&Plan], marks: &[Mark]) -> Result<Plan> {
        if let Some(plan) = whole::plan(&self.source, &request.edits)? {
            let deletes = plan.files.iter().any(|patch| patch.after.is_none());
            let may_break_links = deletes && self.source.kind == SourceKind::ClaudeMemory;
            return if may_break_links { self.reviewed(plan, self.shelf()?) } else { Ok(plan) };
        }
        let shelf = if self.is_begun_by(request) {
            Shelf::empty(Homes::new(&self.source, &self.dirs).top)
        } else {
            self.shelf()?
        };
        let revised: Vec<&Revised> = earlier.iter().flat_map(|plan| &plan.revised).collect();
        let plan = edit::plan(&self.source, &shelf, request, &edit::Since { revised: &revised, marks })?;
        self.reviewed(plan, shelf)
    }

    /// Plans an undo that leaves the `later` writes, which still stand, as undoable as they are.
    pub(crate) fn plan_undo_under(&self, done: &Plan, later: &[&Plan]) -> Result<Plan> {
        let shelf = (!done.is_whole).then(|| self.shelf()).transpose()?;
        let mut plan = Plan { folders: done.folders.clone(), ..Plan::default() };
        for patch in done.files.iter().rev() {
            let mut states = later.iter().flat_map(|plan| &plan.files).filter_map(|it| it.before.as_ref());
            let is_built_on = states.any(|state| state.path == patch.path());
            let advice =
                || format!("a later approval changed {} too, so undo that first", patch.path().display());
            plan.files.extend(match patch.undo(is_built_on) {
                Err(error) if is_built_on => return Err(error.context(advice())),
                undo => undo?,
            });
        }
        if let Some(shelf) = shelf { self.reviewed(plan, shelf) } else { Ok(plan) }
    }

    fn shelf(&self) -> Result<Shelf> {
        let path = &self.source.path;
        ensure!(path.exists(), "{}: is not there now, so nothing was written", path.display());
        Shelf::load(&self.source, &mut HashSet::new(), &self.dirs)
    }

    /// Whether the source is not there, and this makes it: a first rule, or a note of a deleted folder.
    fn is_begun_by(&self, request: &Request) -> bool {
        let path = &self.source.path;
        let is_entry =
            |edit: &&Edit| matches!(edit, Edit::Add { entry } if entry.file.as_ref() == Some(path));
        let is_first_rule = files::is_instructions(path) && request.edits.iter().all(is_entry);
        path.symlink_metadata().is_err()
            && path.parent().is_some_and(|folder| folder.is_dir())
            && (is_first_rule || matches!(request.edits[..], [Edit::Revive { .. }]))
    }

    /// Reads the files as they would be, for what becomes of their notes and links.
    fn reviewed(&self, mut plan: Plan, shelf: Shelf) -> Result<Plan> {
        let mut outcomes = Vec::new();
        for patch in &plan.files {
            let from = patch.before.as_ref().map(|before| before.path.clone());
            let file = from.as_ref().and_then(|path| shelf.at(path)).map(|i| &shelf.files[i]);
            let text = encoding::decode(&patch.result()?);
            let to = patch.after.as_ref().map(|after| {
                (after.path.clone(), Document::parse(&after.path, text, file.is_some_and(|it| it.is_rules)))
            });
            if let Some((file, (path, document))) = file.zip(to.as_ref()) {
                plan.revised.extend(revised::between((&file.path, &file.document), (path, document)));
            }
            outcomes.push(Outcome { from, to });
        }
        if !outcomes.is_empty() {
            plan.warnings.extend(broken::warnings(shelf, outcomes, &self.dirs));
        }
        Ok(plan)
    }
}

impl write::Writer for Writer {
    type Plan = Plan;

    fn plan(&mut self, request: &Request) -> Result<Plan> {
        self.plan_after(request, &[], &[])
    }

    fn plan_undo(&mut self, done: &Plan) -> Result<Plan> {
        self.plan_undo_under(done, &[])
    }

    fn write(&mut self, plan: &Plan) -> Result<()> {
        commit::write(plan)
    }

    fn settle(&mut self, plan: &Plan) -> Result<bool> {
        commit::settle(plan)
    }
}

impl write::Plan for Plan {
    fn changes(&self) -> Vec<Change> {
        self.files.iter().map(Patch::change).collect()
    }

    fn warnings(&self) -> Vec<String> {
        self.warnings.clone()
    }
}
