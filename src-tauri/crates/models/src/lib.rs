//! The three local models and the judges behind the engine's traits, and their downloads.
//!
//! Only the downloads use the network, and a judge that the user has chosen.

mod answerer;
#[cfg(feature = "llm")]
mod author;
mod embedder;
mod encoder;
mod fetch;
mod judge;
#[cfg(feature = "llm")]
mod llama;
mod manifest;
mod runtime;
mod status;
mod verify;
mod web;

use helix_bg_core::config::ModelSettings;
use helix_bg_core::dirs::Dirs;
use helix_bg_core::model::Models;
use helix_bg_core::problem::Problem;

pub use crate::answerer::{Consent, GgufOffer, GgufOffers, answerer, consent, gguf_offers};
pub use crate::fetch::{Cancelled, Download, fetch, fetch_judge};
use crate::runtime::Runtime;
use crate::status::Survey;
pub use crate::status::{ModelRole, ModelState, ModelStatus};
use crate::verify::Verifier;

/// The models that are present and whole, none of them loaded yet.
pub fn open(dirs: &Dirs, settings: &ModelSettings) -> Models {
    let survey = Survey::take(dirs, settings, &Verifier::remembering(dirs));
    let mut models = Models { problems: survey.problems(), ..Models::default() };
    let runtime = Runtime::locate(&dirs.models);
    if survey.runtime.is_ready() && survey.embedding.is_ready() {
        models.embedder = Some(Box::new(embedder::MiniLm::new(&dirs.models, runtime.clone())));
    }
    if survey.runtime.is_ready() && survey.inference.is_ready() {
        models.judge = Some(Box::new(judge::Deberta::new(&dirs.models, runtime)));
    }
    #[cfg(feature = "llm")]
    if settings.generative && survey.generative.is_ready() {
        models.author = Some(Box::new(author::Llama::new(survey.generative.path)));
    }
    models
}

/// What is missing or damaged among the files that a pass needs. It changes nothing.
pub fn diagnose(dirs: &Dirs, settings: &ModelSettings) -> Vec<Problem> {
    Survey::take(dirs, settings, &Verifier::read_only(dirs)).problems()
}

/// The runtime and the three models. It hashes only files that have changed since they were last verified.
pub fn status(dirs: &Dirs, settings: &ModelSettings) -> Vec<ModelStatus> {
    let survey = Survey::take(dirs, settings, &Verifier::remembering(dirs));
    vec![survey.runtime, survey.embedding, survey.inference, survey.generative]
}
