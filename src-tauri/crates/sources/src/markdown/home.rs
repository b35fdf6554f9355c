//! The folder of notes that a file lives in: its project, and the conventions that it follows.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use helix_bg_core::checkout;
use helix_bg_core::dirs::Dirs;
use helix_bg_core::phrase;
use helix_bg_core::purpose::Agent;
use helix_bg_core::secrets::mask;
use helix_bg_core::source::{Source, SourceKind, files};

use crate::discovery::{self, Owner, Survey};

#[derive(Debug)]
pub struct Home {
    /// Topics are named from here.
    pub base: PathBuf,
    pub convention: Convention,
    pub owner: Owner,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Convention {
    /// `MEMORY.md` and one file per memory, linked with `[[name]]`.
    Memory,
    Instructions,
    /// Linked with `mem:name`.
    Serena,
    /// An Obsidian vault, linked with `[[name]]`.
    Vault,
    Plain,
}

/// One source may hold several homes, such as a folder of repositories that each have memories.
pub struct Homes {
    survey: Arc<Survey>,
    pub top: Rc<Home>,
    by_folder: HashMap<PathBuf, Rc<Home>>,
}

impl Homes {
    pub fn new(source: &Source, dirs: &Dirs) -> Self {
        let survey = discovery::latest(dirs);
        let is_file = source.path.is_file() || (files::is_markdown(&source.path) && !source.path.exists());
        let base = source.path.parent().filter(|_| is_file).unwrap_or(&source.path);
        let home = |convention, owner| Home { base: base.to_owned(), convention, owner };
        let top = match source.kind {
            SourceKind::Instructions => home(Convention::Instructions, survey.owner_of_folder(base)),
            SourceKind::ClaudeMemory => {
                home(Convention::Memory, survey.owner_of_memory(base).unwrap_or_default())
            }
            _ if base.starts_with(discovery::rewritten_memory(dirs)) => {
                home(Convention::Plain, Owner { agent: Some(Agent::Codex), ..Owner::default() })
            }
            _ if let Some(owner) = survey.given_owner(&source.path) => home(convention(base), owner),
            // An agent's own folder is often a repository of dotfiles, and is no project.
            _ if is_personal(&source.path, dirs) && survey.owner_of_memory(base).is_none() => {
                special(base, &survey).unwrap_or_else(|| home(convention(base), Owner::default()))
            }
            _ => special(base, &survey).unwrap_or_else(|| home(convention(base), enclosing(base, &survey))),
        };
        Self { survey, top: Rc::new(top), by_folder: HashMap::new() }
    }

    pub fn of(&mut self, file: &Path) -> Rc<Home> {
        let is_nested = |folder: &&Path| folder.starts_with(&self.top.base) && **folder != self.top.base;
        let may_nest = !matches!(self.top.convention, Convention::Instructions | Convention::Memory);
        let Some(folder) = file.parent().filter(is_nested).filter(|_| may_nest) else {
            return self.top.clone();
        };
        if let Some(home) = self.by_folder.get(folder) {
            return home.clone();
        }
        let home = special(folder, &self.survey).map_or_else(|| self.of(folder), Rc::new);
        self.by_folder.insert(folder.to_owned(), home.clone());
        home
    }
}

impl Home {
    /// Small files share their folder's topic, so that a topic is a group of notes.
    pub fn topic(&self, file: &Path, is_whole: bool, heading: Option<&str>) -> String {
        let folders = file.parent().and_then(|parent| parent.strip_prefix(&self.base).ok());
        let folders = folders.into_iter().flatten().map(|folder| folder.to_string_lossy());
        let mut parts: Vec<String> =
            folders.filter(|f| !f.starts_with('.')).map(|f| phrase::slug(&mask(&f))).collect();
        parts.retain(|part| !part.is_empty());
        if !is_whole || parts.is_empty() {
            // Every skill's file has the same name.
            let named =
                file.parent().filter(|_| parts.is_empty() && file.ends_with(files::SKILL)).unwrap_or(file);
            let stem = phrase::slug(&mask(&named.file_stem().unwrap_or_default().to_string_lossy()));
            parts.push(if stem.is_empty() { "notes".to_owned() } else { stem });
        }
        parts.extend(heading.map(short_name).filter(|name| !name.is_empty()));
        self.owner.project.iter().cloned().chain(parts).collect::<Vec<_>>().join("/")
    }

    /// Its `MEMORY.md`, which need not exist yet.
    pub fn index(&self) -> PathBuf {
        files::index_in(&self.base).unwrap_or_else(|| self.base.join(files::INDEX))
    }

    /// The parts of a topic below the project.
    pub fn parts(&self, topic: &str) -> Vec<String> {
        let own = self.owner.project.as_ref().and_then(|project| topic.strip_prefix(&format!("{project}/")));
        own.unwrap_or(topic).split('/').map(short_name).filter(|part| !part.is_empty()).collect()
    }
}

/// A heading or a headline as a topic or file name. A secret is masked before it loses its shape.
pub fn short_name(title: &str) -> String {
    phrase::slug(&phrase::shorten(&mask(title), 56))
}

fn is_personal(path: &Path, dirs: &Dirs) -> bool {
    let folders = discovery::AGENTS.map(|agent| discovery::settings_folder(agent, dirs).canonicalize());
    folders.iter().flatten().any(|folder| path.starts_with(folder))
        && !path.iter().any(|part| part == "worktrees")
}

fn special(folder: &Path, survey: &Survey) -> Option<Home> {
    let above = |levels| folder.ancestors().nth(levels).map(|top| survey.owner_of_folder(top));
    let (convention, owner) = if let Some(owner) = survey.owner_of_memory(folder) {
        (Convention::Memory, owner)
    } else if folder.ends_with(".serena/memories") {
        (Convention::Serena, above(2)?)
    } else if folder.ends_with("memory-bank") {
        (Convention::Plain, above(1)?)
    } else if folder.join(".git").exists()
        || (folder.ends_with("memory") && files::index_in(folder).is_some())
    {
        (convention(folder), enclosing(folder, survey))
    } else {
        return None;
    };
    Some(Home { base: folder.to_owned(), convention, owner })
}

fn convention(folder: &Path) -> Convention {
    if files::index_in(folder).is_some() && !folder.join("CLAUDE.md").exists() {
        Convention::Memory
    } else if folder.ancestors().any(|top| top.join(".obsidian").is_dir()) {
        Convention::Vault
    } else {
        Convention::Plain
    }
}

fn enclosing(folder: &Path, survey: &Survey) -> Owner {
    checkout::root_of(folder).map(|root| survey.owner_of_folder(root)).unwrap_or_default()
}
