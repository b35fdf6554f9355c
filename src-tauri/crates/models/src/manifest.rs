//! `models/manifest.toml`: every file that may be downloaded, pinned by size and hash.

use std::collections::BTreeMap;
use std::env::consts::{ARCH, OS};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use serde::Deserialize;

pub static MANIFEST: LazyLock<Manifest> = LazyLock::new(|| {
    toml::from_str(include_str!("../../../../models/manifest.toml")).expect("a test parses the manifest")
});

#[derive(Deserialize)]
pub struct Manifest {
    pub embedding: Model,
    pub inference: Model,
    pub generative: Model,
    /// One of these is offered, by the size of the machine.
    pub judges: Vec<Model>,
    pub runtime: Package,
}

#[derive(Deserialize)]
pub struct Model {
    pub name: String,
    pub repository: String,
    pub revision: String,
    pub licence: String,
    pub weights: Pinned,
    /// A GGUF file holds its own.
    pub tokenizer: Option<Pinned>,
}

/// The Python package that holds ONNX Runtime.
#[derive(Deserialize)]
pub struct Package {
    pub name: String,
    pub version: String,
    pub python: String,
    pub licence: String,
    builds: BTreeMap<String, Build>,
}

#[derive(Deserialize)]
pub struct Build {
    /// pip's tag for it.
    pub platform: String,
    pub wheel: Pinned,
    /// Its path is the one inside the wheel.
    pub library: Pinned,
}

#[derive(Deserialize)]
pub struct Pinned {
    pub path: String,
    pub bytes: u64,
    pub sha256: String,
}

impl Model {
    pub fn files(&self) -> impl Iterator<Item = &Pinned> {
        std::iter::once(&self.weights).chain(&self.tokenizer)
    }

    pub fn folder(&self, models: &Path) -> PathBuf {
        models.join(&self.name)
    }

    pub fn weights_in(&self, models: &Path) -> PathBuf {
        self.folder(models).join(self.weights.name())
    }
}

impl Package {
    /// The build for this machine, if Microsoft makes one.
    pub fn build(&self) -> Option<&Build> {
        self.builds.get(&format!("{OS}-{ARCH}"))
    }

    pub fn folder(&self, models: &Path) -> PathBuf {
        models.join(&self.name)
    }
}

impl Pinned {
    pub fn name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or(&self.path)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_file_is_pinned() {
        let is_hex = |text: &str, length| text.len() == length && text.bytes().all(|b| b.is_ascii_hexdigit());
        let models = [&MANIFEST.embedding, &MANIFEST.inference, &MANIFEST.generative];
        let models: Vec<&Model> = models.into_iter().chain(&MANIFEST.judges).collect();
        assert!(models.iter().all(|model| is_hex(&model.revision, 40) && !model.licence.is_empty()));
        let builds = MANIFEST.runtime.builds.values().flat_map(|build| [&build.wheel, &build.library]);
        for file in models.into_iter().flat_map(Model::files).chain(builds) {
            assert!(is_hex(&file.sha256, 64) && file.bytes > 0, "{}", file.path);
        }
        assert!(MANIFEST.runtime.build().is_some());
    }
}
