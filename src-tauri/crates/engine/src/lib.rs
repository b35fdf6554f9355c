//! Reads an agent's notes, finds what has rotted, and applies what the user approves.
//!
//! The engine knows nothing of the window, the model runtimes or the network: models arrive through
//! the traits in [`model`]. Front ends call [`api::Api`]. See `docs/architecture.md`.

pub mod announce;
pub mod api;
pub mod check;
pub mod export;
pub mod recall;
pub mod schedule;

mod apply;
mod carry;
mod choice;
mod conversations;
mod diff;
mod exam;
mod history;
mod identity;
mod inbox;
mod library;
mod masking;
mod names;
mod offer;
mod overtaken;
mod projects;
mod released;
mod scan;
mod source_id;
mod store;
mod views;

pub use helix_bg_code::git::program as git_program;
pub use helix_bg_core::{
    answerer, cache, config, dirs, encoding, file, finding, hash, lock, model, note, problem, progress,
    question,
};
pub use released::*;
