//! The sources, and their notes as read.

use std::path::{Path, PathBuf};

use anyhow::Result;
use helix_bg_core::dirs::Dirs;
use helix_bg_core::note::Note;
use helix_bg_core::problem::Problem;
use helix_bg_core::source::Source;

use super::Api;
use crate::check;
use crate::export::{self, Exported};
use crate::library::{self, Library};
use crate::offer::Writable;
use crate::views::{Scope, SourceView};

impl Api {
    /// The configured and the discovered sources.
    pub fn sources(&self) -> Result<Vec<SourceView>> {
        Ok(library::sources(&self.dirs, &self.config()?))
    }

    /// Fails if there is no source, or none can be read.
    pub fn library(&self, scope: &Scope) -> Result<Library> {
        let library = Library::identified(&self.dirs, &self.store, scope)?;
        library.ensure_read()?;
        Ok(library)
    }

    /// Writes the notes as an Obsidian vault, and says what could not be read.
    pub fn export(&self, scope: &Scope, folder: &Path) -> Result<(Exported, Vec<Problem>)> {
        let (library, config) = (self.library(scope)?, self.config()?);
        let read_only = library::read_only(&self.dirs, &config);
        Ok((export::vault(&library, folder, &read_only)?, library.problems))
    }

    /// Checks a repository's instruction files against its code. It needs no state, so none is opened.
    pub fn check(dirs: &Dirs, folder: &Path, index: Option<PathBuf>) -> Result<check::Report> {
        check::run(folder, index, dirs)
    }

    /// The one of `sources` that a new note of this project is written to, given their `notes`.
    pub fn home(&self, project: Option<&str>, sources: &[Source], notes: &[Note]) -> Result<Option<Source>> {
        let read_only = library::read_only(&self.dirs, &self.config()?);
        Ok(Writable::new(sources, notes, read_only).home(project).cloned())
    }
}
