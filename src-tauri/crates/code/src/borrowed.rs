//! Skills and commands that may have been written for any repository.
//!
//! One that has no tie to this repository names `commands/` or `initialItems` only by chance.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::change::Stale;
use super::reference::{self, Mention, Reference};
use super::role::{self, Language};

/// The files that are shown to be about this repository.
#[derive(Default)]
pub struct Tied<'a>(BTreeSet<&'a Path>);

impl<'a> Tied<'a> {
    /// A source file that the repository has or had is a tie. What lies beside a skill came with it.
    pub fn note_found(&mut self, root: &Path, file: &'a Path, mention: &Mention) {
        let path = mention.reference.name();
        let is_source = role::language(path).is_some_and(|language| language != Language::Manifest);
        if mention.reference.is_path()
            && is_source
            && is_telling(path)
            && !root.join(file).with_file_name(path).exists()
        {
            self.0.insert(file);
        }
    }

    /// Chance does not have one commit take away two of a file's names.
    pub fn note_losses(&mut self, stale: &[Stale], file_of: impl Fn(usize) -> Option<&'a Path>) {
        let mut first_lost = BTreeMap::new();
        for Stale { note, mention, change } in stale {
            if let (Some(file), Reference::Symbol(symbol)) = (file_of(*note), &mention.reference)
                && *first_lost.entry((file, &change.hunk.commit)).or_insert(&symbol.name) != &symbol.name
            {
                self.0.insert(file);
            }
        }
    }

    pub fn is_by_chance(&self, file: &Path, mention: &Mention) -> bool {
        let is_specific = match &mention.reference {
            Reference::Path(_) | Reference::Glob(_) => is_telling(mention.reference.name()),
            Reference::Scope { .. } | Reference::Task(..) | Reference::Subcommand { .. } => true,
            Reference::Flag(_, program) => program.is_some(),
            _ => false,
        };
        !is_specific && reference::is_portable(file) && !self.0.contains(file)
    }
}

/// `commands/*.md` and `tasks.md` may be anywhere.
fn is_telling(path: &str) -> bool {
    path.split('/').filter(|part| !part.contains('*')).count() > 1 || role::has_distinct_name(path)
}
