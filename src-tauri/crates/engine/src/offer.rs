//! Decides where a new entry is written, and withholds the edits that cannot be made.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use helix_bg_core::checkout;
use helix_bg_core::finding::{Draft, Edit};
use helix_bg_core::note::{Note, Place};
use helix_bg_core::source::{Source, SourceKind, files};
use helix_bg_sources::format;

/// The sources that can be written, and how many notes of each project they hold.
pub struct Writable<'a> {
    sources: Vec<&'a Source>,
    read_only: Vec<PathBuf>,
    sizes: HashMap<(&'a Source, Option<&'a str>), usize>,
}

impl<'a> Writable<'a> {
    /// Nothing at or below a `read_only` path is written.
    pub fn new(sources: &'a [Source], notes: &'a [Note], read_only: Vec<PathBuf>) -> Self {
        let mut sizes = HashMap::new();
        for run in notes.chunk_by(|a, b| Arc::ptr_eq(&a.source, &b.source) && a.project == b.project) {
            *sizes.entry((&*run[0].source, run[0].project.as_deref())).or_default() += run.len();
        }
        let mut writable = Self { sources: Vec::new(), read_only, sizes };
        writable.sources = sources.iter().filter(|source| writable.holds(source)).collect();
        writable
    }

    /// The source with most of a project's notes. A repository's own files are the last resort.
    pub fn home(&self, project: Option<&str>) -> Option<&'a Source> {
        let size = |source: &Source| self.sizes.get(&(source, project)).copied().unwrap_or(0);
        // Another project's memory folder or instructions would give the note to the wrong agent.
        let is_plain = |s: &Source| {
            s.kind == SourceKind::Markdown
                && files::agent_of(&s.path).is_none()
                && checkout::root_of(&s.path).is_none()
        };
        let is_open = |s: &&Source| {
            (size(s) > 0 || s.kind == SourceKind::Helix || is_plain(s)) && !files::is_procedure(&s.path)
        };
        let open = self.sources.iter().copied().filter(is_open);
        open.min_by_key(|source| (source.kind == SourceKind::Instructions, Reverse(size(source))))
    }

    /// A new entry stays beside the notes that it is about if it can, and otherwise goes to its project's home.
    pub fn fit(&self, draft: &mut Draft) {
        for edit in draft.actions.iter_mut().flat_map(|action| &mut action.edits) {
            if let Edit::Add { entry } = edit
                && entry.file.is_none()
                && !self.holds(&entry.source)
                && let Some(home) = self.home(draft.project.as_deref())
            {
                entry.source = Arc::new(home.clone());
            }
        }
        draft.actions.retain(|action| action.edits.iter().all(|edit| self.allows(edit)));
    }

    fn allows(&self, edit: &Edit) -> bool {
        let file = match (edit, edit.target().map(|target| &target.place)) {
            (Edit::Add { entry }, _) => entry.file.as_ref(),
            (_, Some(Place::File { path, .. })) => Some(path),
            _ => None,
        };
        self.holds(edit.source()) && file.is_none_or(|file| !self.is_read_only(file))
    }

    fn holds(&self, source: &Source) -> bool {
        format::of(source.kind).writer().is_some() && !self.is_read_only(&source.path)
    }

    fn is_read_only(&self, path: &std::path::Path) -> bool {
        self.read_only.iter().any(|root| path.starts_with(root))
    }
}

#[cfg(test)]
mod tests {
    use helix_bg_core::finding::{Action, Entry, Key, Kind};

    use super::*;

    #[test]
    fn a_read_only_note_is_offered_no_edit_and_its_insight_goes_elsewhere() {
        let notes = helix_bg_fixture::notes("kiln/a  2026-03-01  One.");
        let sources =
            [(*notes[0].source).clone(), Source { kind: SourceKind::Markdown, path: "/notes".into() }];
        let offered = |read_only: &[&str]| {
            let mut draft = Draft::new(Kind::Quality, Key::Natural(String::new()), "", 0.5, &[&notes[0]])
                .action(Action::new("Retire", [Edit::retire(&notes[0], None)]))
                .action(Action::record("Record", [Entry::beside(&notes[0], "Two.")]));
            Writable::new(&sources, &notes, read_only.iter().map(PathBuf::from).collect()).fit(&mut draft);
            let describe =
                |action: &Action| format!("{} {}", action.label, action.edits[0].source().path.display());
            draft.actions.iter().map(describe).collect::<Vec<_>>().join(", ")
        };
        assert_eq!(offered(&[]), "Retire /kb, Record /kb");
        assert_eq!(offered(&["/kb"]), "Record /notes");
        assert_eq!(offered(&["/"]), "");
    }
}
