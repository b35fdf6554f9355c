//! Finds what is worth asking a judge, and what two notes must be for an answer about them to count.

mod pairs;
pub(crate) mod plans;
mod rules;
pub(crate) mod turns;

pub use pairs::pairs;
pub use plans::plans;
pub use rules::rules;
pub use turns::turns;

use helix_bg_core::note::Note;
use helix_bg_core::purpose::Role;
use helix_bg_text::words::words;

use crate::corpus::Corpus;

/// With fewer terms a note is a heading or a scrap of markup.
const FEWEST_TERMS: usize = 3;

pub(crate) fn may_be_shown(corpus: &Corpus, note: &Note) -> bool {
    note.is_written() && !note.project.as_ref().is_some_and(|project| corpus.private.contains(project))
}

/// Whether a note says how things are: it is no record of the past, and nobody has marked it as outdated.
pub(crate) fn is_current(corpus: &Corpus, at: usize) -> bool {
    let note = &corpus.notes[at];
    note.is_written()
        && note.role != Role::Record
        && corpus.similarity.terms.of(at).len() >= FEWEST_TERMS
        && corpus.analysis(at).withdrawn().is_none()
}

/// A note with no project holds in all of them, so it is in no other project than any note.
pub(crate) fn in_two_projects(a: &Note, b: &Note) -> bool {
    a.project.is_some() && b.project.is_some() && a.project != b.project
}

/// Whether each has a name or a number that the other lacks.
pub(crate) fn have_rival_facts(corpus: &Corpus, [a, b]: [usize; 2]) -> bool {
    [[a, b], [b, a]].iter().all(|&[own, other]| {
        let (text, other) = (&corpus.notes[own].text, &corpus.notes[other].text);
        let names = corpus.analysis(own).names.iter().map(|name| &text[name.range.clone()]);
        let numbers = words(text).map(|(_, word)| word).filter(|word| word.starts_with(char::is_numeric));
        names.chain(numbers).any(|fact| !other.contains(fact))
    })
}

pub(crate) fn older_first(notes: &[Note], mut pair: [usize; 2]) -> [usize; 2] {
    pair.sort_by_key(|&at| (notes[at].last_written(), at));
    pair
}
