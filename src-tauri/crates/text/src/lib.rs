//! Reads prose. [`analyse`] gives all that is known of one text, and the modules hold its steps.

mod analysis;
pub mod grammar;
pub mod inflection;
pub mod lexicon;
pub mod markdown;
pub mod marks;
mod postings;
pub mod sentences;
mod typeset;
pub mod words;

pub use analysis::{Analysis, Name, NameKind, Term, analyse, analyse_all};
pub use postings::{Postings, rarity};
pub use typeset::typeset;
pub use words::{Stem, stem_id};
