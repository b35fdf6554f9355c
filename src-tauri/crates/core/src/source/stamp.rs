//! Tells from file metadata whether a Markdown source has changed.

use std::collections::{BTreeMap, BTreeSet};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::{Source, SourceKind, files};
use crate::{checkout, encoding, hash};

/// Bounds the imports of a file that is full of handles and decorators.
const MOST_IMPORTS: usize = 1000;

/// What it took a search to find, and the state of the source at that time.
struct Searched {
    files: BTreeSet<PathBuf>,
    state: String,
}

static SEARCHED: Mutex<BTreeMap<Source, Searched>> = Mutex::new(BTreeMap::new());

/// A value that changes when a file that is read from the source does. It runs no git command.
///
/// Searching a whole repository is too dear for a poll, so a process searches again only when a known file
/// or git's index has changed. Until then it misses a nested instruction file that is new.
pub fn stamp(source: &Source) -> String {
    let list = || files::list(source).map(|listing| listing.files).unwrap_or_default();
    let is_repository = source.kind == SourceKind::Instructions;
    let near = if is_repository { files::top_instructions(&source.path).files } else { list() };
    let listed = hash::hex(near.iter().map(|path| state(path)).chain(checkout::head_stamp(&source.path)));
    let whole =
        |far: &BTreeSet<PathBuf>| hash::hex(far.iter().map(|path| state(path)).chain([listed.clone()]));
    let index = state(&source.path.join(".git/index"));

    let mut searched = SEARCHED.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(known) = searched.get(source) {
        let stamp = whole(&known.files);
        if known.state == format!("{stamp} {index}") {
            return stamp;
        }
    }
    let all = if is_repository { list() } else { near };
    let files = with_imports(all.into_iter().filter(|path| files::is_instructions(path)).collect());
    let stamp = whole(&files);
    searched.insert(source.clone(), Searched { files, state: format!("{stamp} {index}") });
    stamp
}

fn state(path: &Path) -> String {
    let state = path.metadata().map(|m| (m.ino(), m.len(), m.ctime(), m.ctime_nsec()));
    format!("{path:?} {:?}", state.ok())
}

/// Takes any `@name.md` for an import, there or not: one too many costs a look, and one too few a change.
fn with_imports(mut pending: Vec<PathBuf>) -> BTreeSet<PathBuf> {
    let mut all: BTreeSet<PathBuf> = pending.iter().cloned().collect();
    let (most, home) = (all.len() + MOST_IMPORTS, std::env::home_dir().unwrap_or_default());
    while let Some(file) = pending.pop() {
        let text = encoding::decode(&files::bytes(&file).unwrap_or_default()).replace("\\ ", "\0");
        let file = file.canonicalize().unwrap_or(file);
        for word in text.split('@').skip(1).filter_map(|rest| rest.split_whitespace().next()) {
            let name = word.split(['#', ')', '`']).next().unwrap_or(word).replace('\0', " ");
            let name = name.trim_end_matches(|c: char| !c.is_alphanumeric());
            let path =
                name.strip_prefix("~/").map_or_else(|| file.with_file_name(name), |rest| home.join(rest));
            let path = path.canonicalize().unwrap_or(path);
            if files::is_markdown(&path) && all.len() < most && all.insert(path.clone()) {
                pending.push(path);
            }
        }
    }
    all
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nested_imported_and_staged_files_change_the_stamp() {
        let folder = tempfile::tempdir().unwrap();
        let put = |name: &str, text: &str| {
            let path = folder.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        };
        put(".git/index", "");
        put("CLAUDE.md", "See @docs/style.md.");
        put("web/AGENTS.md", "Tabs.");
        let source = Source::new(SourceKind::Instructions, folder.path());
        let mut last = stamp(&source);
        let mut changes = |files: &[(&str, &str)]| {
            files.iter().for_each(|(name, text)| put(name, text));
            let now = stamp(&source);
            std::mem::replace(&mut last, now) != last
        };
        assert!(!changes(&[("README.md", "No note."), (".git/index", "refreshed")]));
        assert!(changes(&[("web/AGENTS.md", "Spaces.")]));
        assert!(changes(&[("docs/style.md", "@more.md")]));
        assert!(changes(&[("docs/more.md", "Be brief.")]));
        assert!(changes(&[("api/AGENTS.md", "JSON."), (".git/index", "with the new file")]));
        assert!(changes(&[(".claude/skills/ship/SKILL.md", "Ship.")]));
    }
}
