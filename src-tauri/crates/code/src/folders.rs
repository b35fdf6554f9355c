//! The folders where people keep their code.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

/// Compared without case.
const CODE_FOLDERS: &[&str] = &[
    "code",
    "src",
    "dev",
    "developer",
    "development",
    "projects",
    "project",
    "repos",
    "repositories",
    "git",
    "github",
    "gitlab",
    "work",
    "workspace",
    "workspaces",
    "source",
    "sources",
    "sites",
    "ghq",
    "oss",
    "ideaprojects",
    "pycharmprojects",
    "rustroverprojects",
    "androidstudioprojects",
];
/// macOS asks the user before a program may look inside these.
const GUARDED_FOLDERS: &[&str] =
    &["desktop", "documents", "downloads", "library", "movies", "music", "pictures"];
/// Enough for `~/src/github.com/owner/name`.
const DEEPEST: usize = 3;
/// Bounds the walk of a code folder that holds something else, such as a data set.
const MOST_FOLDERS: usize = 5_000;

/// Folders in the usual code folders that are git repositories. It runs no git command.
pub fn usual_repositories(user_home: &Path) -> Vec<PathBuf> {
    let mut found = Vec::new();
    let mut level = vec![user_home.join("go/src")];
    for folder in subfolders(user_home) {
        let name = folder.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        if is_guarded(&folder, user_home) {
            continue;
        }
        if folder.join(".git").exists() {
            found.push(folder);
        } else if CODE_FOLDERS.contains(&name.as_str()) || ["desktop", "documents"].contains(&name.as_str()) {
            level.push(folder);
        }
    }
    for _ in 0..DEEPEST {
        let inside = level.iter().flat_map(|folder| subfolders(folder)).take(MOST_FOLDERS);
        let (repositories, others): (Vec<_>, _) = inside.partition(|folder| folder.join(".git").exists());
        found.extend(repositories);
        level = others;
    }
    let mut seen = HashSet::new();
    found.retain(|folder| folder.canonicalize().is_ok_and(|real| seen.insert(real)));
    found.sort();
    found
}

/// Whether macOS would ask the user before a program may look at this path.
pub fn is_guarded(path: &Path, user_home: &Path) -> bool {
    let top = path.strip_prefix(user_home).ok().and_then(|below| below.iter().next());
    let is_listed = top.is_some_and(|top| GUARDED_FOLDERS.iter().any(|name| top.eq_ignore_ascii_case(name)));
    cfg!(target_os = "macos") && (is_listed || path.starts_with("/Volumes"))
}

fn subfolders(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let mut folders: Vec<PathBuf> = entries
        .filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."))
        .filter(|entry| entry.file_name() != "node_modules")
        .filter(|entry| {
            entry.file_type().is_ok_and(|kind| kind.is_dir() || kind.is_symlink() && entry.path().is_dir())
        })
        .map(|entry| entry.path())
        .collect();
    folders.sort();
    folders
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn repositories_are_found_in_code_folders_only() {
        let home = tempfile::tempdir().unwrap();
        let wanted = ["Code/shop", "dotfiles", "src/example.org/team/till"];
        let unwanted = ["Code/shop/vendor/inner", "Music/album", ".cache/tool", "src/a/b/c/deep"];
        for folder in wanted.iter().chain(&unwanted) {
            std::fs::create_dir_all(home.path().join(folder).join(".git")).unwrap();
        }
        assert_eq!(usual_repositories(home.path()), wanted.map(|folder| home.path().join(folder)));
    }
}
