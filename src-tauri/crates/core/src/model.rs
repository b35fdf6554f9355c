//! What the engine asks of the three models. Each loads on first use, so an unused one costs nothing.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::problem::Problem;

/// The models at hand for one pass. Callers mask secrets before any text goes to one.
#[derive(Default)]
pub struct Models {
    pub embedder: Option<Box<dyn Embedder>>,
    pub judge: Option<Box<dyn Judge>>,
    pub author: Option<Box<dyn Author>>,
    /// Why a model that should be here is not.
    pub problems: Vec<Problem>,
}

pub trait Embedder: Send {
    /// Names the model and its runtime for cache keys, without loading either.
    fn key(&self) -> String;
    /// A vector of unit length. Text beyond the model's window is cut off.
    fn embed(&mut self, text: &str) -> Result<Vec<f32>>;
}

/// Natural-language inference.
pub trait Judge: Send {
    fn key(&self) -> String;
    fn judge(&mut self, premise: &str, hypothesis: &str) -> Result<Verdict>;
}

/// The generative model.
pub trait Author: Send {
    fn key(&self) -> String;
    fn write(&mut self, prompt: &Prompt) -> Result<String>;
}

/// Probabilities that sum to one.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    pub contradiction: f32,
    pub entailment: f32,
    pub neutral: f32,
}

#[derive(Clone, Debug)]
pub struct Prompt {
    pub instruction: String,
    /// Quoted notes. This is the part that is cut when the prompt exceeds the context.
    pub material: String,
    /// A GBNF grammar that the answer follows.
    pub grammar: String,
    pub max_tokens: usize,
    pub time_limit: std::time::Duration,
}

/// The error for one input that has crashed a model before. The pass goes on without that input.
#[derive(Debug, thiserror::Error)]
#[error("skipped, as it has crashed the model twice")]
pub struct Skipped;

/// An [`Author`]'s error when its prompt's time limit has passed.
#[derive(Debug, thiserror::Error)]
#[error("the generative model ran out of time")]
pub struct OutOfTime;
