//! The lists that bundles and sync keep. Each is read whole, and only the rows that differ are written.

use std::collections::BTreeMap;

use anyhow::Result;
use rusqlite::{Row, params};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Store, json, to_json};

/// By scope and name.
pub type Rows<T> = BTreeMap<(String, String), T>;

impl Store {
    pub fn carried<T: DeserializeOwned>(&self, list: &str) -> Result<Rows<T>> {
        self.rows(list, |row| json(row, "value"))
    }

    pub fn set_carried<T: Serialize>(&self, list: &str, rows: &Rows<T>) -> Result<()> {
        let mut stored: Rows<String> = self.rows(list, |row| row.get("value"))?;
        for (key, value) in rows {
            let value = to_json(value)?;
            if stored.remove(key).as_ref() != Some(&value) {
                let (upsert, row) = (
                    "INSERT OR REPLACE INTO carried VALUES (?, ?, ?, ?)",
                    params![list, key.0, key.1, value],
                );
                self.run(|db| db.prepare_cached(upsert)?.execute(row))?;
            }
        }
        let delete = "DELETE FROM carried WHERE (list, scope, name) = (?, ?, ?)";
        let mut gone = stored.keys();
        gone.try_for_each(|key| {
            self.run(|db| db.prepare_cached(delete)?.execute([list, &key.0, &key.1]).map(drop))
        })
    }

    fn rows<T>(&self, list: &str, value: impl Fn(&Row) -> rusqlite::Result<T>) -> Result<Rows<T>> {
        let select = "SELECT scope, name, value FROM carried WHERE list = ?";
        let read = |row: &Row| Ok(((row.get(0)?, row.get(1)?), value(row)?));
        self.run(|db| db.prepare_cached(select)?.query_map([list], read)?.collect())
    }
}
