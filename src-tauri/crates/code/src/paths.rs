//! What became of a file, a folder or a glob.
//!
//! Notes spell paths from the root, from a folder below it, or by name alone. So a spelling finds every
//! path that ends with it, and is broken only when it finds none.

use std::collections::BTreeMap;
use std::path::Path;

use globset::GlobBuilder;
use helix_bg_text::lexicon::among;
use helix_bg_text::words::is_compound;
use ignore::gitignore::GitignoreBuilder;

use super::change::{self, Change, ChangeKind, Respelling, Verdict};
use super::history::{History, Step};
use super::role::{self, Language, Role};
use super::tree::Tree;

/// Files of other tools, and of the projects that a tool is used on: a note rarely means this project's.
pub const COMMON_NAMES: &str = "README.md CLAUDE.md AGENTS.md MEMORY.md SKILL.md settings.json settings.local.json mcp.json config.json .env";

pub fn check_path(tree: &Tree, root: &Path, spelled: &str, step: Step) -> Verdict {
    let Some((lead, end)) = split_lead(root, spelled) else { return Verdict::Unknown };
    let history = &tree.history;
    let is_meant = |path: &&str| {
        let is_own = || history.under(path).any(|(_, file)| matches!(file.role, Role::Code | Role::Other));
        let is_folder = || history.file(path, step).is_none();
        // A copy of a library in `vendor/` is not what a note means by the library's address.
        let is_foreign = |path: &str| role::role(&format!("{path}/")) == Role::Foreign;
        history.exists(path, step)
            && (is_foreign(end) || !is_foreign(path))
            && (!spelled.ends_with('/') || is_folder())
            && (*path == end
                || end.contains('/')
                || !among(COMMON_NAMES, end) && (is_own() || role::has_distinct_name(path)))
    };
    let then: Vec<&str> = history.ending_with(end).filter(is_meant).collect();
    if then.is_empty() {
        return Verdict::Unknown;
    }
    let is_present = |path: &str| history.exists(path, history.last());
    // A whole path means that file, not another package's `src/types.ts`.
    let is_whole = end.contains('/') && then.contains(&end) && history.file(end, step).is_some();
    let namesakes =
        || history.ending_with(end).filter(|path| !role::is_archived(path) || role::is_archived(end));
    if then.iter().any(|path| is_present(path)) || !is_whole && namesakes().any(is_present) {
        return Verdict::Intact;
    }
    let then = if is_whole { vec![end] } else { then };
    let Some(mut change) = fate(tree, spelled, &then, step) else { return Verdict::Intact };
    if let (Some(now), [was]) = (&change.now, &then[..]) {
        if namesakes().any(|path| path == now) {
            return Verdict::Intact;
        }
        let is_folder = history.file(now, history.last()).is_none();
        let slash = if is_folder && spelled.ends_with('/') { "/" } else { "" };
        change.respelling = match now.strip_prefix(&was[..was.len() - end.len()]) {
            // What a note says of a folder is not true of the larger one that swallowed it.
            _ if is_folder && history.exists(now, step) => None,
            _ if role::is_archived(now) && !role::is_archived(was) => None,
            Some(below) => Some(Respelling::Name(format!("{lead}{below}{slash}"))),
            None => lead.is_empty().then(|| Respelling::FromRoot(format!("{now}{slash}"))),
        };
    }
    change.into()
}

/// A module, package or script that a note calls by the name of its file or folder.
pub fn check_stem(tree: &Tree, name: &str, step: Step) -> Verdict {
    let history = &tree.history;
    let is_code = |path: &&str| {
        let mut files = history.under(path);
        files.any(|(_, file)| matches!(file.role, Role::Code | Role::Test) && file.at(step).is_some())
    };
    let then: Vec<&str> = history.with_stem(name).filter(is_code).collect();
    if then.is_empty() || tree.has_stem(name) {
        return Verdict::Unknown;
    }
    let Some(mut change) = fate(tree, name, &then, step) else { return Verdict::Unknown };
    if let Some(now) = change.now.take() {
        let stem = role::stem(&now).to_owned();
        let is_distinct = is_compound(&stem) || stem.contains('-');
        change.respelling = is_distinct.then(|| Respelling::Name(stem.clone()));
        change.now = Some(if is_distinct { stem } else { now });
    }
    change.into()
}

pub fn check_glob(tree: &Tree, root: &Path, spelled: &str, step: Step) -> Verdict {
    let Some((_, end)) = split_lead(root, spelled) else { return Verdict::Unknown };
    let (Some(is_match), history) = (matcher(end), &tree.history) else { return Verdict::Unknown };
    let matching: Vec<_> = history.files.iter().filter(|(path, _)| is_match(path)).collect();
    let then = matching.iter().filter(|(_, file)| file.role != Role::Foreign && file.at(step).is_some());
    let then: Vec<&str> = then.map(|(path, _)| &***path).collect();
    if then.is_empty() {
        return Verdict::Unknown;
    }
    if matching.iter().any(|(_, file)| file.at(history.last()).is_some()) {
        return Verdict::Intact;
    }
    let fixed = spelled.split('*').next().and_then(|fixed| fixed.rfind('/')).map_or(0, |at| at + 1);
    if let Verdict::Changed(mut change) = check_path(tree, root, &spelled[..fixed], step)
        && let Some(Respelling::Name(folder) | Respelling::FromRoot(folder)) = &change.respelling
        && folder.ends_with('/')
    {
        let new = format!("{folder}{}", &spelled[fixed..]);
        (change.name, change.now) = (spelled.to_owned(), Some(new.clone()));
        change.respelling = Some(Respelling::Name(new));
        return Verdict::Changed(change);
    }
    let removed = |change: Change| Change::new(spelled, ChangeKind::Removed, change.hunk).into();
    fate(tree, spelled, &then, step).map_or(Verdict::Intact, removed)
}

/// Tells whether a glob, starting in any folder, matches a path or a folder that holds it.
pub fn matcher(glob: &str) -> Option<impl Fn(&str) -> bool + use<>> {
    let glob = format!("**/{}", glob.trim_start_matches("./").trim_matches('/'));
    let glob = GlobBuilder::new(&glob).literal_separator(true).build().ok()?.compile_matcher();
    Some(move |path: &str| {
        glob.is_match(path) || path.match_indices('/').any(|(at, _)| glob.is_match(&path[..at]))
    })
}

/// Splits a spelling into what leads to the repository, such as `../`, and the rest.
pub fn split_lead<'a>(root: &Path, spelled: &'a str) -> Option<(&'a str, &'a str)> {
    let mut end = spelled;
    if spelled.starts_with('/') {
        // The root has its symlinks resolved, and the note's spelling of it may not.
        let is_root = |folder: &&Path| *folder == root || folder.file_name() == root.file_name();
        end = spelled.get(Path::new(spelled).ancestors().filter(is_root).last()?.as_os_str().len() + 1..)?;
    }
    while let Some(rest) = end.strip_prefix("./").or(end.strip_prefix("../")) {
        end = rest;
    }
    let lead = &spelled[..spelled.len() - end.len()];
    Some((lead, end.trim_end_matches('/'))).filter(|(_, end)| !end.is_empty())
}

/// How `paths`, which are all gone, went. `None` if they may still be there outside git.
fn fate(tree: &Tree, name: &str, paths: &[&str], step: Step) -> Option<Change> {
    let history = &tree.history;
    if paths.iter().any(|path| is_outside_git(tree, path)) {
        return None;
    }
    let files = paths.iter().flat_map(|path| history.under(path));
    let (gone, last) = files.filter_map(|(path, file)| Some((file.versions.last()?.0, path))).max()?;
    let commit = &history.commits[gone];
    let now = match paths {
        [path] if history.file(path, step).is_some() => present_path(history, path, gone),
        [path] => present_folder(history, path, step),
        _ => None,
    };
    let hunk = match successor(history, last, gone) {
        Some(next) => change::hunk(commit, last, [('-', &**last), ('+', next)]),
        None => {
            let file = history
                .file(last, gone.saturating_sub(1))
                .filter(|file| role::language(&file.path).is_some());
            let text = file.map_or_else(|| last.to_string(), |file| tree.blobs.text(&file));
            change::hunk(commit, last, change::diff_at(&text, "", 0))
        }
    };
    let kind = match &now {
        None => ChangeKind::Removed,
        Some(now) if role::stem(now) == role::stem(paths[0]) && history.file(paths[0], step).is_none() => {
            ChangeKind::Moved
        }
        Some(now) if role::file_name(now) == role::file_name(paths[0]) || history.exists(now, step) => {
            ChangeKind::Moved
        }
        Some(_) => ChangeKind::Renamed,
    };
    Some(Change { now, ..Change::new(name, kind, hunk) })
}

/// Whether the path is now ignored, or lies behind a symlink or in a submodule.
pub fn is_outside_git(tree: &Tree, path: &str) -> bool {
    let folders = || path.match_indices('/').map(|(at, _)| &path[..=at]);
    let is_folder = !tree.history.files.contains_key(path);
    let ignores = |folder: &str| {
        let file = tree.present(&format!("{folder}.gitignore"))?;
        let mut rules = GitignoreBuilder::new("");
        for line in tree.blobs.text(&file).lines() {
            // git skips a line that it cannot read too.
            let _ = rules.add_line(None, line);
        }
        Some(rules.build().ok()?.matched_path_or_any_parents(&path[folder.len()..], is_folder).is_ignore())
    };
    folders().any(|folder| tree.present(folder.trim_end_matches('/')).is_some())
        || folders().chain([""]).any(|folder| ignores(folder) == Some(true))
}

/// Where the commit that deleted a file put it.
pub fn successor<'a>(history: &'a History, path: &str, step: Step) -> Option<&'a str> {
    let (commit, plain) = (&history.commits[step], module(path));
    let is_new = |path: &str| !history.exists(path, step.saturating_sub(1));
    let twin = commit.written.iter().map(|file| &*file.path).find(|new| module(new) == plain && is_new(new));
    if let Some(new) = twin.or(commit.renamed.get(path).map(|new| &**new)) {
        return Some(new);
    }
    // git does not see a move that also rewrote the file. A name that only one file has does.
    let name = role::file_name(path);
    let mut namesakes = history.with_stem(role::stem(path)).filter(|other| {
        *other != path
            && role::file_name(other) == name
            && (history.exists(other, step) || history.exists(other, step.saturating_sub(1)))
    });
    let (only, more) = (namesakes.next()?, namesakes.next());
    (more.is_none() && !history.exists(only, step.saturating_sub(1))).then_some(only)
}

/// One spelling for `net/tls.js`, `net/tls.ts`, `net/tls/index.ts` and `net.tls.ts`.
pub fn module(path: &str) -> String {
    let (bare, is_source) = match path.rsplit_once('.') {
        Some((bare, _)) if role::language(path).is_some_and(|language| language != Language::Manifest) => {
            (bare, true)
        }
        _ => (path, false),
    };
    let folder = ["/mod", "/index", "/__init__"].iter().find_map(|entry| bare.strip_suffix(entry));
    folder.filter(|_| is_source).unwrap_or(bare).replace(['/', '.', '_', '-'], "").to_lowercase()
}

/// Follows a file through its renames from `step` on.
fn present_path(history: &History, path: &str, mut step: Step) -> Option<String> {
    let mut path = path;
    loop {
        let versions = &history.files.get(path)?.versions;
        let Some((gone, _)) = versions.iter().find(|(from, blob)| *from >= step && blob.is_none()) else {
            return Some(path.to_owned());
        };
        (path, step) = (successor(history, path, *gone)?, gone + 1);
    }
}

/// The folder that most of a folder's files went to, or the one file that took its name.
fn present_folder(history: &History, folder: &str, step: Step) -> Option<String> {
    let files: Vec<_> = history.under(folder).filter(|(_, file)| file.at(step).is_some()).collect();
    let mut votes: BTreeMap<String, usize> = BTreeMap::new();
    for (path, _) in &files {
        let Some(now) = present_path(history, path, step + 1) else { continue };
        if let Some(new) = now.strip_suffix(&path[folder.len()..]) {
            *votes.entry(new.to_owned()).or_default() += 1;
        }
        if role::stem(&now) == role::file_name(folder)
            && now.rsplit_once('/').map(|(parent, _)| parent)
                == folder.rsplit_once('/').map(|(parent, _)| parent)
        {
            return Some(now);
        }
    }
    votes
        .into_iter()
        .max_by_key(|(_, count)| *count)
        .filter(|(_, count)| 2 * count >= files.len())
        .map(|(new, _)| new)
}
