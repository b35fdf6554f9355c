//! What the engine asks of a judge that can read. [`crate::model::Judge`] is the small inference model.

use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::question::Question;

pub trait Answerer {
    /// Which model will answer. It sends no note and loads nothing.
    fn identify(&mut self) -> Result<Identity>;

    /// Called once, and only if there is something to ask.
    fn load(&mut self) -> Result<()> {
        Ok(())
    }

    /// [`Busy`] and [`Unanswered`] are errors that may pass. Any other ends the asking.
    fn reply(&mut self, question: &Question) -> Result<Reply>;
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Identity {
    /// Its exam is kept under this, so it changes whenever the model does.
    pub key: String,
    /// It ends the sentence "Judged by …".
    pub name: String,
}

/// What a judge said, as yet unchecked, and what that cost.
#[derive(Clone, Debug, Default)]
pub struct Reply {
    pub text: String,
    pub tokens: u64,
    pub dollars: f64,
}

/// The error of a judge that is loading or rate-limited. The same question may be put again after `wait`.
#[derive(Debug, thiserror::Error)]
#[error("{cause}")]
pub struct Busy {
    pub cause: String,
    pub wait: Duration,
}

/// The error for a question that was too long or took too long. Another may fare better.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Unanswered(pub String);

impl Unanswered {
    pub fn late(limit: Duration) -> Self {
        let seconds = limit.as_secs();
        Self(format!("no answer came in {seconds} s; if it is only slow, raise `judge.seconds_per_question`"))
    }
}
