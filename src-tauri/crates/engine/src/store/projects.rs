//! How each project stood over time, and what has lately happened in it.

use std::collections::HashMap;

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::{Row, params};
use serde::Serialize;
use ts_rs::TS;

use super::{Store, time};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, TS)]
pub struct TrendPoint {
    #[ts(type = "string")]
    pub time: Timestamp,
    /// What the agent that loads most starts a conversation with.
    pub tokens: u32,
    pub faults: u32,
}

/// A note that has gone, or a finding that was approved.
pub struct Event {
    pub id: String,
    pub project: Option<String>,
    /// The start of the note, or the title. It is masked.
    pub text: String,
}

impl Store {
    pub fn append_point(&self, project: &str, point: TrendPoint) -> Result<()> {
        let row = params![project, point.time.as_second(), point.tokens, point.faults];
        self.run(|db| db.execute("INSERT OR REPLACE INTO trend VALUES (?, ?, ?, ?)", row).map(drop))
    }

    /// Each project's points, oldest first, from the one that held at `since`.
    pub fn trends(&self, since: Timestamp) -> Result<HashMap<String, Vec<TrendPoint>>> {
        let select =
            "SELECT project, max(time) AS time, tokens, faults FROM trend WHERE time <= ?1 GROUP BY project
            UNION ALL SELECT * FROM trend WHERE time > ?1 ORDER BY time";
        self.run(|db| {
            let (mut select, mut trends) = (db.prepare(select)?, HashMap::<String, Vec<_>>::new());
            let mut rows = select.query([since.as_second()])?;
            while let Some(row) = rows.next()? {
                let time = time(row, "time")?.unwrap_or_default();
                let point = TrendPoint { time, tokens: row.get("tokens")?, faults: row.get("faults")? };
                trends.entry(row.get("project")?).or_default().push(point);
            }
            Ok(trends)
        })
    }

    pub fn forget_trend(&self, is_it: impl Fn(&str) -> bool) -> Result<()> {
        let names = self.trends(Timestamp::MAX)?.into_keys();
        names.filter(|name| is_it(name)).try_for_each(|name| {
            self.run(|db| db.execute("DELETE FROM trend WHERE project = ?", [name]).map(drop))
        })
    }

    /// The notes that went after `since` and have not come back, newest first.
    pub fn notes_gone(&self, since: Timestamp) -> Result<Vec<Event>> {
        let own = "FROM note_versions WHERE source = gone.source AND note = gone.note";
        let last =
            format!("SELECT substr(content ->> 'text', 1, 400) {own} AND stamp NOT NULL ORDER BY id DESC");
        let select = format!(
            "SELECT note, project, coalesce(({last}), '') FROM note_versions AS gone
            WHERE stamp IS NULL AND time > ? AND id = (SELECT max(id) {own}) ORDER BY id DESC"
        );
        self.events(&select, since)
    }

    /// The findings that were approved after `since` and not undone, newest first.
    pub fn approvals(&self, since: Timestamp) -> Result<Vec<Event>> {
        let select = "SELECT id, draft ->> 'project', draft ->> 'title' FROM findings
            WHERE status = 'approved' AND decided > ? ORDER BY decided DESC";
        self.events(select, since)
    }

    pub fn open_question_count(&self) -> Result<u32> {
        self.run(|db| db.query_row("SELECT count(*) FROM queue", [], |row| row.get(0)))
    }

    fn events(&self, select: &str, since: Timestamp) -> Result<Vec<Event>> {
        let read = |row: &Row| Ok(Event { id: row.get(0)?, project: row.get(1)?, text: row.get(2)? });
        self.run(|db| db.prepare(select)?.query_map([since.as_second()], read)?.collect())
    }
}
