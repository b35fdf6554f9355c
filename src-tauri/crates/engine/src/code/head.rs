//! The commit that notes are checked against.

use std::fs::read_to_string;
use std::path::Path;

use anyhow::{Context, Result};

use super::git::{Git, root_of};
use crate::hash;

/// Names of long-lived branches, in the order in which one is taken for the default.
const TRUNKS: [&str; 5] = ["main", "master", "trunk", "develop", "dev"];

/// A value that changes when the commit that notes are checked against does. It runs no git command.
pub fn head_stamp(repository: &Path) -> Option<String> {
    let read = |path: &Path| path.is_file().then(|| read_to_string(path).ok()).flatten();
    let root = root_of(repository)?;
    let mut own = root.join(".git");
    if let Some(pointer) = read(&own) {
        own = root.join(pointer.strip_prefix("gitdir:")?.trim());
    }
    let common = read(&own.join("commondir")).map_or(own.clone(), |path| own.join(path.trim()));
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

/// The tip of the checked-out branch if it is long-lived, else that of the default branch: work in
/// progress outdates no note. A detached checkout counts as far as it follows the default branch.
///
/// `None` is a repository with no commit yet.
pub(super) fn settled_commit(git: &Git) -> Result<Option<String>> {
    let format = "--format=%(refname) %(objectname) %(symref) %(HEAD)";
    let listing = git.text(&["for-each-ref", format, "refs/heads", "refs/remotes/origin"])?;
    let refs: Vec<Vec<&str>> = listing.lines().map(|line| line.splitn(4, ' ').collect()).collect();
    let refs: Vec<&[&str; 4]> = refs.iter().filter_map(|fields| fields.first_chunk()).collect();
    let named = |name: String| refs.iter().find(|fields| fields[0] == name);
    let remote_default = named("refs/remotes/origin/HEAD".to_owned())
        .and_then(|fields| fields[2].strip_prefix("refs/remotes/origin/"));
    let trunks: Vec<_> = (remote_default.into_iter().chain(TRUNKS))
        .flat_map(|name| [format!("refs/heads/{name}"), format!("refs/remotes/origin/{name}")])
        .filter_map(named)
        .collect();
    if let Some(current) = refs.iter().find(|fields| fields[3] == "*") {
        let branch = if trunks.contains(&current) { current } else { trunks.first().unwrap_or(&current) };
        return Ok(Some(branch[1].to_owned()));
    }
    let arguments = ["merge-base", "HEAD"].into_iter().chain(trunks.iter().map(|fields| fields[1]));
    match git.text(&arguments.collect::<Vec<_>>()) {
        Ok(shared) => Ok(Some(shared.trim().to_owned())),
        Err(_) => checked_out_commit(git),
    }
}

pub(super) fn checked_out_commit(git: &Git) -> Result<Option<String>> {
    let listed = git.text(&["rev-list", "--max-count=1", "--ignore-missing", "HEAD", "--"]);
    Ok(listed.context("its HEAD cannot be read")?.lines().next().map(str::to_owned))
}
