//! Scores notes by the words that they share with a query.

use helix_bg_core::cache::Cache;
use helix_bg_core::note::Note;
use helix_bg_core::secrets::Masked;
use helix_bg_text::{Postings, Stem, analyse_all, rarity, stem_id, words};

/// BM25's usual constants.
const SATURATION: f32 = 1.2;
const LENGTH_EFFECT: f32 = 0.75;
/// How many times a word of the first line or the headings counts, as those name the subject.
const TITLE_COUNT: f32 = 3.0;

pub struct Keywords {
    /// For each term, the notes that have it and how often.
    postings: Postings<(u32, f32)>,
    /// Each note's length over the mean length.
    lengths: Vec<f32>,
}

/// Both are shares of the query, from 0 to 1, in which a rare word counts for more.
#[derive(Clone, Copy, Default)]
pub struct Shared {
    /// How much of it the note has at all.
    pub coverage: f32,
    /// BM25, over the most that it could be.
    pub strength: f32,
}

impl Shared {
    pub fn is_complete(self) -> bool {
        self.coverage > 0.999
    }
}

impl Keywords {
    pub fn new(notes: &[Note], cache: &Cache) -> Self {
        let (mut postings, mut lengths) = (Postings::<(u32, f32)>::default(), Vec::new());
        let analyses = analyse_all(notes.iter().map(|note| note.text.as_str()), cache);
        for ((position, note), analysis) in (0..).zip(notes).zip(analyses) {
            let in_text = analysis
                .terms()
                .map(|term| (term.stem, term.uses as f32 + (TITLE_COUNT - 1.0) * term.opening_uses as f32));
            let labels = note.tags.iter().chain(&note.cites).chain([&note.topic]).map(|label| (label, 1.0));
            let around = note.headings.iter().map(|heading| (heading, TITLE_COUNT)).chain(labels);
            let around = around.flat_map(|(text, count)| {
                terms(&Masked::new(text)).into_iter().map(move |term| (term, count))
            });
            let mut length = 0.0;
            for (term, count) in in_text.chain(around) {
                length += count;
                let list = postings.list(term);
                match list.last_mut() {
                    Some((last, sum)) if *last == position => *sum += count,
                    _ => list.push((position, count)),
                }
            }
            lengths.push(length);
        }
        let mean = lengths.iter().sum::<f32>().max(1.0) / notes.len().max(1) as f32;
        lengths.iter_mut().for_each(|length| *length /= mean);
        Self { postings, lengths }
    }

    /// What each note shares with a query's distinct `terms`.
    pub fn shared(&self, terms: &[Stem]) -> Vec<Shared> {
        let mut shared = vec![Shared::default(); self.lengths.len()];
        let total: f32 = terms.iter().map(|&term| self.rarity(term)).sum();
        for &term in terms {
            let share = self.rarity(term) / total;
            for &(note, count) in self.notes_with(term) {
                let damping =
                    SATURATION * (1.0 - LENGTH_EFFECT + LENGTH_EFFECT * self.lengths[note as usize]);
                shared[note as usize].coverage += share;
                shared[note as usize].strength += share * count / (count + damping);
            }
        }
        shared
    }

    pub fn rarity(&self, term: Stem) -> f32 {
        rarity(self.lengths.len(), self.notes_with(term).len())
    }

    pub fn notes_with(&self, term: Stem) -> &[(u32, f32)] {
        self.postings.of(term)
    }
}

/// The distinct terms of a short text.
pub fn terms(text: &str) -> Vec<Stem> {
    let mut terms: Vec<Stem> = words::search_terms(text, true).iter().map(|term| stem_id(term)).collect();
    terms.sort_unstable();
    terms.dedup();
    terms
}
