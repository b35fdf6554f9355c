//! Hands out the open questions, and takes a judge's answers. The next pass makes findings of them.

use anyhow::Result;
use helix_bg_core::note::NoteView;
use helix_bg_core::question::{Answer, JudgedBy, Judgement, Question, Refusal, Task};
use jiff::Timestamp;
use serde_json::{Value, json};

use super::Api;
use crate::scan;

pub struct Queue {
    /// Most promising first.
    pub questions: Vec<Question>,
    /// How many wait, these included.
    pub open: usize,
}

#[derive(Default)]
pub struct Answered {
    pub kept: usize,
    /// Each with its line, from 1.
    pub refused: Vec<(usize, Refusal)>,
}

impl Api {
    /// The questions that the last pass left open.
    pub fn questions(&self, limit: usize) -> Result<Queue> {
        scan::follow_settings(&self.dirs, &self.store)?;
        let (config, mut questions) = (self.config()?, self.store.queue()?);
        // The settings may have changed since the pass.
        questions.retain(|question| !question.projects().any(|project| config.withholds(project)));
        questions.retain(|question| config.conversations.enabled || question.turns.is_empty());
        let open = questions.len();
        questions.truncate(limit);
        Ok(Queue { questions, open })
    }

    pub fn answer_count(&self) -> Result<u32> {
        self.store.answer_count()
    }

    /// The outer error is a fault of the state, and the inner one a fault of the answer.
    pub fn answer(&self, answer: Answer, by: &JudgedBy) -> Result<Result<(), Refusal>> {
        self.store.transaction(|| self.keep(answer, by))
    }

    /// Takes one JSON object a line. A line that is refused costs no other.
    pub fn answer_lines(&self, lines: &str, by: &JudgedBy) -> Result<Answered> {
        let lines = lines.trim_start_matches('\u{feff}').lines().zip(1..);
        self.store.transaction(|| {
            let mut answered = Answered::default();
            for (line, number) in lines.filter(|(line, _)| !line.trim().is_empty()) {
                match Answer::parse(line)
                    .map_or_else(|refusal| Ok(Err(refusal)), |answer| self.keep(answer, by))?
                {
                    Ok(()) => answered.kept += 1,
                    Err(refusal) => answered.refused.push((number, refusal)),
                }
            }
            Ok(answered)
        })
    }

    /// Keeps the answer to a question that was never in the queue, such as a recorded one.
    pub fn keep_judgement(&self, judgement: &Judgement) -> Result<()> {
        self.store.transaction(|| self.store.save_answer(judgement, Timestamp::now()))
    }

    fn keep(&self, answer: Answer, by: &JudgedBy) -> Result<Result<(), Refusal>> {
        let checked = match self.store.question(&answer.id)? {
            Some(question) => question.check(answer, by),
            None if self.store.is_answered(&answer.id)? => Err(Refusal::Answered),
            None => Err(Refusal::Unknown),
        };
        match checked {
            Ok(judgement) => self.store.save_answer(&judgement, Timestamp::now()).map(Ok),
            Err(refusal) => Ok(Err(refusal)),
        }
    }
}

impl Queue {
    /// As the command line and MCP give it.
    pub fn to_json(&self) -> Value {
        let listed = |question: &Question| {
            let mut fields = json!({ "id": question.id, "task": question.task, "prompt": question.prompt() });
            if question.task != Task::Rule {
                fields["notes"] =
                    json!(question.notes.iter().map(|shown| &shown.note).collect::<Vec<&NoteView>>());
            }
            if !question.turns.is_empty() {
                fields["turns"] = json!(question.turns);
            }
            fields
        };
        json!({ "questions": self.questions.iter().map(listed).collect::<Vec<_>>(), "open": self.open })
    }
}
