//! The ids of the sources, under which the history is filed.

use std::path::PathBuf;

use anyhow::Result;
use helix_bg_core::source::Source;
use rusqlite::{OptionalExtension, Row, params};

use super::{Store, json, to_json};

impl Store {
    /// Every source that was ever read, with its id.
    pub fn sources(&self) -> Result<Vec<(String, Source)>> {
        let read = |row: &Row| {
            let path = PathBuf::from(row.get::<_, String>("path")?);
            Ok((row.get("id")?, Source { kind: json(row, "kind")?, path }))
        };
        self.run(|db| db.prepare("SELECT * FROM sources")?.query_map([], read)?.collect())
    }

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
}
