//! The stored answers, as one pass reads them.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use helix_bg_core::note::Note;
use helix_bg_core::question::{Judgement, Relation, Task, digest};
use rustc_hash::FxHashMap;

/// An answer holds for every note with the same text. More copies than this are a heap, and a finding of their own.
const MOST_COPIES: usize = 8;

#[derive(Default)]
pub struct Answers {
    by_question: BTreeMap<String, Judgement>,
    /// Of each note of the pass, made when it is first needed.
    digests: OnceLock<Vec<OnceLock<String>>>,
    /// The question about each judged pair, by the positions of its notes in the order in which they were shown.
    pairs: OnceLock<BTreeMap<[usize; 2], String>>,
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

    /// Here and below, `notes` are those of the pass.
    pub(crate) fn digest(&self, notes: &[Note], at: usize) -> &str {
        self.digests.get_or_init(|| vec![OnceLock::new(); notes.len()])[at].get_or_init(|| digest(&notes[at]))
    }

    /// Every judged pair, with the note that was then the older first.
    pub(crate) fn pairs(&self, notes: &[Note]) -> impl Iterator<Item = ([usize; 2], &Judgement)> {
        self.located(notes).iter().map(|(&pair, question)| (pair, &self.by_question[question]))
    }

    /// The pairs of which a judge is sure that they have this relation.
    pub(crate) fn sure_of(&self, notes: &[Note], relation: Relation) -> Vec<([usize; 2], &Judgement)> {
        self.pairs(notes)
            .filter(|(_, judged)| judged.answer.sure && judged.answer.relation == relation)
            .collect()
    }

    /// What was said of two notes, in either order.
    pub(crate) fn between(&self, notes: &[Note], a: usize, b: usize) -> Option<&Judgement> {
        let pairs = self.located(notes);
        self.get(pairs.get(&[a, b]).or_else(|| pairs.get(&[b, a]))?)
    }

    fn located(&self, notes: &[Note]) -> &BTreeMap<[usize; 2], String> {
        self.pairs.get_or_init(|| {
            let mut judged = self.values().filter(|judged| judged.task == Task::Pair).peekable();
            let mut holders: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
            if judged.peek().is_some() {
                for at in (0..notes.len()).filter(|&at| notes[at].is_written()) {
                    holders.entry(self.digest(notes, at)).or_default().push(at);
                }
            }
            let copies =
                |digest: &String| holders.get(digest.as_str()).into_iter().flatten().take(MOST_COPIES);
            let mut pairs = BTreeMap::new();
            for judged in judged {
                let [older, newer] = &judged.notes[..] else { continue };
                for (&a, &b) in copies(older).flat_map(|a| copies(newer).map(move |b| (a, b))) {
                    pairs.extend((a != b).then(|| ([a, b], judged.answer.id.clone())));
                }
            }
            pairs
        })
    }
}
