//! Fuses words and meaning into one score, and says how high a score is an answer.
//!
//! The weights and the bar come from the tuning questions in `tests/recall`.

use helix_bg_core::cache::Cache;
use helix_bg_core::model::Embedder;
use helix_bg_core::note::{Note, Origin};
use helix_bg_core::secrets::Masked;
use helix_bg_insight::similarity::{self, Vectors, dot};
use helix_bg_text::{Stem, stem_id, words};
use rustc_hash::FxHashMap;

use super::keywords::{self, Keywords};

/// Beside a cosine's 1. More than this let shared words pass off a neighbouring subject as the answer.
const WORDS_WEIGHT: f32 = 0.15;
/// What having all of a query's words stands in for, where there is no vector.
const MEANING_OF_WORDS: f32 = 0.65;
/// The bar for an answer rises with the logarithm of the number of notes, as the best chance match does.
const BAR_FOR_ONE_NOTE: f32 = 0.39;
const BAR_RISE: f32 = 0.018;
/// Just under the bar, the right note and one on a neighbouring subject are about equally common.
const UNSURE_BELOW_BAR: f32 = 0.08;
/// How far below the best note, and below the bar, its companions may be.
const BELOW_BEST: f32 = 0.15;
const BELOW_BAR: f32 = 0.11;
const BAR_FOR_LISTING: f32 = 0.27;
/// A query that names an area resembles every note in it, so its meaning without that name counts this much.
const SUBJECT_WEIGHT: f32 = 0.3;
const OTHER_AREA_PENALTY: f32 = 0.05;
/// For a query that names something which no note mentions. Among few notes that says little, so it
/// counts half at the second number.
const STRANGER_PENALTY: f32 = 0.33;
const NOTES_FOR_HALF_PENALTY: f32 = 300.0;
/// For having an identifier of the query, which the model reads only as its parts.
const IDENTIFIER_BONUS: f32 = 0.1;
const MACHINE_PENALTY: f32 = 0.1;
/// A query of so few words is keywords, and a note that has them all answers it.
const MOST_KEYWORDS: usize = 2;

pub struct Ranker {
    keywords: Keywords,
    vectors: Vectors,
    /// An area is a project, or a top-level topic outside any. These are their numbers, by stem.
    areas: FxHashMap<String, usize>,
    /// Each note's area, and whether it is machine-made.
    notes: Vec<(usize, bool)>,
}

#[derive(Clone, Copy)]
pub struct Hit {
    pub note: usize,
    /// It clears the bar by itself, and is not just close behind one that does.
    pub is_answer: bool,
    may_answer: bool,
    score: f32,
}

impl Ranker {
    pub fn new(notes: &[Note], vectors: Vectors, cache: &Cache) -> Self {
        let mut areas = FxHashMap::default();
        let describe = |note: &Note| {
            let name = note.project.as_deref().or(note.topic.split('/').next()).unwrap_or_default();
            let next = areas.len();
            (*areas.entry(words::stem(name)).or_insert(next), note.origin == Origin::Machine)
        };
        let described = notes.iter().map(describe).collect();
        Self { keywords: Keywords::new(notes, cache), vectors, areas, notes: described }
    }

    /// Every note that may bear on any wording of a query, best first.
    pub fn hits(&self, wordings: &[Masked], mut embedder: Option<&mut (dyn Embedder + '_)>) -> Vec<Hit> {
        let count = self.notes.len();
        let mut hits: Vec<Hit> =
            (0..count).map(|note| Hit { note, is_answer: false, may_answer: false, score: 0.0 }).collect();
        for wording in wordings {
            let has_stranger = names(wording).iter().any(|name| self.notes_with(name).next().is_none());
            let doubt = f32::from(has_stranger) * count as f32 / (count as f32 + NOTES_FOR_HALF_PENALTY);
            let bar = self.bar() + doubt * STRANGER_PENALTY;
            for (hit, score) in hits.iter_mut().zip(self.scores(wording, embedder.as_deref_mut())) {
                hit.score = hit.score.max(score);
                hit.is_answer |= score >= bar;
                hit.may_answer |= score >= bar - UNSURE_BELOW_BAR;
            }
        }
        hits.retain(|hit| hit.score >= BAR_FOR_LISTING);
        hits.sort_by(|a, b| b.score.total_cmp(&a.score));
        hits
    }

    /// Narrows hits to the best that may answer and the notes close behind it. With none, none is left.
    pub fn keep_answers(&self, hits: &mut Vec<Hit>) {
        let best = hits.iter().find(|hit| hit.may_answer).map_or(f32::MAX, |hit| hit.score);
        let least = (best - BELOW_BEST).max(self.bar() - BELOW_BAR);
        hits.retain(|hit| hit.score >= least);
    }

    pub fn has_all_vectors(&self) -> bool {
        self.vectors.is_complete()
    }

    pub fn rarity(&self, term: Stem) -> f32 {
        self.keywords.rarity(term)
    }

    fn scores(&self, query: &Masked, embedder: Option<&mut (dyn Embedder + '_)>) -> Vec<f32> {
        let vector = embedder.and_then(|embedder| self.vector(query, embedder));
        let areas: Vec<usize> = words::words(query).filter_map(|(_, word)| self.area(word)).collect();
        let floor = if words::terms(query).len() <= MOST_KEYWORDS { self.bar() } else { BAR_FOR_LISTING };
        let score = |(note, shared): (usize, keywords::Shared)| {
            let (area, is_machine) = self.notes[note];
            let meaning = vector.as_deref().and_then(|vector| self.meaning(note, vector));
            let meaning = meaning.unwrap_or(MEANING_OF_WORDS * shared.coverage)
                - f32::from(is_machine) * MACHINE_PENALTY
                - f32::from(!areas.is_empty() && !areas.contains(&area)) * OTHER_AREA_PENALTY;
            (if shared.is_complete() { meaning.max(floor) } else { meaning }) + WORDS_WEIGHT * shared.strength
        };
        let mut scores: Vec<f32> =
            self.keywords.shared(&keywords::terms(query)).into_iter().enumerate().map(score).collect();
        let is_identifier = |name: &&str| name.contains('_') || name.starts_with(char::is_lowercase);
        let identifiers: Vec<&str> = names(query).into_iter().filter(is_identifier).collect();
        for note in identifiers.iter().flat_map(|identifier| self.notes_with(identifier)) {
            scores[note] += IDENTIFIER_BONUS / identifiers.len() as f32;
        }
        scores
    }

    /// `None` where the model has nothing to say, or fails.
    fn vector(&self, query: &Masked, embedder: &mut dyn Embedder) -> Option<Vec<f32>> {
        let has_words = |text: &str| !words::terms(text).is_empty();
        let input = similarity::model_input(query);
        let mut vector =
            (has_words(&input) && words::is_english(query)).then(|| embedder.embed(&input).ok())??;
        let is_subject = |word: &&str| self.area(word.trim_end_matches(['.', ',', '?'])).is_none();
        let subject = input.split(' ').filter(is_subject).collect::<Vec<_>>().join(" ");
        if subject != input && has_words(&subject) {
            let subject = embedder.embed(&subject).ok()?;
            vector.iter_mut().zip(subject).for_each(|(x, subject)| *x += SUBJECT_WEIGHT * (subject - *x));
        }
        Some(vector)
    }

    /// Between the whole note's cosine and its best passage's.
    fn meaning(&self, note: usize, query: &[f32]) -> Option<f32> {
        let whole = dot(self.vectors.of(note)?, query);
        let best = self.vectors.passages(note).map(|(_, passage)| dot(passage, query)).reduce(f32::max)?;
        Some((whole + best) / 2.0)
    }

    fn area(&self, word: &str) -> Option<usize> {
        self.areas.get(&words::stem(word)).copied()
    }

    fn notes_with(&self, word: &str) -> impl Iterator<Item = usize> {
        self.keywords.notes_with(stem_id(&words::stem(word))).iter().map(|&(note, _)| note as usize)
    }

    fn bar(&self) -> f32 {
        BAR_FOR_ONE_NOTE + BAR_RISE * (self.notes.len().max(1) as f32).ln()
    }
}

/// The proper names and identifiers in a query. Unlike its other words, they have no paraphrase.
fn names(query: &str) -> Vec<&str> {
    let is_spaced = |word: &str| word.chars().count() > 1 && !word.contains(words::is_unspaced);
    let all: Vec<(usize, &str)> = words::words(query).filter(|(_, word)| is_spaced(word)).collect();
    let is_capital = |word: &str| word.starts_with(char::is_uppercase);
    let is_title = all.iter().filter(|(_, word)| is_capital(word)).count() * 3 > all.len() * 2;
    let is_name = |&(at, word): &(usize, &str)| {
        let before = query[..at].trim_end();
        let opens_sentence = before.is_empty() || before.ends_with(['.', '?', '!']);
        let is_identifier = word.contains('_') || word.chars().skip(1).any(char::is_uppercase);
        !words::is_stop_word(&word.to_lowercase())
            && (is_identifier || (is_capital(word) && !opens_sentence && !is_title))
    };
    all.iter().copied().filter(is_name).map(|(_, word)| word).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_capital_makes_a_name_only_inside_a_sentence() {
        assert_eq!(names("Does open_db use TLS on Darwin? Tell me if I must"), ["open_db", "TLS", "Darwin"]);
        assert_eq!(names("Retry Policy For Uploads"), [""; 0]);
    }
}
