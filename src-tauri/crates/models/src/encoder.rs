//! What the embedding and inference models share: a tokenizer and a session, loaded on first use.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use ort::session::Session;
use ort::value::Tensor;
use tokenizers::{EncodeInput, Tokenizer, TruncationParams};

use crate::manifest::{Model, Pinned};
use crate::runtime::Runtime;

/// MiniLM was trained on texts of this length, and two sentences fit in it with room to spare.
const WINDOW_TOKENS: usize = 256;
/// More than fills the window with any ordinary text, and spares tokenizing the rest of a huge one.
const WINDOW_BYTES: usize = 16 << 10;

pub struct Encoder {
    model: &'static Model,
    /// An ONNX graph that holds no weights, only their offsets in the model's published file.
    graph: &'static [u8],
    folder: PathBuf,
    runtime: Runtime,
    /// A failure is kept too, or every text would pay for another attempt.
    loaded: Option<Result<(Tokenizer, Session), String>>,
}

impl Encoder {
    pub fn new(model: &'static Model, graph: &'static [u8], models: &Path, runtime: Runtime) -> Self {
        Self { model, graph, folder: model.folder(models), runtime, loaded: None }
    }

    pub fn key(&self) -> String {
        format!("{}-{:.12}-{}", self.model.name, self.model.weights.sha256, self.runtime.key())
    }

    /// The graph's result for one text or a pair, cut to the window.
    pub fn run(&mut self, first: &str, second: Option<&str>) -> Result<Vec<f32>> {
        let loaded = self.loaded.take().unwrap_or_else(|| self.load().map_err(|error| format!("{error:#}")));
        let (tokenizer, session) = self.loaded.insert(loaded).as_mut().map_err(|error| anyhow!("{error}"))?;
        let input: EncodeInput = match second {
            Some(second) => (head(first), head(second)).into(),
            None => head(first).into(),
        };
        let encoding = tokenizer.encode_fast(input, true).map_err(|error| anyhow!(error))?;
        let tokens: Vec<i64> = encoding.get_ids().iter().map(|&id| i64::from(id)).collect();
        let outputs = session.run(ort::inputs![Tensor::from_array(([1, tokens.len()], tokens))?])?;
        let (_, values) = outputs[0].try_extract_tensor::<f32>()?;
        ensure!(values.iter().all(|value| value.is_finite()), "{} gave no result", self.model.name);
        Ok(values.to_vec())
    }

    fn load(&self) -> Result<(Tokenizer, Session)> {
        tracing::info!("loading {}", self.model.name);
        let path = |file: &Pinned| self.folder.join(file.name());
        let named = |file: &Pinned| format!("{}: cannot load it", path(file).display());
        let mut options = self.runtime.session(&self.folder)?;
        let words = self.model.tokenizer.as_ref().context("the manifest names no tokenizer")?;
        let tokenizer =
            tokenizer(&path(words)).map_err(|error| anyhow!(error)).with_context(|| named(words))?;
        Ok((tokenizer, options.commit_from_memory(self.graph).with_context(|| named(&self.model.weights))?))
    }
}

fn head(text: &str) -> &str {
    &text[..text.floor_char_boundary(WINDOW_BYTES)]
}

fn tokenizer(path: &Path) -> tokenizers::Result<Tokenizer> {
    let mut tokenizer = Tokenizer::from_file(path)?;
    // MiniLM's file both cuts and pads to 128 tokens.
    tokenizer.with_padding(None);
    tokenizer.with_truncation(Some(TruncationParams { max_length: WINDOW_TOKENS, ..Default::default() }))?;
    // A note that mentions `[SEP]` means the five characters.
    tokenizer.set_encode_special_tokens(true);
    Ok(tokenizer)
}
