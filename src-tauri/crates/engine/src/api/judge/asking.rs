//! Puts questions to a judge, one at a time. Each answer is stored at once, so it may be killed at any moment.

use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use helix_bg_core::answerer::{Answerer, Busy, Identity, Unanswered};
use helix_bg_core::config::JudgeSettings;
use helix_bg_core::model::Skipped;
use helix_bg_core::progress::{Progress, Report};
use helix_bg_core::question::{Question, Refusal, Task};

use super::record::{Batch, Record, Usage};
use crate::api::Api;

/// This many questions in a row with no answer are a fault of the judge, and not of the questions.
const MOST_MISSES: u32 = 3;
const LEAST_WAIT: Duration = Duration::from_secs(1);

/// The terms on which a judge is asked.
#[derive(Clone, Copy)]
pub struct Terms<'a> {
    pub settings: &'a JudgeSettings,
    /// It takes notes off the machine, so the daily cap holds.
    pub is_capped: bool,
    /// It sits the whole exam afresh, however long that takes, and is asked nothing else.
    pub exam_only: bool,
}

pub enum Ending {
    /// Nothing is left to ask, or the settings have changed.
    Done,
    OutOfTime,
    Capped,
}

pub struct Asking<'a> {
    pub api: &'a Api,
    pub judge: &'a mut dyn Answerer,
    pub identity: &'a Identity,
    pub terms: Terms<'a>,
    pub report: Report<'a>,
}

impl Asking<'_> {
    /// `answered` counts the answers that were stored, also if it then fails.
    pub fn run(mut self, answered: &mut usize) -> Result<Ending> {
        let Terms { settings, is_capped, exam_only } = self.terms;
        let budget = Duration::from_secs(settings.seconds_per_pass.into());
        let (mut loaded, mut misses): (Option<Instant>, _) = (None, 0);
        loop {
            let record = self.api.record(self.identity)?;
            let batch = self.next(&record)?;
            let Some(question) = batch.questions.first() else { return Ok(Ending::Done) };
            // Consent that is withdrawn holds from the next question on.
            if self.api.config()?.judge != *settings {
                return Ok(Ending::Done);
            } else if is_capped && record.today().questions >= settings.questions_per_day {
                return Ok(Ending::Capped);
            } else if !exam_only && loaded.is_some_and(|start| start.elapsed() >= budget) {
                return Ok(Ending::OutOfTime);
            } else if loaded.is_none() {
                patiently(settings, self.report, || self.judge.load())?;
                loaded = Some(Instant::now());
            }
            if batch.is_exam {
                let score = record.sitting.score(question.task);
                let reply =
                    self.put(question, Progress::Exam { done: score.asked + 1, total: score.questions })?;
                self.api.amend(self.identity, |record| record.sitting.mark(&question.id, &reply))?;
                continue;
            }
            match self
                .ask(question, Progress::Asking { done: *answered + 1, total: *answered + batch.open })?
            {
                None => (*answered, misses) = (*answered + 1, 0),
                Some(cause) if misses + 1 == MOST_MISSES => {
                    return Err(anyhow!(
                        "{MOST_MISSES} questions in a row got no answer. Of the last: {cause}"
                    ));
                }
                Some(_) => misses += 1,
            }
        }
    }

    fn next(&self, record: &Record) -> Result<Batch> {
        let tasks: &[Task] = if self.terms.exam_only { &Task::ALL } else { &[Task::Pair] };
        match tasks.iter().map(|&task| record.sitting.to_answer(task)).find(|left| !left.is_empty()) {
            Some(questions) => Ok(Batch { questions, is_exam: true, open: 0 }),
            None if self.terms.exam_only => Ok(Batch::default()),
            None => self.api.batch(record),
        }
    }

    /// Returns why the question is still open, if it is.
    fn ask(&mut self, question: &Question, progress: Progress) -> Result<Option<String>> {
        match self.put(question, progress) {
            Ok(reply) => Ok(match self.api.take(self.identity, question, &reply)? {
                Ok(()) | Err(Refusal::Answered) => None,
                Err(refusal) => Some(refusal.to_string()),
            }),
            Err(error) if error.is::<Unanswered>() || error.is::<Skipped>() => {
                self.api.count_try(self.identity, question, false).map(|()| Some(error.to_string()))
            }
            Err(error) => Err(error),
        }
    }

    fn put(&mut self, question: &Question, progress: Progress) -> Result<String> {
        // Counted first, since a question that is cut short has been sent all the same.
        self.api.amend(self.identity, |record| record.spend(Usage { questions: 1, ..Usage::default() }))?;
        let reply = patiently(self.terms.settings, self.report, || {
            (self.report)(progress.clone());
            self.judge.reply(question)
        })?;
        let usage = Usage { questions: 0, tokens: reply.tokens, dollars: reply.dollars };
        self.api.amend(self.identity, |record| record.spend(usage))?;
        Ok(reply.text)
    }
}

/// Calls again for as long as the judge is busy, within the time for one question.
pub fn patiently<T>(
    settings: &JudgeSettings,
    report: Report,
    mut call: impl FnMut() -> Result<T>,
) -> Result<T> {
    let start = Instant::now();
    report(Progress::AwaitingJudge);
    loop {
        let outcome = call();
        match outcome.as_ref().err().and_then(|error| error.downcast_ref::<Busy>()) {
            Some(busy) if start.elapsed() + busy.wait < settings.time_per_question() => {
                report(Progress::AwaitingJudge);
                std::thread::sleep(busy.wait.max(LEAST_WAIT));
            }
            _ => return outcome,
        }
    }
}
