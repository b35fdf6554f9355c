//! The log as a file that helix is using too: its lock, its compaction and its marker.

use std::fs::{File, OpenOptions};
use std::io::{Read, Write};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use helix_bg_core::file::sync_data;
use helix_bg_core::lock;

use super::log::{LARGEST_LOG, Log};
use super::log_path;

const LOCK_PATIENCE: Duration = Duration::from_secs(10);
/// A compaction takes milliseconds. A `data.log.tmp` that has stood still for this long was abandoned.
const COMPACTION_PATIENCE: Duration = Duration::from_secs(5);
/// Tells a running helix to reindex.
const MARKER: &str = "/tmp/helix-external-write";

/// The log's bytes, and the one handle through which they were read and will be appended to.
pub struct LogFile {
    pub path: PathBuf,
    pub data: Vec<u8>,
    file: File,
    /// `None` for a preview, which changes nothing and waits for nobody.
    lock: Option<File>,
}

impl LogFile {
    pub fn for_preview(dir: &Path) -> Result<Self> {
        Self::open(log_path(dir), None)
    }

    pub fn for_writing(dir: &Path) -> Result<Self> {
        let path = log_path(dir);
        path.metadata().with_context(|| format!("{}: cannot open the log", path.display()))?;
        let lock = lock::exclusive(&dir.join(".lock"), 0o644, LOCK_PATIENCE)?;
        Self::open(path, Some(lock))
    }

    fn open(path: PathBuf, lock: Option<File>) -> Result<Self> {
        if lock.is_some() {
            wait_for_compaction(&path);
        }
        let read = || -> Result<(File, Vec<u8>)> {
            ensure!(path.metadata()?.is_file(), "this is not a regular file");
            let mut file = OpenOptions::new().read(true).append(lock.is_some()).open(&path)?;
            ensure!(file.metadata()?.len() <= LARGEST_LOG, "it is over the limit of 4 GiB");
            let mut data = Vec::new();
            file.read_to_end(&mut data)?;
            Ok((file, data))
        };
        let purpose = if lock.is_some() { " for writing" } else { "" };
        let (file, data) =
            read().with_context(|| format!("{}: cannot open the log{purpose}", path.display()))?;
        Ok(Self { path, data, file, lock })
    }

    /// The live entries. A damaged log is refused: helix would never see what is appended to it.
    pub fn parse(&self) -> Result<Log<'_>> {
        let log = Log::parse(&self.data).with_context(|| self.path.display().to_string())?;
        if let Some(offset) = log.damage {
            let path = self.path.display();
            anyhow::bail!(
                "{path}: the log is damaged at byte {offset}, so nothing was written. Run `helix-bg repair`."
            );
        }
        Ok(log)
    }

    /// Appends in one write and syncs. After a short write, it cuts the log back to what it was.
    pub fn append(&mut self, bytes: &[u8]) -> Result<()> {
        let (path, length) = (self.path.display().to_string(), self.data.len());
        ensure!(
            (length + bytes.len()) as u64 <= LARGEST_LOG,
            "{path}: the log would pass its limit of 4 GiB"
        );
        ensure!(self.file.metadata()?.len() == length as u64, "{path}: the log changed under the lock");
        if let Err(error) = self.file.write_all(bytes).and_then(|()| sync_data(&self.file)) {
            self.cut_back(length)?;
            return Err(error).with_context(|| format!("{path}: cannot write, so the log is as it was"));
        }
        self.data.extend(bytes);
        Ok(())
    }

    pub fn cut_back(&mut self, length: usize) -> Result<()> {
        let cut = self.file.set_len(length as u64).and_then(|()| sync_data(&self.file));
        cut.with_context(|| {
            format!("{}: cannot remove half a write; run `helix-bg repair`", self.path.display())
        })?;
        self.data.truncate(length);
        Ok(())
    }

    /// Waits for a compaction, which takes no lock, and reads the new log if one has replaced ours.
    pub fn follow_compaction(&mut self) -> Result<bool> {
        wait_for_compaction(&self.path);
        let ours = self.file.metadata()?.ino();
        if self.path.metadata().is_ok_and(|current| current.ino() == ours) {
            return Ok(false);
        }
        *self = Self::open(self.path.clone(), self.lock.take())?;
        Ok(true)
    }
}

/// Keeps writers out for a moment, if they let it. It creates nothing.
pub fn lock_shared(dir: &Path) -> Option<File> {
    let file = File::open(dir.join(".lock")).ok()?;
    lock::poll(Duration::from_secs(2), || file.try_lock_shared().is_ok()).then_some(file)
}

pub fn tell_helix() {
    // `/tmp` is everyone's, so the marker is never a symlink that we follow or a pipe that we wait on.
    let flags = libc::O_NOFOLLOW | libc::O_NONBLOCK;
    if let Err(error) = OpenOptions::new().append(true).create(true).custom_flags(flags).open(MARKER) {
        tracing::warn!("{MARKER}: helix will not reindex until it next writes: {error}");
    }
}

fn wait_for_compaction(log: &Path) {
    let (rewritten, start) = (log.with_extension("log.tmp"), Instant::now());
    lock::poll(Duration::from_secs(60), || {
        let Ok(modified) = rewritten.metadata().and_then(|file| file.modified()) else { return true };
        modified.elapsed().unwrap_or(start.elapsed()) > COMPACTION_PATIENCE
    });
}
