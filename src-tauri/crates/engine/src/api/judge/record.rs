//! What is kept about each judge, and what follows from it: which questions it gets, and what its answers count for.

use std::collections::BTreeMap;

use anyhow::Result;
use helix_bg_core::answerer::Identity;
use helix_bg_core::question::{JudgedBy, Question, Refusal, Task};
use jiff::Zoned;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::api::Api;
use crate::exam::{ExamResult, Sitting};

/// A question that a judge cannot answer goes to the back, and after this many tries is left for another.
const TRIES: u8 = 2;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    pub sitting: Sitting,
    /// By question, until it is answered.
    pub failed_tries: BTreeMap<String, u8>,
    pub total: Usage,
    latest: Option<(Date, Usage)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Usage {
    pub questions: u32,
    #[ts(type = "number")]
    pub tokens: u64,
    /// As the judge reports it.
    pub dollars: f64,
}

/// What a judge is to answer next. All of it is of one task.
#[derive(Default)]
pub struct Batch {
    pub questions: Vec<Question>,
    pub is_exam: bool,
    /// The open questions that it may yet be given.
    pub open: usize,
}

impl Record {
    pub fn today(&self) -> Usage {
        self.latest.filter(|(day, _)| *day == Zoned::now().date()).map(|(_, usage)| usage).unwrap_or_default()
    }

    pub fn spend(&mut self, more: Usage) {
        let add = |usage: Usage| Usage {
            questions: usage.questions + more.questions,
            tokens: usage.tokens.saturating_add(more.tokens),
            dollars: usage.dollars + more.dollars,
        };
        (self.total, self.latest) = (add(self.total), Some((Zoned::now().date(), add(self.today()))));
    }
}

impl Api {
    pub(super) fn record(&self, judge: &Identity) -> Result<Record> {
        Ok(self.store.memo(&format!("judge {}", judge.key))?.unwrap_or_default())
    }

    pub(super) fn amend<T>(&self, judge: &Identity, change: impl FnOnce(&mut Record) -> T) -> Result<T> {
        self.store.transaction(|| {
            let mut record = self.record(judge)?;
            let value = change(&mut record);
            self.store.set_memo(&format!("judge {}", judge.key), &record).map(|()| value)
        })
    }

    /// The most promising questions of a task that it has not failed, or first the exam for that task.
    pub(super) fn batch(&self, record: &Record) -> Result<Batch> {
        let mut tasks = Task::ALL.to_vec();
        tasks.retain(|&task| record.sitting.result(task) != ExamResult::Failed);
        let mut questions = self.questions(usize::MAX)?.questions;
        questions
            .retain(|asked| tasks.contains(&asked.task) && record.failed_tries.get(&asked.id) < Some(&TRIES));
        questions.sort_by_key(|question| record.failed_tries.get(&question.id));
        let Some(task) = questions.first().map(|question| question.task) else { return Ok(Batch::default()) };
        let (open, exam) = (questions.len(), record.sitting.to_answer(task));
        questions.retain(|question| question.task == task);
        Ok(Batch {
            is_exam: !exam.is_empty(),
            questions: if exam.is_empty() { questions } else { exam },
            open,
        })
    }

    /// Stores the answer in a reply to an open question, with the confidence that the judge has earned.
    pub(super) fn take(
        &self,
        judge: &Identity,
        question: &Question,
        reply: &str,
    ) -> Result<Result<(), Refusal>> {
        let sitting = self.record(judge)?.sitting;
        if sitting.result(question.task) != ExamResult::Passed {
            return Ok(Err(Refusal::Malformed(format!(
                "{} has not passed the exam for this task",
                judge.name
            ))));
        }
        let by = JudgedBy {
            confidence: sitting.score(question.task).confidence,
            ..JudgedBy::unexamined(&judge.name)
        };
        let taken = question
            .read(reply)
            .map_or_else(|refusal| Ok(Err(refusal)), |answer| self.answer(answer, &by))?;
        self.count_try(judge, question, taken.is_ok())?;
        Ok(taken)
    }

    pub(super) fn count_try(&self, judge: &Identity, question: &Question, answered: bool) -> Result<()> {
        self.amend(judge, |record| {
            let before = record.failed_tries.remove(&question.id).unwrap_or_default();
            if !answered {
                record.failed_tries.insert(question.id.clone(), before.saturating_add(1));
            }
        })
    }
}
