//! Finds the notes of every agent and project, unasked. It opens no note and runs no git command.

mod agents;
pub mod carried;
mod projects;
pub(crate) mod records;
pub(crate) mod slug;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use helix_bg_core::checkout;
use helix_bg_core::config::Config;
use helix_bg_core::dirs::Dirs;
use helix_bg_core::purpose::Agent;
use helix_bg_core::source::{Source, SourceKind, file_stamp, files};
use serde::Serialize;

pub(crate) use agents::entries;
pub use agents::{AGENTS, instruction_file, own_rules, rewritten_memory, settings_folder};
pub use projects::Project;

/// What is on this machine.
#[derive(Default)]
pub struct Survey {
    /// The Markdown sources to read.
    pub sources: Vec<Source>,
    pub skipped: Vec<Skipped>,
    /// By top folder.
    pub projects: BTreeMap<PathBuf, Project>,
    /// Repositories that hold nothing for an agent yet.
    pub(crate) without_notes: Vec<PathBuf>,
    /// Memory folders whose folder of code is gone, with the folder that it was in.
    pub(crate) stranded: HashMap<PathBuf, PathBuf>,
    /// Whose each memory folder is, and each folder of code that has no entry in `projects`.
    owners: HashMap<PathBuf, Owner>,
    worktrees: BTreeMap<PathBuf, PathBuf>,
    /// The names of the folders that have memory.
    remembered: BTreeSet<String>,
    /// The Markdown sources that the settings give to a project.
    given: HashMap<PathBuf, String>,
    home: PathBuf,
    /// The stamp of the settings that it was taken with.
    settings: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Skipped {
    pub path: PathBuf,
    pub reason: Reason,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, ts_rs::TS)]
#[serde(rename_all = "kebab-case")]
#[ts(rename = "SkipReason")]
pub enum Reason {
    Guarded,
    Ambiguous,
    Ignored,
    Worktree,
    Empty,
    Gone,
}

/// A project's name, and the folders of code that it may be.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Owner {
    pub project: Option<String>,
    pub repositories: Vec<PathBuf>,
    /// The agent that keeps this memory.
    pub agent: Option<Agent>,
}

/// A project's name depends on all the others, so each source that is read looks it up here.
static LATEST: Mutex<Option<Arc<Survey>>> = Mutex::new(None);

pub fn survey(dirs: &Dirs, config: &Config) -> Arc<Survey> {
    let survey = Arc::new(Survey::take(dirs, config));
    *LATEST.lock().unwrap_or_else(PoisonError::into_inner) = Some(survey.clone());
    survey
}

/// The last survey that this process took, unless the settings have changed since.
pub(crate) fn latest(dirs: &Dirs) -> Arc<Survey> {
    let latest = LATEST.lock().unwrap_or_else(PoisonError::into_inner).clone();
    let latest = latest.filter(|it| it.home == real(&dirs.user) && it.settings == file_stamp(&dirs.config()));
    latest.unwrap_or_else(|| survey(dirs, &Config::load(&dirs.config()).unwrap_or_default()))
}

/// The Markdown sources in the usual places.
pub fn discover(dirs: &Dirs) -> Vec<Source> {
    survey(dirs, &Config::default()).sources.clone()
}

/// Whether the user has asked to leave a discovered file or folder alone.
pub fn ignoring(dirs: &Dirs, config: &Config) -> impl Fn(&Path) -> bool + use<> {
    let home = real(&dirs.user);
    let ignored: BTreeSet<PathBuf> = config.sources.ignore.iter().map(|it| dirs.resolve(it)).collect();
    // Release 0.1 could find the home folder as one source among others.
    move |path| path.ancestors().any(|above| above != home && ignored.contains(above))
}

impl Survey {
    fn take(dirs: &Dirs, config: &Config) -> Self {
        let mut found = projects::find(dirs, config);
        let (home, is_ignored) = (real(&dirs.user), ignoring(dirs, config));
        let markdown = |path: &PathBuf| Source::new(SourceKind::Markdown, path);
        let memory_source = |agent: Agent, path: &Path| match agent {
            Agent::ClaudeCode => Source::new(SourceKind::ClaudeMemory, path),
            _ => Source::new(SourceKind::Markdown, path),
        };
        let mut survey = Self { home: home.clone(), settings: file_stamp(&dirs.config()), ..Self::default() };
        for (name, project) in &config.projects {
            survey.given.extend(project.notes.iter().map(|path| (dirs.resolve(path), name.clone())));
        }
        let mut sources: Vec<Source> = agents::personal(dirs).iter().map(markdown).collect();

        let settings = settings_folder(Agent::ClaudeCode, dirs).join("settings.json");
        let mut shared =
            Vec::from_iter(agents::moved_memory(&settings, dirs).map(|it| (Agent::ClaudeCode, it)));
        let mut within: HashMap<PathBuf, Vec<Source>> = HashMap::new();
        found.projects.retain(|folder, project| {
            if home.starts_with(folder) {
                shared.append(&mut project.memories);
                return false;
            }
            let is_used = !project.agents.is_empty();
            let own = (files::has_instructions(folder) || (is_used && folder.join(".git").exists()))
                .then(|| Source::new(SourceKind::Instructions, folder));
            let own: Vec<Source> =
                own.into_iter().chain(agents::memories_in(folder).iter().map(markdown)).collect();
            if own.is_empty() && project.memories.is_empty() && !project.is_chosen {
                found.skipped.insert(folder.clone(), Reason::Empty);
                survey.without_notes.push(folder.clone());
                return false;
            }
            within.insert(folder.clone(), own);
            true
        });
        for (agent, memory) in shared {
            sources.push(memory_source(agent, &memory));
            survey.owners.insert(memory, Owner { agent: Some(agent), ..Owner::default() });
        }
        projects::name(&mut found.projects);

        for (memory, fit) in found.unplaced {
            let owner = Owner { project: Some(fit.name.clone()), repositories: fit.folders, agent: None };
            for folder in &owner.repositories {
                survey
                    .owners
                    .insert(folder.clone(), Owner { repositories: vec![folder.clone()], ..owner.clone() });
                found.projects.entry(folder.clone()).and_modify(|chosen| chosen.name.clone_from(&fit.name));
            }
            if config.ignores_project(&fit.name) {
                found.skipped.insert(memory.clone(), Reason::Ignored);
            } else {
                sources.push(Source::new(SourceKind::ClaudeMemory, &memory));
            }
            // Elsewhere it may be another machine's, or on a disk that is not plugged in.
            if owner.repositories.is_empty() && real(&fit.within).starts_with(&home) {
                survey.stranded.insert(memory.clone(), real(&fit.within));
            }
            survey.owners.insert(memory, Owner { agent: Some(Agent::ClaudeCode), ..owner });
        }
        (survey.projects, survey.worktrees) = (found.projects, found.worktrees);

        let mut above = BTreeSet::new();
        for (folder, project) in &survey.projects {
            for (agent, memory) in &project.memories {
                survey
                    .owners
                    .insert(memory.clone(), Owner { agent: Some(*agent), ..survey.owner_of_folder(folder) });
            }
            survey.remembered.extend(project.has_memory().then(|| projects::name_of(folder, 1)));
            if config.ignores_project(&project.name) {
                found.skipped.insert(folder.clone(), Reason::Ignored);
                continue;
            }
            sources.extend(project.memories.iter().map(|(agent, memory)| memory_source(*agent, memory)));
            sources.extend(within.remove(folder).into_iter().flatten());
            above.extend(folder.ancestors().skip(1).take_while(|it| it.starts_with(&home) && *it != home));
        }
        // Claude Code also loads what it finds on the way up.
        let above = above.into_iter().filter(|folder| !survey.projects.contains_key(*folder));
        let above = above.map(|folder| instruction_file(Agent::ClaudeCode, folder));
        sources.extend(above.filter(|file| file.is_file()).map(|file| markdown(&file)));

        sources.sort();
        sources.dedup();
        let (ignored, sources): (Vec<_>, _) =
            sources.into_iter().partition(|source| is_ignored(&source.path));
        found.skipped.extend(ignored.into_iter().map(|source| (source.path, Reason::Ignored)));
        survey.skipped = found.skipped.into_iter().map(|(path, reason)| Skipped { path, reason }).collect();
        Self { sources, ..survey }
    }

    /// `None` unless the settings say whose notes this source holds. They name its repository too.
    pub(crate) fn given_owner(&self, source: &Path) -> Option<Owner> {
        self.given.get(source).map(|name| Owner { project: Some(name.clone()), ..Owner::default() })
    }

    /// The project of each folder in which an agent keeps its memory.
    pub fn memories(&self) -> BTreeMap<PathBuf, String> {
        let memories = self.owners.iter().filter(|(_, owner)| owner.agent.is_some());
        memories.filter_map(|(path, owner)| Some((path.clone(), owner.project.clone()?))).collect()
    }

    /// `None` unless an agent keeps its memory there.
    pub(crate) fn owner_of_memory(&self, memory: &Path) -> Option<Owner> {
        self.owners.get(memory).filter(|owner| owner.agent.is_some()).cloned().or_else(|| {
            let fit = slug::Listings::default().fit(files::memory_slug(memory)?, &self.home, |_| true);
            let owner = match &fit.folders[..] {
                [only] => self.owner_of_folder(only),
                _ => Owner { project: Some(fit.name), repositories: fit.folders, agent: None },
            };
            Some(Owner { agent: Some(Agent::ClaudeCode), ..owner })
        })
    }

    /// The project of a repository, of a folder inside one, or of a folder that git does not manage.
    pub(crate) fn owner_of_folder(&self, folder: &Path) -> Owner {
        let repository = checkout::root_of(folder).filter(|root| !self.home.starts_with(root));
        let top = repository.unwrap_or(folder);
        let known = self.owners.get(top).and_then(|owner| owner.project.clone());
        let known = self.projects.get(top).map(|project| project.name.clone()).or(known);
        let name =
            || projects::name_of(top, 1 + usize::from(self.remembered.contains(&projects::name_of(top, 1))));
        let project = (!self.home.starts_with(top)).then(|| known.unwrap_or_else(name));
        Owner { project, repositories: repository.map(Path::to_owned).into_iter().collect(), agent: None }
    }

    /// The top folder and the name of the project that work in `folder` is work on.
    pub fn project_at(&self, folder: &Path) -> (PathBuf, Option<String>) {
        let is_guarded = helix_bg_code::is_guarded(folder, &self.home);
        let folder = if is_guarded { folder.to_owned() } else { real(folder) };
        let known = |above: &&Path| self.projects.contains_key(*above) || self.worktrees.contains_key(*above);
        let root = (!is_guarded).then(|| checkout::root_of(&folder)).flatten();
        let top = root.filter(|root| !self.home.starts_with(root)).or(folder.ancestors().find(known));
        let top = top.unwrap_or(&folder);
        let top = self.worktrees.get(top).map_or(top, PathBuf::as_path);
        let name = match self.projects.get(top) {
            Some(project) => Some(project.name.clone()),
            None if is_guarded => Some(projects::name_of(top, 1)),
            None => self.owner_of_folder(top).project,
        };
        (top.to_owned(), name)
    }
}

impl Reason {
    pub fn explanation(self) -> &'static str {
        match self {
            Self::Guarded => {
                "macOS asks before it may be read; name it as a project's repository in the settings"
            }
            Self::Ambiguous => {
                "one memory folder fits several; name the project's repository in the settings"
            }
            Self::Ignored => "left out in the settings",
            Self::Worktree => "a worktree of a repository that is read",
            Self::Empty => "nothing there is for an agent",
            Self::Gone => "an agent was used there, but it is gone",
        }
    }
}

/// A repository of dotfiles in the home folder says nothing about the notes below it.
pub(crate) fn repository_of<'a>(path: &'a Path, dirs: &Dirs) -> Option<&'a Path> {
    checkout::root_of(path).filter(|root| !real(&dirs.user).starts_with(root))
}

fn real(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}
