//! A judge's answer, its check, and the form in which it is kept.

use serde::{Deserialize, Deserializer, Serialize};

use super::wording::{find_quote, is_grounded};
use super::{Question, Relation, Task};
use crate::phrase::shorten;
use crate::secrets::Masked;

const LONGEST_REASON: usize = 300;

/// As a judge gives it. Only the first three fields are required.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    pub id: String,
    pub relation: Relation,
    pub sure: bool,
    /// One for each note, in order. An empty one quotes nothing.
    #[serde(default, deserialize_with = "or_empty", skip_serializing_if = "Vec::is_empty")]
    pub quotes: Vec<String>,
    /// The ids of the turns that give a rule.
    #[serde(default, deserialize_with = "or_empty", skip_serializing_if = "Vec::is_empty")]
    pub turns: Vec<String>,
    /// Suggested wording.
    #[serde(default, deserialize_with = "or_empty", skip_serializing_if = "String::is_empty")]
    pub text: String,
    #[serde(default, deserialize_with = "or_empty", skip_serializing_if = "String::is_empty")]
    pub reason: String,
}

fn or_empty<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(from: D) -> Result<T, D::Error> {
    Option::deserialize(from).map(Option::unwrap_or_default)
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct JudgedBy {
    /// It ends the sentence "Judged by …".
    pub name: String,
    /// The chance that what it is sure of is right, from its exam.
    pub confidence: f32,
}

impl JudgedBy {
    /// A judge that has sat no exam. Its findings start below the default bar for notifications.
    pub fn unexamined(name: &str) -> Self {
        Self { name: shorten(&Masked::new(name), 80), confidence: 0.75 }
    }
}

/// An answer that has passed [`Question::check`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Judgement {
    pub task: Task,
    /// The [`super::digest`] of each note, by which a later pass finds it again.
    pub notes: Vec<String>,
    /// The ids of all the turns that the judge was shown.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub shown_turns: Vec<String>,
    pub answer: Answer,
    pub by: JudgedBy,
}

/// Why an answer is not kept. Its question stays open.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("it is not an answer: {0}")]
    Malformed(String),
    #[error("no open question has this id")]
    Unknown,
    #[error("its question has been answered already")]
    Answered,
    #[error("the relation must be one of {}", .0.relations().iter().map(|r| r.name()).collect::<Vec<_>>().join(", "))]
    Relation(Task),
    #[error("quote {0} is not in note {0}")]
    InventedQuote(usize),
    #[error("`turns` must name two or more of the question's turns, and no other")]
    Turns,
}

impl Answer {
    /// One JSON object.
    pub fn parse(json: &str) -> Result<Self, Refusal> {
        serde_json::from_str(json).map_err(malformed)
    }
}

fn malformed(error: serde_json::Error) -> Refusal {
    let cause = error.to_string();
    Refusal::Malformed(shorten(&Masked::new(cause.split(" at line ").next().unwrap_or_default()), 200))
}

impl Question {
    /// The answer in a model's reply to this question alone: its last JSON object that has a relation, whatever
    /// stands around it. Any id in it is ignored, so a note cannot have another question answered.
    pub fn read(&self, reply: &str) -> Result<Answer, Refusal> {
        let object = |(at, _)| serde_json::Deserializer::from_str(&reply[at..]).into_iter().next()?.ok();
        let mut objects = reply.rmatch_indices('{').filter_map(object);
        let found = objects.find(|object: &serde_json::Value| object.get("relation").is_some());
        let mut found = found.ok_or_else(|| Refusal::Malformed("it holds no JSON with a relation".into()))?;
        found["id"] = self.id.as_str().into();
        serde_json::from_value(found).map_err(malformed)
    }

    /// Quotes become the notes' own characters. Wording that says more than the material is dropped, and the
    /// answer stands without it.
    pub fn check(&self, mut answer: Answer, by: &JudgedBy) -> Result<Judgement, Refusal> {
        if answer.id != self.id {
            return Err(Refusal::Unknown);
        }
        if !self.task.relations().contains(&answer.relation) {
            return Err(Refusal::Relation(self.task));
        }
        let mut texts = self.texts();
        for (i, quote) in answer.quotes.iter_mut().enumerate() {
            let text = texts.next().unwrap_or_default();
            *quote = match find_quote(text, quote) {
                Some(range) => text[range].to_owned(),
                None if quote.trim().is_empty() => String::new(),
                None => return Err(Refusal::InventedQuote(i + 1)),
            };
        }
        answer.quotes.truncate(self.texts().count());
        if (self.task, answer.relation) == (Task::Rule, Relation::Repeats) {
            let named = self.turns.iter().map(|turn| &turn.id).filter(|id| answer.turns.contains(id));
            let named: Vec<String> = named.cloned().collect();
            if named.len() < 2 || answer.turns.iter().any(|id| !named.contains(id)) {
                return Err(Refusal::Turns);
            }
            answer.turns = named;
        } else {
            answer.turns.clear();
        }
        let evidence: Vec<&str> = self.texts().chain(self.subject.iter().map(|text| &**text)).collect();
        answer.text = Masked::new(answer.text.trim()).to_string();
        if !is_grounded(&answer.text, &evidence.join("\n")) {
            answer.text.clear();
        }
        answer.reason = shorten(&Masked::new(&answer.reason), LONGEST_REASON);
        let notes = self.notes.iter().map(|shown| shown.digest.clone()).collect();
        let shown_turns = self.turns.iter().map(|turn| turn.id.clone()).collect();
        Ok(Judgement { task: self.task, notes, shown_turns, answer, by: by.clone() })
    }
}
