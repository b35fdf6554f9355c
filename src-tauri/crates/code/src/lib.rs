//! What each project's repository says about the code that its notes cite.

mod activity;
mod blobs;
mod change;
mod facts;
mod folders;
pub mod git;
mod head;
mod history;
pub mod inspect;
mod lineage;
mod literals;
mod locate;
mod outline;
mod paths;
pub mod reference;
mod respelled;
pub mod role;
#[cfg(test)]
mod sample;
mod signature;
mod symbols;
#[cfg(test)]
mod tests;
mod trail;
mod tree;

pub use helix_bg_core::finding::detail::ChangeKind;

pub use self::activity::{Activity, Area, RECENT_DAYS};
pub use self::change::Change;
pub use self::facts::{Checked, CodeFacts, MANY_NOTES, Stale, look_up};
pub use self::folders::{is_guarded, usual_repositories};
pub use self::lineage::first_commits;
pub use self::locate::{Chosen, Repository};
pub use self::respelled::Respelled;
