//! Checks files against the manifest, and remembers the answer so that each is hashed once.

use std::fs::{self, File, Metadata, OpenOptions};
use std::io::{self, Read, Write};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use helix_bg_core::dirs::{self, Dirs};
use sha2::{Digest, Sha256};

use crate::manifest::Pinned;

pub struct Verifier {
    /// The second serves when the models folder is read-only.
    stamp_folders: [PathBuf; 2],
    remembers: bool,
}

/// Why a file cannot be used. It reads as the end of a sentence that starts with the file's name.
#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error("is missing")]
    Missing,
    #[error("has {found} bytes instead of {expected}")]
    Size { found: u64, expected: u64 },
    #[error("has the wrong SHA-256")]
    Hash,
    #[error("is not {0}")]
    Not(&'static str),
    #[error("cannot be read: {0}")]
    Unreadable(io::Error),
}

impl Verifier {
    pub fn remembering(dirs: &Dirs) -> Self {
        Self { stamp_folders: [dirs.models.join(".verified"), dirs.cache.join("verified")], remembers: true }
    }

    pub fn read_only(dirs: &Dirs) -> Self {
        Self { remembers: false, ..Self::remembering(dirs) }
    }

    pub fn check(&self, path: &Path, pinned: &Pinned) -> Result<(), Fault> {
        let stamp = stamp(&sized(path, pinned)?);
        let stamped =
            |folder: &PathBuf| fs::read(folder.join(&pinned.sha256)).is_ok_and(|s| s == stamp.as_bytes());
        if !self.stamp_folders.iter().any(stamped) {
            matches(path, pinned)?;
            self.remember(&stamp, pinned);
        }
        Ok(())
    }

    /// Renames `from` to `to` if it is the pinned file, so that `to` never holds anything else.
    pub fn install(&self, from: &Path, to: &Path, pinned: &Pinned) -> anyhow::Result<()> {
        matches(from, pinned).map_err(|fault| anyhow::anyhow!("what arrived {fault}"))?;
        File::open(from)?.sync_all()?;
        fs::rename(from, to)?;
        self.remember(&stamp(&to.metadata()?), pinned);
        Ok(())
    }

    /// A stamp that is lost or torn costs only another hash.
    fn remember(&self, stamp: &str, pinned: &Pinned) {
        let write = |folder: &PathBuf| -> anyhow::Result<()> {
            dirs::create_private(folder)?;
            let path = folder.join(&pinned.sha256);
            let mut file =
                OpenOptions::new().write(true).create(true).truncate(true).mode(0o600).open(path)?;
            Ok(file.write_all(stamp.as_bytes())?)
        };
        if self.remembers && !self.stamp_folders.iter().any(|folder| write(folder).is_ok()) {
            tracing::warn!("{} will be hashed again: no folder can be written", pinned.name());
        }
    }
}

/// Hashes the file, whatever is remembered.
pub fn matches(path: &Path, pinned: &Pinned) -> Result<(), Fault> {
    sized(path, pinned)?;
    let mut hasher = Sha256::new();
    io::copy(&mut io::BufReader::with_capacity(1 << 16, File::open(path)?), &mut hasher)?;
    if format!("{:x}", hasher.finalize()) == pinned.sha256 { Ok(()) } else { Err(Fault::Hash) }
}

/// The metadata of a regular file. Opening anything else, such as a pipe, might block.
pub fn regular(path: &Path) -> Result<Metadata, Fault> {
    Some(path.metadata()?).filter(Metadata::is_file).ok_or(Fault::Not("a file"))
}

/// The metadata of a file that starts as a GGUF file does.
pub fn gguf(path: &Path) -> Result<Metadata, Fault> {
    let (file, mut magic) = (regular(path)?, Vec::new());
    File::open(path)?.take(4).read_to_end(&mut magic)?;
    if magic == b"GGUF" { Ok(file) } else { Err(Fault::Not("a GGUF file")) }
}

/// Changes whenever the file is written or replaced. Unlike the modification time, the change time cannot
/// be set back.
pub fn stamp(file: &Metadata) -> String {
    let times = [file.mtime(), file.mtime_nsec(), file.ctime(), file.ctime_nsec()];
    format!("{} {} {times:?}", file.len(), file.ino())
}

fn sized(path: &Path, pinned: &Pinned) -> Result<Metadata, Fault> {
    match regular(path)? {
        file if file.len() == pinned.bytes => Ok(file),
        file => Err(Fault::Size { found: file.len(), expected: pinned.bytes }),
    }
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::NotFound { Self::Missing } else { Self::Unreadable(error) }
    }
}

#[cfg(test)]
pub fn pin(content: &[u8]) -> Pinned {
    let sha256 = format!("{:x}", Sha256::digest(content));
    Pinned { path: "onnx/weights.bin".into(), bytes: content.len() as u64, sha256 }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn world() -> (tempfile::TempDir, Dirs, PathBuf) {
        let root = tempfile::tempdir().unwrap();
        let (dirs, path) = (Dirs::under(root.path()), root.path().join("weights.bin"));
        fs::write(&path, "right").unwrap();
        (root, dirs, path)
    }

    #[test]
    fn a_verified_file_is_not_hashed_again() {
        let (_root, dirs, path) = world();
        let (verifier, other) = (Verifier::remembering(&dirs), pin(b"other"));
        verifier.remember(&stamp(&path.metadata().unwrap()), &other);
        assert!(verifier.check(&path, &other).is_ok());
    }

    #[test]
    fn a_replacement_with_the_same_size_and_time_is_noticed() {
        let (root, dirs, path) = world();
        let verifier = Verifier::remembering(&dirs);
        verifier.check(&path, &pin(b"right")).unwrap();
        let twin = root.path().join("twin");
        fs::write(&twin, "wrong").unwrap();
        File::open(&twin).unwrap().set_modified(path.metadata().unwrap().modified().unwrap()).unwrap();
        fs::rename(twin, &path).unwrap();
        assert!(matches!(verifier.check(&path, &pin(b"right")), Err(Fault::Hash)));
    }

    #[test]
    fn the_cache_remembers_when_the_models_folder_cannot() {
        let (_root, dirs, path) = world();
        fs::write(&dirs.models, "no folder can be made here").unwrap();
        Verifier::remembering(&dirs).check(&path, &pin(b"right")).unwrap();
        assert!(dirs.cache.join("verified").join(pin(b"right").sha256).exists());
    }

    #[test]
    fn a_read_only_check_writes_nothing() {
        let (_root, dirs, path) = world();
        Verifier::read_only(&dirs).check(&path, &pin(b"right")).unwrap();
        assert!(!dirs.models.exists() && !dirs.cache.exists());
    }
}
