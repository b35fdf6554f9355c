//! Finds what the user has told the agent in several conversations, and that no loaded note says.
//!
//! With no judge, one of the sentences must have the form of a correction, and the others must be close to it.
//! Routine such as "commit and push" is repeated far more often, and has no such form. A judge also finds the
//! rules that are put as requests, and those that are written down and must still be repeated.

mod once;
#[cfg(test)]
mod tests;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use helix_bg_core::finding::{Action, Draft, Entry, Evidence, FieldKind, Key, Kind, detail};
use helix_bg_core::note::Note;
use helix_bg_core::phrase::{count, shorten};
use helix_bg_core::purpose::Role;
use helix_bg_core::question::{Judgement, Relation, Task, Turn};
use helix_bg_core::secrets::Masked;
use helix_bg_core::source::Source;
use helix_bg_text::{sentences, words};

use crate::conversations::{Conversations, correction, dated_quote};
use crate::corpus::Corpus;
use crate::mend;
use crate::similarity::dot;

const PRECISION_UNJUDGED: f32 = 0.6;
/// Twice may be chance, unless a judge has read both.
const FEWEST_CONVERSATIONS: usize = 3;
/// The scores at which another sentence says the same, if it is a correction too and if it is not.
const SAME_CORRECTION: f32 = 0.36;
const SAME_REQUEST: f32 = 0.55;
/// The cosine at which two wordings of a rule are one, and at which a note is about what a rule is about.
const SAME_WORDING: f32 = 0.75;
const SAME_SUBJECT: f32 = 0.65;
/// Two wordings on one subject are also one rule if they share this much of the shorter's terms.
const SAME_TERMS: f32 = 0.5;
const MOST_QUOTED: usize = 8;

#[derive(Default)]
struct Rule<'a> {
    /// For each turn, by position, the sentence that gives the rule.
    sentences: BTreeMap<usize, usize>,
    /// The sentence that puts it best.
    clearest: usize,
    judgement: Option<&'a Judgement>,
}

pub fn detect(corpus: &Corpus) -> Vec<Draft> {
    let Some(talk) = corpus.conversations else { return Vec::new() };
    let mut rules = judged(corpus, talk);
    let answers = corpus.answers.values().filter(|judgement| judgement.task == Task::Rule);
    let read: HashSet<&str> = answers.flat_map(|it| &it.shown_turns).map(String::as_str).collect();
    // Where a judge has read the turns, its answer stands.
    let is_unread = |rule: &Rule| !read.contains(talk.turn(rule.clearest).id.as_str());
    rules.extend(corrections(talk).into_iter().filter(is_unread));
    rules.sort_by_key(|rule| Reverse(rule.conversations(talk)));
    rules.iter().filter_map(|rule| draft(corpus, talk, rule)).chain(once::detect(corpus, talk)).collect()
}

fn corrections(talk: &Conversations) -> Vec<Rule<'static>> {
    let around = |clearest: usize| {
        let forbids = correction::forbids(talk.text(clearest));
        let agrees = |other: usize, score: f32| match correction::is_one(talk.text(other)) {
            true => {
                score >= SAME_CORRECTION && !correction::are_rivals([clearest, other].map(|it| talk.text(it)))
            }
            // "Yes, commit to main" is close to "Don't commit to main".
            false => score >= SAME_REQUEST && forbids == correction::has_negation(talk.text(other)),
        };
        let mut same: Vec<usize> =
            talk.near(clearest).filter(|it| agrees(it.note, it.score)).map(|it| it.note).collect();
        same.insert(0, clearest);
        let sentences =
            same.into_iter().rev().map(|sentence| (talk.sentences[sentence].0, sentence)).collect();
        Rule { sentences, clearest, judgement: None }
    };
    let all = (0..talk.sentences.len()).filter(|&sentence| correction::is_one(talk.text(sentence)));
    let mut rules: Vec<Rule> =
        all.map(around).filter(|it| it.conversations(talk) >= FEWEST_CONVERSATIONS).collect();
    rules.sort_by_key(|rule| (Reverse(rule.conversations(talk)), correction::rank(talk.text(rule.clearest))));
    let mut taken = HashSet::new();
    rules.retain(|rule| {
        let is_new =
            2 * rule.sentences.keys().filter(|turn| taken.contains(*turn)).count() < rule.sentences.len();
        taken.extend(rule.sentences.keys().copied().filter(|_| is_new));
        is_new
    });
    rules
}

/// A rule that is said often fills several questions, whose answers are joined.
fn judged<'a>(corpus: &Corpus<'a>, talk: &Conversations) -> Vec<Rule<'a>> {
    let mut of_turn: HashMap<&str, Vec<usize>> = HashMap::new();
    (0..talk.sentences.len()).for_each(|i| of_turn.entry(&talk.turn(i).id).or_default().push(i));
    let gives_one =
        |it: &&Judgement| it.task == Task::Rule && it.answer.sure && it.answer.relation == Relation::Repeats;
    let mut answers: Vec<&Judgement> = corpus.answers.values().filter(gives_one).collect();
    answers.sort_by_key(|it| (it.answer.text.is_empty(), Reverse(it.answer.turns.len())));
    let mut rules: Vec<Rule> = Vec::new();
    for judgement in answers {
        let turns: Vec<&Vec<usize>> =
            judgement.answer.turns.iter().filter_map(|id| of_turn.get(id.as_str())).collect();
        let Some(rule) = Rule::of_turns(talk, &turns, judgement) else { continue };
        match rules.iter_mut().find(|earlier| earlier.is_same(&rule, corpus, talk)) {
            Some(earlier) => rule
                .sentences
                .into_iter()
                .for_each(|(turn, it)| _ = earlier.sentences.entry(turn).or_insert(it)),
            None => rules.push(rule),
        }
    }
    rules.retain(|rule| rule.conversations(talk) > 1);
    rules
}

impl<'a> Rule<'a> {
    /// Of each turn it takes the sentence that is closest to the other turns.
    fn of_turns(talk: &Conversations, turns: &[&Vec<usize>], judgement: &'a Judgement) -> Option<Self> {
        let closeness = |sentence: &usize| -> f32 {
            let others = turns.iter().filter(|own| !own.contains(sentence));
            others
                .map(|own| own.iter().map(|&it| talk.similarity.score(*sentence, it)).fold(0.0, f32::max))
                .sum()
        };
        let closest =
            |own: &[usize]| own.iter().copied().max_by(|a, b| closeness(a).total_cmp(&closeness(b)));
        let chosen: Vec<usize> = turns.iter().filter_map(|own| closest(own)).collect();
        let corrections = chosen.iter().copied().filter(|&it| correction::is_one(talk.text(it)));
        let clearest = corrections.min_by_key(|&it| correction::rank(talk.text(it))).or(closest(&chosen))?;
        let sentences = chosen.into_iter().map(|sentence| (talk.sentences[sentence].0, sentence)).collect();
        Some(Self { sentences, clearest, judgement: Some(judgement) })
    }

    fn is_same(&self, other: &Self, corpus: &Corpus, talk: &Conversations) -> bool {
        if let Some((own, its)) = self.wording().zip(other.wording()) {
            let vector = |text| corpus.vector(&Masked::new(text));
            let [ours, theirs] = [own, its].map(|text| BTreeSet::from_iter(words::terms(text)));
            let shared = ours.intersection(&theirs).count() as f32 / ours.len().min(theirs.len()) as f32;
            let least = if shared >= SAME_TERMS { SAME_SUBJECT } else { SAME_WORDING };
            return own == its || vector(own).zip(vector(its)).is_some_and(|(a, b)| dot(&a, &b) >= least);
        }
        let is_said =
            |&it: &usize| self.sentences.values().any(|&own| talk.similarity.score(own, it) >= SAME_REQUEST);
        2 * other.sentences.values().filter(|sentence| is_said(sentence)).count() > other.sentences.len()
    }

    fn wording(&self) -> Option<&'a str> {
        self.judgement.map(|judgement| judgement.answer.text.as_str()).filter(|text| !text.is_empty())
    }

    fn conversations(&self, talk: &Conversations) -> usize {
        BTreeSet::from_iter(self.sentences.keys().map(|&turn| &talk.turns[turn].session)).len()
    }
}

fn draft(corpus: &Corpus, talk: &Conversations, rule: &Rule) -> Option<Draft> {
    let turns: Vec<_> = rule.sentences.keys().map(|&turn| talk.turns[turn].clone()).collect();
    let projects = BTreeSet::from_iter(turns.iter().map(|turn| turn.project.as_ref()));
    let project = projects.first().copied().flatten().filter(|_| projects.len() == 1).cloned();
    let line = rule.wording().map_or_else(|| correction::as_rule(talk.text(rule.clearest)), str::to_owned);
    let times = count(rule.conversations(talk), "conversation");
    let title = format!("You have said this in {times}: {}", shorten(&line, 90));
    let precision = rule.judgement.map_or(PRECISION_UNJUDGED, |judgement| judgement.by.confidence);
    let new = |notes: &[&Note]| Draft::new(Kind::Rule, Key::Cluster(String::new()), title, precision, notes);

    let said = talk.similarity.vectors.of(rule.clearest);
    let draft = if let Some((note, opposite)) = noted(corpus, talk, &turns, said, &line, project.as_ref()) {
        let since = turns.iter().filter(|turn| turn.time > note.last_written());
        let is_plain = rule.judgement.is_some() || opposite.is_some();
        if !is_plain || BTreeSet::from_iter(since.map(|turn| &turn.session)).len() < 2 {
            return None;
        }
        let summary = match opposite {
            Some(_) => "A note that the agent loads says the opposite.",
            None => "A note that the agent loads is about this, and you still have to say it.",
        };
        // What was said in one project is no reason to change, unread, what all the others go by.
        let said = words::terms(&line);
        let says_no_more = |text: &str| words::terms(text).iter().all(|term| said.contains(term));
        let replaced =
            opposite.clone().filter(|it| note.project.is_some() && says_no_more(&note.text[it.clone()]));
        let edit = replaced.and_then(|it| mend::correct(note, it, &line));
        let mut draft = new(&[note]).summary(summary);
        draft.actions.extend(edit.map(|it| {
            Action::new("Put your words in its place", [it]).editable(FieldKind::Text, line.clone())
        }));
        draft.action(mend::rewrite(note, opposite.unwrap_or(0..note.text.len())))
    } else {
        let mut draft = new(&[]).summary("No note that the agent loads says it.");
        draft.actions.extend(record(corpus, talk, project.as_ref(), &line));
        draft
    };
    let quote = |&sentence: &usize| dated_quote(talk.turn(sentence), talk.text(sentence));
    let facts = rule.sentences.values().rev().take(MOST_QUOTED).map(quote).collect();
    let draft = rule.judgement.into_iter().fold(draft, super::judged::attribute);
    Some(Draft { project, ..draft }.evidence(Evidence::List { facts }).with(&detail::Rule { turns }))
}

/// The project's instruction file or, with none, the user's own.
fn rule_file(
    corpus: &Corpus,
    talk: &Conversations,
    project: Option<&String>,
) -> Option<(Arc<Source>, PathBuf)> {
    let own = corpus.own_rules.map(|source| (source.clone(), source.path.clone()));
    project.and_then(|name| talk.rule_files.get(name).cloned()).or(own)
}

fn record(corpus: &Corpus, talk: &Conversations, project: Option<&String>, line: &str) -> Option<Action> {
    let (source, file) = rule_file(corpus, talk, project)?;
    let whose = if file == source.path { "your own " } else { "" };
    let label = format!("Record it in {whose}{}", file.file_name().unwrap_or_default().display());
    Some(Action::record(label, [Entry { file: Some(file), ..Entry::insight(&source, line) }]))
}

/// A note that an agent of `turns` loads in `project`, and that has most of the words of `line` or is close to
/// `said`. If each such note says the opposite, it comes with the sentence that does.
fn noted<'a>(
    corpus: &Corpus<'a>,
    talk: &Conversations,
    turns: &[Turn],
    said: Option<&[f32]>,
    line: &str,
    project: Option<&String>,
) -> Option<(&'a Note, Option<Range<usize>>)> {
    let terms = BTreeSet::from_iter(words::terms(line));
    let is_about_it = |&(i, note): &(usize, &Note)| {
        let shared = |own: &str| BTreeSet::from_iter(words::terms(own)).intersection(&terms).count();
        let is_close = |(_, own): (_, &[f32])| said.is_some_and(|said| dot(own, said) >= SAME_SUBJECT);
        let most = note.text.lines().map(shared).max().unwrap_or(0);
        most > 0 && (4 * most >= 3 * terms.len() || corpus.similarity.vectors.passages(i).any(is_close))
    };
    let agents = BTreeSet::from_iter(turns.iter().filter_map(|turn| talk.agents.get(&turn.session)));
    // The line would be recorded there, whoever loads it.
    let file = rule_file(corpus, talk, project).map(|(_, file)| file);
    let is_loaded = |(_, note): &(usize, &Note)| {
        note.role == Role::Loaded
            && (note.project.is_none() || note.project.as_ref() == project)
            && (note.scope.agent.is_none_or(|agent| agents.contains(&agent))
                || note.file() == file.as_deref())
    };
    let with_opposite = |(_, note): (usize, &'a Note)| {
        let mut all = sentences::sentences(&note.text).into_iter();
        (note, all.find(|own| correction::are_opposite([line, &note.text[own.clone()]])))
    };
    let about = corpus.written().filter(is_loaded).filter(is_about_it).map(with_opposite);
    about.min_by_key(|(_, opposite)| opposite.is_some())
}
