//! The rules that a repository has switched off, for everyone who checks it.

use std::path::Path;

use anyhow::{Context, Result, anyhow};
use helix_bg_core::encoding;
use helix_bg_core::source::files;
use serde::Deserialize;

use super::Rule;

const FILE: &str = ".helix-bg.toml";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    #[serde(default)]
    skip: Vec<String>,
}

pub fn skipped(root: &Path) -> Result<Vec<Rule>> {
    let path = root.join(FILE);
    if !path.exists() {
        return Ok(Vec::new());
    }
    let read = || -> Result<Vec<Rule>> {
        let text = encoding::decode(&files::bytes(&path)?);
        let settings: Settings = toml::from_str(&text).map_err(|error| anyhow!("{}", error.message()))?;
        settings.skip.iter().map(|id| id.parse().map_err(|all| anyhow!("`{id}` is no rule: {all}"))).collect()
    };
    read().with_context(|| path.display().to_string())
}
