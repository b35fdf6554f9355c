//! Natural-language inference with nli-deberta-v3-xsmall.

use std::path::Path;

use anyhow::{Result, bail};
use helix_bg_core::model::{Judge, Verdict};

use crate::encoder::Encoder;
use crate::manifest::MANIFEST;
use crate::runtime::Runtime;

/// Written by `models/export_inference.py`. It ends in the three probabilities.
const GRAPH: &[u8] = include_bytes!("../../../../models/nli-deberta-v3-xsmall.onnx");

pub struct Deberta(Encoder);

impl Deberta {
    pub fn new(models: &Path, runtime: Runtime) -> Self {
        Self(Encoder::new(&MANIFEST.inference, GRAPH, models, runtime))
    }
}

impl Judge for Deberta {
    fn key(&self) -> String {
        self.0.key()
    }

    fn judge(&mut self, premise: &str, hypothesis: &str) -> Result<Verdict> {
        // In the order of `id2label` in the model's config.json.
        match self.0.run(premise, Some(hypothesis))?[..] {
            [contradiction, entailment, neutral] => Ok(Verdict { contradiction, entailment, neutral }),
            _ => bail!("the inference model gave no verdict"),
        }
    }
}
