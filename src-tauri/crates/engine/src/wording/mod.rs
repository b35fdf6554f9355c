//! Lets the generative model word the best findings.

use std::time::Duration;

use crate::api::Finding;
use crate::cache::Cache;
use crate::model::Author;
use crate::problem::Problem;
use crate::progress::Report;

/// Words what it can of `findings`, best first, within `budget`. `keep` is given each finding and its
/// checked text at once: a theme's name, or else the whole text of the entry that its last action records.
pub fn word_findings(
    _findings: &[Finding],
    _author: &mut dyn Author,
    _budget: Duration,
    _cache: &Cache,
    _report: Report,
    _keep: &mut dyn FnMut(&Finding, String),
) -> Vec<Problem> {
    Vec::new()
}
