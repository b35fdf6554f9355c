//! The history's rows: each version of each note, and the ids of the sources that they are filed under.

use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::Result;
use helix_bg_core::note::NoteId;
use helix_bg_core::source::Source;
use jiff::Timestamp;
use rusqlite::{OptionalExtension, params};
use serde_json::Value;

use super::{Store, to_json};

/// One row to append. With no content, it says that the note has gone.
pub struct NewVersion<'a> {
    pub source: &'a str,
    pub note: &'a str,
    pub project: Option<&'a str>,
    /// Its stamp, and what it said.
    pub content: Option<(String, Value)>,
}

impl Store {
    pub fn source_id(&self, source: &Source) -> Result<Option<String>> {
        let row = [source.path.to_string_lossy().into_owned(), to_json(&source.kind)?];
        let select = "SELECT id FROM sources WHERE path = ? AND kind = ?";
        self.run(|db| db.prepare_cached(select)?.query_row(row, |row| row.get(0)).optional())
    }

    /// Where the source with this id was last seen.
    pub fn source_path(&self, id: &str) -> Result<Option<PathBuf>> {
        let select = "SELECT path FROM sources WHERE id = ?";
        let path: Option<String> = self.run(|db| db.query_row(select, [id], |row| row.get(0)).optional())?;
        Ok(path.map(PathBuf::from))
    }

    pub fn name_source(&self, source: &Source, id: &str) -> Result<()> {
        let row = params![id, to_json(&source.kind)?, source.path.to_string_lossy()];
        let upsert =
            "INSERT INTO sources VALUES (?1, ?2, ?3) ON CONFLICT (id) DO UPDATE SET (kind, path) = (?2, ?3)";
        self.run(|db| db.execute(upsert, row).map(drop))
    }

    /// The row and stamp of the latest version of each note of a source that has not gone.
    pub fn latest_versions(&self, source: &str) -> Result<HashMap<NoteId, (i64, String)>> {
        let select = "SELECT note, max(id), stamp FROM note_versions WHERE source = ? GROUP BY note HAVING stamp NOT NULL";
        self.run(|db| {
            let read = |row: &rusqlite::Row| Ok((row.get(0)?, (row.get(1)?, row.get(2)?)));
            db.prepare_cached(select)?.query_map([source], read)?.collect()
        })
    }

    /// The project and the path of one stored version.
    pub fn version_place(&self, row: i64) -> Result<(Option<String>, Option<String>)> {
        let select = "SELECT project, content ->> 'path' FROM note_versions WHERE id = ?";
        self.run(|db| db.prepare_cached(select)?.query_row([row], |row| row.try_into()))
    }

    pub fn append_version(&self, version: &NewVersion, time: Timestamp) -> Result<()> {
        let (stamp, content) = version.content.as_ref().map(|(stamp, it)| (stamp, it.to_string())).unzip();
        let row = params![version.source, version.note, version.project, time.as_second(), stamp, content];
        let insert = "INSERT INTO note_versions VALUES (NULL, ?, ?, ?, ?, ?, ?)";
        self.run(|db| db.prepare_cached(insert)?.execute(row).map(drop))
    }

    /// Lets `clean` change each stored version, and the notes kept with findings that are no longer open.
    pub fn clean_history(&self, clean: impl Fn(&mut Value)) -> Result<()> {
        let texts = [
            ("note_versions", "content", "content NOT NULL"),
            ("findings", "notes", "status NOT IN ('pending', 'snoozed')"),
        ];
        let changed = self.transaction(|| {
            let mut changed = 0;
            for (table, column, condition) in texts {
                let mut cleaned: Vec<(String, i64)> = Vec::new();
                self.run(|db| {
                    let mut select =
                        db.prepare(&format!("SELECT rowid, {column} FROM {table} WHERE {condition}"))?;
                    let mut rows = select.query([])?;
                    while let Some(row) = rows.next()? {
                        let before: Value = super::json(row, column)?;
                        let mut after = before.clone();
                        clean(&mut after);
                        cleaned.extend((after != before).then_some((after.to_string(), row.get(0)?)));
                    }
                    let mut update =
                        db.prepare(&format!("UPDATE {table} SET {column} = ? WHERE rowid = ?"))?;
                    cleaned.iter().try_for_each(|(text, row)| update.execute(params![text, row]).map(drop))
                })?;
                changed += cleaned.len();
            }
            Ok(changed)
        })?;
        if changed > 0 { self.erase_remains() } else { Ok(()) }
    }

    /// Deletes a project's versions, its log of decisions and its withdrawn findings. Returns how many versions.
    pub fn forget(&self, is_it: impl Fn(&str) -> bool) -> Result<usize> {
        let names = "SELECT project FROM note_versions UNION SELECT project FROM decisions";
        let withdrawn = "DELETE FROM findings WHERE status = 'withdrawn' AND draft ->> 'project' IS ?
            AND id NOT IN (SELECT finding FROM operations)";
        let forgotten = self.transaction(|| {
            self.run(|db| {
                let names: Vec<Option<String>> =
                    db.prepare(names)?.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?;
                let mut forgotten = 0;
                for name in names.iter().filter(|name| is_it(name.as_deref().unwrap_or_default())) {
                    forgotten += db.execute("DELETE FROM note_versions WHERE project IS ?", [name])?;
                    db.execute("DELETE FROM decisions WHERE project IS ?", [name])?;
                    db.execute(withdrawn, [name])?;
                }
                Ok(forgotten)
            })
        })?;
        self.erase_remains().map(|()| forgotten)
    }

    /// Deleted text stays in free pages and in the write-ahead log until both are rewritten.
    fn erase_remains(&self) -> Result<()> {
        self.run(|db| db.execute_batch("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)"))
    }
}
