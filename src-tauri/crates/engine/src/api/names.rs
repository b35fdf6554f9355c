//! The graph of names.

use anyhow::Result;
use helix_bg_code::CodeFacts;
use helix_bg_core::source::Source;

use super::{About, Api, Asked, Scope};
use crate::names::{self, Graph, Reading};
use crate::recall::{self, Prepared};

impl Api {
    /// The story of a name, in any letter case. It reads the sources only if they have changed.
    pub fn about(&self, scope: &Scope, asked: &Asked) -> Result<About> {
        asked.check()?;
        let ((notes, sources), config) = (self.table_of(scope)?, self.config()?);
        names::about(&Graph::new(&notes, &self.store, &config, asked), asked, &sources)
    }

    /// The names in a text that have a story, by the notes of the last pass.
    pub fn names_in(&self, text: &str) -> Vec<String> {
        Prepared::open(&self.dirs).map(|notes| names::names_in(&notes, text)).unwrap_or_default()
    }

    /// The hooks' table, brought up to date, or one in memory for notes that no pass has prepared.
    fn table_of(&self, scope: &Scope) -> Result<(Prepared, Vec<Source>)> {
        let last = Reading::prepared(&self.store)?;
        if let Some(mut reading) = last.filter(|it| scope.sources.is_empty() || scope.sources == it.named) {
            if !reading.is_current(&self.dirs) {
                let scope = Scope { sources: reading.named, ..scope.clone() };
                // In this order, the notes have the edits of every approval among the findings.
                let (findings, library) = (self.findings(None)?, self.recorded(&scope)?);
                reading = Reading::of(&self.dirs, &scope, &library);
                recall::prepare(&library, &CodeFacts::default(), &findings, &self.dirs)?;
                reading.mark_prepared(&self.store)?;
            }
            if let Some(notes) = Prepared::open(&self.dirs) {
                return Ok((notes, reading.sources));
            }
        }
        let mut library = self.library(scope)?;
        library.notes.append(&mut library.insights);
        let repositories = self.last_pass()?.map(|pass| pass.repositories).unwrap_or_default();
        Ok((Prepared::build(&library.notes, &repositories, &[], &self.dirs)?, library.sources))
    }
}
