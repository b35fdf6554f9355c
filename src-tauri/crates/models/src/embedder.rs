//! Sentence vectors from quantised MiniLM.
//!
//! Texts go in one at a time. Activations are quantised by their range, so in a batch a text's vector
//! would depend on its neighbours, and padding would waste time.

use std::path::Path;

use anyhow::Result;
use helix_bg_core::model::Embedder;

use crate::encoder::Encoder;
use crate::manifest::MANIFEST;
use crate::runtime::Runtime;

/// Written by `models/export_embedding.py`. It ends in the mean of the tokens, scaled to unit length.
const GRAPH: &[u8] = include_bytes!("../../../../models/all-MiniLM-L6-v2.onnx");

pub struct MiniLm(Encoder);

impl MiniLm {
    pub fn new(models: &Path, runtime: Runtime) -> Self {
        Self(Encoder::new(&MANIFEST.embedding, GRAPH, models, runtime))
    }
}

impl Embedder for MiniLm {
    fn key(&self) -> String {
        self.0.key()
    }

    fn embed(&mut self, text: &str) -> Result<Vec<f32>> {
        self.0.run(text, None)
    }
}
