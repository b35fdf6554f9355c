//! Findings that a judge's answers make, and what they have in common with the plain ones that need no judge.

pub mod groups;
pub mod overruled;
pub mod passages;
pub mod plan;
pub mod repeats;
mod review;
#[cfg(test)]
mod tests;

use helix_bg_core::finding::{Draft, detail};
use helix_bg_core::question::Judgement;
use serde::{Deserialize, Serialize};

pub use review::review;

#[derive(Serialize, Deserialize)]
struct Detail {
    judged: Judged,
}

#[derive(Serialize, Deserialize)]
struct Judged {
    by: String,
    reason: String,
}

/// Says who judged it, and why.
pub fn attribute(mut draft: Draft, judged: &Judgement) -> Draft {
    let (by, reason) = (judged.by.name.clone(), judged.answer.reason.clone());
    draft.summary += &match reason.trim_end_matches('.') {
        "" => format!(" Judged by {by}."),
        reason => format!(" Judged by {by}: “{reason}”."),
    };
    draft.with(&Detail { judged: Judged { by, reason } })
}

pub fn is_judged(draft: &Draft) -> bool {
    detail::read::<Detail>(&draft.detail).is_some()
}
