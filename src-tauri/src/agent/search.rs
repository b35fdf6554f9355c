//! Reads the notes and their vectors for a search.

use anyhow::Result;
use helix_bg_engine::api::{Api, Scope};
use helix_bg_engine::cache::Cache;
use helix_bg_engine::model::Embedder;
use helix_bg_engine::problem::Problem;
use helix_bg_engine::progress::Report;
use helix_bg_engine::recall::Index;
use helix_bg_engine::similarity::Vectors;

/// With the model missing, it is `None`, and the problems say so.
type MaybeEmbedder = (Option<Box<dyn Embedder>>, Vec<Problem>);

pub fn embedder(api: &Api) -> Result<MaybeEmbedder> {
    let models = helix_bg_models::open(&api.dirs, &api.config()?.models);
    let problems = if models.embedder.is_none() { models.problems } else { Vec::new() };
    Ok((models.embedder, problems))
}

/// Embeds at most `allowance` passages that the cache lacks. Notes left without a vector are found by words.
pub fn index(
    api: &Api,
    scope: &Scope,
    embedder: Option<&mut (dyn Embedder + '_)>,
    allowance: usize,
    report: Report,
) -> Result<(Index, Vec<Problem>)> {
    let mut library = api.library(scope)?;
    library.notes.append(&mut library.insights);
    let mut vectors = Vectors::default();
    if let Some(embedder) = embedder {
        let mut rationed = Rationed { embedder, allowance };
        vectors = Vectors::embed(&library.notes, &mut rationed, &Cache::open(&api.dirs.cache), report);
        if rationed.allowance > 0 {
            library.problems.append(&mut vectors.problems);
        }
    }
    Ok((Index::new(library.notes, vectors, &api.dirs), library.problems))
}

struct Rationed<'a> {
    embedder: &'a mut dyn Embedder,
    allowance: usize,
}

impl Embedder for Rationed<'_> {
    fn key(&self) -> String {
        self.embedder.key()
    }

    fn embed(&mut self, text: &str) -> Result<Vec<f32>> {
        anyhow::ensure!(self.allowance > 0, "the rest is left to the next pass");
        self.allowance -= 1;
        self.embedder.embed(text)
    }
}
