//! A pass runs in a child process, so that its memory returns to the system and a crash in native code
//! takes nothing else with it. The parent sends one [`Job`] line, and reads [`Message`] lines.

mod child;
mod guarded;
mod parent;

use std::collections::BTreeSet;

use helix_bg_engine::api::{Pass, Scope};
use helix_bg_engine::progress::Progress;
use serde::{Deserialize, Serialize};

pub use child::serve;
#[cfg(feature = "desktop")]
pub use parent::program;
pub use parent::{Crashed, run};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Job {
    pub scope: Scope,
    /// The generative model and the judge may be used.
    pub generative: bool,
    /// Nobody is waiting for it, so it gets only the time that nothing else wants.
    pub background: bool,
    /// It begins with a sync, if the user has chosen a folder.
    pub sync: bool,
}

#[derive(Serialize, Deserialize)]
struct Order {
    job: Job,
    /// Hashes of the inputs that have crashed a model twice.
    skip: BTreeSet<String>,
}

#[derive(Serialize, Deserialize)]
enum Message {
    Progress(Progress),
    /// The hash of the input that a model is working on, or `None` when it has answered.
    Item(Option<String>),
    /// The findings are stored. It is sent again after the wording, and after the judge.
    Stored(Pass),
    Failed(String),
}
