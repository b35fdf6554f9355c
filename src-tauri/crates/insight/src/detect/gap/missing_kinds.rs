//! A large project with no notes of a kind that the user's other projects have.

use std::collections::BTreeMap;

use helix_bg_core::finding::{Draft, Key, Kind};
use helix_bg_core::note::Note;
use helix_bg_text::words;

use super::{Detail, Reason, asking, newest, question};
use crate::corpus::Corpus;
use crate::file::is_remembered;

const LARGE: usize = 20;
/// A project keeps a kind if it has this many notes of it.
const HABIT: usize = 3;
/// How many other projects must keep a kind for it to be the user's habit.
const FEWEST_OTHERS: usize = 2;
const PRECISION: f32 = 0.4;

struct Sort {
    name: &'static str,
    /// The tags, topic words and opening words that label a note as one.
    labels: &'static [&'static str],
    /// What a note of this kind says even without a label.
    phrases: &'static [&'static str],
    question: &'static str,
}

const SORTS: [Sort; 3] = [
    Sort {
        name: "decisions",
        labels: &["decision", "decisions", "adr", "adrs"],
        phrases: &["decided", "we chose", "decision"],
        question: "which design decisions shaped PROJECT, and what was rejected?",
    },
    Sort {
        name: "gotchas",
        labels: &["gotcha", "gotchas", "pitfall", "pitfalls"],
        phrases: &["gotcha", "beware", "watch out", "pitfall"],
        question: "which mistakes are easy to make in PROJECT, and how are they avoided?",
    },
    Sort {
        name: "how-tos",
        labels: &["how-to", "howto", "runbook"],
        phrases: &["how to"],
        question: "how is PROJECT built, tested and released?",
    },
];

pub fn detect(corpus: &Corpus) -> Vec<Draft> {
    let mut projects: BTreeMap<&str, Vec<&Note>> = BTreeMap::new();
    for (_, note) in corpus.written().filter(|(_, note)| is_remembered(note)) {
        if let Some(project) = note.project.as_deref().filter(|project| !corpus.private.contains(*project)) {
            projects.entry(project).or_default().push(note);
        }
    }
    if projects.len() <= FEWEST_OTHERS {
        return Vec::new();
    }
    let mut raised: BTreeMap<&str, Draft> = BTreeMap::new();
    for sort in &SORTS {
        let labelled = |notes: &[&Note]| notes.iter().filter(|note| sort.is_label_of(note)).count();
        let counts: Vec<(&str, usize)> =
            projects.iter().map(|(&project, notes)| (project, labelled(notes))).collect();
        let keeping: Vec<(&str, usize)> =
            counts.iter().copied().filter(|(_, count)| *count >= HABIT).collect();
        let lacking =
            counts.iter().filter(|(project, count)| *count == 0 && projects[project].len() >= LARGE);
        if keeping.len() < FEWEST_OTHERS.max(lacking.clone().count()) {
            continue;
        }
        for (project, _) in
            lacking.filter(|(project, _)| !projects[project].iter().any(|note| sort.is_said_in(note)))
        {
            raised.entry(project).or_insert_with(|| draft(project, &projects[project], sort, &keeping));
        }
    }
    let mut raised: Vec<(&str, Draft)> = raised.into_iter().collect();
    raised.sort_by_key(|(project, _)| std::cmp::Reverse(projects[project].len()));
    raised.into_iter().map(|(_, draft)| draft).collect()
}

impl Sort {
    fn is_label_of(&self, note: &Note) -> bool {
        let opening = note.text.split_once(':').map(|(first, _)| first);
        let titled = words::words(&note.topic).map(|(_, word)| word).chain(note.topic.split('/'));
        let mut marks = note.tags.iter().map(String::as_str).chain(opening).chain(titled);
        marks.any(|mark| self.labels.iter().any(|label| label.eq_ignore_ascii_case(mark)))
    }

    fn is_said_in(&self, note: &Note) -> bool {
        let lower = note.text.to_lowercase();
        self.phrases.iter().any(|phrase| lower.contains(phrase))
    }
}

fn draft(project: &str, notes: &[&Note], sort: &Sort, keeping: &[(&str, usize)]) -> Draft {
    let Sort { name, .. } = sort;
    let title = format!("{project} has {} notes and no {name}", notes.len());
    let mut draft =
        Draft::new(Kind::Gap, Key::Natural(format!("kind {project} {name}")), title, PRECISION, &[])
            .summary(format!("You keep {name} in {} other projects.", keeping.len()))
            .with(&Detail { reason: Reason::MissingKind, name: Some((*name).to_owned()) });
    draft.project = Some(project.to_owned());
    let facts = keeping
        .iter()
        .take(super::MOST_SHOWN)
        .map(|(other, count)| format!("{other} has {count} {name}"))
        .collect();
    asking(draft, facts, question(newest(notes, 1)[0], &sort.question.replace("PROJECT", project)))
}
