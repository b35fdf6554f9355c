//! Where Claude Code keeps its memory folders, and which folder of code each belongs to.

use std::path::{Path, PathBuf};

use helix_bg_core::dirs::Dirs;
use helix_bg_core::source::{Source, SourceKind, files};
use helix_bg_core::{checkout, encoding, phrase};

/// The memory folders in the usual places, their repositories' instruction files, and the user's own.
pub fn discover(dirs: &Dirs) -> Vec<Source> {
    let mut sources = Vec::new();
    for (folder, slug) in memory_folders(dirs) {
        sources.push(Source::new(SourceKind::ClaudeMemory, folder));
        if let Some([only]) = slug.map(|slug| fitting(&slug, dirs).folders).as_deref()
            && (only.join(".git").exists() || files::has_instructions(only))
        {
            sources.push(Source::new(SourceKind::Instructions, only));
        }
    }
    let personal = [settings_folder(dirs).join("CLAUDE.md"), settings_folder(dirs).join("rules")];
    sources.extend(personal.iter().filter(|p| p.exists()).map(|p| Source::new(SourceKind::Markdown, p)));
    sources.sort();
    sources.dedup();
    sources
}

/// A project's name, and the folders of code that it may be.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Owner {
    pub project: Option<String>,
    pub repositories: Vec<PathBuf>,
}

pub fn owner_of_memory(memory: &Path, dirs: &Dirs) -> Owner {
    let slug = files::memory_slug(memory).map(str::to_owned).or_else(|| {
        let is_it = |folder: &PathBuf| folder.canonicalize().is_ok_and(|real| real == memory);
        memory_folders(dirs).into_iter().find(|(folder, _)| is_it(folder))?.1
    });
    let Some(slug) = slug else { return Owner::default() };
    let fit = fitting(&slug, dirs);
    match &fit.folders[..] {
        [only] => owner_of_folder(only, dirs),
        _ => Owner { project: Some(fit.name), repositories: fit.folders },
    }
}

/// The project of a repository, of a folder inside one, or of a folder that git does not manage.
pub fn owner_of_folder(folder: &Path, dirs: &Dirs) -> Owner {
    let repository = repository_of(folder, dirs);
    let top = repository.unwrap_or(folder);
    let project = (!is_home(top, dirs)).then(|| project_name(top, dirs));
    Owner { project, repositories: repository.map(Path::to_owned).into_iter().collect() }
}

/// A repository of dotfiles in the home folder says nothing about the notes below it.
pub fn repository_of<'a>(path: &'a Path, dirs: &Dirs) -> Option<&'a Path> {
    checkout::root_of(path).filter(|root| !is_home(root, dirs))
}

fn is_home(folder: &Path, dirs: &Dirs) -> bool {
    folder.parent().is_none() || dirs.user.canonicalize().is_ok_and(|home| home == folder)
}

/// The folder's name as a helix topic would spell it, after its parent's if another project has the name.
fn project_name(folder: &Path, dirs: &Dirs) -> String {
    let name = |folder: &Path| {
        let name = folder.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        name.split_whitespace().collect::<Vec<_>>().join("-")
    };
    let (own, ending) = (encode(&folder.to_string_lossy()), encode(&format!("/{}", name(folder))));
    let mut has_namesake = false;
    for slug in slugs(dirs).iter().filter(|slug| slug.to_lowercase().ends_with(&ending)) {
        if !settings_folder(dirs).join("projects").join(slug).join("memory").is_dir() {
            continue;
        }
        let fit = fitting(slug, dirs);
        match &fit.folders[..] {
            [_, _, ..] if *slug == own => return fit.name,
            [other] => has_namesake |= other != folder && name(other) == name(folder),
            _ => {}
        }
    }
    match folder.parent().filter(|_| has_namesake) {
        Some(parent) => format!("{}-{}", name(parent), name(folder)),
        None => name(folder),
    }
}

fn settings_folder(dirs: &Dirs) -> PathBuf {
    let moved = std::env::var_os("CLAUDE_CONFIG_DIR").filter(|value| !value.is_empty());
    moved.and_then(|value| absolute(value.as_ref(), dirs)).unwrap_or_else(|| dirs.user.join(".claude"))
}

fn absolute(path: &Path, dirs: &Dirs) -> Option<PathBuf> {
    path.strip_prefix("~").map_or_else(|_| std::path::absolute(path).ok(), |rest| Some(dirs.user.join(rest)))
}

fn slugs(dirs: &Dirs) -> Vec<String> {
    let entries = std::fs::read_dir(settings_folder(dirs).join("projects")).into_iter().flatten().flatten();
    let mut slugs: Vec<String> = entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    slugs.sort();
    slugs
}

/// Each memory folder with its project's slug. One that the user's settings name serves every project.
fn memory_folders(dirs: &Dirs) -> Vec<(PathBuf, Option<String>)> {
    let settings = settings_folder(dirs);
    let mut found = Vec::from_iter(moved_memory(&settings.join("settings.json"), dirs).map(|f| (f, None)));
    for slug in slugs(dirs) {
        found.push((settings.join("projects").join(&slug).join("memory"), Some(slug.clone())));
        // The settings that a repository shares are not the user's word, so they name no source.
        if let [only] = &fitting(&slug, dirs).folders[..]
            && let Some(folder) = moved_memory(&only.join(".claude/settings.local.json"), dirs)
        {
            found.push((folder, Some(slug)));
        }
    }
    found.retain(|(folder, _)| folder.is_dir());
    found
}

fn moved_memory(settings: &Path, dirs: &Dirs) -> Option<PathBuf> {
    let text = encoding::decode(&files::bytes(settings).ok()?);
    let settings: serde_json::Value = serde_json::from_str(&text).ok()?;
    let folder = Path::new(settings.get("autoMemoryDirectory")?.as_str()?);
    absolute(folder, dirs).filter(|_| folder.is_absolute() || folder.starts_with("~"))
}

struct Fit {
    folders: Vec<PathBuf>,
    /// What to call the project when no folder fits, or several do.
    name: String,
}

/// The folders whose path encodes to `slug`. Only the folders along the way are listed.
fn fitting(slug: &str, dirs: &Dirs) -> Fit {
    // The home folder is a second start, as the one above it often cannot be listed.
    let mut pending = vec![PathBuf::from("/"), dirs.user.clone()];
    let (mut folders, mut visited, mut deepest) = (Vec::new(), Vec::new(), 0);
    let after = |folder: &Path| {
        let rest = slug.strip_prefix(&encode(folder.to_string_lossy().trim_end_matches('/')))?;
        (rest.is_empty() || rest.starts_with('-')).then_some(rest)
    };
    while let Some(folder) = pending.pop() {
        let Some(rest) = after(&folder).filter(|_| folder.is_dir() && !visited.contains(&folder)) else {
            continue;
        };
        if rest.is_empty() {
            folders.push(folder.clone());
        } else {
            deepest = deepest.max(slug.len() - rest.len());
            pending.extend(std::fs::read_dir(&folder).into_iter().flatten().flatten().map(|e| e.path()));
        }
        visited.push(folder);
    }
    if let [first, _, ..] = &folders[..] {
        let shared = first.ancestors().find(|top| folders.iter().all(|folder| folder.starts_with(top)));
        deepest = shared.and_then(after).map_or(0, |rest| slug.len() - rest.len());
    }
    let mut folders: Vec<PathBuf> = folders.iter().filter_map(|folder| folder.canonicalize().ok()).collect();
    folders.sort();
    folders.dedup();
    let name = Some(phrase::slug(&slug[deepest..])).filter(|name| !name.is_empty());
    Fit { folders, name: name.unwrap_or_else(|| phrase::slug(slug)) }
}

/// Claude Code replaces UTF-16 units, so an emoji leaves two hyphens.
fn encode(path: &str) -> String {
    let kept = |unit: u16| u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric).map_or('-', char::from);
    path.encode_utf16().map(kept).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Machine(PathBuf, Dirs, #[expect(dead_code)] tempfile::TempDir);

    fn machine(repositories: &[&str], remembered: &[&str]) -> Machine {
        let scratch = tempfile::tempdir().unwrap();
        let home = scratch.path().canonicalize().unwrap();
        for name in repositories {
            std::fs::create_dir_all(home.join(name).join(".git")).unwrap();
        }
        let machine = Machine(home.clone(), Dirs::under(&home), scratch);
        remembered.iter().for_each(|name| std::fs::create_dir_all(machine.memory(name)).unwrap());
        machine
    }

    impl Machine {
        fn memory(&self, name: &str) -> PathBuf {
            let slug = encode(&self.0.join(name).to_string_lossy());
            settings_folder(&self.1).join("projects").join(slug).join("memory")
        }

        fn owner(&self, name: &str) -> (String, usize) {
            let owner = owner_of_memory(&self.memory(name), &self.1);
            (owner.project.unwrap(), owner.repositories.len())
        }
    }

    #[test]
    fn a_slug_finds_its_repository_wherever_it_is() {
        let machine = machine(&["odd place/Café.App", "odd place/Café.Apple"], &["odd place/Café.App"]);
        assert_eq!(machine.owner("odd place/Café.App"), ("café.app".into(), 1));
    }

    #[test]
    fn every_folder_that_fits_is_offered_under_one_name() {
        let machine = machine(&["t/my app", "t/my_app", "t/my/app"], &["t/my_app"]);
        assert_eq!(machine.owner("t/my_app"), ("my-app".into(), 3));
        assert_eq!(owner_of_folder(&machine.0.join("t/my_app"), &machine.1).project.unwrap(), "my-app");
    }

    #[test]
    fn a_deleted_repository_still_names_its_project() {
        assert_eq!(machine(&["code/other"], &["code/old-app"]).owner("code/old-app"), ("old-app".into(), 0));
    }

    #[test]
    fn namesakes_are_separate_projects() {
        let machine = machine(&["work/api", "play/api"], &["work/api", "play/api"]);
        assert_eq!(machine.owner("work/api"), ("work-api".into(), 1));
        assert_eq!(machine.owner("play/api"), ("play-api".into(), 1));
    }
}
