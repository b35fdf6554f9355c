//! Notes and findings for this folder's tests.

use helix_bg_core::dirs::Dirs;
use helix_bg_core::finding::{Finding, Kind};
use serde_json::json;

use super::card::Card;
use crate::library::Library;

pub fn dirs() -> Dirs {
    Dirs::under("/home".as_ref())
}

pub fn library(world: &str) -> Library {
    Library { notes: helix_bg_fixture::notes(world), ..Library::default() }
}

pub fn cards(world: &str) -> Vec<Card> {
    library(world).notes.iter().map(|note| Card::new(note, &dirs())).collect()
}

/// A pending finding that `open_db` was renamed, which cites every note of `world`.
pub fn renamed(world: &str) -> Finding {
    let mut finding = Finding { kind: Kind::Decay, ..contradiction(world) };
    let reference =
        json!({"name": "open_db", "change": "renamed", "now": "open_db_pool", "commit": "1234567890"});
    finding.detail.insert("references".into(), json!([reference]));
    finding
}

/// A pending finding that the notes of `world` contradict each other.
pub fn contradiction(world: &str) -> Finding {
    helix_bg_fixture::finding(&helix_bg_fixture::notes(world), Kind::Contradiction)
}
