//! Sentence vectors from quantised MiniLM.
//!
//! Texts go in one at a time. Activations are quantised by their range, so in a batch a text's vector
//! would depend on its neighbours, and padding would waste time.

use std::path::Path;

use anyhow::{Result, ensure};
use helix_bg_engine::model::Embedder;

use crate::encoder::{Encoder, row};
use crate::manifest::MANIFEST;
use crate::runtime::Runtime;

pub struct MiniLm(Encoder);

impl MiniLm {
    pub fn new(models: &Path, runtime: Runtime) -> Self {
        Self(Encoder::new(&MANIFEST.embedding, models, runtime, |mut options, weights| {
            Ok(options.commit_from_file(weights)?)
        }))
    }
}

impl Embedder for MiniLm {
    fn key(&self) -> String {
        self.0.key()
    }

    fn embed(&mut self, text: &str) -> Result<Vec<f32>> {
        let model = self.0.loaded()?;
        let tokens = model.tokens(text, None)?;
        let count = tokens.len();
        let outputs = model.session.run(ort::inputs![
            "input_ids" => row(tokens)?,
            "attention_mask" => row(vec![1; count])?,
            "token_type_ids" => row(vec![0; count])?,
        ])?;
        let (_, states) = outputs[0].try_extract_tensor::<f32>()?;
        let mut vector = vec![0.0_f32; states.len() / count];
        for state in states.chunks_exact(vector.len()) {
            vector.iter_mut().zip(state).for_each(|(sum, value)| *sum += value);
        }
        let length = vector.iter().map(|value| value * value).sum::<f32>().sqrt();
        ensure!(length.is_normal(), "the embedding model gave no vector");
        vector.iter_mut().for_each(|value| *value /= length);
        Ok(vector)
    }
}
