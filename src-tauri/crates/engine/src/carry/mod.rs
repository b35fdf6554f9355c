//! Carries memory between machines: bundles, what they would change, and sync through a shared folder.
//!
//! Nothing here writes to a source. What arrives becomes an `incoming` finding, and the ledger learns of an
//! approval or an undo from that finding, at the next look.

mod bundle;
mod change;
mod decisions;
mod entries;
mod folder;
mod here;
mod incoming;
mod lineage;
mod machines;
mod merge;
mod places;
mod review;
mod round;
mod seal;
mod state;
#[cfg(test)]
mod tests;

pub use bundle::Bundle;
pub use folder::{Synced, forget_reading, stamp, sync};
pub use here::Here;
pub use machines::{Machine, Own, load as machines};
pub use round::{Arrived, Round, follow, signer, trust};
pub use seal::{Opened, open, read, seal};
