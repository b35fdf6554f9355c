//! Markdown memory: Claude Code's memory folders, instruction files and plain folders.

mod claude;
mod commit;
mod dates;
mod document;
mod edit;
mod faults;
mod front_matter;
mod home;
mod index;
mod links;
mod marks;
mod patch;
mod purpose;
mod read;
mod secrets;
mod shelf;
mod split;
#[cfg(test)]
mod tests;
mod writer;

pub use claude::discover;
pub use read::read;
pub use writer::{Plan, Writer};
