//! Which files a source holds, and their bytes.

use std::collections::HashSet;
use std::fs::File;
use std::io::Read;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Context, Result, ensure};
use ignore::WalkBuilder;

use crate::problem::Problem;
use crate::source::{Source, SourceKind};
use crate::{checkout, hash};

pub const INDEX: &str = "MEMORY.md";
/// What Claude Code loads of the index.
pub const LOADED_LINES: usize = 200;
pub const LOADED_BYTES: usize = 25_000;

pub const LARGEST_FILE_BYTES: u64 = 4 << 20;
/// The largest public Obsidian vaults have about a fifth as many.
const MOST_FILES: usize = 100_000;
/// Bounds the search of a folder that is mostly not notes, such as a home folder named by mistake.
const MOST_ENTRIES: usize = 500_000;

/// Relative to a repository, in the order in which they are preferred for a new entry.
pub const INSTRUCTION_FILES: [&str; 5] =
    ["CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md", "CLAUDE.local.md", ".github/copilot-instructions.md"];
const RULE_FOLDERS: [&str; 2] = [".claude/rules", ".cursor/rules"];
/// Other hidden folders hold tools' own files: `.git`, `.venv`, Obsidian's `.trash`.
const HIDDEN_NOTE_FOLDERS: [&str; 5] = [".serena", ".claude", ".cursor", ".github", ".clinerules"];

/// Paths as they were found, with symlinks unresolved, in order of name.
#[derive(Default)]
pub struct Listing {
    pub files: Vec<PathBuf>,
    /// Files and folders that could not be listed.
    pub failures: Vec<(PathBuf, Problem)>,
}

/// Imported files are not listed, as only their importers name them.
pub fn list(source: &Source) -> Result<Listing> {
    let root = &source.path;
    let unreadable = || format!("{}: cannot be read", root.display());
    if !root.metadata().with_context(unreadable)?.is_dir() {
        return Ok(Listing { files: vec![root.clone()], failures: Vec::new() });
    }
    root.read_dir().with_context(unreadable)?;
    Ok(match source.kind {
        SourceKind::Instructions => instructions(root),
        SourceKind::ClaudeMemory => walk(root, Ignoring::Nothing, MOST_FILES, is_markdown),
        _ if memory_slug(root).is_some() => walk(root, Ignoring::Nothing, MOST_FILES, is_markdown),
        _ => {
            let listing = walk(root, Ignoring::AsGitDoes, MOST_FILES, is_markdown);
            // The user named this folder, though its repository ignores all that is in it.
            if listing.files.is_empty() {
                walk(root, Ignoring::Within, MOST_FILES, is_markdown)
            } else {
                listing
            }
        }
    })
}

/// A value that changes when the source does. It opens no note and runs no git command.
///
/// Searching a whole repository is too dear for a poll, so a nested or imported instruction file
/// counts as changed only with the next commit.
pub fn stamp(source: &Source) -> String {
    let mut files = match source.kind {
        SourceKind::Instructions => top_instructions(&source.path).files,
        _ => list(source).map(|listing| listing.files).unwrap_or_default(),
    };
    files.sort();
    let states = files.iter().map(|path| {
        let state = path.metadata().map(|m| (m.ino(), m.len(), m.ctime(), m.ctime_nsec()));
        format!("{path:?} {:?}", state.ok())
    });
    hash::hex(states.chain(checkout::head_stamp(&source.path)))
}

/// The error does not name the file.
pub fn bytes(path: &Path) -> Result<Vec<u8>> {
    let too_large = "is larger than the limit of 4 MiB for a Markdown file: split it";
    let metadata = path.metadata()?;
    // Opening a named pipe would wait for ever.
    ensure!(metadata.is_file(), "is not a regular file");
    ensure!(metadata.len() <= LARGEST_FILE_BYTES, too_large);
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    File::open(path)?.take(LARGEST_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= LARGEST_FILE_BYTES, too_large);
    Ok(bytes)
}

pub fn is_markdown(path: &Path) -> bool {
    path.extension().is_some_and(|it| ["md", "markdown", "mdc"].iter().any(|e| it.eq_ignore_ascii_case(e)))
}

/// Whether an agent loads the file by its name, as a list of rules.
pub fn is_instructions(path: &Path) -> bool {
    let own = path.file_name().unwrap_or_default();
    INSTRUCTION_FILES
        .iter()
        .filter_map(|file| file.rsplit('/').next())
        .any(|name| own.eq_ignore_ascii_case(name))
        || path.ancestors().any(|folder| RULE_FOLDERS.iter().any(|rules| folder.ends_with(rules)))
}

pub fn has_instructions(folder: &Path) -> bool {
    folder.join(".git").exists() || !top_instructions(folder).files.is_empty()
}

/// Transcripts and daily logs beside a memory index are not notes.
pub fn is_transcripts(folder: &Path) -> bool {
    (folder.ends_with("logs") || folder.ends_with("sessions"))
        && folder.parent().is_some_and(|top| memory_slug(top).is_some() || index_in(top).is_some())
}

/// The slug in `projects/<slug>/memory`.
pub fn memory_slug(memory: &Path) -> Option<&str> {
    let project = memory.parent().filter(|_| memory.ends_with("memory"))?;
    project.parent().filter(|all| all.ends_with("projects"))?;
    project.file_name()?.to_str().filter(|slug| slug.starts_with('-'))
}

/// The memory index of a folder, if it has one.
pub fn index_in(folder: &Path) -> Option<PathBuf> {
    let path = [INDEX, "MEMORY.MD"].map(|name| folder.join(name)).into_iter().find(|path| path.is_file())?;
    // On a file system that ignores case, a note named `memory.md` answers to this name too.
    folder.read_dir().ok()?.flatten().map(|entry| entry.path()).find(|found| *found == path)
}

fn top_instructions(root: &Path) -> Listing {
    let mut listing = Listing::default();
    for folder in ["", ".claude", ".github"] {
        let entries = root.join(folder).read_dir().into_iter().flatten().flatten();
        listing
            .files
            .extend(entries.map(|e| e.path()).filter(|path| is_markdown(path) && is_instructions(path)));
    }
    listing.files.sort();
    for folder in RULE_FOLDERS.map(|rules| root.join(rules)).iter().filter(|folder| folder.is_dir()) {
        let rules = walk(folder, Ignoring::Nothing, MOST_FILES, is_markdown);
        listing.files.extend(rules.files);
        listing.failures.extend(rules.failures);
    }
    listing
}

fn instructions(root: &Path) -> Listing {
    let mut listing = top_instructions(root);
    // A folder outside git, such as the home folder, has no bounds to search within.
    if checkout::root_of(root).is_some() {
        let nested =
            walk(root, Ignoring::AllButOwnCode, MOST_FILES, |p| is_markdown(p) && is_instructions(p));
        let top: HashSet<PathBuf> = listing.files.iter().cloned().collect();
        listing.files.extend(nested.files.into_iter().filter(|path| !top.contains(path)));
    }
    listing
}

#[derive(Clone, Copy, PartialEq)]
enum Ignoring {
    Nothing,
    /// The `.gitignore` files at and below the root.
    Within,
    AsGitDoes,
    /// Also linked folders, vendored code and other repositories.
    AllButOwnCode,
}

fn walk(root: &Path, ignoring: Ignoring, most_files: usize, wanted: fn(&Path) -> bool) -> Listing {
    let with_parents = ignoring != Ignoring::Within && checkout::root_of(root).is_some();
    let own_code = ignoring == Ignoring::AllButOwnCode;
    let (top, entered) = (root.to_owned(), Mutex::new(HashSet::new()));
    let mut walker = WalkBuilder::new(root);
    walker.standard_filters(false).follow_links(!own_code).sort_by_file_name(Ord::cmp);
    if ignoring != Ignoring::Nothing {
        walker.git_ignore(true).git_exclude(true).parents(with_parents).require_git(with_parents);
    }
    walker.filter_entry(move |entry| {
        let (path, name) = (entry.path(), entry.file_name().to_string_lossy());
        if name.starts_with('.') && !HIDDEN_NOTE_FOLDERS.contains(&&*name) {
            return false;
        } else if !entry.file_type().is_some_and(|kind| kind.is_dir()) {
            return true;
        } else if entry.path_is_symlink() {
            // What a link leads to is read once, and never a folder that holds the source itself.
            let Ok(real) = path.canonicalize() else { return false };
            let is_new = entered.lock().is_ok_and(|mut entered| entered.insert(real.clone()));
            return is_new && !real.starts_with(&top) && !top.starts_with(&real);
        }
        let is_foreign = || name == "vendor" || name == "third_party" || path.join(".git").exists();
        !(name == "node_modules"
            || path.ends_with(".claude/worktrees")
            || is_transcripts(path)
            || (own_code && is_foreign()))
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
}
