//! Everything that a detector may look at.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use helix_bg_code::CodeFacts;
use helix_bg_core::fault::Fault;
use helix_bg_core::model::Verdict;
use helix_bg_core::note::Note;
use helix_bg_core::secrets::Masked;
use helix_bg_core::source::{Source, SourceKind};
use helix_bg_text::Analysis;
use jiff::Timestamp;

use crate::answers::Answers;
use crate::conversations::Conversations;
use crate::file::is_procedure;
use crate::similarity::Similarity;

#[derive(Clone, Copy)]
pub struct Corpus<'a> {
    /// Written and machine-made notes, in reading order. Positions here index `similarity` and `code`.
    pub notes: &'a [Note],
    pub similarity: &'a Similarity,
    pub code: &'a CodeFacts,
    /// What is wrong with Markdown memory as a format.
    pub faults: &'a [Fault],
    /// Projects that the user keeps out of all comparison with others.
    pub private: &'a BTreeSet<String>,
    /// The user's instruction file for every project, which need not exist yet.
    pub own_rules: Option<&'a Arc<Source>>,
    /// `None` unless the pass has read them.
    pub conversations: Option<&'a Conversations>,
    /// When the pass began.
    pub now: Timestamp,
    /// When a hook last saw a working session end.
    pub session_ended: Option<Timestamp>,
    pub oracle: &'a dyn Oracle,
    /// What judges have said of these notes.
    pub answers: &'a Answers,
}

/// The models as pure functions of their input: each answer is computed once and remembered.
///
/// `None` means that the model is missing or has failed. A detector goes on without the answer, and
/// withdraws none of its earlier findings in that pass.
pub trait Oracle {
    /// The unit vector of a sentence or phrase.
    fn vector(&self, text: &str) -> Option<Vec<f32>>;
    fn verdict(&self, premise: &str, hypothesis: &str) -> Option<Verdict>;
}

impl<'a> Corpus<'a> {
    /// The notes that a person or an agent wrote, with their positions.
    pub fn written(&self) -> impl Iterator<Item = (usize, &'a Note)> + use<'a> {
        self.notes.iter().enumerate().filter(|(_, note)| note.is_written())
    }

    /// What was read from the text of the note at a position.
    pub fn analysis(&self, note: usize) -> &'a Analysis {
        self.similarity.analysis(note)
    }

    /// A range of a note's text, fit for a model or a view.
    pub fn quote(&self, note: usize, range: Range<usize>) -> Masked {
        self.analysis(note).quote(&self.notes[note].text, range)
    }

    /// As [`Oracle::vector`].
    pub fn vector(&self, text: &Masked) -> Option<Vec<f32>> {
        self.oracle.vector(text)
    }

    /// As [`Oracle::verdict`].
    pub fn verdict(&self, premise: &Masked, hypothesis: &Masked) -> Option<Verdict> {
        self.oracle.verdict(premise, hypothesis)
    }

    /// Whether an agent can hold both notes for one piece of work. If not, they neither repeat nor conflict.
    pub fn meet(&self, a: &Note, b: &Note) -> bool {
        // helix reads one log, and a second is what an earlier version left behind.
        let in_two_logs =
            [a, b].iter().all(|note| note.source.kind == SourceKind::Helix) && a.source != b.source;
        // A command or a subagent is called alone, and has a part of its own to play.
        let in_two_procedures = a.file() != b.file() && is_procedure(a) && is_procedure(b);
        self.comparable(a, b) && a.scope.meets(&b.scope) && !in_two_logs && !in_two_procedures
    }

    /// Whether one finding may cite both notes.
    pub fn comparable(&self, a: &Note, b: &Note) -> bool {
        let private = |note: &Note| note.project.as_ref().is_some_and(|p| self.private.contains(p));
        a.project == b.project || !(private(a) || private(b))
    }
}
