//! Where helix-bg keeps its own files.

use std::fs::DirBuilder;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use directories::BaseDirs;

#[derive(Clone, Debug)]
pub struct Dirs {
    /// The user's home folder, under which sources and repositories are looked for.
    pub user: PathBuf,
    /// `config.toml`, the state and the logs.
    pub home: PathBuf,
    /// What can be computed again.
    pub cache: PathBuf,
    /// Model files and the ONNX runtime.
    pub models: PathBuf,
}

impl Dirs {
    pub fn from_env() -> Result<Self> {
        let base = BaseDirs::new().context("the home folder is unknown: set HOME")?;
        let moved = |name: &str| {
            std::env::var_os(name).filter(|v| !v.is_empty()).and_then(|v| std::path::absolute(v).ok())
        };
        let data = base.data_dir().join("helix-bg");
        Ok(Self {
            user: base.home_dir().to_owned(),
            cache: moved("HELIX_BG_CACHE").unwrap_or_else(|| base.cache_dir().join("helix-bg")),
            models: moved("HELIX_BG_MODELS").unwrap_or_else(|| data.join("models")),
            home: moved("HELIX_BG_HOME").unwrap_or(data),
        })
    }

    /// Everything under one folder, as the demo and tests want it.
    pub fn under(root: &Path) -> Self {
        Self {
            user: root.to_owned(),
            home: root.join("state"),
            cache: root.join("cache"),
            models: root.join("models"),
        }
    }

    /// The variables that make a child process use these same folders.
    pub fn env(&self) -> [(&'static str, &Path); 3] {
        [("HELIX_BG_HOME", &self.home), ("HELIX_BG_CACHE", &self.cache), ("HELIX_BG_MODELS", &self.models)]
    }

    pub fn config(&self) -> PathBuf {
        self.home.join("config.toml")
    }

    pub fn state(&self) -> PathBuf {
        self.home.join("state.db")
    }

    pub fn logs(&self) -> PathBuf {
        self.home.join("logs")
    }

    /// Its modification time is when a hook last saw the agent at work.
    pub fn activity_mark(&self) -> PathBuf {
        self.home.join("agent-active")
    }

    /// Its modification time is when a hook last saw a session end.
    pub fn session_end_mark(&self) -> PathBuf {
        self.home.join("session-ended")
    }

    /// Resolves a path as people write it in `config.toml`: with `~`, or relative to that file.
    pub fn expand(&self, path: &Path) -> PathBuf {
        path.strip_prefix("~").map_or_else(|_| self.home.join(path), |rest| self.user.join(rest))
    }

    /// As [`Self::expand`], in the form that a source's path has: with symlinks resolved, if it exists.
    pub fn resolve(&self, path: &Path) -> PathBuf {
        let path = self.expand(path);
        path.canonicalize().unwrap_or(path)
    }

    /// A path for people to read, with `~` for the home folder.
    pub fn abbreviate(&self, path: &Path) -> String {
        path.strip_prefix(&self.user)
            .map_or_else(|_| path.into(), |rest| Path::new("~").join(rest))
            .display()
            .to_string()
    }
}

/// Creates a folder that only its owner can enter.
pub fn create_private(dir: &Path) -> Result<()> {
    let made = DirBuilder::new().recursive(true).mode(0o700).create(dir);
    made.with_context(|| format!("{}: cannot create the folder", dir.display()))
}
