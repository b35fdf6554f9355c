//! Reads prose. Nothing here does I/O.

pub mod grammar;
pub mod sentences;
pub mod words;
