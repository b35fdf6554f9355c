//! What a pass leaves for the hooks, which have about a millisecond and may open no database.
//!
//! There are two tables: the notes, rewritten when one changes, and the far smaller one of warnings,
//! rewritten after every decision too.

mod brief;
mod lookup;
mod matching;
mod paths;
mod scope;
mod write;

use std::collections::BTreeSet;
use std::path::PathBuf;

use helix_bg_core::dirs::Dirs;
use helix_bg_core::note::NoteId;
use serde::{Deserialize, Serialize};

use super::card::Card;
use super::freshness::{self, Warning};
use super::quote::Served;
use super::table::{Key, Table};

pub use brief::{Brief, Reader, Visit};
pub use scope::Scope;
pub use write::{prepare, refresh};

/// The spaces of keys.
const ID: u8 = b'i';
const FILE_NAME: u8 = b'f';
const WORD: u8 = b'w';

pub struct Prepared {
    /// Newest first.
    notes: Notes,
    doubts: Table<Verdicts, Doubted>,
    projects: Vec<Project>,
}

type Notes = Table<Catalogue, Card>;
/// Findings by id, each with when it was approved.
type Approvals = BTreeSet<(String, Option<i64>)>;

#[derive(Serialize, Deserialize)]
struct Catalogue {
    /// Changes when anything that the table holds would.
    fingerprint: String,
    projects: Vec<Project>,
}

#[derive(Serialize, Deserialize)]
struct Project {
    /// `None` is the common pool.
    name: Option<String>,
    root: Option<PathBuf>,
    notes: usize,
    /// Its largest topics.
    topics: Vec<String>,
    /// Its newest notes.
    recent: Vec<Recent>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Recent {
    written: i64,
    row: u32,
    is_in_helix: bool,
}

#[derive(Serialize, Deserialize)]
struct Verdicts {
    /// The approvals whose edits the table of notes already has.
    known: Approvals,
    projects: Vec<Standing>,
}

#[derive(Default, Serialize, Deserialize)]
struct Standing {
    project: Option<String>,
    pending: usize,
    /// How many notes have a line that no longer holds.
    untrusted: usize,
    /// The first few causes, the most certain first.
    causes: Vec<Cause>,
}

#[derive(Serialize, Deserialize)]
struct Cause {
    raised: i64,
    line: String,
    notes: Vec<NoteId>,
    /// The line quotes its notes, and so counts as showing them.
    quotes: bool,
}

#[derive(Serialize, Deserialize)]
struct Doubted {
    note: NoteId,
    warnings: Vec<Warning>,
    /// Files that the warnings bear on though the note may not name them: its own, and the changed code's.
    files: Vec<PathBuf>,
    /// An approval may have changed the note since the pass, so the table's copy is not served.
    is_withheld: bool,
}

impl Prepared {
    /// `None` before the first pass, and for files that are damaged.
    pub fn open(dirs: &Dirs) -> Option<Self> {
        let (notes, doubts) = (Notes::open(&notes_path(dirs))?, Table::open(&doubts_path(dirs))?);
        // Without its warnings, no note can be served.
        doubts.is_whole().then_some(())?;
        Some(Self { projects: notes.head()?.projects, notes, doubts })
    }

    fn serve(&self, card: Card) -> Option<Served> {
        let doubted = self.doubts.rows(Key::new(ID, &card.id)).find(|doubted| doubted.note == card.id);
        if doubted.as_ref().is_some_and(|doubted| doubted.is_withheld) {
            return None;
        }
        let warnings = freshness::with_own_marks(&card, doubted.map(|d| d.warnings).unwrap_or_default());
        Some(Served::whole(card, warnings))
    }
}

fn card(notes: &Notes, id: &str) -> Option<Card> {
    notes.rows(Key::new(ID, id)).find(|card| card.id == id)
}

fn notes_path(dirs: &Dirs) -> PathBuf {
    dirs.home.join("prepared/notes")
}

fn doubts_path(dirs: &Dirs) -> PathBuf {
    dirs.home.join("prepared/warnings")
}

#[cfg(test)]
fn sample(world: &str, findings: &[helix_bg_core::finding::Finding]) -> Prepared {
    use super::samples;
    let kiln = helix_bg_code::Repository {
        project: Some("kiln".into()),
        path: Some("/code/kiln".into()),
        chosen: true,
        candidates: Vec::new(),
    };
    Prepared::build(&samples::library(world).notes, &[kiln], findings, &samples::dirs()).unwrap()
}
