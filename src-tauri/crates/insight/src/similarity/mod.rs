//! How alike two notes are, by meaning and by words.
//!
//! A note's neighbours are found twice over: exactly by its vector, which is cached, and through its
//! heaviest words, whose weights change with every new note. Both are then ranked by the combined score.

mod group;
mod nearest;
mod passages;
mod terms;
mod vectors;

use std::collections::BTreeMap;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;

pub use group::Group;
pub use passages::model_input;
pub use terms::{TermId, Terms};
pub use vectors::{Vectors, dot, mean};

use helix_bg_core::cache::Cache;
use helix_bg_core::hash::{self, Hash};
use helix_bg_core::note::{Note, Origin};
use helix_bg_core::progress::Report;
use helix_bg_text::{Analysis, analyse_all};
use nearest::{Lists, Point};

/// The length of each list of neighbours.
const NEIGHBOURS: usize = 16;
/// How many notes that are found by words join each list's candidates.
const BY_WORDS: usize = 10;
/// How many copies of one text a list may hold, so that they leave room for the rest.
const COPIES: usize = 3;
/// How many neighbours measure a note's crowding, as in CSLS (Conneau and others, 2018).
const CROWD: usize = 10;
/// The score of two notes with no word in common and a cosine of 0.25, which unrelated sentences seldom reach.
const UNRELATED: f32 = 0.1;
/// Meaning's share of the score. Authors' own links are found best from 0.3 to 0.4.
const MEANING_SHARE: f32 = 0.4;

#[derive(Clone, Copy, Debug)]
pub struct Neighbour {
    pub note: usize,
    pub score: f32,
}

#[derive(Default)]
pub struct Similarity {
    pub vectors: Vectors,
    pub terms: Terms,
    analyses: Vec<Analysis>,
    /// A number for each note's project.
    projects: Vec<usize>,
    /// Notes of one project with the same vector share a point. Machine-made notes have none.
    point_of: Vec<Option<usize>>,
    notes_at: Vec<Vec<usize>>,
    nearest: Vec<Lists>,
    neighbours: Vec<OnceLock<Neighbours>>,
}

struct Neighbours {
    anywhere: Vec<Neighbour>,
    in_project: Vec<Neighbour>,
    elsewhere: Vec<Neighbour>,
}

impl Similarity {
    /// With empty `vectors`, it goes by words alone.
    pub fn build(notes: &[Note], vectors: Vectors, cache: &Cache, report: Report) -> Self {
        let mut numbers: FxHashMap<Option<&str>, usize> = FxHashMap::default();
        let mut positions: FxHashMap<Hash, usize> = FxHashMap::default();
        let (mut projects, mut point_of, mut points) = (Vec::new(), Vec::new(), Vec::new());
        let mut notes_at: Vec<Vec<usize>> = Vec::new();
        for (i, note) in notes.iter().enumerate() {
            let next = numbers.len();
            let project = *numbers.entry(note.project.as_deref()).or_insert(next);
            let embedded = vectors.content(i).zip(vectors.of(i)).filter(|_| note.origin != Origin::Machine);
            let point = embedded.map(|(content, vector)| {
                let key = hash::of(note.project.iter().map(String::as_bytes).chain([&content[..]]));
                *positions.entry(key).or_insert_with(|| {
                    points.push(Point { key, project, vector });
                    notes_at.push(Vec::new());
                    points.len() - 1
                })
            });
            if let Some(point) = point {
                notes_at[point].push(i);
            }
            projects.push(project);
            point_of.push(point);
        }
        let nearest = if points.is_empty() {
            Vec::new()
        } else {
            nearest::nearest(&points, &state_name(notes, &vectors), cache, report)
        };
        let neighbours = notes.iter().map(|_| OnceLock::new()).collect();
        let analyses = analyse_all(notes.iter().map(|note| note.text.as_str()), cache);
        let terms = Terms::weigh(notes, &analyses);
        Self { vectors, terms, analyses, projects, point_of, notes_at, nearest, neighbours }
    }

    /// What was read from a note's text.
    pub fn analysis(&self, note: usize) -> &Analysis {
        &self.analyses[note]
    }

    /// The cosine of two notes' vectors.
    pub fn meaning(&self, a: usize, b: usize) -> Option<f32> {
        Some(dot(self.vectors.of(a)?, self.vectors.of(b)?))
    }

    /// The cosine of two notes' weighted words.
    pub fn words(&self, a: usize, b: usize) -> f32 {
        self.terms.shared(a, b).fold(0.0, |sum, (_, part)| sum + part)
    }

    /// Meaning and words combined, from about 0 to 1.
    pub fn score(&self, a: usize, b: usize) -> f32 {
        self.combined(a, b, self.meaning(a, b), self.words(a, b))
    }

    /// Whether they have more in common than chance gives. A note's nearest may not.
    pub fn are_close(&self, a: usize, b: usize) -> bool {
        self.score(a, b) >= UNRELATED
    }

    /// A note's nearest notes in any project, best first. Machine-made notes are only near each other.
    pub fn related(&self, note: usize) -> &[Neighbour] {
        self.neighbours(note).map_or(&[], |found| &found.anywhere)
    }

    /// A note's nearest notes in its own project, best first.
    pub fn related_in_project(&self, note: usize) -> &[Neighbour] {
        self.neighbours(note).map_or(&[], |found| &found.in_project)
    }

    /// A note's nearest notes in other projects, private ones included, best first.
    pub fn related_elsewhere(&self, note: usize) -> &[Neighbour] {
        self.neighbours(note).map_or(&[], |found| &found.elsewhere)
    }

    /// The notes to read next: [`Self::related`], with a note that is close to everything ranked lower.
    pub fn see_also(&self, note: usize) -> Vec<usize> {
        let discounted =
            |near: &Neighbour| Neighbour { score: near.score - self.crowding(near.note) / 2.0, ..*near };
        best(self.related(note).iter().map(discounted).collect()).iter().map(|near| near.note).collect()
    }

    /// A note's mean score with its nearest notes. A score says little unless it stands out from this.
    pub fn crowding(&self, note: usize) -> f32 {
        self.related(note).iter().take(CROWD).map(|near| near.score).sum::<f32>() / CROWD as f32
    }

    /// One passage of a long note counts in place of the whole, if it is closer.
    fn combined(&self, a: usize, b: usize, meaning: Option<f32>, words: f32) -> f32 {
        let closest = |note: usize, other: usize, least: f32| {
            let parts = self.vectors.parts(note).iter();
            parts.filter_map(|part| Some(dot(part, self.vectors.of(other)?))).fold(least, f32::max)
        };
        // In real notes, the cosine of vectors is near the square root of the cosine of words.
        let meaning = meaning.map_or_else(|| words.sqrt(), |whole| closest(b, a, closest(a, b, whole)));
        MEANING_SHARE * meaning + (1.0 - MEANING_SHARE) * words
    }

    fn neighbours(&self, note: usize) -> Option<&Neighbours> {
        Some(self.neighbours.get(note)?.get_or_init(|| {
            let by_words = self.terms.candidates(note);
            let [in_project, elsewhere] =
                [false, true].map(|elsewhere| self.rank(note, elsewhere, &by_words));
            Neighbours { anywhere: best([&in_project[..], &elsewhere].concat()), in_project, elsewhere }
        }))
    }

    fn rank(&self, note: usize, elsewhere: bool, by_words: &[usize]) -> Vec<Neighbour> {
        let on_this_side = |other: &usize| (self.projects[*other] != self.projects[note]) == elsewhere;
        let is_spare_copy = |other: usize| {
            self.point_of[other]
                .and_then(|point| self.notes_at[point].get(COPIES))
                .is_some_and(|&n| n <= other)
        };
        // Each with the cosine of the vectors, where that is stored.
        let mut others: Vec<(usize, Option<f32>)> = Vec::with_capacity(2 * NEIGHBOURS);
        if let Some(own) = self.point_of[note] {
            let near = self.nearest[own][usize::from(elsewhere)].iter();
            for (point, cosine) in
                near.map(|&(point, cosine)| (point as usize, Some(cosine))).chain([(own, None)])
            {
                let copies = self.notes_at[point].iter().take(COPIES);
                others.extend(
                    copies.filter(|&other| *other != note && on_this_side(other)).map(|&n| (n, cosine)),
                );
            }
        }
        for &other in by_words.iter().filter(|&n| on_this_side(n) && !is_spare_copy(*n)).take(BY_WORDS) {
            if others.iter().all(|&(known, _)| known != other) {
                others.push((other, None));
            }
        }
        let words = self.terms.cosines(note, others.iter().map(|&(other, _)| other));
        let scored = |((other, stored), words): ((usize, Option<f32>), f32)| Neighbour {
            note: other,
            score: self.combined(note, other, stored.or_else(|| self.meaning(note, other)), words),
        };
        best(others.into_iter().zip(words).map(scored).collect())
    }
}

fn best(mut neighbours: Vec<Neighbour>) -> Vec<Neighbour> {
    neighbours.sort_unstable_by(|a, b| b.score.total_cmp(&a.score).then(a.note.cmp(&b.note)));
    neighbours.truncate(NEIGHBOURS);
    neighbours.shrink_to_fit();
    neighbours
}

/// Stored neighbours go by the largest source, so that homes which share a cache leave each other's alone.
fn state_name(notes: &[Note], vectors: &Vectors) -> Hash {
    let mut sizes = BTreeMap::new();
    for run in notes.chunk_by(|a, b| a.source.path.as_os_str() == b.source.path.as_os_str()) {
        *sizes.entry(run[0].source.path.as_os_str()).or_insert(0) += run.len();
    }
    let largest = sizes.into_iter().max_by_key(|&(_, size)| size).map(|(path, _)| path.as_encoded_bytes());
    hash::of([vectors.model().as_bytes(), largest.unwrap_or_default()])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::World;

    fn notes(neighbours: &[Neighbour]) -> Vec<usize> {
        neighbours.iter().map(|neighbour| neighbour.note).collect()
    }

    #[test]
    fn neighbours_are_listed_by_project() {
        let similarity = World::new(
            "kiln/heat  2026-03-01  The thermocouple drifts above 1200 degrees.
             kiln/clay  2026-03-02  Wedge clay twice.
             oven/heat  2026-03-03  The thermocouple drifts above 300 degrees.
             kiln/parts  2026-03-04  Order a spare thermocouple.",
        )
        .similarity();
        assert_eq!(notes(similarity.related(0)), [2, 3, 1]);
        assert_eq!(notes(similarity.related_in_project(0)), [3, 1]);
        assert_eq!(notes(similarity.related_elsewhere(0)), [2]);
    }

    #[test]
    fn heaps_crowd_nothing_out() {
        let mut world = "ops  2026-03-01  The linker fails without swap.
                         ops  2026-03-02  Add swap on small runners.\n"
            .to_owned();
        for i in 0..200 {
            world += &format!("build-errors  2026-03-03  The linker fails without swap {i}\n");
            world += "ops  2026-03-04  The linker fails without swap space.\n";
        }
        let similarity = World::new(&world).similarity();
        assert_eq!(notes(similarity.related(0)), [3, 5, 7, 1]);
        assert!(similarity.related(2).iter().all(|other| other.note % 2 == 0 && other.note > 0));
    }

    #[test]
    fn other_languages_go_by_characters() {
        let similarity = World::new(
            "a  2026-03-01  Резервные копии хранятся неделю
             a  2026-03-02  Сервер перезапускается ночью
             a  2026-03-03  Резервную копию хранят в облаке
             a  2026-03-04  备份保留一周
             a  2026-03-05  每晚创建备份",
        )
        .similarity();
        assert_eq!(notes(similarity.related(0)), [2]);
        assert_eq!(notes(similarity.related(3)), [4]);
    }
}
