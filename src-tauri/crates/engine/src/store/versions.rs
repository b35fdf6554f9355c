//! The history's rows: each version of each note.

use std::collections::HashMap;

use anyhow::Result;
use helix_bg_core::note::NoteId;
use jiff::Timestamp;
use rusqlite::{OptionalExtension, Params, Row, params};
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{Store, json, time};

/// One row to append. With no content, it says that the note has gone.
pub struct NewVersion<'a> {
    pub source: &'a str,
    pub note: &'a str,
    pub project: Option<&'a str>,
    /// Its stamp, and what it said.
    pub content: Option<(String, Value)>,
}

/// One row as it was appended.
pub struct StoredVersion<Content> {
    pub source: String,
    pub note: NoteId,
    pub project: Option<String>,
    /// When helix-bg first saw it.
    pub seen: Timestamp,
    pub content: Option<Content>,
}

impl Store {
    /// Here and below, the versions of one note stand together, oldest first.
    pub fn versions_in<T: DeserializeOwned>(&self, source: &str) -> Result<Vec<StoredVersion<T>>> {
        self.versions("source = ?", [source])
    }

    pub fn versions_of<T: DeserializeOwned>(&self, note: &str) -> Result<Vec<StoredVersion<T>>> {
        self.versions("source IN (SELECT id FROM sources) AND note = ?", [note])
    }

    /// Those of the notes that have changed or gone, and once held a word, in any ASCII letter case.
    pub fn versions_of_changed<T: DeserializeOwned>(&self, word: &str) -> Result<Vec<StoredVersion<T>>> {
        let changed = "SELECT source, note FROM note_versions GROUP BY source, note HAVING count(*) > 1";
        let holding = format!(
            "SELECT source, note FROM ({changed}) CROSS JOIN note_versions USING (source, note) WHERE content LIKE ?"
        );
        self.versions(&format!("(source, note) IN ({holding})"), [format!("%{word}%")])
    }

    /// When a source's history begins.
    pub fn first_seen(&self, source: &str) -> Result<Option<Timestamp>> {
        let select =
            "SELECT time FROM note_versions WHERE id = (SELECT min(id) FROM note_versions WHERE source = ?)";
        let first = self.run(|db| db.query_row(select, [source], |row| time(row, "time")).optional())?;
        Ok(first.flatten())
    }

    fn versions<T: DeserializeOwned>(
        &self,
        condition: &str,
        values: impl Params,
    ) -> Result<Vec<StoredVersion<T>>> {
        let read = |row: &Row| {
            Ok(StoredVersion {
                source: row.get("source")?,
                note: row.get("note")?,
                project: row.get("project")?,
                seen: time(row, "time")?.unwrap_or_default(),
                content: json(row, "content")?,
            })
        };
        let select = format!("SELECT * FROM note_versions WHERE {condition} ORDER BY source, note, id");
        self.run(|db| db.prepare(&select)?.query_map(values, read)?.collect())
    }

    /// The row and stamp of the latest version of each note of a source that has not gone.
    pub fn latest_versions(&self, source: &str) -> Result<HashMap<NoteId, (i64, String)>> {
        let select = "SELECT note, max(id), stamp FROM note_versions WHERE source = ? GROUP BY note HAVING stamp NOT NULL";
        self.run(|db| {
            let read = |row: &Row| Ok((row.get(0)?, (row.get(1)?, row.get(2)?)));
            db.prepare_cached(select)?.query_map([source], read)?.collect()
        })
    }

    /// The project and the path of one stored version.
    pub fn version_place(&self, row: i64) -> Result<(Option<String>, Option<String>)> {
        let select = "SELECT project, content ->> 'path' FROM note_versions WHERE id = ?";
        self.run(|db| db.prepare_cached(select)?.query_row([row], |row| row.try_into()))
    }

    /// A pass and a command may both have seen the change, and only the first appends it.
    pub fn append_version(&self, version: &NewVersion, time: Timestamp) -> Result<()> {
        let (stamp, content) = version.content.as_ref().map(|(stamp, it)| (stamp, it.to_string())).unzip();
        let row = params![version.source, version.note, version.project, time.as_second(), stamp, content];
        let insert = "INSERT INTO note_versions SELECT NULL, ?1, ?2, ?3, ?4, ?5, ?6 WHERE ?5 IS NOT
            (SELECT stamp FROM note_versions WHERE source = ?1 AND note = ?2 ORDER BY id DESC LIMIT 1)";
        self.run(|db| db.prepare_cached(insert)?.execute(row).map(drop))
    }

    /// Lets `clean` change each stored version, the judges' words, and what is shown of findings that are no longer open.
    pub fn clean_history(&self, clean: impl Fn(&mut Value)) -> Result<()> {
        let closed = "status NOT IN ('pending', 'snoozed')";
        let texts: [(_, _, _, &[&str]); 4] = [
            ("note_versions", "content", "content NOT NULL", &[""]),
            ("findings", "notes", closed, &[""]),
            (
                "findings",
                "draft",
                closed,
                &["/title", "/summary", "/marks", "/evidence", "/detail", "/actions"],
            ),
            ("answers", "judgement", "true", &["/answer/quotes", "/answer/text", "/answer/reason"]),
        ];
        let changed = self.transaction(|| {
            let mut changed = 0;
            for (table, column, condition, parts) in texts {
                let mut cleaned: Vec<(String, i64)> = Vec::new();
                self.run(|db| {
                    let mut select =
                        db.prepare(&format!("SELECT rowid, {column} FROM {table} WHERE {condition}"))?;
                    let mut rows = select.query([])?;
                    while let Some(row) = rows.next()? {
                        let before: Value = json(row, column)?;
                        let mut after = before.clone();
                        parts.iter().for_each(|part| after.pointer_mut(part).into_iter().for_each(&clean));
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
    pub(super) fn erase_remains(&self) -> Result<()> {
        self.run(|db| db.execute_batch("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)"))
    }
}
