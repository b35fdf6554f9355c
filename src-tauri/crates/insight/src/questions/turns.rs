//! Picks the turns in which the user may have overruled a note, or made a decision that no note records.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use helix_bg_core::question::{Question, Task};
use jiff::SignedDuration;

use super::{is_current, may_be_shown};
use crate::conversations::{Conversations, correction};
use crate::corpus::Corpus;
use crate::similarity::dot;

/// What was said before this has been built on, or given up, long since.
pub(crate) const RECENT: SignedDuration = SignedDuration::from_hours(30 * 24);
/// The cosine from which a note is about what a sentence is about.
const SAME_SUBJECT: f32 = 0.45;
/// Few such turns report anything, so they wait behind the pairs that stand out.
const PROMISE: f32 = 0.5;
const MOST_OPEN: usize = 100;

/// The open questions, each with its promise from 0 to 1.
pub fn turns(corpus: &Corpus, talk: &Conversations) -> Vec<(f32, Question)> {
    let answers = corpus.answers.values().filter(|judgement| judgement.task == Task::Turn);
    let asked: HashSet<&str> = answers.flat_map(|it| &it.shown_turns).map(String::as_str).collect();
    let notes: Vec<usize> = (0..corpus.notes.len())
        .filter(|&at| may_be_shown(corpus, &corpus.notes[at]) && is_current(corpus, at))
        .collect();
    // For each turn, its sentence that comes closest to a note.
    let mut best: BTreeMap<Reverse<usize>, (f32, usize, Option<usize>)> = BTreeMap::new();
    for sentence in 0..talk.sentences.len() {
        let (turn, text) = (talk.turn(sentence), talk.text(sentence));
        let decides = correction::decides(text);
        let is_recent = turn.time.is_some_and(|time| time > corpus.now - RECENT);
        if !is_recent
            || !(decides || correction::is_one(text))
            || talk.is_private(sentence)
            || asked.contains(turn.id.as_str())
        {
            continue;
        }
        let (score, note) = match closest(corpus, talk, sentence, &notes) {
            // The agent has written on the subject since, so it had the chance to note this.
            Some((_, note)) if corpus.notes[note].last_written() > turn.time => continue,
            Some((score, note)) => (score, Some(note)),
            None if decides => (SAME_SUBJECT, None),
            None => continue,
        };
        let held = best.entry(Reverse(talk.sentences[sentence].0)).or_insert((score, sentence, note));
        if score > held.0 {
            *held = (score, sentence, note);
        }
    }
    let ask = |(score, sentence, note): (f32, usize, Option<usize>)| {
        (PROMISE * score, Question::turn(note.map(|at| &corpus.notes[at]), talk.shown(sentence)))
    };
    let open = best.into_values().map(ask).filter(|(_, question)| corpus.answers.get(&question.id).is_none());
    open.take(MOST_OPEN).collect()
}

/// Of `notes`, the closest that applies where the sentence was typed, if it is on the same subject.
fn closest(corpus: &Corpus, talk: &Conversations, sentence: usize, notes: &[usize]) -> Option<(f32, usize)> {
    let (said, project) = (talk.similarity.vectors.of(sentence)?, &talk.turn(sentence).project);
    let applies = |&&at: &&usize| corpus.notes[at].project.is_none() || corpus.notes[at].project == *project;
    let passages =
        |&at: &usize| corpus.similarity.vectors.passages(at).map(move |(_, own)| (dot(own, said), at));
    let best = notes.iter().filter(applies).flat_map(passages).max_by(|a, b| a.0.total_cmp(&b.0));
    best.filter(|(score, _)| *score >= SAME_SUBJECT)
}
