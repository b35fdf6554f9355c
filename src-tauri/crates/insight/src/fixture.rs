//! Small worlds for tests, each described by one string.
//!
//! The string is as for [`notes`]. Vectors come from hashed words, so tests that need the real models are in
//! `tests/`.

use std::collections::BTreeSet;
use std::sync::Arc;

use helix_bg_code as code;
use helix_bg_code::{Chosen, CodeFacts, Respelled};
use helix_bg_core::cache::Cache;
use helix_bg_core::fault::Fault;
use helix_bg_core::finding::Draft;
use helix_bg_core::hash;
use helix_bg_core::model::{Embedder, Verdict};
use helix_bg_core::note::Note;
use helix_bg_core::question::{JudgedBy, Judgement, Question, Relation, Turn};
use helix_bg_core::secrets::Masked;
use helix_bg_core::source::{Source, SourceKind};
use helix_bg_fixture::{DATES, Sample, notes, time};
use helix_bg_text::words;
use jiff::Timestamp;

use crate::answers::Answers;
use crate::conversations::Conversations;
use crate::corpus::{Corpus, Oracle};
use crate::similarity::{Similarity, Vectors};

pub struct World {
    pub notes: Vec<Note>,
    pub code: CodeFacts,
    pub faults: Vec<Fault>,
    pub private: BTreeSet<String>,
    pub own_rules: Option<Arc<Source>>,
    pub conversations: Option<Conversations>,
    pub now: Timestamp,
    pub session_ended: Option<Timestamp>,
    /// Stands in for the inference model.
    pub judge: fn(&str, &str) -> Option<Verdict>,
    pub answers: Vec<Judgement>,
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

impl World {
    pub fn new(description: &str) -> Self {
        Self {
            notes: notes(description),
            code: CodeFacts::default(),
            faults: Vec::new(),
            private: BTreeSet::new(),
            own_rules: None,
            conversations: None,
            now: time("2026-12-01"),
            session_ended: None,
            judge: |_, _| None,
            answers: Vec::new(),
        }
    }

    /// Notes about a sample repository, each written between its two commits.
    pub fn about(sample: &Sample, texts: &[&str]) -> Self {
        let lines: Vec<String> =
            texts.iter().map(|text| format!("till/notes  {}  {text}", DATES[1])).collect();
        Self::new(&lines.join("\n")).checked_in(sample)
    }

    pub fn checked_in(mut self, sample: &Sample) -> Self {
        let chosen =
            Chosen { projects: [("till".to_owned(), sample.root.clone())].into(), ..Chosen::default() };
        let (home, cache) = (sample.root.join("no home"), Cache::in_memory());
        self.code = code::look_up(&self.notes, &chosen, &Respelled::default(), &home, &cache, &|_| {});
        self
    }

    /// A turn is written as a note is, with its project and conversation for a topic. `vault` is private.
    pub fn talking(self, turns: &str) -> Self {
        let turn = |note: Note| Turn {
            text: Masked::new(&note.text),
            before: Masked::default(),
            id: note.id,
            session: note.topic,
            time: note.created,
            project: note.project,
        };
        let source = |path: &str| Arc::new(Source { kind: SourceKind::Markdown, path: path.into() });
        let mut talk =
            Conversations { turns: notes(turns).into_iter().map(turn).collect(), ..Default::default() };
        talk.rule_files.insert("kiln".into(), (source("/kiln"), "/kiln/AGENTS.md".into()));
        talk.private.insert("vault".into());
        talk.compare(Some(&mut HashedWords), &Cache::in_memory(), &|_| {});
        Self { conversations: Some(talk), own_rules: Some(source("/CLAUDE.md")), ..self }
    }

    pub fn similarity(&self) -> Similarity {
        let cache = Cache::in_memory();
        let vectors = Vectors::embed(&self.notes, &mut HashedWords, &cache, &|_| {});
        Similarity::build(&self.notes, vectors, &cache, &|_| {})
    }

    /// Has a judge answer, and be sure, about two notes.
    pub fn answer(&mut self, [older, newer]: [usize; 2], relation: Relation, quotes: &[&str], text: &str) {
        self.settle(&Question::pair(&self.notes[older], &self.notes[newer]), relation, quotes, text);
    }

    pub fn settle(&mut self, question: &Question, relation: Relation, quotes: &[&str], text: &str) {
        let reply = serde_json::json!({ "relation": relation, "sure": true, "quotes": quotes, "text": text });
        let answer = question.read(&reply.to_string()).unwrap();
        self.answers.push(question.check(answer, &JudgedBy::unexamined("a test")).unwrap());
    }

    pub fn run(&self, detect: fn(&Corpus) -> Vec<Draft>) -> Vec<Draft> {
        self.with_corpus(detect)
    }

    pub fn with_corpus<T>(&self, work: impl FnOnce(&Corpus) -> T) -> T {
        work(&Corpus {
            notes: &self.notes,
            similarity: &self.similarity(),
            code: &self.code,
            faults: &self.faults,
            private: &self.private,
            own_rules: self.own_rules.as_ref(),
            conversations: self.conversations.as_ref(),
            now: self.now,
            session_ended: self.session_ended,
            oracle: self,
            answers: &Answers::new(self.answers.clone()),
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
