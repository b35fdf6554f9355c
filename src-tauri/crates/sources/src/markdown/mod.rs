//! Markdown memory: Claude Code's memory folders, instruction files and plain folders.

mod broken;
mod commit;
mod dates;
mod dead_links;
mod document;
mod edit;
mod faults;
mod front_matter;
mod home;
mod index;
mod links;
mod loading;
mod marks;
mod past;
mod patch;
mod purpose;
mod read;
mod revised;
mod secrets;
mod shelf;
mod split;
mod stranded;
mod structure;
#[cfg(test)]
mod tests;
pub mod whole;
mod writer;

pub use loading::{Load, LoadLimit, LoadUnit, LoadedFile, loads};
pub use past::{Past, read_past};
pub use read::read;
pub use writer::{Plan, Writer};
