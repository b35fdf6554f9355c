//! Notes and findings for this folder's tests.

use helix_bg_core::dirs::Dirs;
use helix_bg_core::finding::detail::{self, ChangeKind, Decay, Reference};
use helix_bg_core::finding::{Evidence, Finding, Hunk, Kind, Mark};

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
    decayed(world, "open_db", ChangeKind::Renamed, Some("open_db_pool"))
}

/// The same for any change, made by a commit of May.
pub fn decayed(world: &str, name: &str, change: ChangeKind, now: Option<&str>) -> Finding {
    let (name, now, commit) = (name.to_owned(), now.map(str::to_owned), "1234567890".to_owned());
    let (when, none) = (helix_bg_fixture::time("2026-05-01"), String::new);
    let hunks = vec![Hunk { commit: commit.clone(), subject: none(), when, path: none(), diff: none() }];
    let mut finding = helix_bg_fixture::finding(&helix_bg_fixture::notes(world), Kind::Decay);
    let references = vec![Reference { name, change, now, commit, notes: Vec::new() }];
    detail::write(&mut finding.detail, &Decay { references });
    Finding { evidence: Evidence::Code { hunks }, ..finding }
}

/// A pending finding that the notes of `world` contradict each other.
pub fn contradiction(world: &str) -> Finding {
    let notes = helix_bg_fixture::notes(world);
    let marks = notes.iter().map(|note| Mark { note: note.id.clone(), text: note.text.clone() }).collect();
    Finding { marks, ..helix_bg_fixture::finding(&notes, Kind::Contradiction) }
}
