//! A finding is a claim, its evidence and its possible actions.

mod action;
pub mod detail;
mod draft;
mod evidence;
mod kind;
mod put;
mod view;

pub use action::{Action, Edit, Entry, Field, FieldKind, Former, INSIGHTS_TOPIC, Revision};
pub use draft::{Draft, Key};
pub use evidence::{Evidence, Hunk, Mark, Term, TermUse, TopicSide};
pub use kind::Kind;
pub use put::{Address, Put, Whole};
pub use view::{ActionView, Finding, Status, WordedBy};
