//! Groups turns from several conversations that may give one rule.
//!
//! In nearly every rule that was labelled, some sentence has another of the same rule as its nearest. So each
//! sentence is linked to its two nearest, and the links are followed, strongest first, until a group is full.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use helix_bg_core::question::{Question, Task};

use crate::conversations::Conversations;
use crate::corpus::Corpus;

const LINKS: usize = 2;
const WEAKEST_LINK: f32 = 0.3;
/// Above this the same words are repeated, which routine does more than rules do.
const STRONGEST_COUNTED: f32 = 0.6;
const MOST_TURNS: usize = 10;

#[derive(Default)]
struct Group {
    /// Each turn, with the sentence that it is here for.
    turns: BTreeMap<usize, usize>,
    sentences: Vec<usize>,
    /// The sentences of its strongest link.
    strongest: Option<(f32, usize, usize)>,
    promise: f32,
}

/// The open questions, each with its promise from 0 to 1.
pub fn rules(corpus: &Corpus, talk: &Conversations) -> Vec<(f32, Question)> {
    let mut shown_in: HashMap<&str, BTreeSet<&str>> = HashMap::new();
    for judgement in corpus.answers.values().filter(|judgement| judgement.task == Task::Rule) {
        for turn in &judgement.shown_turns {
            shown_in.entry(turn).or_default().insert(&judgement.answer.id);
        }
    }
    let questions_of = |sentence: usize| shown_in.get(talk.turn(sentence).id.as_str());
    // Every new turn shifts the scores a little, which is no reason to pay for the same turns again.
    let is_new = |group: &Group| {
        let is_unseen =
            |(_, a, b)| questions_of(a).zip(questions_of(b)).is_none_or(|(a, b)| a.is_disjoint(b));
        group.strongest.is_some_and(is_unseen) || group.sentences.iter().any(|&it| questions_of(it).is_none())
    };
    let open =
        groups(talk).into_iter().filter(|group| group.strongest.is_some() && is_new(group)).map(|group| {
            let turns = group.turns.values().map(|&sentence| talk.shown(sentence)).collect();
            ((group.promise / (MOST_TURNS as f32 * STRONGEST_COUNTED)).min(1.0), Question::rule(turns))
        });
    open.filter(|(_, question)| corpus.answers.get(&question.id).is_none()).collect()
}

fn groups(talk: &Conversations) -> Vec<Group> {
    let all = 0..talk.sentences.len();
    let nearest = |i: usize| talk.near(i).take(LINKS).map(move |near| (near.score, i, near.note));
    let mut links: Vec<_> = all.clone().filter(|&i| !talk.is_private(i)).flat_map(nearest).collect();
    links.retain(|(score, ..)| *score >= WEAKEST_LINK);
    links.sort_by(|a, b| b.0.total_cmp(&a.0));
    let alone =
        |i: usize| Group { turns: [(talk.sentences[i].0, i)].into(), sentences: vec![i], ..Group::default() };
    let (mut groups, mut group_of): (Vec<Group>, Vec<usize>) =
        (all.clone().map(alone).collect(), all.collect());
    for link @ (score, a, b) in links {
        let (into, from) = (group_of[a], group_of[b]);
        let more = groups[from].turns.keys().filter(|turn| !groups[into].turns.contains_key(turn)).count();
        if into == from || groups[into].turns.len() + more > MOST_TURNS {
            continue;
        }
        let (joining, group) = (std::mem::take(&mut groups[from]), &mut groups[into]);
        joining.sentences.iter().for_each(|&sentence| group_of[sentence] = into);
        let links = [group.strongest, joining.strongest, Some(link)].into_iter().flatten();
        group.strongest = links.max_by(|a, b| a.0.total_cmp(&b.0));
        group.promise += joining.promise + score.min(STRONGEST_COUNTED);
        group.turns.extend(joining.turns);
        group.sentences.extend(joining.sentences);
    }
    groups
}
