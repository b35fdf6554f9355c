//! How alike two notes are, by meaning and by words.

use crate::cache::Cache;
use crate::model::Embedder;
use crate::note::Note;
use crate::problem::Problem;
use crate::progress::Report;

/// The vectors of a list of notes. A note may have none.
#[derive(Default)]
pub struct Vectors {
    /// How many notes had to be embedded because the cache lacked them.
    pub embedded: usize,
    pub problems: Vec<Problem>,
}

impl Vectors {
    /// Takes what the cache has, embeds the rest with secrets masked, and saves as it goes.
    pub fn embed(_notes: &[Note], _embedder: &mut dyn Embedder, _cache: &Cache, _report: Report) -> Self {
        Self::default()
    }

    /// Takes only what the cache has under the embedder's key.
    pub fn cached(_notes: &[Note], _key: &str, _cache: &Cache) -> Self {
        Self::default()
    }

    /// Whether no note that could have a vector lacks one.
    pub fn is_complete(&self) -> bool {
        false
    }

    /// The unit vector of the whole note.
    pub fn of(&self, _note: usize) -> Option<&[f32]> {
        None
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Neighbour {
    pub note: usize,
    pub score: f32,
}

#[derive(Default)]
pub struct Similarity {
    pub vectors: Vectors,
}

impl Similarity {
    /// With empty `vectors`, it goes by words alone.
    pub fn build(_notes: &[Note], vectors: Vectors, _cache: &Cache, _report: Report) -> Self {
        Self { vectors }
    }

    /// The cosine of two notes' vectors.
    pub fn meaning(&self, _a: usize, _b: usize) -> Option<f32> {
        None
    }

    /// The cosine of two notes' weighted words.
    pub fn words(&self, _a: usize, _b: usize) -> f32 {
        0.0
    }

    /// Meaning and words combined.
    pub fn score(&self, _a: usize, _b: usize) -> f32 {
        0.0
    }

    /// A note's nearest notes in any project, best first.
    pub fn related(&self, _note: usize) -> &[Neighbour] {
        &[]
    }
}
