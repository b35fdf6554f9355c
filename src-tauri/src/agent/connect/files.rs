//! Reads and replaces settings files, and remembers what they were.

use std::collections::{BTreeMap, BTreeSet};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use helix_bg_engine::dirs::{self, Dirs};

const MADE_FOLDERS: &str = "connection-folders.json";

/// The files that are connected, each with the backup of what it was before, if it existed.
pub type Connected = BTreeMap<PathBuf, Option<PathBuf>>;

pub fn connected(dirs: &Dirs) -> Connected {
    let bytes = std::fs::read(record(dirs)).unwrap_or_default();
    serde_json::from_slice(&bytes).unwrap_or_default()
}

pub fn save_connected(dirs: &Dirs, connected: &Connected) -> Result<()> {
    replace(&record(dirs), &serde_json::to_string_pretty(connected)?)
}

fn record(dirs: &Dirs) -> PathBuf {
    dirs.home.join("connections.json")
}

/// Records the folders that writing `path` is about to make.
pub fn remember_new_folders(dirs: &Dirs, path: &Path) -> Result<()> {
    let mut made = made_folders(dirs);
    made.extend(path.ancestors().skip(1).take_while(|folder| !folder.exists()).map(Path::to_owned));
    save_made_folders(dirs, &made)
}

/// Removes the folders above `path` that `connect` made, as far as they are empty.
pub fn remove_new_folders(dirs: &Dirs, path: &Path) -> Result<()> {
    let mut made = made_folders(dirs);
    for folder in path.ancestors().skip(1) {
        if !made.contains(folder) || std::fs::remove_dir(folder).is_err() {
            break;
        }
        made.remove(folder);
    }
    save_made_folders(dirs, &made)
}

fn made_folders(dirs: &Dirs) -> BTreeSet<PathBuf> {
    serde_json::from_slice(&std::fs::read(dirs.home.join(MADE_FOLDERS)).unwrap_or_default())
        .unwrap_or_default()
}

fn save_made_folders(dirs: &Dirs, made: &BTreeSet<PathBuf>) -> Result<()> {
    replace(&dirs.home.join(MADE_FOLDERS), &serde_json::to_string_pretty(made)?)
}

/// A backup goes to the private state folder, as these files often hold other servers' keys.
pub fn back_up(dirs: &Dirs, client: &str, path: &Path, text: &str) -> Result<PathBuf> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let when = jiff::Zoned::now().strftime("%Y-%m-%d-%H%M%S%.3f");
    let backup = dirs.home.join("backups").join(client).join(format!("{when}-{name}"));
    replace(&backup, text)?;
    Ok(backup)
}

/// `None` if there is no such file.
pub fn read(path: &Path) -> Result<Option<String>> {
    match std::fs::read(path) {
        Ok(bytes) => Ok(Some(String::from_utf8(bytes).ok().context("it is not UTF-8 text")?)),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error.into()),
    }
}

/// Fails for a file that its owner has locked, which a rename would otherwise replace all the same.
pub fn ensure_writable(path: &Path) -> Result<()> {
    let is_locked = path.metadata().is_ok_and(|file| file.permissions().readonly());
    ensure!(!is_locked, "{}: it is read-only", path.display());
    Ok(())
}

/// Replaces a file in one step. Its permissions stay, and so does a symlink that leads to it.
pub fn replace(path: &Path, text: &str) -> Result<()> {
    let target = path.read_link().map_or_else(|_| path.to_owned(), |target| path.with_file_name(target));
    dirs::create_private(target.parent().unwrap_or(&target))?;
    helix_bg_engine::file::replace(path, text.as_bytes())
        .with_context(|| format!("{}: cannot write it", path.display()))
}
