//! Which models are present and whole, and what to do about the others.

use std::path::{Path, PathBuf};

use helix_bg_core::config::ModelSettings;
use helix_bg_core::dirs::Dirs;
use helix_bg_core::problem::{Problem, ProblemKind};
use serde::Serialize;
use ts_rs::TS;

use crate::manifest::{MANIFEST, Model};
use crate::runtime::{Origin, Runtime};
use crate::verify::{self, Fault, Verifier};

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct ModelStatus {
    pub role: ModelRole,
    pub name: String,
    /// Unknown for the user's own GGUF file.
    pub licence: Option<String>,
    /// The model's folder, or its one file.
    pub path: PathBuf,
    pub state: ModelState,
    /// False for the generative model, without which every check still runs.
    pub required: bool,
    /// What `fetch` would download. Zero if the model is ready, or if fetching cannot mend it.
    #[ts(type = "number")]
    pub download_bytes: u64,
    /// The cause and the mend, unless it is ready.
    pub message: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum ModelRole {
    Runtime,
    Embedding,
    Inference,
    Generative,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum ModelState {
    Ready,
    Missing,
    Damaged,
    /// This build cannot run it.
    Unsupported,
}

/// The state of each role.
pub struct Survey {
    pub runtime: ModelStatus,
    pub embedding: ModelStatus,
    pub inference: ModelStatus,
    pub generative: ModelStatus,
    /// The user relies on the generative model: it was named in the configuration, or downloaded.
    expects_generative: bool,
}

impl Survey {
    pub fn take(dirs: &Dirs, settings: &ModelSettings, verifier: &Verifier) -> Self {
        let pinned = |role, model| pinned(role, model, &dirs.models, verifier);
        let generative = match (generation_obstacle(), &settings.gguf) {
            (Some(obstacle), _) => ModelStatus {
                state: ModelState::Unsupported,
                message: Some(obstacle.into()),
                ..ready(ModelRole::Generative, &MANIFEST.generative, &dirs.models)
            },
            (None, Some(path)) => own_gguf(dirs.expand(path)),
            (None, None) => pinned(ModelRole::Generative, &MANIFEST.generative),
        };
        Self {
            runtime: runtime(&Runtime::locate(&dirs.models), verifier),
            embedding: pinned(ModelRole::Embedding, &MANIFEST.embedding),
            inference: pinned(ModelRole::Inference, &MANIFEST.inference),
            expects_generative: settings.generative
                && (settings.gguf.is_some() || generative.state == ModelState::Damaged),
            generative,
        }
    }

    pub fn problems(&self) -> Vec<Problem> {
        [&self.runtime, &self.embedding, &self.inference]
            .into_iter()
            .chain(self.expects_generative.then_some(&self.generative))
            .filter_map(|model| {
                let message = format!("{}. Until then, {}.", model.message.as_ref()?, model.role.loss());
                Some(Problem::new(ProblemKind::Model, model.path.display(), message))
            })
            .collect()
    }
}

impl ModelStatus {
    pub fn is_ready(&self) -> bool {
        self.state == ModelState::Ready
    }

    fn failed(self, file: &str, fault: &Fault, mend: &str) -> Self {
        let state = if matches!(fault, Fault::Missing) { ModelState::Missing } else { ModelState::Damaged };
        Self { state, message: Some(format!("{file} {fault}: {mend}")), ..self }
    }
}

impl ModelRole {
    fn loss(self) -> &'static str {
        match self {
            Self::Runtime => "only the checks that need no model run",
            Self::Embedding => "the checks that compare notes by meaning do not run",
            Self::Inference => "contradictions and paraphrases are not looked for",
            Self::Generative => "findings keep their plain wording",
        }
    }
}

impl std::fmt::Display for ModelRole {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(match self {
            Self::Runtime => "runtime",
            Self::Embedding => "embedding model",
            Self::Inference => "inference model",
            Self::Generative => "generative model",
        })
    }
}

/// Metal is the only GPU backend that is built in, and on an Intel Mac it is slower than the CPU.
pub const HAS_METAL: bool = cfg!(all(target_os = "macos", target_arch = "aarch64"));

/// Why no generative model can run here.
pub fn generation_obstacle() -> Option<&'static str> {
    // llama.cpp is built for AVX2, and would die of an illegal instruction.
    #[cfg(target_arch = "x86_64")]
    if !is_x86_feature_detected!("avx2") {
        return Some("the generative model needs a processor with AVX2");
    }
    (!cfg!(feature = "llm")).then_some("the generative model needs a helix-bg built with the `llm` feature")
}

fn ready(role: ModelRole, model: &Model, models: &Path) -> ModelStatus {
    let path = match model.tokenizer {
        Some(_) => model.folder(models),
        None => model.weights_in(models),
    };
    ready_at(role, model.name.clone(), Some(model.licence.clone()), path)
}

fn ready_at(role: ModelRole, name: String, licence: Option<String>, path: PathBuf) -> ModelStatus {
    let required = role != ModelRole::Generative;
    ModelStatus {
        role,
        name,
        licence,
        path,
        state: ModelState::Ready,
        required,
        download_bytes: 0,
        message: None,
    }
}

fn pinned(role: ModelRole, model: &Model, models: &Path, verifier: &Verifier) -> ModelStatus {
    let (status, folder) = (ready(role, model, models), model.folder(models));
    let faults: Vec<_> = model
        .files()
        .filter_map(|file| Some((file, verifier.check(&folder.join(file.name()), file).err()?)))
        .collect();
    let Some((file, fault)) = faults.first() else { return status };
    let download_bytes = faults.iter().map(|(file, _)| file.bytes).sum();
    let mend = format!("run `helix-bg models fetch{}`", if status.required { "" } else { " --llm" });
    ModelStatus { download_bytes, ..status.failed(&format!("the {role}'s {}", file.name()), fault, &mend) }
}

fn runtime(runtime: &Runtime, verifier: &Verifier) -> ModelStatus {
    let package = &MANIFEST.runtime;
    let name = match runtime.origin {
        Origin::ModelsFolder => format!("ONNX Runtime {}", package.version),
        Origin::Variable | Origin::BesideProgram => "ONNX Runtime".into(),
    };
    let status = ready_at(ModelRole::Runtime, name, Some(package.licence.clone()), runtime.path.clone());
    let Err(fault) = runtime.check(verifier) else { return status };
    let (mend, download_bytes) = match (runtime.origin, package.build()) {
        (Origin::Variable, _) => ("correct or unset ORT_DYLIB_PATH", 0),
        (Origin::BesideProgram, _) => ("install helix-bg again", 0),
        (Origin::ModelsFolder, Some(build)) => ("run `helix-bg models fetch`", build.wheel.bytes),
        (Origin::ModelsFolder, None) => ("set ORT_DYLIB_PATH to a build for this machine, 1.22 or later", 0),
    };
    ModelStatus { download_bytes, ..status.failed("ONNX Runtime, which runs the models,", &fault, mend) }
}

fn own_gguf(path: PathBuf) -> ModelStatus {
    let checked = verify::gguf(&path);
    let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let status = ready_at(ModelRole::Generative, name, None, path);
    match checked {
        Ok(_) => status,
        Err(fault) => status.failed("the generative model", &fault, "correct `models.gguf` in config.toml"),
    }
}
