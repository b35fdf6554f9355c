//! ONNX Runtime, out of Microsoft's wheel. pip fetches it, so the user's index and proxy settings apply.

use std::fs::{File, OpenOptions};
use std::io::{self, Seek};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, anyhow, bail};

use super::{Arrived, Cancelled, TICK};
use crate::manifest::{Build, MANIFEST};
use crate::verify;

/// An app that was started from the Finder has neither of Homebrew's folders on its `PATH`.
const PIPS: [&[&str]; 5] = [
    &["python3", "-m", "pip"],
    &["pip3"],
    &["pip"],
    &["/opt/homebrew/bin/python3", "-m", "pip"],
    &["/usr/local/bin/python3", "-m", "pip"],
];

/// Writes the library to `target`. A wheel that the user has put in `folder` saves the download.
pub fn extract_library(build: &Build, folder: &Path, target: &Path, arrived: Arrived) -> Result<()> {
    let scratch = tempfile::tempdir_in(folder).context("cannot write to its folder")?;
    let mut wheel = folder.join(build.wheel.name());
    if verify::matches(&wheel, &build.wheel).is_err() {
        let by_hand = format!("Or put {} in {} and fetch again", build.wheel.name(), folder.display());
        let advise = |error: anyhow::Error| {
            if error.is::<Cancelled>() { error } else { anyhow!("{error:#}. {by_hand}") }
        };
        download(build, scratch.path(), arrived).map_err(advise)?;
        wheel = scratch.path().join(build.wheel.name());
        verify::matches(&wheel, &build.wheel).map_err(|fault| anyhow!("pip's wheel {fault}. {by_hand}"))?;
    }
    let mut archive = zip::ZipArchive::new(File::open(wheel)?)?;
    let mut file = OpenOptions::new().write(true).create(true).truncate(true).mode(0o600).open(target)?;
    io::copy(&mut archive.by_name(&build.library.path)?, &mut file).context("cannot unpack it")?;
    Ok(())
}

fn download(build: &Build, scratch: &Path, arrived: Arrived) -> Result<()> {
    let pip = |words: &[&str]| {
        let mut command = Command::new(words[0]);
        // `python3 -m` would run a `pip.py` in the current folder.
        command.args(&words[1..]).current_dir(scratch).stdin(Stdio::null());
        command
    };
    let works = |words: &&[&str]| pip(words).arg("--version").output().is_ok_and(|run| run.status.success());
    let Some(words) = PIPS.into_iter().find(works) else {
        bail!("it is fetched with pip, which is not installed: install python3-pip, or Python on a Mac");
    };
    let package = &MANIFEST.runtime;
    let mut errors = tempfile::tempfile_in(scratch)?;
    let mut run = pip(words)
        .args(["download", &format!("{}=={}", package.name, package.version)])
        .args(["--no-deps", "--only-binary=:all:", "--python-version", &package.python])
        .args(["--platform", &build.platform, "--dest", "."])
        .args(["--quiet", "--no-input", "--no-cache-dir", "--disable-pip-version-check"])
        // That setting guards against installing, and nothing is installed.
        .env("PIP_REQUIRE_VIRTUALENV", "false")
        .stdout(Stdio::null())
        .stderr(errors.try_clone()?)
        .spawn()?;
    while run.try_wait()?.is_none() {
        if let Err(cancelled) = arrived(0, None) {
            run.kill()?;
            run.wait()?;
            return Err(cancelled.into());
        }
        std::thread::sleep(TICK);
    }
    if !run.wait()?.success() {
        errors.rewind()?;
        let errors = io::read_to_string(errors).unwrap_or_default();
        let last = errors.lines().rfind(|line| !line.trim().is_empty()).unwrap_or("it gave no reason");
        bail!("pip could not download it ({})", last.trim_start_matches("ERROR: "));
    }
    Ok(())
}
