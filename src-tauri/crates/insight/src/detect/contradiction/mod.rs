//! Finds a sentence in an older note that a newer note of the same project overrules.
//!
//! Words decide whether two sentences make a claim about the same thing, and the inference model then
//! confirms that they cannot both hold. Order comes from the source's own time, never from the text.

mod candidates;
mod claim;
mod conflict;
mod context;
mod finding;
mod lexicon;
mod tokens;
mod verb;

use std::collections::BTreeMap;

use candidates::{Candidate, Statement};
use conflict::Conflict;
pub(super) use finding::draft;
use finding::plain;
use helix_bg_core::finding::Draft;
use helix_bg_core::model::Verdict;
use helix_bg_core::secrets::Masked;
use rustc_hash::FxHashSet;

use crate::corpus::Corpus;
use crate::mend;
use crate::similarity::dot;

/// Below this, over one verdict in ten on the FEVER pairs is wrong.
const SURE: f32 = 0.9;
/// Sentences in conflict mostly have a cosine of 0.7 or more. Chance pairs in real notes had 0.2 to 0.5.
const ALIKE: f32 = 0.6;
/// The precision on the FEVER pairs, where each note is one sentence.
const PLAIN: f32 = 0.9;
/// A line in a long note leans on its surroundings, and notes stored together seldom overrule each other.
const IN_DOUBT: f32 = 0.7;
/// In real notes none was true of a line in a long section, or of two descriptions of one thing.
const SELDOM_RIGHT: f32 = 0.3;

pub fn detect(corpus: &Corpus) -> Vec<Draft> {
    let mut projects: BTreeMap<Option<&str>, Vec<usize>> = BTreeMap::new();
    for (at, note) in corpus.written() {
        projects.entry(note.project.as_deref()).or_default().push(at);
    }
    let mut lexicon = lexicon::Lexicon::default();
    let mut found: Vec<Candidate> = Vec::new();
    for notes in projects.values_mut().filter(|notes| notes.len() > 1) {
        notes.sort_by_key(|&at| corpus.notes[at].created);
        found.extend(candidates::find(corpus, notes, &mut lexicon));
    }
    // The surest first and then the latest, so that a value that changed twice meets its newest form.
    found.sort_by_key(|pair| (pair.conflict, std::cmp::Reverse(corpus.notes[pair.newer.note].created)));

    let (mut overruled, mut raised, mut drafts) = (FxHashSet::default(), FxHashSet::default(), Vec::new());
    for pair in &found {
        let (sentence, notes) = ((pair.older.note, &pair.older.sentence), [pair.older.note, pair.newer.note]);
        if overruled.contains(&sentence) || raised.contains(&notes) {
            continue;
        }
        let at = |statement: &Statement| (statement.note, statement.sentence.clone());
        let [older, newer] = [&pair.older, &pair.newer].map(|statement| plain(corpus, at(statement)));
        if mend::is_present(&corpus.notes[pair.older.note], pair.older.sentence.clone())
            && have_one_subject(corpus, pair, [&older, &newer])
            && corpus.verdict(&older, &newer).is_some_and(|verdict| confirms(verdict, pair.conflict))
        {
            overruled.insert(sentence);
            raised.insert(notes);
            drafts.push(draft(corpus, at(&pair.older), at(&pair.newer), precision(corpus, pair)));
        }
    }
    drafts
}

/// Among many sentences some share words by chance, so they must be alike in meaning too. A short note
/// that is filed with the other needs no such proof.
fn have_one_subject(corpus: &Corpus, pair: &Candidate, [older, newer]: [&Masked; 2]) -> bool {
    let names_both_sides = matches!(pair.conflict, Conflict::Dropped | Conflict::Rival);
    if names_both_sides || (pair.in_one_place && (pair.older.stands_alone || pair.newer.stands_alone)) {
        return true;
    }
    corpus.vector(older).zip(corpus.vector(newer)).is_some_and(|(older, newer)| dot(&older, &newer) >= ALIKE)
}

fn confirms(verdict: Verdict, conflict: Conflict) -> bool {
    match conflict {
        // The words have settled it, and the model may not know the names. It can only object.
        Conflict::Rival => verdict.entailment < 0.5,
        Conflict::Amount => verdict.contradiction > 0.5,
        _ => verdict.contradiction > SURE,
    }
}

fn precision(corpus: &Corpus, pair: &Candidate) -> f32 {
    let (older, newer) = (&corpus.notes[pair.older.note], &corpus.notes[pair.newer.note]);
    let is_within_a_part = |it: &Statement| !it.stands_alone && !corpus.is_entry(it.note);
    if pair.conflict == Conflict::Description
        || is_within_a_part(&pair.older)
        || is_within_a_part(&pair.newer)
    {
        SELDOM_RIGHT
    } else if (pair.older.stands_alone || pair.newer.stands_alone) && older.created != newer.created {
        PLAIN
    } else {
        IN_DOUBT
    }
}

#[cfg(test)]
mod tests;
