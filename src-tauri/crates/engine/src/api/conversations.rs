//! What the user has typed to their agents.

use anyhow::Result;
use helix_bg_core::problem::Problem;
use helix_bg_core::question::Turn;
use serde::Serialize;

use super::Api;
use crate::conversations;

#[derive(Default, Serialize)]
pub struct Turns {
    /// Masked, oldest first.
    pub turns: Vec<Turn>,
    pub problems: Vec<Problem>,
}

impl Api {
    /// Reads what the transcripts have gained. It is empty unless the user has switched conversations on.
    pub fn conversations(&self) -> Result<Turns> {
        let read = conversations::read(&self.dirs, &self.store, &self.config()?, &|_| {})?;
        Ok(read.map(|(talk, problems)| Turns { turns: talk.turns, problems }).unwrap_or_default())
    }
}
