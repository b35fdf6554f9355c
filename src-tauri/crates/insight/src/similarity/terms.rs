//! Each note's weighted terms, and an index from terms back to notes.

use std::cell::Cell;
use std::sync::OnceLock;

use helix_bg_core::note::{Note, Origin};
use helix_bg_core::secrets;
use helix_bg_text::{Analysis, Postings, Stem, rarity, stem_id, words};
use rustc_hash::FxHashMap;

/// How many times a word of the heading or first line counts, as that usually names the subject.
const FIRST_LINE_COUNT: f32 = 2.0;
/// A search reads this many of a note's heaviest terms, and for each the notes in which it weighs most.
const SEARCHED_TERMS: usize = 16;
const NOTES_PER_TERM: usize = 48;

pub type TermId = u32;

#[derive(Default)]
pub struct Terms {
    ids: FxHashMap<Stem, TermId>,
    names: Vec<String>,
    /// For each term, how many notes use it, machine-made ones aside.
    spread: Vec<u32>,
    counted_notes: usize,
    notes: Vec<Vec<(TermId, f32)>>,
    machine: Vec<bool>,
    /// Machine-made notes have postings of their own, so that a heap of them hides no other note.
    postings: [OnceLock<Postings<(u32, f32)>>; 2],
}

impl Terms {
    pub(super) fn weigh(notes: &[Note], analyses: &[Analysis]) -> Self {
        let mut terms = Self::default();
        let mut headings: FxHashMap<(&str, bool), Vec<TermId>> = FxHashMap::default();
        for (note, analysis) in notes.iter().zip(analyses) {
            let mut counts: Vec<(TermId, f32)> = Vec::new();
            if let Some(heading) = note.headings.last() {
                let ids = headings.entry((heading, analysis.english)).or_insert_with(|| {
                    let masked = secrets::mask(heading);
                    let found = words::outside_addresses(&masked)
                        .flat_map(|(_, word)| words::search_terms(word, analysis.english));
                    found.map(|name| terms.intern(stem_id(&name), &name)).collect()
                });
                counts.extend(ids.iter().map(|&id| (id, FIRST_LINE_COUNT)));
            }
            let extra = if note.headings.is_empty() { FIRST_LINE_COUNT - 1.0 } else { 0.0 };
            counts.extend(analysis.terms().map(|term| {
                (terms.intern(term.stem, term.name), term.uses as f32 + extra * term.opening_uses as f32)
            }));
            counts.sort_unstable_by_key(|&(id, _)| id);
            let summed = |same: &[(TermId, f32)]| (same[0].0, same.iter().map(|(_, count)| count).sum());
            let counts: Vec<(TermId, f32)> = counts.chunk_by(|a, b| a.0 == b.0).map(summed).collect();
            let machine = note.origin == Origin::Machine;
            if !machine {
                terms.counted_notes += 1;
                counts.iter().for_each(|&(id, _)| terms.spread[id as usize] += 1);
            }
            terms.notes.push(counts);
            terms.machine.push(machine);
        }
        let rarity: Vec<f32> = (0..terms.names.len()).map(|id| terms.rarity(id as TermId)).collect();
        for note in &mut terms.notes {
            note.iter_mut().for_each(|(id, weight)| *weight = (1.0 + weight.ln()) * rarity[*id as usize]);
            let length = note.iter().map(|(_, weight)| weight * weight).sum::<f32>().sqrt();
            note.iter_mut().for_each(|(_, weight)| *weight /= length);
        }
        terms
    }

    /// A note's terms in order of id, with weights whose squares sum to one. They are its
    /// [`words::terms`] and the parts of its identifiers.
    pub fn of(&self, note: usize) -> &[(TermId, f32)] {
        self.notes.get(note).map_or(&[], Vec::as_slice)
    }

    /// A term's weight in a note, or 0.
    pub fn weight(&self, note: usize, term: TermId) -> f32 {
        let terms = self.of(note);
        terms.binary_search_by_key(&term, |&(id, _)| id).map_or(0.0, |at| terms[at].1)
    }

    /// The id of a stem, if any note uses it.
    pub fn id(&self, stem: &str) -> Option<TermId> {
        self.ids.get(&stem_id(stem)).copied()
    }

    pub fn name(&self, term: TermId) -> &str {
        &self.names[term as usize]
    }

    /// How many notes use a term, machine-made ones aside.
    pub fn spread(&self, term: TermId) -> usize {
        self.spread[term as usize] as usize
    }

    /// The term's [`rarity`] among the notes.
    pub fn rarity(&self, term: TermId) -> f32 {
        rarity(self.counted_notes, self.spread(term))
    }

    /// The terms that two notes share, each with its part of their cosine.
    pub fn shared(&self, a: usize, b: usize) -> impl Iterator<Item = (TermId, f32)> {
        shared(self.of(a), self.of(b))
    }

    /// The cosine of a note's weighted terms with those of each of `others`.
    pub(super) fn cosines(&self, note: usize, others: impl Iterator<Item = usize>) -> Vec<f32> {
        with_zeros(self.names.len(), |weights| {
            self.of(note).iter().for_each(|&(id, weight)| weights[id as usize] = weight);
            let cosine =
                |other| self.of(other).iter().fold(0.0, |sum, &(id, x)| sum + x * weights[id as usize]);
            let cosines = others.map(cosine).collect();
            self.of(note).iter().for_each(|&(id, _)| weights[id as usize] = 0.0);
            cosines
        })
    }

    /// Other notes that share this one's heaviest terms, most first. The work is bounded for any note.
    pub(super) fn candidates(&self, note: usize) -> Vec<usize> {
        let Some(&machine) = self.machine.get(note) else { return Vec::new() };
        let postings = self.postings[usize::from(machine)].get_or_init(|| self.index(machine));
        let mut heaviest = self.of(note).to_vec();
        heaviest.retain(|&(id, _)| postings.of(id).len() > 1);
        keep_heaviest(&mut heaviest, SEARCHED_TERMS);
        let mut found: Vec<(u32, f32)> = Vec::with_capacity(SEARCHED_TERMS * NOTES_PER_TERM);
        with_zeros(self.notes.len(), |sums| {
            for &(id, weight) in &heaviest {
                postings.of(id).iter().for_each(|&(other, theirs)| sums[other as usize] += weight * theirs);
            }
            sums[note] = 0.0;
            for &(other, _) in heaviest.iter().flat_map(|&(id, _)| postings.of(id)) {
                found.push((other, std::mem::take(&mut sums[other as usize])));
            }
        });
        found.retain(|&(_, sum)| sum > 0.0);
        keep_heaviest(&mut found, NOTES_PER_TERM);
        found.into_iter().map(|(other, _)| other as usize).collect()
    }

    fn index(&self, machine: bool) -> Postings<(u32, f32)> {
        let mut postings = Postings::default();
        for note in (0..self.notes.len()).filter(|&note| self.machine[note] == machine) {
            for &(id, weight) in self.of(note) {
                let list = postings.list(id);
                if list.len() == 2 * NOTES_PER_TERM {
                    keep_heaviest(list, NOTES_PER_TERM);
                }
                list.push((note as u32, weight));
            }
        }
        postings.lists().for_each(|list| keep_heaviest(list, NOTES_PER_TERM));
        postings
    }

    fn intern(&mut self, stem: Stem, name: &str) -> TermId {
        *self.ids.entry(stem).or_insert_with(|| {
            self.names.push(name.to_owned());
            self.spread.push(0);
            self.names.len() as TermId - 1
        })
    }
}

/// The terms in both of two sorted lists, each with the product of its weights.
pub(super) fn shared(a: &[(TermId, f32)], b: &[(TermId, f32)]) -> impl Iterator<Item = (TermId, f32)> {
    let (mut i, mut j) = (0, 0);
    std::iter::from_fn(move || {
        while i < a.len() && j < b.len() {
            let (x, y) = (a[i], b[j]);
            i += usize::from(x.0 <= y.0);
            j += usize::from(y.0 <= x.0);
            if x.0 == y.0 {
                return Some((x.0, x.1 * y.1));
            }
        }
        None
    })
}

/// Lends a table of zeros, which `work` must leave as it found it. One for each note would make a pass quadratic.
fn with_zeros<T>(length: usize, work: impl FnOnce(&mut [f32]) -> T) -> T {
    thread_local!(static ZEROS: Cell<Vec<f32>> = const { Cell::new(Vec::new()) });
    let mut zeros = ZEROS.take();
    zeros.resize(zeros.len().max(length), 0.0);
    let result = work(&mut zeros);
    ZEROS.set(zeros);
    result
}

/// Keeps the `count` heaviest, heaviest first.
fn keep_heaviest(list: &mut Vec<(u32, f32)>, count: usize) {
    let order = |a: &(u32, f32), b: &(u32, f32)| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0));
    if list.len() > count {
        list.select_nth_unstable_by(count, order);
        list.truncate(count);
    }
    list.sort_unstable_by(order);
}
