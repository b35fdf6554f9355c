//! What can be computed again: vectors, verdicts, symbols and generated text.
//!
//! Nothing here fails. A cache that is garbage is rebuilt, and one that cannot be written costs time.

use std::fs::OpenOptions;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::{Connection, ErrorCode, OptionalExtension, params};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{dirs, hash};

/// Entries are never evicted one by one, so past this size the cache starts afresh.
const LARGEST_BYTES: u64 = 4 << 30;
const CHECKSUM_BYTES: usize = 8;

pub struct Cache {
    db: Option<Connection>,
    path: Option<PathBuf>,
}

impl Cache {
    pub fn open(dir: &Path) -> Self {
        let path = dir.join("cache.db");
        if path.metadata().is_ok_and(|file| file.len() > LARGEST_BYTES) {
            discard(&path);
        }
        let opened = connect(&path).or_else(|error| {
            if !error.downcast_ref().is_some_and(is_garbage) {
                return Err(error);
            }
            discard(&path);
            connect(&path)
        });
        match opened {
            Ok(db) => Self { db: Some(db), path: Some(path) },
            Err(error) => {
                tracing::warn!("{}: working without the cache: {error:#}", path.display());
                Self::in_memory()
            }
        }
    }

    /// A cache that stores nothing on disk.
    pub fn in_memory() -> Self {
        let db = Connection::open_in_memory().ok().filter(|db| db.execute_batch(SCHEMA).is_ok());
        Self { db, path: None }
    }

    /// `space` names what is stored and its format, such as `symbols-1`: change it when either changes.
    pub fn get<T: DeserializeOwned>(&self, space: &str, key: &[u8]) -> Option<T> {
        let stored: Vec<u8> = self.attempt(|db| {
            let mut select = db.prepare_cached("SELECT value FROM entries WHERE key = ?")?;
            select.query_row([hash::of([space.as_bytes(), key])], |row| row.get(0)).optional()
        })??;
        let (sum, value) = stored.split_at_checked(CHECKSUM_BYTES)?;
        (sum == checksum(value)).then(|| postcard::from_bytes(value).ok())?
    }

    pub fn put<T: Serialize>(&self, space: &str, key: &[u8], value: &T) {
        self.put_all(space, [(key, value)]);
    }

    /// Stores several entries in one transaction.
    pub fn put_all<K: AsRef<[u8]>, T: Serialize>(
        &self,
        space: &str,
        entries: impl IntoIterator<Item = (K, T)>,
    ) {
        self.attempt(|db| {
            let transaction = db.unchecked_transaction()?;
            for (key, value) in entries {
                let Ok(value) = postcard::to_stdvec(&value) else { continue };
                let row = params![
                    hash::of([space.as_bytes(), key.as_ref()]),
                    [&checksum(&value)[..], &value].concat()
                ];
                db.prepare_cached("INSERT OR REPLACE INTO entries VALUES (?, ?)")?.execute(row)?;
            }
            transaction.commit()
        });
    }

    fn attempt<T>(&self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Option<T> {
        let result = work(self.db.as_ref()?);
        if let (Err(error), Some(path)) = (&result, &self.path)
            && is_garbage(error)
        {
            discard(path);
        }
        result.inspect_err(|error| tracing::debug!("cache: {error}")).ok()
    }
}

const SCHEMA: &str = "CREATE TABLE IF NOT EXISTS entries (key BLOB PRIMARY KEY, value BLOB NOT NULL)";

fn connect(path: &Path) -> anyhow::Result<Connection> {
    dirs::create_private(path.parent().unwrap_or(path))?;
    // Closing any handle drops the process's SQLite locks, so only a new file is opened here.
    let _ = OpenOptions::new().write(true).create_new(true).mode(0o600).open(path);
    let db = Connection::open(path)?;
    db.busy_timeout(Duration::from_secs(10))?;
    db.execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;")?;
    db.execute_batch(SCHEMA)?;
    Ok(db)
}

fn is_garbage(error: &rusqlite::Error) -> bool {
    matches!(error.sqlite_error_code(), Some(ErrorCode::NotADatabase | ErrorCode::DatabaseCorrupt))
}

fn discard(path: &Path) {
    for extension in ["db", "db-wal", "db-shm"] {
        let _ = std::fs::remove_file(path.with_extension(extension));
    }
}

/// SQLite does not notice damage inside a value.
fn checksum(value: &[u8]) -> [u8; CHECKSUM_BYTES] {
    let hash = hash::of([value]);
    std::array::from_fn(|i| hash[i])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn garbage_is_replaced_by_a_working_cache() {
        let dir = tempfile::tempdir().unwrap();
        std::fs::write(dir.path().join("cache.db"), [7; 9000]).unwrap();
        Cache::open(dir.path()).put("numbers", b"one", &1_u32);
        let cache = Cache::open(dir.path());
        assert_eq!(cache.get("numbers", b"one"), Some(1_u32));
        assert_eq!(cache.get::<u32>("other", b"one"), None);
    }
}
