//! The agent's way into the notes.

use crate::api::{Finding, Library};
use crate::code::CodeFacts;
use crate::dirs::Dirs;

/// Writes what the hooks read. It runs at the end of each pass over the configured sources.
pub fn prepare(
    _library: &Library,
    _code: &CodeFacts,
    _findings: &[Finding],
    _dirs: &Dirs,
) -> anyhow::Result<()> {
    Ok(())
}
