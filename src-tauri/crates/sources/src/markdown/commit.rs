//! Puts a plan's files in place: all of them or none.
//!
//! Every new version is first written beside its file, so a full disk or a read-only folder shows
//! before anything is renamed.

use std::ffi::CString;
use std::fs::{self, File, OpenOptions, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use helix_bg_core::file::{sync, sync_folder_of};
use helix_bg_core::hash;
use xattr::FileExt;

use super::patch::{self, Patch};
use super::writer::Plan;

pub fn write(plan: &Plan) -> Result<()> {
    let mut placed = 0;
    let written = put(&plan.files, &mut placed).map_err(|error| match roll_back(&plan.files[..placed]) {
        Ok(()) => error,
        Err(second) => second.context(format!("{error:#}; the other files could not be put back")),
    });
    tidy(plan);
    written
}

pub fn settle(plan: &Plan) -> Result<bool> {
    let mut is_complete = true;
    for patch in &plan.files {
        is_complete &= patch.is_written()? && !is_half_moved(patch);
    }
    if !is_complete {
        roll_back(&plan.files)?;
    }
    tidy(plan);
    Ok(is_complete)
}

/// `placed` counts the files that have been changed, in whole or in part.
fn put(patches: &[Patch], placed: &mut usize) -> Result<()> {
    let unwritable = |path: &Path| format!("{}: cannot be written", path.display());
    for patch in patches {
        let bytes = patch.result()?;
        if let Some(before) = &patch.before {
            may_change(&before.path).with_context(|| unwritable(&before.path))?;
        }
        if let Some(after) = &patch.after {
            stage(patch, after, &bytes).with_context(|| unwritable(&after.path))?;
        }
    }
    for (i, patch) in patches.iter().enumerate() {
        // The agent takes no lock, so each file is checked again at the last moment.
        patch.result()?;
        if let Some(after) = &patch.after {
            fs::rename(staged(&after.path), &after.path).with_context(|| unwritable(&after.path))?;
            *placed = i + 1;
            sync_folder_of(&after.path).with_context(|| unwritable(&after.path))?;
        }
        if let Some(before) = patch.before.as_ref().filter(|_| patch.after.is_none() || patch.takes_a_name())
        {
            fs::remove_file(&before.path).with_context(|| unwritable(&before.path))?;
            *placed = i + 1;
            sync_folder_of(&before.path).with_context(|| unwritable(&before.path))?;
        }
    }
    Ok(())
}

fn roll_back(patches: &[Patch]) -> Result<()> {
    for patch in patches.iter().rev() {
        if !patch.is_written()? {
            continue;
        }
        let undo = match patch::current(patch.path())?.filter(|_| is_half_moved(patch)) {
            // A copy that the agent has written to since is worth more than tidiness.
            Some(copy) if patch.after.as_ref().is_some_and(|after| !after.is(&copy)) => None,
            Some(copy) => Patch::between(Some((patch.path(), &copy)), None),
            None => patch.undo(false)?,
        };
        put(undo.as_slice(), &mut 0)?;
    }
    Ok(())
}

fn is_half_moved(patch: &Patch) -> bool {
    patch.takes_a_name() && patch.before.as_ref().is_some_and(|before| before.path.exists())
}

fn stage(patch: &Patch, after: &patch::State, bytes: &[u8]) -> io::Result<()> {
    let path = staged(&after.path);
    fs::create_dir_all(folder(&path))?;
    let _ = fs::remove_file(&path);
    let present = patch.before.as_ref().and_then(|before| before.path.metadata().ok());
    let mode = present.as_ref().map(|it| it.mode() & 0o7777).or(patch.mode());
    let mut file = OpenOptions::new().write(true).create_new(true).mode(mode.unwrap_or(0o666)).open(&path)?;
    file.write_all(bytes)?;
    if let Some(before) = &patch.before {
        copy_attributes(&before.path, &file);
    }
    if let Some(present) = present {
        // Only root may give a file away, and for anyone else it is theirs already.
        let _ = std::os::unix::fs::fchown(&file, Some(present.uid()), Some(present.gid()));
    }
    // Some file systems, such as exFAT, have no permissions to set.
    if let Some(mode) = mode.filter(|&mode| file.metadata().is_ok_and(|it| it.mode() & 0o7777 != mode)) {
        file.set_permissions(Permissions::from_mode(mode))?;
    }
    if let Some(modified) = after.modified {
        file.set_modified(modified.into())?;
    }
    sync(&file)
}

/// Finder tags and Linux's access lists are extended attributes. Those that the system reserves are left.
fn copy_attributes(from: &Path, to: &File) {
    for name in xattr::list_deref(from).into_iter().flatten() {
        if let Ok(Some(value)) = xattr::get_deref(from, &name) {
            let _ = to.set_xattr(&name, &value);
        }
    }
}

/// Renaming over a read-only file would succeed, against its owner's wish.
fn may_change(path: &Path) -> io::Result<()> {
    for path in [path, folder(path)] {
        let path = CString::new(path.as_os_str().as_encoded_bytes())?;
        // SAFETY: `path` is a C string that outlives the call.
        if unsafe { libc::access(path.as_ptr(), libc::W_OK) } != 0 {
            return Err(io::Error::last_os_error());
        }
    }
    Ok(())
}

fn tidy(plan: &Plan) {
    for state in plan.files.iter().flat_map(|patch| patch.before.iter().chain(&patch.after)) {
        let _ = fs::remove_file(staged(&state.path));
    }
    for folder in &plan.folders {
        let _ = fs::remove_dir(folder);
    }
}

/// The name is fixed, so that what a crash leaves behind can be found.
fn staged(path: &Path) -> PathBuf {
    path.with_file_name(format!(".helix-bg-{}.tmp", hash::hex([path.as_os_str().as_encoded_bytes()])))
}

fn folder(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}
