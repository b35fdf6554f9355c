//! The detectors. Each is a pure function from the corpus to drafts, in a file of its own.

mod caps;
mod contradiction;
mod cross_project;
mod decay;
mod digest;
mod drift;
mod duplicate;
mod gap;
mod judged;
mod link;
mod loading;
mod memory_format;
mod overlap;
mod pattern;
pub mod quality;
mod rule;
mod sessions;
mod stale_copy;
mod summary;
mod theme;

use std::collections::{HashMap, HashSet};

pub use caps::keep_best;
pub use helix_bg_text::marks::SUPERSEDED;
pub use judged::review;
pub use summary::summary_without;

use helix_bg_core::finding::{Draft, Kind};

use crate::corpus::Corpus;

pub struct Detector {
    pub kind: Kind,
    pub needs: Needs,
    pub detect: fn(&Corpus) -> Vec<Draft>,
}

/// What a pass must prepare before a detector can give its whole answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Needs {
    Text,
    Code,
    /// It finds the plain cases from words alone, and the rest with vectors.
    WordsOrVectors,
    Vectors,
}

const fn detector(kind: Kind, needs: Needs, detect: fn(&Corpus) -> Vec<Draft>) -> Detector {
    Detector { kind, needs, detect }
}

pub const DETECTORS: &[Detector] = &[
    detector(Kind::Decay, Needs::Code, decay::detect),
    detector(Kind::Contradiction, Needs::Vectors, contradiction::detect),
    detector(Kind::Contradiction, Needs::WordsOrVectors, judged::overruled::detect),
    detector(Kind::Drift, Needs::Vectors, drift::detect),
    detector(Kind::Theme, Needs::Vectors, theme::detect),
    detector(Kind::CrossProject, Needs::WordsOrVectors, cross_project::detect),
    detector(Kind::Duplicate, Needs::WordsOrVectors, duplicate::detect),
    detector(Kind::Duplicate, Needs::WordsOrVectors, judged::repeats::detect),
    detector(Kind::Overlap, Needs::WordsOrVectors, overlap::detect),
    detector(Kind::Link, Needs::Vectors, link::detect),
    detector(Kind::Gap, Needs::Code, gap::detect),
    detector(Kind::Pattern, Needs::WordsOrVectors, pattern::detect),
    detector(Kind::Quality, Needs::Text, quality::detect),
    detector(Kind::Quality, Needs::Text, memory_format::detect),
    detector(Kind::Quality, Needs::Text, loading::detect),
    detector(Kind::Quality, Needs::Text, stale_copy::detect),
    detector(Kind::Rule, Needs::WordsOrVectors, rule::detect),
    detector(Kind::Quality, Needs::Text, judged::plan::detect),
    detector(Kind::Digest, Needs::Vectors, digest::detect),
];

/// Kinds that make rival claims about the same notes, strongest claim first.
const RIVALS: [Kind; 5] =
    [Kind::Contradiction, Kind::Duplicate, Kind::CrossProject, Kind::Pattern, Kind::Link];

/// Narrows the drafts of all detectors, over this many notes, to those worth raising.
pub fn narrow(drafts: &mut Vec<Draft>, notes: usize) {
    drop_rivals(drafts);
    keep_best(drafts, notes);
}

/// One problem is one finding: drops a draft whose notes a stronger kind already cites together.
pub fn drop_rivals(drafts: &mut Vec<Draft>) {
    let rank = |draft: &Draft| RIVALS.iter().position(|&kind| kind == draft.kind);
    let mut citing: HashMap<&str, Vec<&Draft>> = HashMap::new();
    for draft in drafts.iter().filter(|draft| rank(draft).is_some()) {
        for target in &draft.notes {
            citing.entry(&target.note).or_default().push(draft);
        }
    }
    let beaten = |draft: &Draft| {
        let rivals = draft.notes.first().and_then(|first| citing.get(first.note.as_str()));
        rivals.into_iter().flatten().filter(|rival| rank(rival) < rank(draft)).any(|rival| {
            let cited: HashSet<&str> = rival.notes.iter().map(|target| target.note.as_str()).collect();
            draft.notes.iter().all(|target| cited.contains(target.note.as_str()))
        })
    };
    let mut kept = drafts.iter().map(|draft| !beaten(draft)).collect::<Vec<_>>().into_iter();
    drafts.retain(|_| kept.next().unwrap_or(true));
}
