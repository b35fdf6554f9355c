//! The agent's way into the notes: a search that knows what is stale, and the tables that the hooks read.

mod answer;
mod card;
pub(crate) mod freshness;
pub(crate) mod glossary;
mod index;
mod keywords;
mod prepared;
pub mod quote;
mod rank;
#[cfg(test)]
mod samples;
pub(crate) mod statement;
mod surrogates;
mod table;

use std::fs::File;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;
use std::time::SystemTime;

pub use answer::{Answer, Delivered, Found, Miss, Verdict};
pub use card::Card;
pub use freshness::{Doubt, Warning};
pub use index::{DEFAULT_TOKENS, Index, Query};
pub use prepared::{Brief, Prepared, Reader, Scope, Visit, prepare, refresh};
pub use surrogates::replace_lone_surrogates;

/// Sets the modification time of one of the marks that the idle detector reads, creating it if need be.
pub fn mark(path: &Path) {
    let _ = open_private(path).map(|file| file.set_modified(SystemTime::now()));
}

/// Opens a file of the state folder for reading and writing, creating it and its folder if need be.
pub fn open_private(path: &Path) -> Option<File> {
    let open =
        || File::options().read(true).write(true).create(true).truncate(false).mode(0o600).open(path).ok();
    open().or_else(|| helix_bg_core::dirs::create_private(path.parent()?).ok().and_then(|()| open()))
}
