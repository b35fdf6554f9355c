//! What is remembered of each source's notes, so that they keep their ids.

use anyhow::Result;
use helix_bg_core::note::{Note, NoteId};
use helix_bg_core::source::Source;
use rusqlite::params;

use super::{Store, time};
use crate::identity::{self, Known, Traits};

impl Store {
    /// Gives the notes of one source their ids, and remembers them for next time. `id` is the source's.
    pub fn identify(&self, source: &Source, id: &str, notes: &mut [Note]) -> Result<()> {
        let source = source.path.to_string_lossy();
        // Mostly nothing has changed, and then no other process need be kept waiting.
        if identity::assign(notes, id, &self.known(&source)?).is_empty() {
            return Ok(());
        }
        self.transaction(|| {
            let changed = identity::assign(notes, id, &self.known(&source)?);
            changed.iter().try_for_each(|known| self.remember(&source, known))
        })
    }

    /// Gives notes from the past the ids of those that they became, and remembers nothing.
    pub fn recognise(&self, source: &Source, id: &str, notes: &mut [Note]) -> Result<()> {
        identity::assign(notes, id, &self.known(&source.path.to_string_lossy())?);
        Ok(())
    }

    /// Lets a note that has gone keep its id when it comes back as `former`, which may not be its last version.
    pub fn await_return(&self, former: &Note) -> Result<()> {
        let source = former.source.path.to_string_lossy();
        let gone = self.known(&source)?.into_iter().find(|known| known.gone && known.id == former.id);
        gone.map_or(Ok(()), |known| self.remember(&source, &Known { traits: Traits::of(former), ..known }))
    }

    fn known(&self, source: &str) -> Result<Vec<Known>> {
        self.run(|db| {
            let mut select = db.prepare_cached("SELECT * FROM notes WHERE source = ? ORDER BY rowid")?;
            let rows = select.query_map([source], |row| {
                let sketch: Vec<u8> = row.get(6)?;
                Ok(Known {
                    id: row.get(1)?,
                    traits: Traits {
                        minute: row.get(2)?,
                        home: row.get(3)?,
                        heading: row.get(4)?,
                        text: row.get(5)?,
                    },
                    sketch: sketch.as_chunks().0.iter().map(|bytes| u32::from_le_bytes(*bytes)).collect(),
                    in_first_reading: row.get(7)?,
                    gone: row.get(8)?,
                    dated: time(row, "dated")?,
                })
            })?;
            rows.collect()
        })
    }

    /// Every note that a source has had, in the order in which they were first read.
    pub fn arrivals(&self, source: &Source) -> Result<Vec<NoteId>> {
        self.run(|db| {
            let mut select = db.prepare_cached("SELECT id FROM notes WHERE source = ? ORDER BY rowid")?;
            select.query_map([source.path.to_string_lossy()], |row| row.get(0))?.collect()
        })
    }

    fn remember(&self, source: &str, known: &Known) -> Result<()> {
        let sketch: Vec<u8> = known.sketch.iter().flat_map(|hash| hash.to_le_bytes()).collect();
        let Traits { minute, home, heading, text } = &known.traits;
        let row = params![
            source,
            known.id,
            minute,
            home,
            heading,
            text,
            sketch,
            known.in_first_reading,
            known.gone,
            known.dated.map(|time| time.as_second())
        ];
        // A note keeps its row, so that the rows stay in the order in which the notes were first read.
        let insert = "INSERT OR REPLACE INTO notes
            (rowid, source, id, minute, home, heading, text_hash, sketch, in_first_reading, gone, dated)
            VALUES ((SELECT rowid FROM notes WHERE source = ?1 AND id = ?2), ?1, ?2, ?, ?, ?, ?, ?, ?, ?, ?)";
        self.run(|db| db.prepare_cached(insert)?.execute(row).map(drop))
    }
}
