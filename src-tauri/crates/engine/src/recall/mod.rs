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

pub use answer::{Answer, Delivered, Found, Miss, Verdict};
pub use card::Card;
pub(crate) use card::is_of;
pub use freshness::{Doubt, Warning};
pub use helix_bg_core::file::{mark, open_private};
pub use index::{DEFAULT_TOKENS, Index, Query};
pub use prepared::{Brief, Prepared, Reader, Scope, Visit, prepare, refresh};
pub use surrogates::replace_lone_surrogates;
