//! The nouns that every layer shares: notes, sources, findings, settings and the models' traits.

pub mod answerer;
pub mod cache;
pub mod checkout;
pub mod config;
pub mod dirs;
pub mod encoding;
pub mod fault;
pub mod file;
pub mod finding;
pub mod hash;
pub mod lock;
pub mod model;
pub mod note;
pub mod phrase;
pub mod problem;
pub mod progress;
pub mod prose;
pub mod purpose;
pub mod question;
pub mod secrets;
pub mod source;
