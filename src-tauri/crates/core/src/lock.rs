//! File locks. They are `flock`, as helix's is, and end with the process that holds them.

use std::fs::{File, OpenOptions, TryLockError};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use crate::progress::{Progress, Report};

/// Takes the lock, waiting up to `patience`. A missing file is created with `mode`.
pub fn exclusive(path: &Path, mode: u32, patience: Duration) -> Result<File> {
    let seconds = patience.as_secs();
    attempt(path, mode, patience)?.with_context(|| {
        format!("{}: another program has held this lock for {seconds} seconds", path.display())
    })
}

/// Waits for as long as it takes, and reports each second of that.
pub fn queue(path: &Path, report: Report) -> Result<File> {
    loop {
        match attempt(path, 0o600, Duration::from_secs(1))? {
            Some(lock) => return Ok(lock),
            None => report(Progress::Queued),
        }
    }
}

/// As [`exclusive`], but a lock that stays taken is `None`.
pub fn attempt(path: &Path, mode: u32, patience: Duration) -> Result<Option<File>> {
    let cannot = || format!("{}: cannot take the lock", path.display());
    let file = OpenOptions::new().append(true).create(true).mode(mode).open(path).with_context(cannot)?;
    let mut outcome = Ok(());
    poll(patience, || {
        outcome = file.try_lock();
        !matches!(outcome, Err(TryLockError::WouldBlock))
    });
    match outcome {
        Ok(()) => Ok(Some(file)),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(error)) => Err(error).with_context(cannot),
    }
}

/// Whether some process holds the lock. It creates nothing.
pub fn is_held(path: &Path) -> bool {
    File::open(path).is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
}

/// Asks until the answer is yes or `patience` runs out.
pub fn poll(patience: Duration, mut ready: impl FnMut() -> bool) -> bool {
    let (start, mut pause) = (Instant::now(), Duration::from_millis(1));
    while !ready() {
        if start.elapsed() >= patience {
            return false;
        }
        std::thread::sleep(pause);
        pause = (pause * 2).min(Duration::from_millis(50));
    }
    true
}
