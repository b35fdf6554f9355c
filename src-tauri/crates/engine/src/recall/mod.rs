//! The agent's way into the notes: a search that knows what is stale, and the tables that the hooks read.

mod card;
mod freshness;
mod prepared;
pub mod quote;
#[cfg(test)]
mod samples;
mod table;

pub use card::Card;
pub use freshness::{Doubt, Warning};
pub use prepared::{Brief, Prepared, Scope, Visit, prepare, refresh};
