//! The journal: every write to a source, recorded before it is made.

use anyhow::Result;
use helix_bg_core::finding::{Kind, Status};
use helix_bg_sources::part::Part;
use jiff::Timestamp;
use rusqlite::{Params, params};

use super::{Store, json, time, to_json};

#[derive(Clone, Debug)]
pub struct Operation {
    pub id: u32,
    pub finding: String,
    pub label: String,
    pub is_undo: bool,
    pub state: State,
    /// It has been seen in a log that was compacted after it, so no compaction can lose it now.
    pub confirmed: bool,
    pub time: Timestamp,
    pub parts: Vec<Part>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Open,
    Done,
    Lost,
}

impl Store {
    pub fn open_operation(
        &self,
        finding: &str,
        label: &str,
        is_undo: bool,
        parts: Vec<Part>,
    ) -> Result<Operation> {
        let time = Timestamp::now();
        let insert = "INSERT INTO operations (finding, label, is_undo, state, time, parts) VALUES (?, ?, ?, 'open', ?, ?)";
        let row = params![finding, label, is_undo, time.as_second(), to_json(&parts)?];
        let id = self.run(|db| db.execute(insert, row).map(|_| db.last_insert_rowid() as u32))?;
        let (finding, label) = (finding.to_owned(), label.to_owned());
        Ok(Operation { id, finding, label, is_undo, state: State::Open, confirmed: false, time, parts })
    }

    /// Records that an operation is in the sources or, if `lost`, has dropped out again. Its finding follows.
    pub fn close_operation(&self, operation: &Operation, lost: bool) -> Result<()> {
        self.update_finding(&operation.finding, |finding| {
            let status = match finding.draft.kind {
                _ if operation.is_undo == lost => Status::Approved,
                // Whoever takes back their own restore does not want to be asked about it.
                Kind::Restore if !lost => Status::Dismissed,
                _ => Status::Pending,
            };
            finding.decide(status, operation.time);
            let row = params![if lost { "lost" } else { "done" }, operation.id];
            self.run(|db| db.execute("UPDATE operations SET state = ? WHERE id = ?", row).map(drop))
        })
    }

    /// Forgets an operation of which nothing was written.
    pub fn drop_operation(&self, operation: &Operation) -> Result<()> {
        self.run(|db| db.execute("DELETE FROM operations WHERE id = ?", [operation.id]).map(drop))
    }

    pub fn confirm_operation(&self, operation: &Operation) -> Result<()> {
        self.run(|db| {
            db.execute("UPDATE operations SET confirmed = 1 WHERE id = ?", [operation.id]).map(drop)
        })
    }

    pub fn open_operations(&self) -> Result<Vec<Operation>> {
        self.operations("state = 'open'", [])
    }

    /// The finished operations, newest first.
    pub fn history(&self) -> Result<Vec<Operation>> {
        self.operations("state != 'open'", [])
    }

    /// The done operations from the oldest one since `time` that is not confirmed, newest first.
    pub fn operations_in_doubt(&self, time: Timestamp) -> Result<Vec<Operation>> {
        let oldest = "SELECT min(id) FROM operations WHERE state = 'done' AND NOT confirmed AND time >= ?";
        self.operations(&format!("state = 'done' AND id >= ({oldest})"), [time.as_second()])
    }

    /// The approval that an undo of this finding takes back.
    pub fn last_approval(&self, finding: &str) -> Result<Option<Operation>> {
        let last = "SELECT max(id) FROM operations WHERE finding = ? AND state = 'done' AND NOT is_undo";
        Ok(self.operations(&format!("id = ({last})"), [finding])?.pop())
    }

    fn operations(&self, condition: &str, values: impl Params) -> Result<Vec<Operation>> {
        let read = |row: &rusqlite::Row| {
            Ok(Operation {
                id: row.get("id")?,
                finding: row.get("finding")?,
                label: row.get("label")?,
                is_undo: row.get("is_undo")?,
                state: match row.get::<_, String>("state")?.as_str() {
                    "open" => State::Open,
                    "lost" => State::Lost,
                    _ => State::Done,
                },
                confirmed: row.get("confirmed")?,
                time: time(row, "time")?.unwrap_or_default(),
                parts: json(row, "parts")?,
            })
        };
        let select = format!("SELECT * FROM operations WHERE {condition} ORDER BY id DESC");
        self.run(|db| db.prepare(&select)?.query_map(values, read)?.collect())
    }
}
