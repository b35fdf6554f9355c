//! Withdraws the findings that cite a note which an approval has retired, and brings them back with its undo.
//!
//! They could only be refused. The next pass raises again whatever still holds of their other notes.

use anyhow::Result;
use helix_bg_core::finding::Kind;
use helix_bg_core::note::NoteId;

use crate::store::{Store, Stored};

pub fn withdraw(store: &Store, approved: &str, retired: &[NoteId]) -> Result<()> {
    if retired.is_empty() {
        return Ok(());
    }
    // No pass would raise another machine's offer again.
    let is_overtaken = |it: &Stored| {
        it.draft.kind != Kind::Incoming && it.draft.notes.iter().any(|target| retired.contains(&target.note))
    };
    store.transaction(|| {
        let mut ids = Vec::new();
        for finding in store.undecided_findings()?.into_iter().filter(is_overtaken) {
            ids.push(finding.id.clone());
            store.save_finding(&Stored { status: None, ..finding })?;
        }
        if ids.is_empty() { Ok(()) } else { store.set_memo(&memo(approved), &ids) }
    })
}

pub fn bring_back(store: &Store, undone: &str) -> Result<()> {
    let Some(ids) = store.memo::<Vec<String>>(&memo(undone))? else { return Ok(()) };
    store.transaction(|| {
        for id in ids {
            let mut finding = store.finding(&id)?;
            finding.raise_again();
            store.save_finding(&finding)?;
        }
        store.set_memo(&memo(undone), &())
    })
}

fn memo(finding: &str) -> String {
    format!("overtaken by {finding}")
}
