//! Whether one note may take the place of another, their texts aside.

use std::path::Path;

use helix_bg_core::note::Note;
use helix_bg_core::purpose::{Applies, Role};

use crate::corpus::Corpus;
use crate::file::{is_instruction, is_procedure};

/// Under another heading, a note with fewer words may be about something else: "Run `make`".
const SELF_CONTAINED_WORDS: usize = 8;

/// Whether whoever would have read `other` gets as much from `kept`, if their texts agree.
pub fn may_stand_in(corpus: &Corpus, kept: &Note, other: &Note) -> bool {
    let file =
        |cite: &'_ String| cite.trim_end_matches(|c: char| c.is_ascii_digit() || ":-".contains(c)).to_owned();
    // Each instruction file has readers of its own: another agent, a teammate, work in one folder.
    kept.project == other.project
        && corpus.meet(kept, other)
        && reaches_as_far(&kept.scope, &other.scope)
        && [kept, other].iter().all(|note| note.role != Role::Record && !is_procedure(note))
        && (!is_instruction(other) || kept.file() == other.file())
        && (kept.source == other.source || is_instruction(kept) || !is_of_a_subagent(kept))
        && (other.role != Role::Loaded || kept.role == Role::Loaded)
        && other.properties.iter().all(|property| kept.properties.contains(property))
        && other.cites.iter().all(|cite| kept.cites.iter().any(|own| file(own) == file(cite)))
}

/// No other agent reads a subagent's memory.
fn is_of_a_subagent(note: &Note) -> bool {
    let folder = note.source.path.parent().and_then(Path::file_name);
    folder.is_some_and(|name| name.as_encoded_bytes().starts_with(b"agent-memory"))
}

fn reaches_as_far(kept: &Applies, other: &Applies) -> bool {
    let is_within = |top: &Path| other.folder.as_ref().is_some_and(|folder| folder.starts_with(top));
    kept.folder.as_deref().is_none_or(is_within)
        && (kept.globs.is_empty()
            || (!other.globs.is_empty() && other.globs.iter().all(|glob| kept.globs.contains(glob))))
        && kept.conditions.iter().all(|condition| other.conditions.contains(condition))
}

/// Whether `other`, a note of `size` words, would mean the same under the headings of `kept`.
pub fn heading_carries(kept: &Note, other: &Note, size: usize) -> bool {
    size >= SELF_CONTAINED_WORDS || !stand_apart(kept, other)
}

/// Whether each has headings, and they differ.
pub fn stand_apart(a: &Note, b: &Note) -> bool {
    !a.headings.is_empty() && !b.headings.is_empty() && a.headings != b.headings
}

/// From another folder, a relative link would lead nowhere.
pub fn share_a_folder(a: &Note, b: &Note) -> bool {
    a.file().and_then(Path::parent) == b.file().and_then(Path::parent)
}
