//! Finds what has rotted in the notes. Detectors are pure functions of a [`corpus::Corpus`].

pub mod answers;
pub mod conversations;
pub mod corpus;
pub mod detect;
mod file;
#[cfg(test)]
mod fixture;
pub mod map;
pub mod mend;
mod parts;
pub mod questions;
pub mod similarity;
pub mod wording;
