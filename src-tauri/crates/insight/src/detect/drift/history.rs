//! A project's notes as numbered words, oldest first.

use helix_bg_core::note::Note;
use helix_bg_core::secrets::Masked;
use helix_bg_text::grammar::{Bond, Sentence, Stem, Token};
use helix_bg_text::{Analysis, Postings};
use rustc_hash::FxHashMap;

use super::name::Name;
use crate::corpus::Corpus;

pub struct History<'a> {
    pub notes: Vec<&'a Note>,
    analyses: Vec<&'a Analysis>,
    /// The notes that have each stem, in order.
    pub having: Postings<u32>,
}

/// The longest name, in words.
pub const MAX_WORDS: usize = 3;

/// The stems of a name, padded with [`NONE`].
pub type Phrase = [Stem; MAX_WORDS];
const NONE: Stem = Stem::MAX;

/// Where a phrase occurs.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Spot {
    pub note: u32,
    pub sentence: u32,
    pub token: u32,
}

impl<'a> History<'a> {
    pub fn read(corpus: &Corpus<'a>, positions: impl Iterator<Item = usize>) -> Self {
        let (notes, analyses): (Vec<&Note>, Vec<&Analysis>) =
            positions.map(|at| (&corpus.notes[at], corpus.analysis(at))).unzip();
        let mut having = Postings::default();
        for (analysis, note) in analyses.iter().zip(0..) {
            let tokens = analysis.sentences.iter().flat_map(|sentence| &sentence.tokens);
            tokens.for_each(|token| having.add(token.word.stem, note));
        }
        Self { notes, analyses, having }
    }

    /// How many tokens each note has.
    pub fn sizes(&self) -> Vec<usize> {
        self.analyses.iter().map(|note| note.sentences.iter().map(|s| s.tokens.len()).sum()).collect()
    }

    /// How many notes have all of `stems`.
    pub fn count_having(&self, stems: &[Stem]) -> usize {
        let lists = || stems.iter().map(|&stem| self.having.of(stem));
        let rarest = lists().min_by_key(|notes| notes.len()).into_iter().flatten();
        rarest.filter(|note| lists().all(|notes| notes.binary_search(note).is_ok())).count()
    }

    /// Every token's place, in order, with the rest of its sentence from that token on.
    pub fn spots(&self) -> impl Iterator<Item = (Spot, &[Token])> {
        self.analyses.iter().zip(0..).flat_map(|(analysis, note)| {
            analysis.sentences.iter().zip(0..).flat_map(move |(read, sentence)| {
                let tokens = &read.tokens;
                (0..tokens.len()).map(move |at| (Spot { note, sentence, token: at as u32 }, &tokens[at..]))
            })
        })
    }

    pub fn sentence(&self, spot: Spot) -> &Sentence {
        &self.analyses[spot.note as usize].sentences[spot.sentence as usize]
    }

    pub fn quote(&self, spot: Spot) -> Masked {
        self.analyses[spot.note as usize].quote(self.text(spot), self.sentence(spot).range.clone())
    }

    pub fn text(&self, spot: Spot) -> &'a str {
        &self.notes[spot.note as usize].text
    }

    /// The tokens of `phrase` at `spot`, with those before and after it in its sentence.
    pub fn around(&self, spot: Spot, phrase: &Phrase) -> (&[Token], &[Token], &[Token]) {
        let (before, rest) = self.sentence(spot).tokens.split_at(spot.token as usize);
        let (own, after) = rest.split_at(words(phrase).len());
        (before, own, after)
    }

    /// The name that `phrase` is, from the ways in which it is spelt.
    pub fn name(&self, phrase: &Phrase, spots: &[Spot]) -> Name {
        let mut spellings: FxHashMap<&str, usize> = FxHashMap::default();
        for &spot in spots {
            let (_, own, _) = self.around(spot, phrase);
            *spellings
                .entry(&self.text(spot)[own[0].range().start..own[own.len() - 1].range().end])
                .or_default() += 1;
        }
        Name::from_spellings(spellings.into_iter().collect())
    }
}

/// The phrases that start at the first of `tokens`, shortest first.
pub fn phrases(tokens: &[Token]) -> impl Iterator<Item = Phrase> {
    tokens.iter().take(MAX_WORDS).enumerate().scan([NONE; MAX_WORDS], |phrase, (i, token)| {
        phrase[i] = token.word.stem;
        (token.is_content() && (i == 0 || token.bond != Bond::Break)).then_some(*phrase)
    })
}

pub fn words(phrase: &Phrase) -> &[Stem] {
    &phrase[..phrase.iter().take_while(|&&stem| stem != NONE).count()]
}

/// The notes that `spots` are in, each once.
pub fn notes_of(spots: &[Spot]) -> Vec<u32> {
    spots.chunk_by(|a, b| a.note == b.note).map(|same| same[0].note).collect()
}
