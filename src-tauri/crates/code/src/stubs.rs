//! A file that moved, and left a few lines that pass its callers on.

use helix_bg_text::lexicon::among;
use rustc_hash::FxHashSet;

use super::change::{self, Change, ChangeKind, Respelling};
use super::history::{File, Step};
use super::role;
use super::tree::Tree;

const MOST_STUB_LINES: usize = 8;
const LEAST_MOVED_LINES: usize = 3 * MOST_STUB_LINES;
/// Files whose job is to pass callers on.
const ENTRY_FILES: &str = "lib mod main index __init__ __main__ cli CLAUDE AGENTS GEMINI README";

/// `path` is from the top of the repository.
pub fn check(tree: &Tree, path: &str, step: Step) -> Option<Change> {
    let (then, now) = (tree.history.file(path, step)?, tree.present(path)?);
    let lines = |text: &str| text.lines().filter(|line| !line.trim().is_empty()).count();
    let is_text = role::language(path).is_some() || path.ends_with(".md");
    if then == now || !is_text || among(ENTRY_FILES, role::stem(path)) {
        return None;
    }
    let stub = tree.blobs.text(&now);
    if lines(&stub) > MOST_STUB_LINES {
        return None;
    }
    let versions = &tree.history.files.get(path)?.versions;
    let later = &versions[versions.partition_point(|(from, _)| *from <= step)..];
    let text_at = |step| tree.history.file(path, step).map(|file| tree.blobs.text(&file)).unwrap_or_default();
    let end = later.get(later.partition_point(|(from, _)| lines(&text_at(*from)) > MOST_STUB_LINES))?.0;
    let old = text_at(end - 1);
    let moved: FxHashSet<&str> = old.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    let is_heir = |file: &&File| {
        let holds_most = || {
            let text = tree.blobs.text(file);
            let held: FxHashSet<&str> =
                text.lines().map(str::trim).filter(|line| moved.contains(line)).collect();
            2 * held.len() > moved.len()
        };
        *file.path != *path
            && stub.contains(role::stem(&file.path))
            && tree.present(&file.path).is_some()
            && holds_most()
    };
    let commit = &tree.history.commits[end];
    let heir = &commit.written.iter().filter(|_| lines(&old) >= LEAST_MOVED_LINES).find(is_heir)?.path;
    Some(Change {
        now: Some(heir.to_string()),
        respelling: Some(Respelling::FromRoot(heir.to_string())),
        ..Change::new(path, ChangeKind::Moved, change::hunk(commit, path, change::diff_at(&old, &stub, 0)))
    })
}
