//! Finds the repository that a project's notes are about.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use helix_bg_core::cache::Cache;
use helix_bg_core::checkout::root_of;
use helix_bg_core::note::Note;
use helix_bg_core::phrase::slug;
use helix_bg_core::source::SourceKind;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::folders::usual_repositories;
use super::git::Git;
use super::history::{self, History, MOST_COMMITS};
use super::reference::{self, Reference};
use super::{head, paths, role};

const SPACE: &str = "code-cited-files-1";
/// Enough cited files to tell one repository from another.
const MOST_FILES: usize = 200;
/// Notes also cite other projects' files and examples, so one in this many is enough.
const CITED_PER_FOUND: usize = 4;

/// Repositories that the user or a source has named.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Chosen {
    pub projects: BTreeMap<String, PathBuf>,
    /// Serves every note that has no other.
    pub fallback: Option<PathBuf>,
    /// Projects whose code is not checked until the user has picked one of these folders.
    pub ambiguous: BTreeMap<String, Vec<PathBuf>>,
}

/// Where a project's code was found.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Repository {
    /// `None` is the common pool.
    pub project: Option<String>,
    pub path: Option<PathBuf>,
    /// It was named, not found.
    pub chosen: bool,
    /// Folders that might be it, when `path` is `None`.
    pub candidates: Vec<PathBuf>,
}

pub struct Locator<'a> {
    chosen: &'a Chosen,
    user_home: &'a Path,
    cache: &'a Cache,
    /// By the slug of their names.
    usual: OnceCell<BTreeMap<String, Vec<PathBuf>>>,
}

impl<'a> Locator<'a> {
    pub fn new(chosen: &'a Chosen, user_home: &'a Path, cache: &'a Cache) -> Self {
        Self { chosen, user_home, cache, usual: OnceCell::new() }
    }

    pub fn repository(&self, project: Option<&String>, notes: &[&Note]) -> Repository {
        let unknown =
            Repository { project: project.cloned(), path: None, chosen: false, candidates: Vec::new() };
        let named = |path: &PathBuf| Repository { path: Some(path.clone()), chosen: true, ..unknown.clone() };
        let fallback = self.chosen.fallback.as_ref().map(named);
        let Some(project) = project else { return fallback.unwrap_or(unknown) };
        if let Some(path) = self.chosen.projects.get(project) {
            return named(path);
        }
        if let Some(candidates) = self.chosen.ambiguous.get(project) {
            return fallback.unwrap_or(Repository { candidates: candidates.clone(), ..unknown });
        }
        let name = slug(project);
        let mut votes: BTreeMap<PathBuf, usize> = BTreeMap::new();
        notes.iter().filter_map(|note| named_by(note)).for_each(|root| *votes.entry(root).or_default() += 1);
        if let Some((root, _)) = votes.iter().max_by_key(|(root, count)| (name_of(root) == name, **count)) {
            return Repository { path: Some(root.clone()), ..unknown };
        }

        let usual = self.usual.get_or_init(|| {
            let mut named: BTreeMap<String, Vec<PathBuf>> = BTreeMap::new();
            for folder in usual_repositories(self.user_home) {
                named.entry(name_of(&folder)).or_default().push(folder);
            }
            named
        });
        let candidates = usual.get(&name).cloned().unwrap_or_default();
        let files = if candidates.is_empty() { BTreeSet::new() } else { cited_files(notes) };
        let score =
            |folder: &PathBuf| (self.count_found(folder, &files, notes), folder.join(".git").is_dir());
        let mut ranked: Vec<_> = candidates.iter().map(|folder| (score(folder), folder)).collect();
        ranked.sort_by_key(|(score, _)| std::cmp::Reverse(*score));
        let best = ranked.first().filter(|(best, _)| {
            let is_confirmed = best.0 * CITED_PER_FOUND >= files.len() && (best.0 > 0 || fallback.is_none());
            is_confirmed && ranked.get(1).is_none_or(|(next, _)| next < best)
        });
        match best {
            Some((_, folder)) => Repository { path: Some((*folder).clone()), ..unknown },
            None => fallback.unwrap_or(Repository { candidates: candidates.clone(), ..unknown }),
        }
    }

    /// How many of the files a repository has had since the notes were written: they may be gone by now.
    fn count_found(&self, folder: &Path, files: &BTreeSet<String>, notes: &[&Note]) -> usize {
        let count = || {
            let git = Git::containing(folder).filter(|_| !files.is_empty())?;
            let tip = head::settled_commit(&git).ok()??;
            let key = helix_bg_core::hash::of([&tip].into_iter().chain(files));
            self.cache.get(SPACE, &key).or_else(|| {
                let mut commits = history::list_commits(&git, &tip, MOST_COMMITS).ok()?;
                let oldest = notes.iter().filter_map(|note| note.last_written()).min();
                let first = oldest.and_then(|time| history::step_at(&commits, time)).unwrap_or(0);
                let history = History::read(&git, commits.split_off(first)).ok()?;
                let ends = files.iter().filter_map(|file| paths::split_lead(folder, file));
                let count = ends.filter(|(_, end)| history.ending_with(end).next().is_some()).count();
                self.cache.put(SPACE, &key, &count);
                Some(count)
            })
        };
        count().unwrap_or(0)
    }
}

/// The repository whose instruction file holds the note, or that its absolute `[source:]` path is in.
pub fn named_by(note: &Note) -> Option<PathBuf> {
    let own = (note.source.kind == SourceKind::Instructions).then_some(note.source.path.as_path());
    let cited = note.cites.iter().map(Path::new).filter(|path| path.is_absolute());
    own.into_iter().chain(cited).find_map(|path| root_of(path)?.canonicalize().ok())
}

fn name_of(folder: &Path) -> String {
    slug(&folder.file_name().unwrap_or_default().to_string_lossy())
}

fn cited_files(notes: &[&Note]) -> BTreeSet<String> {
    let mentions = notes.iter().rev().flat_map(|note| reference::mentions(&note.text, &note.cites));
    let files = mentions.filter_map(|mention| match mention.reference {
        Reference::Path(path)
            if role::language(&path).is_some() && (mention.cite.is_some() || path.contains('/')) =>
        {
            Some(path)
        }
        _ => None,
    });
    files.take(MOST_FILES).collect()
}
