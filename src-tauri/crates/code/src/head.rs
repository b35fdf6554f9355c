//! The commit that notes are checked against.

use anyhow::{Context, Result};
use helix_bg_core::checkout::TRUNKS;

use super::git::Git;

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
