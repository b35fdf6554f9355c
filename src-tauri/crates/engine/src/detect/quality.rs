use crate::corpus::Corpus;
use crate::finding::Draft;

pub fn detect(_corpus: &Corpus) -> Vec<Draft> {
    Vec::new()
}

/// How much a note adds. Each part runs from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize, ts_rs::TS)]
pub struct Score {
    pub informativeness: f32,
    pub redundancy: f32,
}

/// One score for each of `notes`, over which `similarity` was built.
pub fn scores(_notes: &[crate::note::Note], _similarity: &crate::similarity::Similarity) -> Vec<Score> {
    Vec::new()
}
