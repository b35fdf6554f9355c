//! The state: note ids and versions, findings, decisions and the journal of writes, in SQLite.

mod carried;
mod conversations;
mod findings;
mod journal;
mod notes;
mod projects;
mod questions;
mod sources;
mod versions;

use std::fs::OpenOptions;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use jiff::Timestamp;
use rusqlite::types::Type;
use rusqlite::{Connection, ErrorCode, OpenFlags, OptionalExtension, Row};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub use self::conversations::{Owner, Owners};
pub use carried::Rows;
pub use findings::{Stored, Wording};
pub use journal::{Operation, State};
pub use projects::{Event, TrendPoint};
pub use versions::{NewVersion, StoredVersion};

use helix_bg_core::lock;

/// Each takes the schema from its position to the next. Released ones never change.
const MIGRATIONS: [&str; 2] = [include_str!("schema-1.sql"), include_str!("schema-2.sql")];
const PATIENCE: Duration = Duration::from_secs(30);

pub struct Store {
    db: Connection,
    path: PathBuf,
}

impl Store {
    pub fn open(path: &Path) -> Result<Self> {
        // Closing any handle drops the process's SQLite locks, so only a new file is opened here.
        let _ = OpenOptions::new().write(true).create_new(true).mode(0o600).open(path);
        let store = Self::connect(path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
        // On macOS only `fullfsync` keeps a write's undo through a power cut.
        store.run(|db| {
            db.execute_batch("PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA cache_size = -512")
        })?;
        if store.version()? < MIGRATIONS.len() {
            // A change of journal mode does not wait for other connections by itself.
            lock::poll(PATIENCE, || store.db.execute_batch("PRAGMA journal_mode = WAL").is_ok());
            store.transaction(|| {
                for migration in &MIGRATIONS[store.version()?..] {
                    store.run(|db| db.execute_batch(migration))?;
                }
                store.run(|db| db.pragma_update(None, "user_version", MIGRATIONS.len() as u32))
            })?;
        }
        Ok(store)
    }

    /// Checks every page of an existing file, and changes nothing.
    pub fn inspect(path: &Path) -> Result<()> {
        Self::as_it_is(path)?.check_pages()
    }

    /// Opens an existing file without migrating it.
    pub fn as_it_is(path: &Path) -> Result<Self> {
        let store = Self::connect(path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
        store.version().map(|_| store)
    }

    pub fn check_pages(&self) -> Result<()> {
        let verdict: String = self.run(|db| db.query_row("PRAGMA quick_check(1)", [], |row| row.get(0)))?;
        if verdict == "ok" { Ok(()) } else { Err(damaged(&self.path, verdict.replace('\n', " "))) }
    }

    fn connect(path: &Path, flags: OpenFlags) -> Result<Self> {
        let db = Connection::open_with_flags(path, flags).map_err(|error| explain(path, &error))?;
        db.busy_timeout(PATIENCE)?;
        Ok(Self { db, path: path.to_owned() })
    }

    fn version(&self) -> Result<usize> {
        let version: u32 = self.run(|db| db.pragma_query_value(None, "user_version", |row| row.get(0)))?;
        ensure!(
            version as usize <= MIGRATIONS.len(),
            "{}: a newer helix-bg wrote this file (format {version}; this one reads up to {}). Upgrade helix-bg.",
            self.path.display(),
            MIGRATIONS.len()
        );
        Ok(version as usize)
    }

    /// Runs `work` with no other writer, and keeps all of its changes or none.
    pub fn transaction<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let begin = rusqlite::Transaction::new_unchecked(&self.db, rusqlite::TransactionBehavior::Immediate);
        let transaction = begin.map_err(|error| explain(&self.path, &error))?;
        let value = work()?;
        transaction.commit().map_err(|error| explain(&self.path, &error))?;
        Ok(value)
    }

    /// Changes whenever another connection has written.
    pub fn revision(&self) -> Result<i64> {
        self.run(|db| db.pragma_query_value(None, "data_version", |row| row.get(0)))
    }

    /// A small named value. One that this version cannot read counts as absent.
    pub fn memo<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        let select = "SELECT value FROM memos WHERE name = ?";
        let value: Option<String> =
            self.run(|db| db.query_row(select, [name], |row| row.get(0)).optional())?;
        Ok(value.and_then(|value| serde_json::from_str(&value).ok()))
    }

    pub fn set_memo(&self, name: &str, value: &impl Serialize) -> Result<()> {
        let value = to_json(value)?;
        self.run(|db| db.execute("INSERT OR REPLACE INTO memos VALUES (?, ?)", [name, &value]).map(drop))
    }

    fn run<T>(&self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        work(&self.db).map_err(|error| explain(&self.path, &error))
    }
}

fn explain(path: &Path, error: &rusqlite::Error) -> anyhow::Error {
    let garbled = matches!(error, rusqlite::Error::FromSqlConversionFailure(..));
    if garbled
        || matches!(error.sqlite_error_code(), Some(ErrorCode::NotADatabase | ErrorCode::DatabaseCorrupt))
    {
        return damaged(path, error);
    }
    anyhow!("{}: {error}", path.display())
}

fn damaged(path: &Path, cause: impl std::fmt::Display) -> anyhow::Error {
    anyhow!(
        "{}: the state database is damaged ({cause}). It is kept as it is, and no note was touched. Restore it \
         from a backup, or move it away to start again without your decisions and history.",
        path.display()
    )
}

fn to_json(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value).context("cannot store a path that is not UTF-8")
}

/// A NULL column reads as JSON's `null`.
fn json<T: DeserializeOwned>(row: &Row, column: &str) -> rusqlite::Result<T> {
    let text: Option<String> = row.get(column)?;
    serde_json::from_str(text.as_deref().unwrap_or("null"))
        .map_err(|error| rusqlite::Error::FromSqlConversionFailure(0, Type::Text, error.into()))
}

fn time(row: &Row, column: &str) -> rusqlite::Result<Option<Timestamp>> {
    Ok(row.get::<_, Option<i64>>(column)?.and_then(|second| Timestamp::from_second(second).ok()))
}
