//! The turns that were read from transcripts, which outlive those, and how far each transcript has been read.

use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::Result;
use helix_bg_core::purpose::Agent;
use helix_bg_core::question::Turn;
use helix_bg_sources::conversations::{Bookmark, Transcript, Typed};
use rusqlite::params;

use super::{Store, json, to_json};

/// Years of steady work, in about 20 MB.
const MOST_TURNS: u32 = 20_000;
const OWNERS: &str = "conversations-owners";

/// A project's top folder and its name.
pub type Owner = (PathBuf, Option<String>);
/// By the folder that an agent worked in.
pub type Owners = HashMap<String, Owner>;

impl Store {
    pub fn owners(&self) -> Result<Owners> {
        Ok(self.memo(OWNERS)?.unwrap_or_default())
    }

    pub fn set_owners(&self, owners: &Owners) -> Result<()> {
        // JSON cannot hold a path that is not UTF-8.
        let held: HashMap<_, _> = owners.iter().filter(|(_, (top, _))| top.to_str().is_some()).collect();
        self.set_memo(OWNERS, &held)
    }

    pub fn bookmarks(&self) -> Result<HashMap<String, Bookmark>> {
        self.run(|db| {
            let mut select = db.prepare("SELECT path, bookmark FROM transcripts")?;
            select.query_map([], |row| Ok((row.get(0)?, json(row, "bookmark")?)))?.collect()
        })
    }

    /// A turn that is known already, as from a fork, stays as it is. Only its own conversation can reword it.
    pub fn save_turns(&self, transcript: &Transcript, bookmark: &Bookmark, turns: &[Typed]) -> Result<()> {
        let row = [transcript.path.to_string_lossy().into_owned(), to_json(bookmark)?];
        self.run(|db| db.prepare_cached("INSERT OR REPLACE INTO transcripts VALUES (?, ?)")?.execute(row))?;
        turns.iter().try_for_each(|turn| {
            let (time, folder) = (turn.time.map(|time| time.as_millisecond()), turn.folder.to_string_lossy());
            let row = params![turn.id, to_json(&transcript.agent)?, time, folder, to_json(turn)?];
            let insert = "INSERT INTO turns VALUES (?, ?, ?, ?, ?)
                ON CONFLICT DO UPDATE SET turn = json_set(turn, '$.text', excluded.turn ->> 'text')
                WHERE turn ->> 'session' = excluded.turn ->> 'session'";
            self.run(|db| db.prepare_cached(insert)?.execute(row).map(drop))
        })
    }

    pub fn reword_turns(&self, turns: &[&Turn]) -> Result<()> {
        let update = "UPDATE turns SET turn = json_set(turn, '$.text', ?, '$.before', ?) WHERE id = ?";
        self.transaction(|| {
            turns.iter().try_for_each(|it| {
                self.run(|db| db.prepare_cached(update)?.execute([&*it.text, &*it.before, &it.id]).map(drop))
            })
        })?;
        self.erase_remains()
    }

    /// Oldest first.
    pub fn turns(&self) -> Result<Vec<(Agent, Typed)>> {
        self.run(|db| {
            let mut select = db.prepare("SELECT agent, turn FROM turns ORDER BY time, rowid")?;
            select.query_map([], |row| Ok((json(row, "agent")?, json(row, "turn")?)))?.collect()
        })
    }

    /// Drops the oldest turns, those typed in `folders`, and the bookmarks of these transcripts.
    pub fn prune_turns(&self, folders: &[String], transcripts: &[String]) -> Result<()> {
        let (folders, transcripts) = (to_json(&folders)?, to_json(&transcripts)?);
        let oldest =
            "DELETE FROM turns WHERE id IN (SELECT id FROM turns ORDER BY time DESC LIMIT -1 OFFSET ?)";
        self.run(|db| {
            db.execute("DELETE FROM turns WHERE folder IN (SELECT value FROM json_each(?))", [folders])?;
            db.execute(
                "DELETE FROM transcripts WHERE path IN (SELECT value FROM json_each(?))",
                [transcripts],
            )?;
            db.execute(oldest, [MOST_TURNS]).map(drop)
        })
    }

    pub fn has_conversations(&self) -> Result<bool> {
        self.run(|db| db.prepare("SELECT 1 FROM transcripts UNION ALL SELECT 1 FROM turns")?.exists([]))
    }

    /// Deletes every word that came from a conversation, but for the lines that the user had written to a file.
    pub fn forget_conversations(&self) -> Result<()> {
        let erase = "
            DELETE FROM questions WHERE id IN (SELECT id FROM queue WHERE task IN ('rule', 'turn'));
            DELETE FROM queue WHERE task IN ('rule', 'turn');
            DELETE FROM answers WHERE judgement ->> 'task' IN ('rule', 'turn');
            DELETE FROM findings WHERE kind = 'rule' AND id NOT IN (SELECT finding FROM operations);
            UPDATE findings SET
                draft = json_set(draft, '$.title', iif(kind = 'rule', 'A rule', 'A finding') || ' from your conversations',
                    '$.summary', '', '$.detail', json_object('turns', json('[]')),
                    '$.evidence.facts', json('[]'), '$.actions', json('[]')),
                status = iif(status IN ('approved', 'dismissed'), status, 'withdrawn'),
                wording = NULL
            WHERE draft -> '$.detail.turns' IS NOT NULL;
            DELETE FROM turns;
            DELETE FROM transcripts;";
        self.transaction(|| {
            self.run(|db| db.execute_batch(erase))?;
            self.set_owners(&Owners::new())
        })?;
        self.erase_remains()
    }
}
