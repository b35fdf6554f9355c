//! Fuses words and meaning into one score, and says how high a score is an answer.
//!
//! The constants come from the tuning half of `tests/recall/questions.jsonl`.

use super::lexicon::{self, Lexicon};
use crate::model::Embedder;
use crate::note::{Note, Origin};
use crate::similarity::{self, Vectors, dot};
use crate::text::words;

/// Beside a cosine's 1. More than this let shared words pass off a neighbouring subject as the answer.
const WORDS_WEIGHT: f32 = 0.25;
/// What having all of a query's words stands in for, where there is no vector.
const MEANING_OF_WORDS: f32 = 0.55;
/// The bar for an answer rises with the logarithm of the number of notes, as the best chance match does.
const BAR_FOR_ONE_NOTE: f32 = 0.36;
const BAR_RISE: f32 = 0.02;
/// How far below the best note, and below the bar, its companions may be.
const BELOW_BEST: f32 = 0.15;
const BELOW_BAR: f32 = 0.06;
const BAR_FOR_LISTING: f32 = 0.3;
/// For a query that names something which no note mentions. Among few notes that says little, so it
/// counts half at the second number.
const STRANGER_PENALTY: f32 = 0.2;
const NOTES_FOR_HALF_PENALTY: f32 = 200.0;
/// For having an identifier of the query, which the model reads only as its parts.
const IDENTIFIER_BONUS: f32 = 0.1;
const MACHINE_PENALTY: f32 = 0.1;
/// A query of so few words is keywords, and a note that has them all answers it.
const MOST_KEYWORDS: usize = 2;

pub struct Ranker {
    lexicon: Lexicon,
    vectors: Vectors,
}

#[derive(Clone, Copy)]
pub struct Hit {
    pub note: usize,
    /// It clears the bar by itself, and is not just close behind one that does.
    pub is_answer: bool,
    score: f32,
}

impl Ranker {
    pub fn new(notes: &[Note], vectors: Vectors) -> Self {
        Self { lexicon: Lexicon::new(notes), vectors }
    }

    /// Every note that may bear on any wording of a query, best first.
    pub fn hits(
        &self,
        notes: &[Note],
        wordings: &[String],
        mut embedder: Option<&mut (dyn Embedder + '_)>,
    ) -> Vec<Hit> {
        let (bar, count) = (bar(notes), notes.len() as f32);
        let mut hits: Vec<Hit> =
            (0..notes.len()).map(|note| Hit { note, is_answer: false, score: 0.0 }).collect();
        for wording in wordings {
            let terms = lexicon::terms(wording);
            let embedder = embedder.as_mut().filter(|_| !terms.is_empty() && words::is_english(wording));
            let vector = embedder.and_then(|embedder| embedder.embed(&similarity::model_input(wording)).ok());
            let notes_with = |name: &str| self.lexicon.notes_with(&words::stem(name));
            let names = names(wording);
            let has_stranger = names.iter().any(|name| notes_with(name).is_empty());
            let penalty =
                f32::from(has_stranger) * STRANGER_PENALTY * count / (count + NOTES_FOR_HALF_PENALTY);
            let mut bonus = vec![0.0; notes.len()];
            for identifier in
                names.iter().filter(|name| name.contains('_') || name.starts_with(char::is_lowercase))
            {
                notes_with(identifier).iter().for_each(|&(note, _)| bonus[note as usize] = IDENTIFIER_BONUS);
            }
            let is_keywords = words::terms(wording).len() <= MOST_KEYWORDS;
            for (hit, shared) in hits.iter_mut().zip(self.lexicon.shared(&terms)) {
                let meaning = vector.as_deref().and_then(|vector| self.meaning(hit.note, vector));
                let meaning = meaning.unwrap_or(MEANING_OF_WORDS * shared.coverage);
                let least = if is_keywords && shared.is_complete() { bar } else { f32::MIN };
                let machine = f32::from(notes[hit.note].origin == Origin::Machine) * MACHINE_PENALTY;
                let score = (meaning - machine).max(least) + WORDS_WEIGHT * shared.strength + bonus[hit.note];
                hit.score =
                    hit.score.max(score.max(if shared.is_complete() { BAR_FOR_LISTING } else { 0.0 }));
                hit.is_answer |= score - penalty >= bar;
            }
        }
        hits.retain(|hit| hit.score >= BAR_FOR_LISTING);
        hits.sort_by(|a, b| b.score.total_cmp(&a.score));
        hits
    }

    pub fn rarity(&self, term: &str) -> f32 {
        self.lexicon.rarity(term)
    }

    /// Between the whole note's cosine and its best passage's.
    fn meaning(&self, note: usize, query: &[f32]) -> Option<f32> {
        let whole = dot(self.vectors.of(note)?, query);
        let best = self.vectors.passages(note).map(|(_, passage)| dot(passage, query)).reduce(f32::max)?;
        Some((whole + best) / 2.0)
    }
}

/// Narrows hits to the best answer and the notes close behind it. With no answer, none is left.
pub fn keep_answers(hits: &mut Vec<Hit>, notes: &[Note]) {
    let best = hits.iter().find(|hit| hit.is_answer).map_or(f32::MAX, |hit| hit.score);
    let least = (best - BELOW_BEST).max(bar(notes) - BELOW_BAR);
    hits.retain(|hit| hit.score >= least);
}

fn bar(notes: &[Note]) -> f32 {
    BAR_FOR_ONE_NOTE + BAR_RISE * (notes.len().max(1) as f32).ln()
}

/// The proper names and identifiers in a query. Unlike its other words, they have no paraphrase.
fn names(query: &str) -> Vec<&str> {
    let all: Vec<(usize, &str)> = words::words(query).filter(|(_, word)| word.chars().count() > 1).collect();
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
