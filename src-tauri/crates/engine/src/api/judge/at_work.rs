//! The user's agent as a judge while it works. It comes for its questions, and says which model it is.

use anyhow::{Result, ensure};
use helix_bg_core::answerer::Identity;
use helix_bg_core::phrase::slug;
use helix_bg_core::question::{JudgedBy, Refusal, Task};
use serde_json::Value;

use super::record::{Batch, Usage};
use crate::api::Api;
use crate::exam::TaskScore;

/// Names the model that last came.
pub const LATEST_MEMO: &str = "judge at work";

impl Api {
    /// What `model` is to answer next, and its score in the task that every judge must pass.
    pub fn questions_for_agent(&self, model: &str) -> Result<(Batch, TaskScore)> {
        let record = self.record(&self.receive(model)?)?;
        Ok((self.batch(&record)?, record.sitting.score(Task::Pair)))
    }

    /// What became of each answer. Whether one to the exam was right is not told.
    pub fn answers_from_agent(&self, model: &str, answers: &[Value]) -> Result<Vec<Result<(), Refusal>>> {
        let judge = self.receive(model)?;
        let take = |answer: &Value| {
            let (id, reply) = (answer["id"].as_str().unwrap_or_default(), answer.to_string());
            let taken = match self.store.question(id)? {
                Some(question) => self.take(&judge, &question, &reply)?,
                None if self.amend(&judge, |record| record.sitting.mark(id, &reply))? => Ok(()),
                None => return Ok(Err(Refusal::Unknown)),
            };
            self.amend(&judge, |record| record.spend(Usage { questions: 1, ..Usage::default() }))?;
            Ok(taken)
        };
        answers.iter().map(take).collect()
    }

    fn receive(&self, model: &str) -> Result<Identity> {
        let name = JudgedBy::unexamined(model).name;
        ensure!(!slug(&name).is_empty(), "`model` must name the model that you are");
        let judge = Identity { key: format!("mcp-{}", slug(&name)), name };
        self.amend(&judge, |record| record.sitting.short = true)?;
        self.store.set_memo(LATEST_MEMO, &judge)?;
        Ok(judge)
    }
}
