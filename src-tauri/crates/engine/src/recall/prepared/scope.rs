//! Which projects a folder belongs to.

use std::path::{Path, PathBuf};

use helix_bg_core::checkout;
use helix_bg_core::phrase::is_same_name;

use super::{Prepared, Project};

/// The notes that bear on work in one folder.
pub struct Scope {
    /// The top of its checkout.
    pub top: PathBuf,
    /// `None` is the common pool, where that is about this very repository.
    pub(super) projects: Vec<Option<String>>,
    /// The common pool is about no repository in particular.
    pub(super) shares_pool: bool,
}

impl Prepared {
    /// `folder` is absolute, with its symlinks resolved.
    pub fn scope(&self, folder: &Path) -> Scope {
        let top = checkout::root_of(folder);
        let main = top.and_then(main_checkout);
        let holds = |root: &&PathBuf| folder.starts_with(root) || main.as_ref() == Some(root);
        let roots = self.projects.iter().filter_map(|project| project.root.as_ref());
        let root = roots.filter(holds).max_by_key(|root| root.as_os_str().len());
        let top = top.or(root.map(PathBuf::as_path)).unwrap_or(folder);
        let name = main.as_deref().unwrap_or(top).file_name().unwrap_or_default().to_string_lossy();
        let belongs = |project: &Project| match (&project.root, root) {
            (Some(own), Some(root)) => own == root,
            _ => project.name.as_ref().is_some_and(|project| is_same_name(&name, project)),
        };
        self.scope_where(top, belongs)
    }

    /// The scope of a project by its name, if there is one.
    pub fn scope_named(&self, name: &str) -> Option<Scope> {
        let is_it = |project: &Project| project.name.as_ref().is_some_and(|own| is_same_name(own, name));
        self.projects.iter().any(is_it).then(|| self.scope_where(Path::new(name), is_it))
    }

    pub fn project_names(&self) -> impl Iterator<Item = &str> {
        self.projects.iter().filter_map(|project| project.name.as_deref())
    }

    fn scope_where(&self, top: &Path, belongs: impl Fn(&Project) -> bool) -> Scope {
        let is_loose_pool = |project: &Project| project.name.is_none() && project.root.is_none();
        let projects = self.projects.iter().filter(|project| belongs(project));
        Scope {
            top: top.to_owned(),
            projects: projects.map(|project| project.name.clone()).collect(),
            shares_pool: self.projects.iter().any(is_loose_pool),
        }
    }
}

impl Scope {
    pub fn project(&self) -> Option<&str> {
        self.projects.iter().find_map(Option::as_deref)
    }

    pub(super) fn owns(&self, project: &Option<String>) -> bool {
        self.projects.contains(project)
    }

    pub(super) fn includes(&self, project: &Option<String>) -> bool {
        self.owns(project) || (self.shares_pool && project.is_none())
    }
}

/// For a linked worktree, whose `.git` is a file that names `<main>/.git/worktrees/<name>`.
fn main_checkout(top: &Path) -> Option<PathBuf> {
    let pointer = std::fs::read_to_string(top.join(".git")).ok()?;
    let (main, _) = pointer.strip_prefix("gitdir:")?.trim().split_once("/.git/worktrees/")?;
    top.join(main).canonicalize().ok()
}
