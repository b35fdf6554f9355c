//! The notes and findings as one connection sees them.

use anyhow::Result;
use helix_bg_engine::api::{Api, Scope, Search};
use helix_bg_engine::dirs::Dirs;

/// How many passages one call may embed: the last session's new notes, in about a second.
const MOST_EMBEDDED: usize = 64;

pub struct Memory {
    pub api: Api,
    search: Search,
}

impl Memory {
    pub fn open(dirs: &Dirs, scope: Scope) -> Result<Self> {
        let api = Api::open(dirs)?;
        Ok(Self { search: api.search(scope, MOST_EMBEDDED), api })
    }

    /// With the notes and findings as they are now.
    pub fn current(&mut self) -> Result<(&Api, &mut Search)> {
        crate::agent::update_search(&self.api, &mut self.search, &|_| {})?;
        Ok((&self.api, &mut self.search))
    }
}
