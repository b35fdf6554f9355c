//! Gathers the folders of code that may hold notes, and names each as a project.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use helix_bg_code::{is_guarded, usual_repositories};
use helix_bg_core::checkout;
use helix_bg_core::config::Config;
use helix_bg_core::dirs::Dirs;
use helix_bg_core::purpose::Agent;

use super::slug::{self, Fit, Listings};
use super::{Reason, agents, records};

/// A repository, or a folder outside git in which an agent was used.
#[derive(Debug, Default)]
pub struct Project {
    pub name: String,
    /// The agents that have been used in it.
    pub agents: BTreeSet<Agent>,
    /// The folders in which they keep its memory.
    pub memories: Vec<(Agent, PathBuf)>,
    /// The user named it in the settings.
    pub is_chosen: bool,
}

#[derive(Default)]
pub struct Found {
    /// By folder. The home folder is among them if an agent keeps memory for it.
    pub projects: BTreeMap<PathBuf, Project>,
    /// Claude Code's memory folders that fit no folder of code, or several.
    pub unplaced: BTreeMap<PathBuf, Fit>,
    /// The project that each linked worktree belongs to.
    pub worktrees: BTreeMap<PathBuf, PathBuf>,
    pub skipped: BTreeMap<PathBuf, Reason>,
    /// The one worktree that stands for each bare repository.
    bare: HashMap<PathBuf, PathBuf>,
    home: PathBuf,
}

pub fn find(dirs: &Dirs, config: &Config) -> Found {
    let mut found = Found { home: super::real(&dirs.user), ..Found::default() };
    for folder in config.projects.values().filter_map(|project| project.repository.as_deref()) {
        if let Ok(folder) = dirs.expand(folder).canonicalize() {
            found.projects.entry(folder).or_default().is_chosen = true;
        }
    }
    found.add_claude(dirs);
    for folder in BTreeSet::from_iter(records::of_codex(dirs)) {
        found.add(&folder, Some(Agent::Codex));
    }
    for (own, folder) in records::of_gemini(dirs) {
        let memory = own.join("memory").canonicalize().ok().map(|memory| (Agent::Gemini, memory));
        if let Some(project) = found.add(&folder, Some(Agent::Gemini)) {
            project.memories.extend(memory);
        }
    }
    for folder in usual_repositories(&dirs.user) {
        found.add(&folder, None);
    }
    for folder in found.unplaced.values().flat_map(|fit| &fit.folders) {
        if !found.projects.get(folder).is_some_and(|project| project.is_chosen) {
            found.projects.remove(folder);
            found.skipped.insert(folder.clone(), Reason::Ambiguous);
        }
    }
    found.skipped.retain(|folder, _| !found.projects.contains_key(folder));
    found
}

impl Found {
    fn add_claude(&mut self, dirs: &Dirs) {
        let (records, mut listings) = (records::of_claude(dirs), Listings::default());
        let mut by_slug: HashMap<String, PathBuf> = HashMap::new();
        // Memory is filed under the repository, which for a bare one is no folder that anyone works in.
        for begun in records.iter().filter_map(|(_, begun)| begun.as_deref()) {
            let Some(root) = self.add_folder(begun, Some(Agent::ClaudeCode)) else { continue };
            let common = checkout::git_folders(&root).map(|(_, common)| super::real(&common));
            let names =
                common.iter().flat_map(|common| common.ancestors().take(1 + usize::from(is_hidden(common))));
            for name in names.chain([root.as_path()]) {
                by_slug.entry(slug::key(&slug::of(name)).to_owned()).or_insert_with(|| root.clone());
            }
        }
        for (own, begun) in records {
            let name = own.file_name().unwrap_or_default().to_string_lossy();
            let memory = own.join("memory").canonicalize().ok().filter(|memory| memory.is_dir());
            if memory.is_none() && begun.is_some() {
                continue;
            }
            let begun = begun.and_then(|folder| folder.canonicalize().ok());
            let fit = match by_slug.get(slug::key(&name)).filter(|_| begun.is_none()).cloned().or(begun) {
                Some(folder) => Err(folder),
                None => {
                    Ok(listings.fit(&name, &dirs.user, |it| memory.is_some() || !is_guarded(it, &dirs.user)))
                }
            };
            let folder = match fit {
                Ok(mut fit) if fit.folders.len() == 1 => fit.folders.remove(0),
                Ok(fit) => {
                    self.unplaced.extend(memory.map(|memory| (memory, fit)));
                    continue;
                }
                Err(folder) => folder,
            };
            let Some(memory) = memory else {
                self.add(&folder, Some(Agent::ClaudeCode));
                continue;
            };
            let top = super::repository_of(&folder, dirs).unwrap_or(&folder);
            let project = self.projects.entry(top.to_owned()).or_default();
            project.agents.insert(Agent::ClaudeCode);
            project.memories.push((Agent::ClaudeCode, memory));
        }
        for (folder, project) in &mut self.projects {
            let moved = |name: &str| agents::moved_memory(&folder.join(".claude").join(name), dirs);
            // The settings that a repository shares are not the user's word, so they name no folder outside it.
            let memory = moved("settings.local.json")
                .or_else(|| moved("settings.json").filter(|it| it.starts_with(folder)));
            project
                .memories
                .extend(memory.filter(|_| *folder != self.home).map(|it| (Agent::ClaudeCode, it)));
        }
    }

    fn add(&mut self, folder: &Path, agent: Option<Agent>) -> Option<&mut Project> {
        let top = self.add_folder(folder, agent)?;
        self.projects.get_mut(&top)
    }

    /// Returns the top folder of the project that `folder` is part of.
    fn add_folder(&mut self, folder: &Path, agent: Option<Agent>) -> Option<PathBuf> {
        let is_known =
            || folder.ancestors().any(|above| above != self.home && self.projects.contains_key(above));
        if is_guarded(folder, &self.home) && !is_known() {
            self.skipped.insert(folder.to_owned(), Reason::Guarded);
            return None;
        }
        let Some(folder) = folder.canonicalize().ok().filter(|folder| folder.is_dir()) else {
            self.skipped.insert(folder.to_owned(), Reason::Gone);
            return None;
        };
        let root = checkout::root_of(&folder).filter(|root| !self.home.starts_with(root)).unwrap_or(&folder);
        let top = match self.main_tree(root).filter(|_| !self.projects.contains_key(root)) {
            Some(main) if main != root => {
                self.worktrees.insert(root.to_owned(), main.clone());
                self.skipped.insert(root.to_owned(), Reason::Worktree);
                main
            }
            _ => root.to_owned(),
        };
        self.projects.entry(top.clone()).or_default().agents.extend(agent);
        Some(top)
    }

    /// `None` unless `root` is a linked worktree.
    fn main_tree(&mut self, root: &Path) -> Option<PathBuf> {
        let (_, common) = checkout::git_folders(root).filter(|(own, common)| own != common)?;
        let common = common.canonicalize().ok()?;
        match common.parent().filter(|_| common.ends_with(".git") && common.join("index").exists()) {
            Some(main) => Some(main.to_owned()),
            None => Some(self.bare.entry(common).or_insert_with(|| root.to_owned()).clone()),
        }
    }
}

fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

/// Names each project after its folder, with as many folders above in front as tell it from its namesakes.
///
/// The plain name stays with the one that has memory, or else was chosen: the settings know it by that name.
pub fn name(projects: &mut BTreeMap<PathBuf, Project>) {
    let claim = |project: &Project| (project.has_memory(), project.is_chosen);
    let mut unnamed: Vec<(&PathBuf, &mut Project)> = projects.iter_mut().collect();
    let mut taken = BTreeSet::new();
    for parts in 1.. {
        let mut namesakes: BTreeMap<String, Vec<_>> = BTreeMap::new();
        for (folder, project) in unnamed.drain(..) {
            namesakes.entry(name_of(folder, parts)).or_default().push((folder, project));
        }
        for (name, mut group) in namesakes {
            group.sort_by_key(|(_, project)| claim(project));
            let Some((folder, best)) = group.pop() else { continue };
            let is_tied =
                group.last().is_some_and(|(_, next)| next.has_memory() || claim(next) == claim(best));
            if folder.iter().count() <= parts || (!is_tied && taken.insert(name.clone())) {
                best.name = name;
            } else {
                group.push((folder, best));
            }
            unnamed.extend(group);
        }
        if unnamed.is_empty() {
            break;
        }
    }
}

impl Project {
    pub fn has_memory(&self) -> bool {
        self.memories.iter().any(|(agent, _)| *agent == Agent::ClaudeCode)
    }
}

/// The last parts of a path as a helix topic would spell them.
pub fn name_of(folder: &Path, parts: usize) -> String {
    let last = folder.iter().skip(folder.iter().count().saturating_sub(parts).max(1));
    let words: Vec<String> = last.map(|part| part.to_string_lossy().to_lowercase()).collect();
    words.iter().flat_map(|part| part.split_whitespace()).collect::<Vec<_>>().join("-")
}
