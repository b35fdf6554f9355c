//! The commits that a repository began with, which every clone of it shares.

use std::path::Path;

use crate::git::Git;

/// Far more than the projects that one user makes from a template.
const MOST_COMMITS: usize = 64;

/// The oldest commits of the checked-out line, oldest first. Empty if git cannot say.
pub fn first_commits(folder: &Path) -> Vec<String> {
    let list = |git: Git| git.text(&["rev-list", "--first-parent", "--reverse", "HEAD", "--"]).ok();
    let listed = Git::containing(folder).and_then(list).unwrap_or_default();
    listed.lines().take(MOST_COMMITS).map(str::to_owned).collect()
}
