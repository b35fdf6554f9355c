//! How each kind of source is found and read, and whether it can be written.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};
use helix_bg_core::cache::Cache;
use helix_bg_core::config::Config;
use helix_bg_core::dirs::Dirs;
use helix_bg_core::source::{Source, SourceKind};

use crate::part::Writer;
use crate::{Reading, discovery, helix, markdown};

pub trait Format {
    /// The sources of this format that are in their usual places.
    fn discover(&self, dirs: &Dirs, config: &Config) -> Vec<Source>;

    /// Fails only if nothing of the source can be read.
    fn read(&self, source: &Arc<Source>, pass: &mut Pass) -> Result<Reading>;

    /// `None` for a format that is only ever read.
    fn writer(&self) -> Option<Open> {
        None
    }
}

/// Unless `writing`, the writer takes no lock and can only plan.
pub type Open = fn(source: &Arc<Source>, dirs: &Dirs, writing: bool) -> Result<Writer>;

/// What the readings of one pass share.
pub struct Pass<'a> {
    pub dirs: &'a Dirs,
    pub cache: &'a Cache,
    /// The names of the user's repositories, which are dear to look for.
    pub repositories: &'a dyn Fn() -> Vec<String>,
    /// The real files that have been read, as two sources may hold one.
    pub seen: HashSet<PathBuf>,
}

/// There is no default, so a new kind of source has no writer until it is given one.
pub fn of(kind: SourceKind) -> &'static dyn Format {
    match kind {
        SourceKind::Helix => &Helix,
        SourceKind::Markdown | SourceKind::ClaudeMemory | SourceKind::Instructions => &Markdown,
    }
}

/// Fails for a source that is only ever read.
pub fn open(source: &Arc<Source>, dirs: &Dirs, writing: bool) -> Result<Writer> {
    let refusal = || format!("{}: this kind of source is only read", source.path.display());
    of(source.kind).writer().with_context(refusal)?(source, dirs, writing)
}

/// The sources of every format that are in their usual places.
pub fn discover(dirs: &Dirs, config: &Config) -> Vec<Source> {
    [&Helix as &dyn Format, &Markdown].iter().flat_map(|format| format.discover(dirs, config)).collect()
}

struct Helix;

impl Format for Helix {
    fn discover(&self, dirs: &Dirs, config: &Config) -> Vec<Source> {
        let is_ignored = discovery::ignoring(dirs, config);
        helix::discover(&dirs.user).into_iter().filter(|source| !is_ignored(&source.path)).collect()
    }

    fn read(&self, source: &Arc<Source>, pass: &mut Pass) -> Result<Reading> {
        helix::read(source, pass.repositories)
    }

    fn writer(&self) -> Option<Open> {
        Some(|source, _, writing| {
            if writing { helix::Writer::open(source) } else { helix::Writer::for_preview(source) }
                .map(Writer::Helix)
        })
    }
}

struct Markdown;

impl Format for Markdown {
    fn discover(&self, dirs: &Dirs, config: &Config) -> Vec<Source> {
        discovery::survey(dirs, config).sources.clone()
    }

    fn read(&self, source: &Arc<Source>, pass: &mut Pass) -> Result<Reading> {
        markdown::read(source, &mut pass.seen, pass.dirs, pass.cache)
    }

    fn writer(&self) -> Option<Open> {
        Some(|source, dirs, _| markdown::Writer::open(source, dirs).map(Writer::Markdown))
    }
}
