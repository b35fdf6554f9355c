//! Searches a folder for notes, within bounds.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use ignore::WalkBuilder;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::files::{self, Listing};
use crate::problem::Problem;
use crate::{checkout, encoding};

/// Bounds the search of a folder that is mostly not notes, such as a home folder named by mistake.
const MOST_ENTRIES: usize = 500_000;
/// Other hidden folders hold tools' own files: `.git`, `.venv`, Obsidian's `.trash`.
const HIDDEN_NOTE_FOLDERS: [&str; 7] =
    [".serena", ".claude", ".cursor", ".github", ".clinerules", ".jules", ".agents"];

#[derive(Clone, Copy, PartialEq)]
pub enum Ignoring {
    Nothing,
    /// The `.gitignore` files at and below the root.
    Within,
    AsGitDoes,
    /// Also linked folders, vendored code and other repositories.
    AllButOwnCode,
}

pub fn walk(root: &Path, ignoring: Ignoring, most_files: usize, wanted: fn(&Path) -> bool) -> Listing {
    let own_code = ignoring == Ignoring::AllButOwnCode;
    let (top, entered) = (root.to_owned(), Mutex::new(HashSet::new()));
    let may_enter = move |entry: &ignore::DirEntry| {
        let path = entry.path();
        if entry.path_is_symlink() {
            // What a link leads to is read once, and never a folder that holds the source itself.
            let Ok(real) = path.canonicalize() else { return false };
            let is_new = entered.lock().is_ok_and(|mut entered| entered.insert(real.clone()));
            return is_new && !real.starts_with(&top) && !top.starts_with(&real);
        }
        !is_passed_over(path, own_code)
    };
    let ignores = (ignoring != Ignoring::Nothing).then(|| Mutex::new(Ignores::at(root, ignoring)));
    let mut walker = WalkBuilder::new(root);
    walker.standard_filters(false).follow_links(!own_code).sort_by_file_name(Ord::cmp);
    walker.filter_entry(move |entry| {
        let path = entry.path();
        let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
        if is_hidden(path) {
            return false;
        }
        let admits = |ignores: &Mutex<Ignores>| ignores.lock().is_ok_and(|mut it| it.admit(path, is_folder));
        ((!is_folder && !wanted(path)) || ignores.as_ref().is_none_or(admits))
            && (!is_folder || may_enter(entry))
    });

    let mut listing = Listing::default();
    for (count, entry) in walker.build().enumerate() {
        match entry {
            Ok(entry) if entry.file_type().is_some_and(|kind| kind.is_dir()) => {}
            Ok(entry) => listing.files.extend(Some(entry.into_path()).filter(|path| wanted(path))),
            Err(error) => listing.failures.extend(failure(&error, wanted)),
        }
        if listing.files.len() > most_files || count > MOST_ENTRIES {
            listing.files.truncate(most_files);
            let message = format!(
                "holds more than the limit of {most_files} Markdown files, or {MOST_ENTRIES} files in all, \
                 and the rest are not read: name a smaller folder"
            );
            listing.failures.push((root.to_owned(), Problem::unreadable(root, message)));
            break;
        }
    }
    listing
}

/// Whether a walk from `root` would come to a file, going by names and not by ignore rules.
pub fn reaches(root: &Path, file: &Path, own_code: bool) -> bool {
    let mut way = file.ancestors().take_while(|path| *path != root);
    !way.any(|path| is_hidden(path) || is_passed_over(path, own_code))
}

fn is_hidden(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with('.') && !HIDDEN_NOTE_FOLDERS.contains(&&*name)
}

fn is_passed_over(folder: &Path, own_code: bool) -> bool {
    let name = folder.file_name().unwrap_or_default();
    let is_foreign = || name == "vendor" || name == "third_party" || folder.join(".git").exists();
    name == "node_modules"
        || folder.ends_with(".claude/worktrees")
        || files::is_transcripts(folder)
        || (own_code && is_foreign())
}

/// The ignore rules of the folders above the entry at hand, outermost first. The walker would read them
/// itself, but waits for ever on one that is a named pipe.
struct Ignores(Vec<Rules>);

struct Rules {
    folder: PathBuf,
    patterns: Gitignore,
    /// The rules above a repository do not reach into it.
    is_repository: bool,
}

impl Ignores {
    fn at(root: &Path, ignoring: Ignoring) -> Self {
        let top = checkout::root_of(root).filter(|_| ignoring != Ignoring::Within).unwrap_or(root);
        let folders: Vec<&Path> = root.ancestors().take_while(|folder| folder.starts_with(top)).collect();
        Self(folders.into_iter().rev().map(Rules::of).collect())
    }

    /// Entries must come depth first.
    fn admit(&mut self, path: &Path, is_folder: bool) -> bool {
        while self.0.pop_if(|rules| !path.starts_with(&rules.folder)).is_some() {}
        let inner = &self.0[self.0.iter().rposition(|rules| rules.is_repository).unwrap_or(0)..];
        let mut matches = inner.iter().rev().map(|rules| rules.patterns.matched(path, is_folder));
        let is_ignored = matches.find(|it| !it.is_none()).is_some_and(|it| it.is_ignore());
        if is_folder && !is_ignored {
            self.0.push(Rules::of(path));
        }
        !is_ignored
    }
}

impl Rules {
    fn of(folder: &Path) -> Self {
        let (mut patterns, is_repository) = (GitignoreBuilder::new(folder), folder.join(".git").exists());
        for name in is_repository.then_some(".git/info/exclude").into_iter().chain([".gitignore"]) {
            for line in encoding::decode(&files::bytes(&folder.join(name)).unwrap_or_default()).lines() {
                // git, too, passes over a pattern that it cannot read.
                let _ = patterns.add_line(None, line);
            }
        }
        let patterns = patterns.build().unwrap_or_else(|_| Gitignore::empty());
        Self { folder: folder.to_owned(), patterns, is_repository }
    }
}

/// A loop, or a dead link to what is no note, loses nothing.
fn failure(error: &ignore::Error, wanted: fn(&Path) -> bool) -> Option<(PathBuf, Problem)> {
    match error {
        ignore::Error::WithDepth { err, .. } => failure(err, wanted),
        ignore::Error::WithPath { path, err } => {
            let is_hidden = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
            let cause = err.io_error().filter(|_| !is_hidden && (wanted(path) || path.is_dir()))?;
            Some((path.clone(), Problem::unreadable(path, format_args!("cannot be read: {}", cause.kind()))))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::files::is_markdown;
    use super::*;

    #[test]
    fn the_limit_on_files_is_named() {
        let folder = tempfile::tempdir().unwrap();
        (0..4).for_each(|i| std::fs::write(folder.path().join(format!("{i}.md")), "x").unwrap());
        assert!(walk(folder.path(), Ignoring::Nothing, 4, is_markdown).failures.is_empty());
        let listing = walk(folder.path(), Ignoring::Nothing, 3, is_markdown);
        assert_eq!(listing.files.len(), 3);
        assert!(listing.failures[0].1.message.contains("limit of 3 Markdown files"));
    }

    #[test]
    fn the_nearest_ignore_file_decides_and_a_pipe_is_not_opened() {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in [
            (".git/info/exclude", "mine.md"),
            (".gitignore", "draft*"),
            ("notes/a/.gitignore", "!draft-kept.md\nplain.md"),
            ("notes/a/draft-kept.md", ""),
            ("notes/a/plain.md", ""),
            ("notes/b/draft.md", ""),
            ("notes/b/mine.md", ""),
            ("notes/b/plain.md", ""),
        ] {
            let path = folder.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        let notes = folder.path().join("notes");
        assert!(
            std::process::Command::new("mkfifo").arg(notes.join("b/.gitignore")).status().unwrap().success()
        );
        let found = walk(&notes, Ignoring::AsGitDoes, 9, is_markdown).files;
        assert_eq!(found, ["a/draft-kept.md", "b/plain.md"].map(|name| notes.join(name)));
    }
}
