//! What each project's repository says about the code that its notes cite.

mod activity;
mod blobs;
mod borrowed;
mod change;
mod declared;
mod disagreements;
mod facts;
mod folders;
pub mod git;
mod head;
mod history;
mod inspect;
mod invented;
mod lineage;
mod literals;
mod locate;
mod manifest;
mod manifests;
mod missing;
mod number;
mod offered;
mod outline;
mod paths;
mod reference;
mod respelled;
mod review;
mod rivals;
pub mod role;
#[cfg(test)]
mod sample;
mod signature;
mod stubs;
mod symbols;
#[cfg(test)]
mod tests;
mod trail;
mod tree;
mod verdict;
mod versions;

pub use helix_bg_core::finding::detail::ChangeKind;

pub use self::activity::{Activity, Area, RECENT_DAYS};
pub use self::change::{Change, Stale};
pub use self::facts::{Checked, CodeFacts, MANY_NOTES, look_up, look_up_in_steps};
pub use self::folders::{is_guarded, usual_repositories};
pub use self::inspect::Written;
pub use self::lineage::first_commits;
pub use self::locate::{Chosen, Repository};
pub use self::reference::{Mention, cited_paths, is_exempt};
pub use self::respelled::Respelled;
pub use self::review::{Review, review_staged};
