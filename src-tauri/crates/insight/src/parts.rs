//! Where a Markdown note stands in its file.
//!
//! A long file is cut into many notes. Its parts share words and headings whatever they say, and lean on each
//! other, so they are neither compared nor moved as freely as notes that were written alone.

use std::sync::LazyLock;

use helix_bg_core::note::{Note, SESSION_GAP};
use regex::Regex;

use crate::corpus::Corpus;

/// The heading of a journal's entry starts with its date.
static ENTRY: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^\W*20[0-9]{2}-[0-9]{2}-[0-9]{2}").expect("a valid pattern"));

pub fn heads_an_entry(heading: &str) -> bool {
    ENTRY.is_match(heading)
}

pub fn in_one_file(a: &Note, b: &Note) -> bool {
    a.file().is_some_and(|path| b.file() == Some(path))
}

const BRIEF_SENTENCES: usize = 3;

impl Corpus<'_> {
    /// The notes just before and after it in its file.
    fn beside(&self, at: usize) -> [Option<usize>; 2] {
        let is_beside =
            |&other: &usize| self.notes.get(other).is_some_and(|it| in_one_file(it, &self.notes[at]));
        [at.checked_sub(1), Some(at + 1)].map(|other| other.filter(is_beside))
    }

    pub(crate) fn in_one_section(&self, a: usize, b: usize) -> bool {
        let (a, b) = (&self.notes[a], &self.notes[b]);
        in_one_file(a, b) && !a.headings.is_empty() && a.headings == b.headings
    }

    /// Their author wrote them side by side at one sitting, so as two points.
    pub(crate) fn are_listed_together(&self, a: usize, b: usize) -> bool {
        let apart = self.notes[a].last_written().zip(self.notes[b].last_written());
        self.in_one_section(a, b)
            && [a, b].iter().all(|&at| !self.notes[at].is_dated_by_file)
            && apart.is_some_and(|(a, b)| a.duration_since(b).abs() < SESSION_GAP)
    }

    /// Whether it was written alone: an entry of a log or of a journal, or a whole file.
    pub(crate) fn is_entry(&self, at: usize) -> bool {
        let is_dated = self.notes[at].headings.last().is_some_and(|heading| heads_an_entry(heading));
        self.beside(at) == [None, None] || (is_dated && self.is_section(at))
    }

    /// Whether it has room for only one point.
    pub(crate) fn is_brief(&self, at: usize) -> bool {
        self.analysis(at).sentences.len() <= BRIEF_SENTENCES
    }

    /// Whether it is all that stands under its heading.
    pub(crate) fn is_section(&self, at: usize) -> bool {
        !self.notes[at].headings.is_empty()
            && !self.beside(at).into_iter().flatten().any(|other| self.in_one_section(at, other))
    }

    pub(crate) fn opens_a_file(&self, at: usize) -> bool {
        matches!(self.beside(at), [None, Some(_)])
    }

    pub(crate) fn closes_a_file(&self, at: usize) -> bool {
        matches!(self.beside(at), [Some(_), None])
    }
}

#[cfg(test)]
mod tests {
    use helix_bg_core::finding::Kind;
    use helix_bg_core::model::Verdict;
    use helix_bg_core::question::Relation;

    use helix_bg_core::note::Place;

    use crate::detect::DETECTORS;
    use crate::fixture::World;
    use crate::questions;

    /// Each note is `file heading text`, in the order of its file, and all are written on one day.
    fn documents(notes: &[[&str; 3]]) -> World {
        let lines: Vec<String> =
            notes.iter().map(|[.., text]| format!("kiln/a  2026-03-01  {text}")).collect();
        let mut world = World::new(&lines.join("\n"));
        for ((line, note), [file, heading, _]) in (1..).zip(&mut world.notes).zip(notes) {
            note.place = Place::File { path: format!("/{file}").into(), line };
            note.headings = vec![(*heading).to_owned()];
        }
        world
    }

    fn first_actions(world: &World) -> Vec<String> {
        let detectors = DETECTORS.iter().filter(|detector| detector.kind == Kind::Duplicate);
        let drafts = detectors.flat_map(|detector| world.run(detector.detect));
        drafts.map(|draft| draft.actions[0].label.clone()).collect()
    }

    #[test]
    fn a_header_that_each_document_has_is_no_duplicate() {
        let header = "Status is draft, and the potter owns this page.";
        let mut notes = vec![
            ["a.md", "About", header],
            ["a.md", "Clay", "Wedge stoneware twice."],
            ["b.md", "About", header],
            ["b.md", "Fire", "Vent the kiln overnight."],
        ];
        assert_eq!(first_actions(&documents(&notes)), [""; 0]);
        notes.swap(2, 3);
        assert_eq!(first_actions(&documents(&notes)), ["Retire the copy"]);
    }

    #[test]
    fn lines_of_one_list_are_no_paraphrases_and_are_asked_about_last() {
        let mut world = documents(&[
            ["a.md", "Care", "Keep the kiln shelves properly clean and dry."],
            ["a.md", "Care", "Keep the kiln shelves properly clean and level."],
            ["a.md", "Loading", "Stack the kiln shelves level, on three props."],
        ]);
        world.judge = |_, _| Some(Verdict { entailment: 1.0, neutral: 0.0, contradiction: 0.0 });
        assert_eq!(first_actions(&world), [""; 0]);
        let asked = world.with_corpus(questions::pairs);
        assert!(asked[0].1.notes.iter().any(|shown| shown.note.id == "2"));
    }

    #[test]
    fn entries_of_a_journal_are_merged_and_lines_of_a_list_are_not() {
        for (headings, wanted) in [
            (["2026-03-01 Cracks", "2026-03-02 Bursts"], &["Merge into one note"][..]),
            (["Clay", "Clay"], &[]),
        ] {
            let mut world = documents(&[
                ["a.md", headings[0], "Wedge each lump 40 times, or air pockets burst it."],
                ["a.md", headings[1], "Trapped air cracked 3 bowls, so knead well."],
            ]);
            world.answer([0, 1], Relation::Repeats, &[], "");
            assert_eq!(first_actions(&world), wanted);
        }
    }
}
