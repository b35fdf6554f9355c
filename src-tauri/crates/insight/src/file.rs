//! What the file that holds a note allows to be done with it.

use std::path::Path;

use helix_bg_core::note::Note;
use helix_bg_core::purpose::Role;
use helix_bg_core::source::{SourceKind, files};

/// Whether it is in an instruction file or one that such a file imports. The memory index is loaded, but is memory.
pub fn is_instruction(note: &Note) -> bool {
    let is_loaded = |path: &Path| note.role == Role::Loaded && !path.ends_with(files::INDEX);
    note.source.kind == SourceKind::Instructions
        || note.file().is_some_and(|path| files::is_instructions(path) || is_loaded(path))
}

/// Whether it is part of a skill or a command, which is read alone and only when it is called.
pub fn is_procedure(note: &Note) -> bool {
    note.file().is_some_and(files::is_procedure)
}

/// Whether it must stay in its file: a record, or part of a file that readers look for by name, as a README.
pub fn is_fixed(note: &Note) -> bool {
    let stem = note.file().and_then(|path| path.file_stem()?.to_str()).unwrap_or_default();
    let is_shouted =
        stem.contains(char::is_uppercase) && !stem.contains(|c: char| c.is_lowercase() || c.is_numeric());
    note.role != Role::Reference
        || is_instruction(note)
        || is_procedure(note)
        || is_shouted
        || ["readme", "index"].iter().any(|name| stem.eq_ignore_ascii_case(name))
}

/// Whether it is in the memory that an agent adds to as it learns. Other notes are not meant to cover everything.
pub fn is_remembered(note: &Note) -> bool {
    matches!(note.source.kind, SourceKind::Helix | SourceKind::ClaudeMemory)
}
