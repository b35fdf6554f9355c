//! The flags that name what to read.

use std::path::{Path, PathBuf};

use helix_bg_engine::api::Scope;
use helix_bg_engine::source::{Source, SourceKind};

#[derive(clap::Args)]
pub struct SourceFlags {
    /// Read only this helix folder (repeatable)
    #[arg(long, value_name = "DIR")]
    kb: Vec<PathBuf>,
    /// Read only this Markdown file or folder (repeatable)
    #[arg(long, value_name = "PATH")]
    notes: Vec<PathBuf>,
    /// A project's git repository; with no name, it serves every note that has no other (repeatable)
    #[arg(long, value_name = "[PROJECT=]DIR")]
    repo: Vec<String>,
}

impl SourceFlags {
    pub fn scope(&self) -> anyhow::Result<Scope> {
        let mut scope = Scope::default();
        for path in &self.kb {
            let is_log = path.is_file() && path.ends_with("data.log");
            scope.sources.push(Source::new(
                SourceKind::Helix,
                if is_log { path.with_file_name(".") } else { path.clone() },
            ));
        }
        scope.sources.extend(self.notes.iter().map(|path| Source::new(SourceKind::Markdown, path)));
        for flag in &self.repo {
            // A folder's own name may hold `=`.
            match flag.split_once('=').filter(|(name, _)| !name.contains('/') && !Path::new(flag).exists()) {
                Some((project, dir)) => {
                    scope.repositories.projects.insert(project.to_owned(), std::path::absolute(dir)?);
                }
                None => scope.repositories.fallback = Some(std::path::absolute(flag)?),
            }
        }
        Ok(scope)
    }
}
