//! The stored answers, as one pass reads them.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use helix_bg_core::note::Note;
use helix_bg_core::question::{Judgement, digest};

#[derive(Default)]
pub struct Answers {
    by_question: BTreeMap<String, Judgement>,
    /// Of each note of the pass, made when it is first needed.
    digests: OnceLock<Vec<OnceLock<String>>>,
}

impl Answers {
    pub fn new(judgements: impl IntoIterator<Item = Judgement>) -> Self {
        let by_question = judgements.into_iter().map(|judgement| (judgement.answer.id.clone(), judgement));
        Self { by_question: by_question.collect(), ..Self::default() }
    }

    pub fn get(&self, question: &str) -> Option<&Judgement> {
        self.by_question.get(question)
    }

    pub fn values(&self) -> impl Iterator<Item = &Judgement> {
        self.by_question.values()
    }

    /// `notes` are those of the pass.
    pub(crate) fn digest(&self, notes: &[Note], at: usize) -> &str {
        self.digests.get_or_init(|| vec![OnceLock::new(); notes.len()])[at].get_or_init(|| digest(&notes[at]))
    }
}
