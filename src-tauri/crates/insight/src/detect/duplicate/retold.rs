//! Finds one subject written up twice: titled notes that each say something of their own.
//!
//! Neither can simply go, so the mend is a merge. Alike texts alone would also match siblings, such as notes on
//! a type's keys and on its values, so the titles must name one subject too.

use std::collections::BTreeSet;

use helix_bg_core::finding::Draft;
use helix_bg_core::note::Note;
use helix_bg_core::phrase::headline;
use helix_bg_core::secrets::{self, Masked};
use helix_bg_text::words;

use super::claim::Claim;
use super::outline::Outline;
use super::stand_in::may_stand_in;
use super::{LONGEST_PARAPHRASE, NEAREST, merge};
use crate::corpus::Corpus;
use crate::similarity::dot;

const LEAST_MEANING: f32 = 0.74;
const LEAST_WORDS: f32 = 0.4;
/// With this many words in common, a title that says more than the other is no narrower subject.
const MANY_WORDS: f32 = 0.6;
const LEAST_TITLE_MEANING: f32 = 0.8;
const ENTAILED: f32 = 0.8;
const CONTRADICTED: f32 = 0.2;
/// A merge of longer notes is too much to review.
const LONGEST: usize = 8000;
const LONGEST_TITLE: usize = 120;

/// `grouped` marks the notes that another finding of this kind already cites.
pub fn detect(corpus: &Corpus, grouped: &mut [bool]) -> Vec<Draft> {
    let mut groups: Vec<(usize, Vec<usize>)> = Vec::new();
    for (kept, other) in candidates(corpus, grouped) {
        let group = groups.iter().position(|group| group.0 == kept);
        if grouped[other] || (grouped[kept] && group.is_none()) || !retells(corpus, kept, other) {
            continue;
        }
        (grouped[kept], grouped[other]) = (true, true);
        match group {
            Some(group) => groups[group].1.push(other),
            None => groups.push((kept, vec![other])),
        }
    }
    groups.iter().map(|(kept, others)| merge::draft(corpus, *kept, others)).collect()
}

/// The closest pairs first, each with its longer note first.
fn candidates(corpus: &Corpus, grouped: &[bool]) -> Vec<(usize, usize)> {
    let similarity = corpus.similarity;
    let is_open = |i: usize| {
        let note = &corpus.notes[i];
        !grouped[i]
            && note.is_written()
            && (LONGEST_PARAPHRASE..LONGEST).contains(&note.text.len())
            && note.text.trim_start().starts_with('#')
    };
    let size = |note: usize| (corpus.notes[note].text.len(), note);
    let mut pairs = Vec::new();
    for kept in (0..corpus.notes.len()).filter(|&note| is_open(note)) {
        for near in similarity.related_in_project(kept).iter().take(NEAREST) {
            if size(near.note) < size(kept)
                && is_open(near.note)
                && similarity.meaning(kept, near.note).is_some_and(|meaning| meaning >= LEAST_MEANING)
                && similarity.words(kept, near.note) >= LEAST_WORDS
            {
                pairs.push((near.score, kept, near.note));
            }
        }
    }
    pairs.sort_by(|x, y| y.0.total_cmp(&x.0));
    pairs.into_iter().map(|(_, kept, other)| (kept, other)).collect()
}

fn retells(corpus: &Corpus, kept: usize, other: usize) -> bool {
    let (a, b) = (&corpus.notes[kept], &corpus.notes[other]);
    let (Some(stays), Some(goes)) = (Outline::of(&a.text), Outline::of(&b.text)) else { return false };
    let is_close = corpus.similarity.words(kept, other) >= MANY_WORDS;
    may_stand_in(corpus, a, b)
        && merge::can_move(b, a)
        && (stays.title == goes.title
            || (!builds_on(&stays, b) && !builds_on(&goes, a) && name_one_subject(corpus, a, b, is_close)))
        && !Claim::of(stays.body).disputes(&Claim::of(goes.body))
}

/// A note that links to the other by its title was written as a sequel.
fn builds_on(note: &Outline, other: &Note) -> bool {
    let label = format!("[{}]", title(other));
    note.body.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase().contains(&label)
}

fn name_one_subject(corpus: &Corpus, a: &Note, b: &Note, is_close: bool) -> bool {
    let (x, y) = (title(a), title(b));
    let vectors = corpus.vector(&Masked::new(&x)).zip(corpus.vector(&Masked::new(&y)));
    if !vectors.is_some_and(|(x, y)| dot(&x, &y) >= LEAST_TITLE_MEANING) {
        return false;
    }
    let judge = |premise: &str, hypothesis: &str| {
        let [premise, hypothesis] = [premise, hypothesis].map(|title| Masked::new(&format!("{title}.")));
        let verdict = corpus.verdict(&premise, &hypothesis)?;
        (verdict.contradiction < CONTRADICTED).then_some(verdict.entailment >= ENTAILED)
    };
    match judge(&x, &y).and_then(|forth| Some((forth, judge(&y, &x)?))) {
        Some((true, true)) => true,
        Some((true, false)) => is_close || covers(b, &x),
        Some((false, true)) => is_close || covers(a, &y),
        _ => false,
    }
}

/// Whether the note uses every word of a title. A number there counts off a series, wherever else it occurs.
fn covers(note: &Note, title: &str) -> bool {
    let own: BTreeSet<String> = words::terms(&secrets::mask(&note.text)).into_iter().collect();
    words::terms(title).iter().all(|term| own.contains(term) && !term.starts_with(char::is_numeric))
}

/// In lower case, as the inference model takes capitals for names.
fn title(note: &Note) -> String {
    headline(&note.text, LONGEST_TITLE).to_lowercase()
}
