//! Finds the words of two notes that an answer, or their likeness, rests on.

use std::ops::Range;

use helix_bg_core::question::{Judgement, find_quote};
use helix_bg_text::Stem;
use helix_bg_text::grammar::Sentence;
use rustc_hash::FxHashMap;

use crate::corpus::Corpus;

/// Of a longer note only the start is searched, as that is what a judge was shown.
const MOST_SENTENCES: usize = 80;

/// The judge's quote from each note or, where it gave none, the sentence that is closest to the other note.
pub fn quoted(corpus: &Corpus, pair: [usize; 2], judged: &Judgement) -> [Range<usize>; 2] {
    let quote = |i: usize| find_quote(&corpus.notes[pair[i]].text, judged.answer.quotes.get(i)?);
    [0, 1].map(|i| quote(i).unwrap_or_else(|| closest(corpus, pair[i], pair[1 - i])))
}

/// The sentence of `note` that has most in common with `other`, short of being in it too.
fn closest(corpus: &Corpus, note: usize, other: usize) -> Range<usize> {
    let (text, shared) = (&corpus.notes[note].text, Shared::with(corpus, note, &[other]));
    let rank = |sentence: &Sentence| {
        (
            sentence.is_prose(text),
            !corpus.notes[other].text.contains(&text[sentence.range.clone()]),
            shared.by(sentence),
        )
    };
    best(corpus, note, rank).map_or(0..text.len(), |sentence| sentence.range.clone())
}

/// The first sentence of a note with the highest rank.
pub fn best<'a, R: PartialOrd>(
    corpus: &Corpus<'a>,
    note: usize,
    rank: impl Fn(&Sentence) -> R,
) -> Option<&'a Sentence> {
    let ranked = corpus.analysis(note).sentences.iter().take(MOST_SENTENCES).map(|it| (rank(it), it));
    ranked.reduce(|best, next| if next.0 > best.0 { next } else { best }).map(|(_, sentence)| sentence)
}

/// For each word of a note, its rarity times the share of some other notes that use it too.
pub struct Shared(FxHashMap<Stem, f32>);

impl Shared {
    pub fn with(corpus: &Corpus, note: usize, others: &[usize]) -> Self {
        let terms = &corpus.similarity.terms;
        let weights = corpus.analysis(note).terms().filter_map(|term| {
            let id = terms.id(term.name)?;
            let users = others.iter().filter(|&&other| terms.weight(other, id) > 0.0).count();
            Some((term.stem, terms.rarity(id) * users as f32 / others.len().max(1) as f32))
        });
        Self(weights.collect())
    }

    pub fn by(&self, sentence: &Sentence) -> f32 {
        let stems = sentence.stems();
        stems.iter().filter_map(|stem| self.0.get(stem)).sum::<f32>() / (stems.len().max(1) as f32).sqrt()
    }
}
