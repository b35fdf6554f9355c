//! Works out which sources to read, and reads them.

use std::cell::LazyCell;
use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use anyhow::{Result, bail, ensure};
use helix_bg_code as code;
use helix_bg_code::Chosen;
use helix_bg_core::cache::Cache;
use helix_bg_core::config::Config;
use helix_bg_core::dirs::Dirs;
use helix_bg_core::fault::Fault;
use helix_bg_core::note::{Note, Origin};
use helix_bg_core::problem::Problem;
use helix_bg_core::source::{MOST_NOTES, Source, SourceKind};
use helix_bg_sources::{Reading, discovery, format, helix};

use crate::masking::Secrets;
use crate::store::Store;
use crate::views::{Scope, SourceView};
use crate::{identity, source_id};

/// The notes of every source in a scope, with their ids.
#[derive(Default)]
pub struct Library {
    /// Written and machine-made notes: the detectors' input.
    pub notes: Vec<Note>,
    /// Entries that helix-bg added.
    pub insights: Vec<Note>,
    /// The sources that could be read.
    pub sources: Vec<Source>,
    /// Files of those sources that could not.
    pub unread: Vec<PathBuf>,
    /// The user's instruction file for every project, which need not exist yet.
    pub own_rules: Option<Arc<Source>>,
    pub repositories: Chosen,
    pub faults: Vec<Fault>,
    pub problems: Vec<Problem>,
    pub(crate) secrets: OnceLock<Secrets>,
}

impl SourceView {
    pub fn source(&self) -> Source {
        Source { kind: self.kind, path: self.path.clone() }
    }
}

pub(crate) fn sources(dirs: &Dirs, config: &Config) -> Vec<SourceView> {
    let named = |kind, paths: &[PathBuf]| {
        paths.iter().map(|path| (Source::new(kind, dirs.expand(path)), false)).collect()
    };
    let mut all: Vec<(Source, bool)> = named(SourceKind::Helix, &config.sources.helix);
    all.extend::<Vec<_>>(named(SourceKind::Markdown, &config.sources.markdown));
    if config.sources.discover {
        all.extend(format::discover(dirs, config).into_iter().map(|source| (source, true)));
    }
    let (read_only, mut seen) = (read_only(dirs, config), HashSet::new());
    all.retain(|(source, _)| seen.insert(source.file()));
    // The first source to read a file names its project, and a plain folder knows least.
    all.sort_by_key(|(source, _)| source.kind == SourceKind::Markdown);
    let view = |(Source { kind, path }, discovered)| SourceView {
        kind,
        read_only: read_only.iter().any(|root| path.starts_with(root)),
        path,
        discovered,
    };
    all.into_iter().map(view).collect()
}

/// Nothing at or below these is ever written.
pub(crate) fn read_only(dirs: &Dirs, config: &Config) -> Vec<PathBuf> {
    [resolved(dirs, &config.sources.read_only), vec![discovery::rewritten_memory(dirs)]].concat()
}

/// Paths from the configuration, in the form that a source's path has.
pub(crate) fn resolved(dirs: &Dirs, paths: &[PathBuf]) -> Vec<PathBuf> {
    paths.iter().map(|path| dirs.resolve(path)).collect()
}

type Identify<'a> = &'a dyn Fn(&Source, &mut Reading) -> Result<()>;

impl Library {
    /// The notes of a scope, with the ids that `store` knows them by.
    pub(crate) fn identified(dirs: &Dirs, store: &Store, scope: &Scope) -> Result<Self> {
        let identify = |source: &Source, reading: &mut Reading| {
            store.identify(source, &source_id::of(source, reading, dirs, store)?, &mut reading.notes)?;
            if source.kind == SourceKind::Helix {
                identity::keep_order(reading, &store.arrivals(source)?);
            }
            Ok(())
        };
        Self::read(dirs, &Config::load(&dirs.config())?, scope, &Cache::open(&dirs.cache), &identify)
    }

    pub(crate) fn read(
        dirs: &Dirs,
        config: &Config,
        scope: &Scope,
        cache: &Cache,
        identify: Identify,
    ) -> Result<Self> {
        let mut wanted = scope.sources.clone();
        if wanted.is_empty() {
            wanted.extend(sources(dirs, config).iter().map(SourceView::source));
        }
        let mut library = Self { repositories: scope.repositories.clone(), ..Self::default() };
        if scope.sources.is_empty() && config.sources.discover {
            let is_ignored = discovery::ignoring(dirs, config);
            library.own_rules = discovery::own_rules(dirs).filter(|it| !is_ignored(&it.path)).map(Arc::new);
        }
        for (name, project) in &config.projects {
            if let Some(repository) = &project.repository {
                library.repositories.projects.entry(name.clone()).or_insert_with(|| dirs.expand(repository));
            }
        }
        let chosen = library.repositories.clone();
        let repository_names = LazyCell::new(|| {
            let folders = code::usual_repositories(&dirs.user).into_iter().chain(chosen.fallback.clone());
            let names = folders.filter_map(|path| Some(path.file_name()?.to_str()?.to_owned()));
            chosen.projects.keys().cloned().chain(names).collect::<Vec<_>>()
        });
        library.problems.extend(helix::leftovers(
            &dirs.user,
            &wanted,
            &resolved(dirs, &config.sources.ignore),
        ));
        let repositories = &|| repository_names.clone();
        let mut pass = format::Pass { dirs, cache, repositories, seen: HashSet::new() };
        let mut seen_sources = HashSet::new();
        for source in wanted.into_iter().filter(|source| seen_sources.insert(source.file())).map(Arc::new) {
            match format::of(source.kind).read(&source, &mut pass) {
                Ok(reading) if library.notes.len() + reading.notes.len() > MOST_NOTES => {
                    let limit =
                        format!("with this source there are more notes than the limit of {MOST_NOTES}");
                    library.problems.push(Problem::unreadable(&source.file(), limit));
                }
                Ok(mut reading) => {
                    identify(&source, &mut reading)?;
                    library.add(&source, reading);
                }
                Err(error) => {
                    let (file, cause) = (source.file(), format!("{error:#}"));
                    let cause = cause.strip_prefix(&format!("{}: ", file.display())).unwrap_or(&cause);
                    library.problems.push(Problem::unreadable(&file, cause));
                }
            }
        }
        Ok(library)
    }

    pub(crate) fn secrets(&self) -> &Secrets {
        let faulty = self.faults.iter().map(|fault| &fault.lines);
        self.secrets.get_or_init(|| Secrets::of(self.notes.iter().chain(&self.insights).chain(faulty)))
    }

    pub(crate) fn ensure_read(&self) -> Result<()> {
        if self.sources.is_empty() {
            let causes: Vec<String> = self.problems.iter().map(Problem::to_string).collect();
            ensure!(causes.is_empty(), causes.join("\n"));
            bail!("no notes were found. Name some with --kb DIR or --notes PATH, or try `helix-bg demo`.");
        }
        Ok(())
    }

    fn add(&mut self, source: &Source, mut reading: Reading) {
        for (from, to) in reading.links {
            let id = reading.notes[to].id.clone();
            reading.notes[from].links.push(id);
        }
        for note in reading.notes {
            if note.origin == Origin::Insight { self.insights.push(note) } else { self.notes.push(note) }
        }
        let chosen = &mut self.repositories;
        for (project, folders) in reading.repositories {
            match &folders[..] {
                _ if chosen.projects.contains_key(&project) || chosen.fallback.is_some() => {}
                [] => {}
                [only] => {
                    chosen.ambiguous.remove(&project);
                    chosen.projects.insert(project, only.clone());
                }
                _ => drop(chosen.ambiguous.insert(project, folders)),
            }
        }
        self.sources.push(source.clone());
        self.unread.extend(reading.unread);
        self.faults.extend(reading.faults);
        self.problems.extend(reading.problems);
    }
}
