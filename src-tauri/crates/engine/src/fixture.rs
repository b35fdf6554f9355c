//! Small worlds for tests, each described by one string.
//!
//! A line is `topic  date  text`, with two spaces between the parts and `\n` written as `⏎`. Notes get the
//! ids `0`, `1`, … Vectors come from hashed words, so tests that need the real models are in `tests/`.

use std::collections::BTreeSet;
use std::sync::Arc;

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;

use crate::api::{Finding, Status};
use crate::cache::Cache;
use crate::code::CodeFacts;
use crate::corpus::{Corpus, Oracle};
use crate::finding::{Draft, Evidence, Kind};
use crate::hash;
use crate::model::{Embedder, Verdict};
use crate::note::{Note, Origin, Place};
use crate::similarity::{Similarity, Vectors};
use crate::source::markdown::Fault;
use crate::source::{Source, SourceKind};
use crate::text::words;

pub struct World {
    pub notes: Vec<Note>,
    pub code: CodeFacts,
    pub faults: Vec<Fault>,
    pub private: BTreeSet<String>,
    pub now: Timestamp,
    pub session_ended: Option<Timestamp>,
    /// Stands in for the inference model.
    pub judge: fn(&str, &str) -> Option<Verdict>,
}

/// Asserts what a detector raises: a line a draft, as `0 1: title`, or `no findings`.
#[track_caller]
pub fn check(detect: fn(&Corpus) -> Vec<Draft>, world: &str, expected: &str) {
    let expected: Vec<&str> = expected.lines().map(str::trim).collect();
    assert_eq!(describe(&World::new(world).run(detect)), expected.join("\n"));
}

pub fn describe(drafts: &[Draft]) -> String {
    let line = |draft: &Draft| {
        let ids: Vec<&str> = draft.notes.iter().map(|target| target.note.as_str()).collect();
        format!("{}: {}", ids.join(" "), draft.title)
    };
    if drafts.is_empty() {
        "no findings".to_owned()
    } else {
        drafts.iter().map(line).collect::<Vec<_>>().join("\n")
    }
}

/// Settings for a property test that tries the same cases on every run.
pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}

/// A date or a date and time, in UTC.
pub fn time(text: &str) -> Timestamp {
    TimeZone::UTC.to_timestamp(text.parse::<DateTime>().unwrap()).unwrap()
}

impl World {
    pub fn new(description: &str) -> Self {
        let source = Arc::new(Source { kind: SourceKind::Helix, path: "/kb".into() });
        let note = |(i, line): (usize, &str)| {
            let (topic, rest) = line.split_once("  ").unwrap();
            let (date, text) = rest.trim_start().split_once("  ").unwrap();
            let text = text.trim_start().replace('⏎', "\n");
            let (place, version) = (Place::Log { offset: i as u32 }, hash::hex([line]));
            let machine = topic == "build-errors" || topic == "perf-data" || topic.starts_with("code-");
            Note {
                id: i.to_string(),
                project: topic.split_once('/').map(|(project, _)| project.to_owned()).filter(|p| p != "ref"),
                created: Some(time(date)),
                origin: if machine { Origin::Machine } else { Origin::Written },
                ..Note::new(source.clone(), place, version, topic.to_owned(), text)
            }
        };
        Self {
            notes: description
                .lines()
                .map(str::trim)
                .filter(|l| !l.is_empty())
                .enumerate()
                .map(note)
                .collect(),
            code: CodeFacts::default(),
            faults: Vec::new(),
            private: BTreeSet::new(),
            now: time("2026-12-01"),
            session_ended: None,
            judge: |_, _| None,
        }
    }

    /// A pending finding that cites every note, and has no action.
    pub fn finding(&self, kind: Kind) -> Finding {
        Finding {
            id: "f1".into(),
            kind,
            status: Status::Pending,
            confidence: 0.9,
            title: String::new(),
            summary: String::new(),
            project: self.notes[0].project.clone(),
            notes: self.notes.iter().map(Note::view).collect(),
            marks: Vec::new(),
            evidence: Evidence::Pair,
            detail: Default::default(),
            actions: Vec::new(),
            raised: time("2026-06-01"),
            decided: None,
            snoozed_until: None,
            reopened: None,
            worded_by: None,
            urgent: false,
            bulk: false,
        }
    }

    pub fn similarity(&self) -> Similarity {
        let cache = Cache::in_memory();
        let vectors = Vectors::embed(&self.notes, &mut HashedWords, &cache, &|_| {});
        Similarity::build(&self.notes, vectors, &cache, &|_| {})
    }

    pub fn run(&self, detect: fn(&Corpus) -> Vec<Draft>) -> Vec<Draft> {
        detect(&Corpus {
            notes: &self.notes,
            similarity: &self.similarity(),
            code: &self.code,
            faults: &self.faults,
            private: &self.private,
            now: self.now,
            session_ended: self.session_ended,
            oracle: self,
        })
    }
}

impl Oracle for World {
    fn vector(&self, text: &str) -> Option<Vec<f32>> {
        HashedWords.embed(text).ok()
    }

    fn verdict(&self, premise: &str, hypothesis: &str) -> Option<Verdict> {
        (self.judge)(premise, hypothesis)
    }
}

/// An embedder for which texts are alike when they share stems.
pub struct HashedWords;

impl Embedder for HashedWords {
    fn key(&self) -> String {
        "hashed-words".to_owned()
    }

    fn embed(&mut self, text: &str) -> anyhow::Result<Vec<f32>> {
        let mut vector = vec![1e-3_f32; 384];
        for term in words::terms(text) {
            vector[(u128::from_le_bytes(hash::of([term])) % 384) as usize] += 1.0;
        }
        let length = vector.iter().map(|x| x * x).sum::<f32>().sqrt();
        Ok(vector.iter().map(|x| x / length).collect())
    }
}
