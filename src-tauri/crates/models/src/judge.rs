//! Natural-language inference with nli-deberta-v3-xsmall.

use std::path::Path;

use anyhow::{Context, Result, bail};
use helix_bg_engine::model::{Judge, Verdict};
use ort::session::Session;
use ort::session::builder::SessionBuilder;

use crate::encoder::{Encoder, row};
use crate::manifest::MANIFEST;
use crate::runtime::Runtime;

/// Written by `models/export_nli_graph.py`. It holds no weights, only their offsets in the official file.
const GRAPH: &[u8] = include_bytes!("../../../../models/nli-deberta-v3-xsmall.onnx");

pub struct Deberta(Encoder);

impl Deberta {
    pub fn new(models: &Path, runtime: Runtime) -> Self {
        Self(Encoder::new(&MANIFEST.inference, models, runtime, commit))
    }
}

impl Judge for Deberta {
    fn key(&self) -> String {
        self.0.key()
    }

    fn judge(&mut self, premise: &str, hypothesis: &str) -> Result<Verdict> {
        let model = self.0.loaded()?;
        let tokens = model.tokens(premise, Some(hypothesis))?;
        let outputs = model.session.run(ort::inputs!["input_ids" => row(tokens)?])?;
        // In the order of `id2label` in the model's config.json.
        match *outputs[0].try_extract_tensor::<f32>()?.1 {
            [contradiction, entailment, neutral] if neutral.is_finite() => {
                Ok(Verdict { contradiction, entailment, neutral })
            }
            _ => bail!("the inference model gave no verdict"),
        }
    }
}

fn commit(options: SessionBuilder, weights: &Path) -> Result<Session> {
    let folder = weights.parent().and_then(Path::to_str).context("its path is not UTF-8")?;
    let options = options.with_config_entry("session.model_external_initializers_file_folder_path", folder);
    Ok(options.map_err(ort::Error::<()>::from)?.commit_from_memory(GRAPH)?)
}
