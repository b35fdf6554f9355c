//! Scores how much each note says, and how much of that another note says too.

use helix_bg_core::note::Note;
use helix_bg_text::rarity;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::noise;
use crate::similarity::Similarity;

/// How much a note adds. Each part runs from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Score {
    pub informativeness: f32,
    pub redundancy: f32,
}

/// So many words that no other note uses score a half. It is low so that one exact sentence scores well.
const HALF_SCORE_WORDS: f32 = 2.0;
/// Notes that are merely on one subject are about this alike, and repeat nothing.
const RELATED: f32 = 0.5;

/// One score for each of `notes`, over which `similarity` was built.
pub fn scores(notes: &[Note], similarity: &Similarity) -> Vec<Score> {
    let terms = &similarity.terms;
    // A word that only one note uses counts 1.
    let rarest = rarity(notes.len(), 1);
    let words = |position: usize| {
        let worded =
            terms.of(position).iter().filter(|(term, _)| !terms.name(*term).starts_with(char::is_numeric));
        worded.map(|(term, _)| (terms.rarity(*term) / rarest).min(1.0)).sum::<f32>()
    };
    let rounded = |score: f32| (score.clamp(0.0, 1.0) * 100.0).round() / 100.0;
    let score = |(position, note): (usize, &Note)| {
        let says = if noise::classify(note).is_some() { 0.0 } else { words(position) };
        // The same words in another project are news in this one.
        let nearest =
            similarity.related(position).iter().find(|other| notes[other.note].project == note.project);
        Score {
            informativeness: rounded(1.0 - (-says / HALF_SCORE_WORDS).exp2()),
            redundancy: rounded(nearest.map_or(0.0, |other| (other.score - RELATED) / (1.0 - RELATED))),
        }
    };
    notes.iter().enumerate().map(score).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::World;

    #[test]
    fn a_short_command_scores_well_noise_scores_nothing_and_twins_are_redundant() {
        let world = World::new(
            "mill/git  2020-03-01  `git reflog expire --all`
             mill/log  2026-03-02  Still working on it.
             mill/ops  2026-03-03  Backups are copied offsite nightly.
             mill/ops  2026-03-04  Backups are copied offsite nightly.",
        );
        let scores = scores(&world.notes, &world.similarity());
        assert!(scores[0].informativeness > 0.6 && scores[0].redundancy == 0.0, "{scores:?}");
        assert_eq!(scores[1].informativeness, 0.0);
        assert!(scores[2].redundancy > 0.9 && scores[3].redundancy > 0.9, "{scores:?}");
    }
}
