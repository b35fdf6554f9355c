//! Which parts of a repository have changed most of late.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use helix_bg_core::cache::Cache;
use helix_bg_text::lexicon::among;
use helix_bg_text::words::is_compound;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::blobs::Blobs;
use super::git::Git;
use super::history::{self, History};
use super::outline::Kind;
use super::role::{self, Language, Role};
use super::symbols;
use super::tree::Tree;

const SPACE: &str = "code-activity-2";
/// "Recent" is counted back from the last commit.
pub const RECENT_DAYS: i64 = 60;
const MOST_COMMITS: usize = 300;
/// A commit that touches more files, such as a reformatting, says nothing about any of them.
const MOST_FILES_A_COMMIT: usize = 40;
const MOST_AREAS: usize = 6;
/// How many of an area's files are parsed for the names that a note could know it by.
const MOST_PARSED_FILES: usize = 12;
/// Folders that name no part of a product.
const PLAIN_FOLDERS: &str = "src source sources lib app main java pkg internal cmd scripts bin";
/// Files that change whenever anything is added beside them.
const INDEX_FILES: &str = "lib mod main index __init__";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Activity {
    pub last_commit: Timestamp,
    pub commits: usize,
    /// The busiest first.
    pub areas: Vec<Area>,
    /// Of the names asked about, those that the repository defines.
    pub defined: BTreeSet<String>,
}

/// A folder, or a file whose folder has no telling name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Area {
    pub path: String,
    pub commits: usize,
    /// The subjects of its last commits, newest first.
    pub subjects: Vec<String>,
    /// The names of its files, and of what they define.
    pub names: BTreeSet<String>,
}

pub fn activity(git: &Git, tip: &str, asked: &BTreeSet<&str>, cache: &Cache) -> Result<Activity> {
    let key = helix_bg_core::hash::of([tip].iter().chain(asked));
    if let Some(activity) = cache.get(SPACE, &key) {
        return Ok(activity);
    }
    let mut commits = history::list_commits(git, tip, MOST_COMMITS + 1)?;
    let last_commit = commits.last().map(|commit| commit.time).unwrap_or_default();
    let since = last_commit.checked_sub(SignedDuration::from_hours(24 * RECENT_DAYS))?;
    let first = history::step_at(&commits, since).unwrap_or(0);
    let tree = Tree::new(History::read(git, commits.split_off(first))?, Blobs::new(git, cache));

    let mut areas: BTreeMap<&str, (Area, Vec<&str>)> = BTreeMap::new();
    for commit in
        tree.history.commits.iter().rev().filter(|commit| commit.written.len() <= MOST_FILES_A_COMMIT)
    {
        let mut touched = BTreeSet::new();
        for path in commit.written.iter().map(|file| &*file.path).filter(|path| is_product(&tree, path)) {
            let (area, files) = areas.entry(area_of(path)).or_default();
            if !files.contains(&path) {
                files.push(path);
            }
            if touched.insert(area_of(path)) {
                area.commits += 1;
                area.subjects.extend((area.commits <= 3).then(|| commit.subject.clone()));
            }
        }
    }
    let mut busiest: Vec<_> = areas.into_iter().collect();
    busiest.sort_by_key(|(_, (area, _))| std::cmp::Reverse(area.commits));
    let named = |(path, (area, files)): (&str, (Area, Vec<&str>))| {
        let parsed = files.iter().take(MOST_PARSED_FILES).filter_map(|path| tree.present(path));
        let sites = parsed
            .flat_map(|file| tree.sites(&file, |found| matches!(found.kind, Kind::Function | Kind::Type)));
        let stems = tree.history.under(path).map(|(file, _)| role::stem(file).to_owned());
        let names = sites.map(|site| site.definition.name).chain(stems).filter(|name| is_compound(name));
        Area { path: path.to_owned(), names: names.collect(), ..area }
    };
    let activity = Activity {
        last_commit,
        commits: tree.history.last(),
        areas: busiest.into_iter().take(MOST_AREAS).map(named).collect(),
        defined: asked
            .iter()
            .filter(|name| symbols::is_defined(&tree, name))
            .map(|&name| name.to_owned())
            .collect(),
    };
    if tree.blobs.failures() == 0 {
        cache.put(SPACE, &key, &activity);
    }
    Ok(activity)
}

fn is_product(tree: &Tree, path: &str) -> bool {
    role::role(path) == Role::Code
        && role::language(path) != Some(Language::Manifest)
        && !path.starts_with('.')
        && !among(INDEX_FILES, role::stem(area_of(path)))
        && tree.present(path).is_some()
}

fn area_of(path: &str) -> &str {
    let folder = path.rsplit_once('/').map(|(folder, _)| folder);
    folder.filter(|folder| !among(PLAIN_FOLDERS, &role::file_name(folder).to_lowercase())).unwrap_or(path)
}
