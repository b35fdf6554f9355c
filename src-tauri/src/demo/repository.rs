//! Builds a git repository from a history file.
//!
//! Within a commit, `>> path` appends the lines below it to a file, `-- path` removes a file, and
//! `~~ path` replaces the text on the next line with that on the line after, where `\n` is a line end.

use std::collections::BTreeMap;
use std::fmt::Write as _;
use std::io::{Seek, Write as _};
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};

use super::script::Step;

pub fn build(folder: &Path, commits: &[Step]) -> Result<()> {
    let mut stream = tempfile::tempfile()?;
    stream.write_all(fast_import(commits)?.as_bytes())?;
    stream.rewind()?;
    std::fs::create_dir_all(folder.parent().context("it has no parent folder")?)?;
    // This fails on a folder that exists, whose files the reset below would overwrite.
    std::fs::create_dir(folder)?;
    git(folder, &["init", "--quiet", "--template=", "--initial-branch=main"], Stdio::null())?;
    git(folder, &["fast-import", "--quiet"], stream.into())?;
    git(folder, &["reset", "--quiet", "--hard"], Stdio::null())
}

/// The whole history as input for `git fast-import`.
fn fast_import(commits: &[Step]) -> Result<String> {
    let (mut files, mut stream) = (BTreeMap::new(), String::new());
    for commit in commits {
        change(&mut files, &commit.lines).with_context(|| commit.title.to_owned())?;
        writeln!(stream, "commit refs/heads/main")?;
        writeln!(stream, "committer Demo <demo@example.invalid> {} +0000", commit.when.as_second())?;
        writeln!(stream, "data {}\n{}\ndeleteall", commit.title.len(), commit.title)?;
        for (path, text) in &files {
            writeln!(stream, "M 100644 inline {path}\ndata {}\n{text}", text.len())?;
        }
    }
    Ok(stream)
}

fn change<'a>(files: &mut BTreeMap<&'a str, String>, lines: &[&'a str]) -> Result<()> {
    let opens = |line: &str| [">> ", "-- ", "~~ "].iter().any(|sign| line.starts_with(sign));
    for edit in lines.chunk_by(|_, next| !opens(next)) {
        match (edit[0].split_once(' '), &edit[1..]) {
            (Some((">>", path)), added) => *files.entry(path).or_default() += &(added.join("\n") + "\n"),
            (Some(("--", path)), []) => ensure!(files.remove(path).is_some(), "{path} does not exist"),
            (Some(("~~", path)), [old, new]) => {
                let (old, new) = (old.replace("\\n", "\n"), new.replace("\\n", "\n"));
                let text = files.get_mut(path).filter(|text| text.contains(&old));
                let text = text.with_context(|| format!("{path} lacks the text to replace"))?;
                *text = text.replace(&old, &new);
            }
            _ => bail!("bad edit: {}", edit[0]),
        }
    }
    Ok(())
}

fn git(folder: &Path, arguments: &[&str], input: Stdio) -> Result<()> {
    let mut command = Command::new(helix_bg_engine::git_program()?);
    // An inherited GIT_DIR would aim these commands at one of the user's own repositories.
    for (name, _) in std::env::vars_os().filter(|(name, _)| name.as_encoded_bytes().starts_with(b"GIT_")) {
        command.env_remove(name);
    }
    command.env("GIT_CONFIG_GLOBAL", "/dev/null").env("GIT_CONFIG_NOSYSTEM", "1");
    let output =
        command.args(arguments).current_dir(folder).stdin(input).output().context("cannot run git")?;
    ensure!(
        output.status.success(),
        "git {}: {}",
        arguments[0],
        String::from_utf8_lossy(&output.stderr).trim()
    );
    Ok(())
}
