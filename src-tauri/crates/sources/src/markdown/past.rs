//! A source's files as git had them at some time.

use std::collections::{BTreeMap, HashSet, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, ensure};
use helix_bg_code::git::Git;
use helix_bg_core::dirs::Dirs;
use helix_bg_core::encoding;
use helix_bg_core::note::{Note, Origin};
use helix_bg_core::source::files::{self, LARGEST_FILE_BYTES};
use helix_bg_core::source::{MOST_NOTES, Source};
use jiff::Timestamp;

use super::document::Document;
use super::home::Homes;
use super::shelf::{File, MOST_HOPS};
use super::{dates, read};

#[derive(Default)]
pub struct Past {
    /// They have no ids, and each is dated by the last commit of its file.
    pub notes: Vec<Note>,
    /// The files that git answers for: those that it had then, and those that it has now.
    pub tracked: HashSet<PathBuf>,
}

/// The notes in the last commit of the checked-out branch that is not after `when`. Outside git there are none.
pub fn read_past(source: &Arc<Source>, when: Timestamp, dirs: &Dirs) -> Result<Past> {
    let Some(git) = Git::containing(&source.path) else { return Ok(Past::default()) };
    let Some(head) = last_commit(&git, &[])? else { return Ok(Past::default()) };
    let mut past = Past { notes: Vec::new(), tracked: tree(&git, &head)?.into_keys().collect() };
    let Some(commit) = last_commit(&git, &[&format!("--min-age={}", when.as_second().max(0))])? else {
        let is_shallow = git.text(&["rev-parse", "--is-shallow-repository"])?.trim() == "true";
        ensure!(!is_shallow, "this clone is shallow, and its history does not go back that far");
        return Ok(past);
    };
    let blobs = tree(&git, &commit)?;
    let listed =
        blobs.keys().filter(|path| path.starts_with(&source.path) && files::would_list(source, path));
    // Whether a file is rules decides how it is cut, so the rules and their imports come first.
    let (rules, others): (Vec<_>, Vec<_>) = listed.cloned().partition(|path| files::is_instructions(path));
    let mut rules: VecDeque<_> = rules.into_iter().map(|path| (path, Some(0))).collect();
    let mut others = others.into_iter().map(|path| (path, None));

    let (mut homes, mut objects, mut seen) = (Homes::new(source, dirs), git.objects()?, HashSet::new());
    let folder = homes.top.base.strip_prefix(git.root()).unwrap_or(Path::new("")).to_owned();
    let commits = dates::last_commits(&git, &commit, &folder).unwrap_or_default();
    while let Some((path, hops)) = rules.pop_front().or_else(|| others.next()) {
        let Some(blob) = blobs.get(&path).filter(|_| seen.insert(path.clone())) else { continue };
        let bytes = objects.read(blob, LARGEST_FILE_BYTES + 1)?;
        let text = encoding::decode(&bytes);
        if bytes.len() as u64 > LARGEST_FILE_BYTES || text.contains('\0') {
            continue;
        }
        let name = path.strip_prefix(git.root()).unwrap_or(&path).to_string_lossy();
        let created = commits.get(&*name).and_then(|&second| Timestamp::from_second(second).ok());
        let file = File {
            document: Document::parse(&path, text, hops.is_some()),
            home: homes.of(&path),
            found: path.clone(),
            path,
            is_rules: hops.is_some(),
            is_pinned: false,
            digest: String::new(),
            guess: None,
        };
        if let Some(hops) = hops.filter(|&hops| hops < MOST_HOPS) {
            let imports = file.imports().filter(|link| link.names_a_note());
            rules.extend(imports.map(|link| (file.imported(link, dirs), Some(hops + 1))));
        }
        let Document { pieces, insights, .. } = &file.document;
        for (pieces, origin) in [(pieces, Origin::Written), (insights, Origin::Insight)] {
            past.notes.extend(pieces.iter().map(|it| Note {
                created,
                origin,
                ..read::note(source, &file, it)
            }));
        }
        ensure!(past.notes.len() <= MOST_NOTES, "it then held more notes than the limit of {MOST_NOTES}");
    }
    past.tracked.extend(blobs.into_keys());
    Ok(past)
}

fn last_commit(git: &Git, limits: &[&str]) -> Result<Option<String>> {
    let options = ["rev-list", "-1", "--first-parent", "--ignore-missing"];
    Ok(git.text(&[&options, limits, &["HEAD", "--"]].concat())?.lines().next().map(str::to_owned))
}

/// The id of each regular file of a commit that could hold notes.
fn tree(git: &Git, commit: &str) -> Result<BTreeMap<PathBuf, String>> {
    let entry = |line: &str| {
        let (about, name) = line.split_once('\t')?;
        let (id, path) = (about.strip_prefix("100")?.rsplit(' ').next()?, Path::new(name));
        (files::is_markdown(path) || files::is_instructions(path))
            .then(|| (git.root().join(path), id.to_owned()))
    };
    Ok(git.text(&["ls-tree", "-r", "-z", commit])?.split('\0').filter_map(entry).collect())
}
