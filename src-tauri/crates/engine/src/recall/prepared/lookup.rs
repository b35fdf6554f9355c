//! The table of notes as the graph of names reads it.

use std::path::Path;

use super::{Prepared, WORD, card, matching};
use crate::recall::card::Card;
use crate::recall::table::Key;

impl Prepared {
    pub(crate) fn card(&self, id: &str) -> Option<Card> {
        card(&self.notes, id)
    }

    pub(crate) fn size(&self) -> usize {
        self.projects.iter().map(|project| project.notes).sum()
    }

    /// Newest first, those that hold `word` anywhere, even within another. It is in lower case.
    pub(crate) fn holding(&self, word: &str) -> Vec<Card> {
        self.notes.rows_holding(word)
    }

    /// How many notes have the rarest word of a name, and those notes. `None` if its words are too slight to be keys.
    pub(crate) fn with_word_of(&self, name: &str) -> Option<(usize, impl Iterator<Item = Card>)> {
        let keys = matching::words(name).map(|word| Key::new(WORD, word));
        let (count, key) = keys.map(|key| (self.notes.find(key).len(), key)).min()?;
        Some((count, self.notes.rows(key)))
    }

    /// The projects that a folder belongs to.
    pub(crate) fn projects_at(&self, folder: &Path) -> Vec<String> {
        self.scope(folder).projects.into_iter().flatten().collect()
    }
}
