//! What the embedding and inference models share: a tokenizer and a session, loaded on first use.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use ort::session::Session;
use ort::session::builder::SessionBuilder;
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
    folder: PathBuf,
    runtime: Runtime,
    commit: Commit,
    /// A failure is kept too, or every text would pay for another attempt.
    loaded: Option<Result<Loaded, String>>,
}

/// Makes the session, given the path of the weights.
pub type Commit = fn(SessionBuilder, &Path) -> Result<Session>;

pub struct Loaded {
    tokenizer: Tokenizer,
    pub session: Session,
}

impl Encoder {
    pub fn new(model: &'static Model, models: &Path, runtime: Runtime, commit: Commit) -> Self {
        Self { model, folder: model.folder(models), runtime, commit, loaded: None }
    }

    pub fn key(&self) -> String {
        format!("{}-{:.12}-{}", self.model.name, self.model.weights.sha256, self.runtime.key())
    }

    pub fn loaded(&mut self) -> Result<&mut Loaded> {
        let loaded = self.loaded.take().unwrap_or_else(|| self.load().map_err(|error| format!("{error:#}")));
        self.loaded.insert(loaded).as_mut().map_err(|error| anyhow!("{error}"))
    }

    fn load(&self) -> Result<Loaded> {
        tracing::info!("loading {}", self.model.name);
        let path = |file: &Pinned| self.folder.join(file.name());
        let named = |file: &Pinned| format!("{}: cannot load it", path(file).display());
        let (options, weights) = (self.runtime.session()?, &self.model.weights);
        let words = self.model.tokenizer.as_ref().context("the manifest names no tokenizer")?;
        let tokenizer =
            tokenizer(&path(words)).map_err(|error| anyhow!(error)).with_context(|| named(words))?;
        let session = (self.commit)(options, &path(weights)).with_context(|| named(weights))?;
        Ok(Loaded { tokenizer, session })
    }
}

impl Loaded {
    /// The tokens of one text or of a pair, cut to the window.
    pub fn tokens(&self, first: &str, second: Option<&str>) -> Result<Vec<i64>> {
        let input: EncodeInput = match second {
            Some(second) => (head(first), head(second)).into(),
            None => head(first).into(),
        };
        let encoding = self.tokenizer.encode_fast(input, true).map_err(|error| anyhow!(error))?;
        Ok(encoding.get_ids().iter().map(|&id| i64::from(id)).collect())
    }
}

/// A batch of one.
pub fn row(values: Vec<i64>) -> Result<Tensor<i64>> {
    Ok(Tensor::from_array(([1, values.len()], values))?)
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
