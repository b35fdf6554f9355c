use crate::corpus::Corpus;
use crate::finding::Draft;

pub fn detect(_corpus: &Corpus) -> Vec<Draft> {
    Vec::new()
}
