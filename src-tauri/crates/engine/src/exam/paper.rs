//! The exam's questions with their right answers, in the order in which they are put.

use std::sync::{Arc, LazyLock};

use helix_bg_core::note::{Note, Place};
use helix_bg_core::question::{Question, Relation, Task, Turn};
use helix_bg_core::secrets::Masked;
use helix_bg_core::source::{Source, SourceKind};
use jiff::{SignedDuration, Timestamp};
use serde::Deserialize;
use serde::de::DeserializeOwned;

pub struct Labelled {
    pub question: Question,
    pub relation: Relation,
    /// What new wording must have lost.
    pub without: Option<String>,
}

pub static PAPER: LazyLock<Vec<Labelled>> = LazyLock::new(|| {
    let Pairs { subject: subjects } = parse(include_str!("pairs.toml"));
    let Others { question: others } = parse(include_str!("others.toml"));
    let mut paper: Vec<_> =
        subjects.iter().flat_map(Subject::labelled).chain(others.into_iter().map(Other::labelled)).collect();
    // The ids shuffle them. Pairs with something to find come early, so that a model that finds nothing fails soon.
    paper.sort_by_key(|labelled| {
        let place = u64::from_str_radix(&labelled.question.id, 16).unwrap_or_default();
        if labelled.question.task == Task::Pair && labelled.is_positive() { place / 4 } else { place }
    });
    paper
});

impl Labelled {
    pub fn is_positive(&self) -> bool {
        self.question.task.relations().last() != Some(&self.relation)
    }
}

fn parse<T: DeserializeOwned>(text: &str) -> T {
    toml::from_str(text).expect("a test parses the exam")
}

#[derive(Deserialize)]
struct Pairs {
    subject: Vec<Subject>,
}

#[derive(Deserialize)]
struct Subject {
    pairs: Vec<(usize, usize, Relation)>,
    note: Vec<Dated>,
}

#[derive(Deserialize)]
struct Dated {
    project: String,
    date: String,
    text: String,
}

#[derive(Deserialize)]
struct Others {
    question: Vec<Other>,
}

#[derive(Deserialize)]
struct Other {
    task: Task,
    relation: Relation,
    #[serde(default)]
    subject: Vec<String>,
    texts: Vec<String>,
    without: Option<String>,
}

impl Subject {
    fn labelled(&self) -> impl Iterator<Item = Labelled> {
        let nth = |n: usize| {
            let Dated { project, date, text } = &self.note[n - 1];
            note(project, noon(date), text)
        };
        self.pairs.iter().map(move |&(older, newer, relation)| Labelled {
            question: Question::pair(&nth(older), &nth(newer)),
            relation,
            without: None,
        })
    }
}

impl Other {
    fn labelled(self) -> Labelled {
        let dated = self
            .texts
            .iter()
            .zip(1..)
            .map(|(text, n)| (n, noon("2026-01-05") + SignedDuration::from_hours(n * 24 * 9), text));
        let mut turns: Vec<Turn> = dated
            .clone()
            .map(|(n, time, text)| Turn {
                before: Default::default(),
                id: format!("t{n}"),
                session: format!("c{n}"),
                time: Some(time),
                project: None,
                text: Masked::new(text),
            })
            .collect();
        let notes: Vec<Note> = dated.map(|(_, time, text)| note("quince", time, text)).collect();
        let question = match self.task {
            Task::Rule => Question::rule(turns),
            Task::Turn => Question::turn(notes.iter().rev().nth(1), turns.swap_remove(notes.len() - 1)),
            task => {
                let subject: Vec<&str> = self.subject.iter().map(String::as_str).collect();
                Question::about(task, &subject, &notes.iter().collect::<Vec<_>>())
            }
        };
        Labelled { question, relation: self.relation, without: self.without }
    }
}

fn noon(date: &str) -> Timestamp {
    format!("{date}T12:00Z").parse().expect("a test parses the exam")
}

fn note(project: &str, created: Timestamp, text: &str) -> Note {
    let source = Arc::new(Source { kind: SourceKind::Helix, path: "exam".into() });
    let note =
        Note::new(source, Place::Log { offset: 0 }, String::new(), format!("{project}/notes"), text.into());
    Note { project: Some(project.into()), created: Some(created), ..note }
}
