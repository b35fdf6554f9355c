//! Reads an agent's notes, finds what has rotted, and applies what the user approves.
//!
//! The engine knows nothing of the window, the model runtimes or the network: models arrive through
//! the traits in [`model`]. Front ends call [`api::Api`]. See `docs/architecture.md`.

pub mod announce;
pub mod api;
pub mod cache;
pub mod check;
pub mod code;
pub mod config;
pub mod corpus;
pub mod detect;
pub mod dirs;
pub mod export;
pub mod finding;
pub mod hash;
pub mod lock;
pub mod map;
pub mod model;
pub mod note;
pub mod problem;
pub mod progress;
pub mod recall;
pub mod schedule;
pub mod similarity;
pub mod source;
pub mod text;
pub mod wording;

mod apply;
mod identity;
mod scan;
mod store;

#[cfg(test)]
mod fixture;
