//! The notes and findings as one connection sees them, read again whenever they change.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use helix_bg_engine::api::{Api, Finding, Scope, SourceView};
use helix_bg_engine::dirs::Dirs;
use helix_bg_engine::model::Embedder;
use helix_bg_engine::note::NoteId;
use helix_bg_engine::recall::quote::{Served, inline};
use helix_bg_engine::recall::{self, Delivered, Index, Prepared, Query, Reader, Visit};
use helix_bg_engine::source::{self, Source};
use jiff::Timestamp;

use crate::agent::search;

/// How many passages one call may embed: the last session's new notes, in about a second.
const EMBEDDING_ALLOWANCE: usize = 64;

pub struct Memory {
    pub api: Api,
    scope: Scope,
    pub delivered: Delivered,
    embedder: Option<Box<dyn Embedder>>,
    /// With the stamp of the sources, as they were before it was read.
    index: Option<(String, Index)>,
    /// When the last pass before that reading finished.
    pass: Option<Timestamp>,
    /// Those of every status, with the state's revision.
    findings: (Option<i64>, Vec<Finding>),
}

impl Memory {
    pub fn open(dirs: &Dirs, scope: Scope) -> Result<Self> {
        let (api, delivered) = (Api::open(dirs)?, Delivered::default());
        Ok(Self {
            api,
            scope,
            delivered,
            embedder: None,
            index: None,
            pass: None,
            findings: (None, Vec::new()),
        })
    }

    pub fn recall(&mut self, query: &Query, repeat: bool) -> Result<String> {
        self.update()?;
        if repeat {
            self.delivered = Delivered::default();
        }
        let (_, index) = self.index.as_ref().context("the notes could not be read")?;
        Ok(index
            .recall(query, self.embedder.as_deref_mut(), &self.findings.1, &mut self.delivered)
            .to_string())
    }

    pub fn brief(&mut self, project: Option<&str>) -> Result<String> {
        let prepared = self.prepared()?;
        let scope = scope(&prepared, project)?;
        let memo = format!("brief {}", scope.project().unwrap_or_default());
        let last: Visit = self.api.memo(&memo)?.unwrap_or_default();
        let reader = Reader { last: Some(&last), beside_helix: false, shown: &self.delivered.ids() };
        let brief = prepared.brief(&scope, &reader).with_context(|| no_project(&prepared))?;
        self.api.set_memo(&memo, &brief.visit)?;
        for note in self.serve(&brief.shown)?.iter().filter(|note| brief.text.contains(note.card.text.trim()))
        {
            self.delivered.record(note);
        }
        Ok(brief.text)
    }

    /// The project that `project` names or lies in, or else that of the working folder.
    pub fn project(&mut self, project: Option<&str>) -> Result<Option<String>> {
        Ok(scope(&self.prepared()?, project)?.project().map(str::to_owned))
    }

    /// Those of the notes that still exist, each with its warnings.
    pub fn serve(&mut self, ids: &[NoteId]) -> Result<Vec<Served>> {
        self.update()?;
        Ok(self.index.iter().flat_map(|(_, index)| index.serve(ids.iter(), &self.findings.1)).collect())
    }

    pub fn sources(&self) -> Result<Vec<Source>> {
        if self.scope.sources.is_empty() {
            return Ok(self.api.sources()?.iter().map(SourceView::source).collect());
        }
        Ok(self.scope.sources.clone())
    }

    pub fn index(&mut self) -> Result<&Index> {
        self.update()?;
        self.index.as_ref().map(|(_, index)| index).context("the notes could not be read")
    }

    fn prepared(&mut self) -> Result<Prepared> {
        self.update()?;
        let notes = self.index.as_ref().map_or(&[][..], |(_, index)| index.notes());
        let repositories = self.api.last_pass()?.map(|pass| pass.repositories).unwrap_or_default();
        Prepared::build(notes, &repositories, &self.findings.1, &self.api.dirs)
    }

    fn stamp(&self) -> Result<String> {
        let stamps = self.sources()?.into_iter().map(|source| format!("{source:?} {}", source.stamp()));
        Ok(stamps.chain([source::file_stamp(&self.api.dirs.config())]).collect())
    }

    fn update(&mut self) -> Result<()> {
        let revision = Some(self.api.revision()?);
        if self.findings.0 != revision {
            self.findings = (revision, self.api.findings(None)?);
        }
        // A pass brings the vectors that the allowance left out.
        let pass = self.api.last_pass()?.map(|pass| pass.finished);
        let stamp = self.stamp()?;
        let is_current =
            |(old, index): &(String, Index)| *old == stamp && (index.has_all_vectors() || self.pass == pass);
        if !self.index.as_ref().is_some_and(is_current) {
            (self.index, self.pass) = (None, pass);
            if self.embedder.is_none() {
                self.embedder = search::embedder(&self.api)?.0;
            }
            let embedder = self.embedder.as_deref_mut();
            let (index, _) = search::index(&self.api, &self.scope, embedder, EMBEDDING_ALLOWANCE, &|_| {})?;
            self.index = Some((stamp, index));
        }
        Ok(())
    }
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
