//! Searching the notes, and briefing the agent on them.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use helix_bg_core::cache::Cache;
use helix_bg_core::finding::{Finding, Status};
use helix_bg_core::model::{Embedder, Models};
use helix_bg_core::note::{Note, NoteId};
use helix_bg_core::problem::Problem;
use helix_bg_core::progress::Report;
use helix_bg_core::source::{Source, file_stamp};
use helix_bg_insight::similarity::Vectors;
use jiff::Timestamp;

use super::{Api, Scope, SourceView};
use crate::names;
use crate::recall::quote::{Served, inline};
use crate::recall::{self, Answer, Delivered, Index, Prepared, Query, Reader, Visit};

/// The notes and findings as one agent sees them, from [`Api::update_search`] to the next.
pub struct Search {
    pub delivered: Delivered,
    /// What went wrong in the last reading.
    pub problems: Vec<Problem>,
    /// Set before the first reading, it searches the notes as they stood then, with the warnings of that time.
    pub as_of: Option<Timestamp>,
    scope: Scope,
    most_embedded: usize,
    embedder: Option<Box<dyn Embedder>>,
    index: Index,
    /// Of the sources, as they were before they were read.
    stamp: Option<String>,
    /// When the last pass before that reading finished.
    pass: Option<Timestamp>,
    /// Those of every status.
    findings: Vec<Finding>,
    revision: Option<i64>,
}

impl Api {
    /// An empty search. A reading embeds at most `most_embedded` passages, and finds other notes by words.
    pub fn search(&self, scope: Scope, most_embedded: usize) -> Search {
        Search {
            delivered: Delivered::default(),
            problems: Vec::new(),
            as_of: None,
            scope,
            most_embedded,
            embedder: None,
            index: Index::new(Vec::new(), Vectors::default(), &self.dirs),
            stamp: None,
            pass: None,
            findings: Vec::new(),
            revision: None,
        }
    }

    /// Reads what has changed. `models` is called for a reading while there is no embedder.
    pub fn update_search(
        &self,
        search: &mut Search,
        models: impl FnOnce() -> Result<Models>,
        report: Report,
    ) -> Result<()> {
        let revision = Some(self.revision()?);
        if search.revision != revision {
            (search.findings, search.revision) = (self.findings(None)?, revision);
            if let Some(when) = search.as_of {
                search.findings = search.findings.drain(..).filter_map(|it| standing_at(it, when)).collect();
            }
            search.index.past_renames = names::past_renames(&self.store)?;
        }
        let stamps = self.searched_sources(search)?.into_iter().map(|s| format!("{s:?} {}", s.stamp()));
        let stamp = Some(stamps.chain([file_stamp(&self.dirs.config())]).collect());
        // A pass brings the vectors that the last reading left out.
        let pass = self.last_pass()?.map(|pass| pass.finished);
        if search.stamp == stamp && (search.index.has_all_vectors() || search.pass == pass) {
            return Ok(());
        }
        search.problems.clear();
        if search.embedder.is_none() {
            let models = models()?;
            search.problems.extend(models.problems.into_iter().filter(|_| models.embedder.is_none()));
            search.embedder = models.embedder;
        }
        let mut library = match search.as_of {
            Some(when) => self.library_as_of(&search.scope, when)?,
            None => self.library(&search.scope)?,
        };
        let cache = Cache::open(&self.dirs.cache);
        library.notes.append(&mut library.insights);
        let mut vectors = search.embedder.as_deref_mut().map_or_else(Vectors::default, |embedder| {
            Vectors::embed_at_most(&library.notes, embedder, &cache, report, search.most_embedded)
        });
        search.problems.extend(library.problems.into_iter().chain(vectors.problems.drain(..)));
        let old =
            std::mem::replace(&mut search.index, Index::cached(library.notes, vectors, &self.dirs, &cache));
        search.index.past_renames = old.past_renames;
        (search.stamp, search.pass) = (stamp, pass);
        Ok(())
    }

    pub fn searched_sources(&self, search: &Search) -> Result<Vec<Source>> {
        if search.scope.sources.is_empty() {
            return Ok(self.sources()?.iter().map(SourceView::source).collect());
        }
        Ok(search.scope.sources.clone())
    }

    /// The state of a project, given by name or folder, and what has changed since its last brief.
    pub fn brief(&self, search: &mut Search, project: Option<&str>) -> Result<String> {
        let prepared = self.prepared(search)?;
        let scope = scope(&prepared, project)?;
        let memo = format!("brief {}", scope.project().unwrap_or_default());
        let last: Visit = self.memo(&memo)?.unwrap_or_default();
        let reader = Reader { last: Some(&last), beside_helix: false, shown: &search.delivered.ids() };
        let brief = prepared.brief(&scope, &reader).with_context(|| no_project(&prepared))?;
        self.set_memo(&memo, &brief.visit)?;
        for note in
            search.serve(&brief.shown).iter().filter(|note| brief.text.contains(note.card.text.trim()))
        {
            search.delivered.record(note);
        }
        Ok(brief.text)
    }

    /// The project that `project` names or lies in, or else that of the working folder.
    pub fn project(&self, search: &Search, project: Option<&str>) -> Result<Option<String>> {
        Ok(scope(&self.prepared(search)?, project)?.project().map(str::to_owned))
    }

    fn prepared(&self, search: &Search) -> Result<Prepared> {
        let repositories = self.last_pass()?.map(|pass| pass.repositories).unwrap_or_default();
        Prepared::build(search.notes(), &repositories, &search.findings, &self.dirs)
    }
}

impl Search {
    pub fn recall(&mut self, query: &Query) -> Answer {
        self.index.recall(query, self.embedder.as_deref_mut(), &self.findings, &mut self.delivered)
    }

    /// Every note that may bear on `text`, best first, for a person to look through.
    pub fn list(&mut self, text: &str) -> Vec<NoteId> {
        self.index.list(text, self.embedder.as_deref_mut(), &self.findings)
    }

    /// Those of the notes that still exist, each with its warnings.
    pub fn serve(&self, ids: &[NoteId]) -> Vec<Served> {
        self.index.serve(ids.iter(), &self.findings)
    }

    pub fn notes(&self) -> &[Note] {
        self.index.notes()
    }
}

/// A finding as it was at a time, if it had been raised by then.
fn standing_at(finding: Finding, when: Timestamp) -> Option<Finding> {
    let decided = finding.decided.filter(|&time| time <= when);
    let status = if decided.is_some() { finding.status } else { Status::Pending };
    (finding.raised <= when).then_some(Finding { status, decided, ..finding })
}

fn scope(prepared: &Prepared, project: Option<&str>) -> Result<recall::Scope> {
    let folder = match project {
        Some(name) if !Path::new(name).is_absolute() => {
            return prepared.scope_named(name).with_context(|| no_project(prepared));
        }
        Some(folder) => PathBuf::from(folder),
        None => std::env::current_dir().unwrap_or_default(),
    };
    Ok(prepared.scope(&folder.canonicalize().unwrap_or(folder)))
}

fn no_project(prepared: &Prepared) -> String {
    let names: Vec<&str> = prepared.project_names().collect();
    let known = if names.is_empty() { "none".to_owned() } else { inline(&names.join(", "), 400) };
    format!("No notes belong to that project. The projects with notes: {known}.")
}
