//! What the files of a git checkout say, with no git command run.

use std::fs::read_to_string;
use std::path::{Path, PathBuf};

use crate::hash;

/// Names of long-lived branches, in the order in which one is taken for the default.
pub const TRUNKS: [&str; 5] = ["main", "master", "trunk", "develop", "dev"];

/// The top folder of the working tree that holds `path`.
pub fn root_of(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| folder.join(".git").exists())
}

/// git's folder for a working tree, and the one that it shares with the repository's other worktrees.
pub fn git_folders(root: &Path) -> Option<(PathBuf, PathBuf)> {
    let mut own = root.join(".git");
    if let Some(pointer) = read(&own) {
        own = root.join(pointer.strip_prefix("gitdir:")?.trim());
    }
    let common = read(&own.join("commondir")).map_or(own.clone(), |path| own.join(path.trim()));
    Some((own, common))
}

fn read(path: &Path) -> Option<String> {
    path.is_file().then(|| read_to_string(path).ok()).flatten()
}

/// A value that changes when the commit that notes are checked against does.
pub fn head_stamp(repository: &Path) -> Option<String> {
    let (own, common) = git_folders(root_of(repository)?)?;
    let head = read(&own.join("HEAD"))?;
    let remote_head = read(&common.join("refs/remotes/origin/HEAD")).unwrap_or_default();
    let packed = read(&common.join("packed-refs")).unwrap_or_default();
    let resolve = |name: String| {
        let loose = read(&common.join(&name)).map(|id| id.trim().to_owned());
        loose.or_else(|| packed.lines().find_map(|line| Some(line.strip_suffix(&name)?.trim().to_owned())))
    };

    let named =
        [head.strip_prefix("ref: refs/heads/"), remote_head.strip_prefix("ref: refs/remotes/origin/")];
    let branches = named.into_iter().flatten().map(str::trim).chain(TRUNKS);
    let names =
        branches.flat_map(|name| [format!("refs/heads/{name}"), format!("refs/remotes/origin/{name}")]);
    let tables = [&own, &common].map(|folder| read(&folder.join("reftable/tables.list")));
    Some(hash::hex(names.map(resolve).chain(tables).flatten().chain([head.clone()])))
}
