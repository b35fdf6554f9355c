//! The sources, and their notes as read.

use anyhow::Result;

use super::Api;
use crate::library::{self, Library};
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
}
