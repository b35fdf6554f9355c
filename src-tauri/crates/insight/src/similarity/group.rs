//! The mean score between whole sets of notes, in time linear in their size.

use super::{MEANING_SHARE, Similarity, TermId, dot};

/// The sum of some notes' vectors and weighted terms.
pub struct Group {
    size: usize,
    meaning: Vec<f32>,
    /// In order of id.
    words: Vec<(TermId, f32)>,
    /// The sum of each note's score with itself.
    own: f32,
}

impl Group {
    pub fn of(similarity: &Similarity, notes: &[usize]) -> Self {
        let (mut meaning, mut own) = (Vec::new(), 0.0);
        let mut words = rustc_hash::FxHashMap::default();
        for &note in notes {
            if let Some(vector) = similarity.vectors.of(note) {
                meaning.resize(vector.len(), 0.0);
                meaning.iter_mut().zip(vector).for_each(|(sum, x)| *sum += x);
                own += MEANING_SHARE;
            }
            for &(term, weight) in similarity.terms.of(note) {
                *words.entry(term).or_insert(0.0) += weight;
                own += (1.0 - MEANING_SHARE) * weight * weight;
            }
        }
        let mut words: Vec<(TermId, f32)> = words.into_iter().collect();
        words.sort_unstable_by_key(|&(term, _)| term);
        Self { size: notes.len(), meaning, words, own }
    }

    /// The mean score of one note from each.
    pub fn across(&self, other: &Self) -> f32 {
        self.total(other) / (self.size * other.size).max(1) as f32
    }

    /// The mean score of two of its notes.
    pub fn within(&self) -> f32 {
        (self.total(self) - self.own) / (self.size * self.size.saturating_sub(1)).max(1) as f32
    }

    fn total(&self, other: &Self) -> f32 {
        let words: f32 = super::terms::shared(&self.words, &other.words).map(|(_, part)| part).sum();
        MEANING_SHARE * dot(&self.meaning, &other.meaning) + (1.0 - MEANING_SHARE) * words
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::World;

    #[test]
    fn sums_give_the_mean_of_the_pairs() {
        let similarity = World::new(
            "a  2026-03-01  Clay dries slowly.
             a  2026-03-01  Wet clay cracks.
             a  2026-03-01  Glaze cracks when it dries.",
        )
        .similarity();
        let (pair, last) = (Group::of(&similarity, &[0, 1]), Group::of(&similarity, &[2]));
        assert!((pair.within() - similarity.score(0, 1)).abs() < 1e-5);
        assert!((pair.across(&last) - similarity.score(0, 2).midpoint(similarity.score(1, 2))).abs() < 1e-5);
    }
}
