//! The history of the notes.

use anyhow::Result;
use helix_bg_core::phrase::slug;

use super::Api;
use crate::scan;

impl Api {
    /// Deletes the stored versions of a project's notes and its log of decisions, and returns how many
    /// versions there were. What is dismissed stays so, and every write can still be undone.
    pub fn forget(&self, project: &str) -> Result<usize> {
        scan::reset(&self.store)?;
        crate::projects::forget(&self.store, |name| slug(name) == slug(project))?;
        self.store.forget(|name| slug(name) == slug(project))
    }
}
