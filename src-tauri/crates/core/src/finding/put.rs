//! The edit that brings a note from another machine.

use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::hash;
use crate::note::NoteId;
use crate::source::Source;

/// A Markdown file or an entry of a log as it travels: masked, with `\n` line ends, and with nothing that
/// holds on one machine only.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Whole {
    /// An entry's topic, or a file's line in `MEMORY.md` if it has one.
    pub label: String,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Put {
    pub source: Arc<Source>,
    pub note: NoteId,
    pub address: Address,
    /// The [`Whole::digest`] of what must be there now. `None` is nothing.
    pub was: Option<String>,
    /// `None` deletes it.
    pub whole: Option<Whole>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Address {
    /// From the source's folder.
    File(PathBuf),
    /// The log's own minute, which an entry keeps through edits.
    Minute(i32),
}

impl Whole {
    pub fn digest(&self) -> String {
        hash::hex([&self.label, &self.text])
    }
}

impl Put {
    /// Takes the user's own text, which has lost its last line end.
    pub fn reword(&mut self, text: &str) {
        if let Some(whole) = &mut self.whole {
            whole.text = format!("{text}{}", if whole.text.ends_with('\n') { "\n" } else { "" });
        }
    }
}
