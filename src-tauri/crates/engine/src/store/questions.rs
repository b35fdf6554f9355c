//! The queue of open questions, and the answers. An answer may have cost money, so it is state and not cache.

use std::collections::HashMap;

use anyhow::Result;
use helix_bg_core::question::{Judgement, Question, Task};
use jiff::Timestamp;
use rusqlite::{OptionalExtension, params};

use super::{Store, json, to_json};

impl Store {
    /// Replaces the open questions of one task. Each comes with its promise, from 0 to 1.
    pub fn set_queue(&self, task: Task, queue: &[(f32, Question)]) -> Result<()> {
        let mut rows = HashMap::new();
        for (promise, question) in queue {
            rows.entry(question.id.as_str()).or_insert((*promise, to_json(question)?));
        }
        // The order moves with every new note and the texts seldom do, so they are written apart.
        let keep = "INSERT INTO questions VALUES (?1, ?2) ON CONFLICT DO UPDATE SET question = ?2 WHERE question != ?2";
        // One may have been answered since the pass read the answers.
        let enqueue = "INSERT INTO queue SELECT ?1, ?2, ?3 WHERE ?1 NOT IN (SELECT id FROM answers)";
        self.transaction(|| {
            self.run(|db| {
                db.execute("DELETE FROM queue WHERE task = ?", [task.name()])?;
                for (id, (promise, question)) in &rows {
                    db.prepare_cached(keep)?.execute(params![id, question])?;
                    db.prepare_cached(enqueue)?.execute(params![id, task.name(), promise])?;
                }
                db.execute("DELETE FROM questions WHERE id NOT IN (SELECT id FROM queue)", []).map(drop)
            })
        })
    }

    pub fn empty_queue(&self) -> Result<()> {
        self.run(|db| db.execute_batch("DELETE FROM queue; DELETE FROM questions"))
    }

    /// Most promising first.
    pub fn queue(&self) -> Result<Vec<Question>> {
        let select = "SELECT question FROM queue JOIN questions USING (id) ORDER BY promise DESC, id";
        self.run(|db| db.prepare(select)?.query_map([], |row| json(row, "question"))?.collect())
    }

    pub fn question(&self, id: &str) -> Result<Option<Question>> {
        let select = "SELECT question FROM questions WHERE id = ?";
        self.run(|db| db.query_row(select, [id], |row| json(row, "question")).optional())
    }

    pub fn is_answered(&self, id: &str) -> Result<bool> {
        self.run(|db| db.prepare_cached("SELECT 1 FROM answers WHERE id = ?")?.exists([id]))
    }

    /// Closes its question. The first answer stands.
    pub fn save_answer(&self, judgement: &Judgement, now: Timestamp) -> Result<()> {
        let (id, stored) = (&judgement.answer.id, to_json(judgement)?);
        self.run(|db| {
            db.execute(
                "INSERT OR IGNORE INTO answers VALUES (?, ?, ?)",
                params![id, now.as_second(), stored],
            )?;
            db.execute("DELETE FROM queue WHERE id = ?", [id])?;
            db.execute("DELETE FROM questions WHERE id = ?", [id]).map(drop)
        })
    }

    pub fn answers(&self) -> Result<Vec<Judgement>> {
        let select = "SELECT judgement FROM answers";
        self.run(|db| db.prepare(select)?.query_map([], |row| json(row, "judgement"))?.collect())
    }

    pub fn answer_count(&self) -> Result<u32> {
        self.run(|db| db.query_row("SELECT count(*) FROM answers", [], |row| row.get(0)))
    }
}
