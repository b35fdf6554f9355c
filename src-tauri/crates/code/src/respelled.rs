//! The names that approvals have written into notes.
//!
//! A mended helix note keeps its date, at which the new name did not exist. Judged by that date alone, the name
//! could never decay.

use helix_bg_core::finding::Finding;
use helix_bg_core::note::{Note, NoteId};
use rustc_hash::FxHashMap;
use serde_json::Value;

use super::inspect::Written;
use super::reference::Mention;

/// For each note, its new names, each with the times at which the repository may have defined it.
#[derive(Default)]
pub struct Respelled(FxHashMap<NoteId, Vec<(String, Vec<Written>)>>);

impl Respelled {
    pub fn by(approved: &[Finding]) -> Self {
        let mut names = Self::default();
        for finding in approved {
            for reference in finding.references() {
                let Some(now) = reference["now"].as_str() else { continue };
                let commit = reference["commit"].as_str().map(|commit| Written::In(commit.to_owned()));
                let times: Vec<Written> =
                    finding.decided.map(Written::At).into_iter().chain(commit).collect();
                for note in reference["notes"].as_array().into_iter().flatten().filter_map(Value::as_str) {
                    names.0.entry(note.to_owned()).or_default().push((now.to_owned(), times.clone()));
                }
            }
        }
        names
    }

    /// When an approval may have written `mention`.
    pub(super) fn times(&self, note: &Note, mention: &Mention) -> Vec<Written> {
        let Some(names) = self.0.get(&note.id) else { return Vec::new() };
        let spelled = &mention.cite.map_or(&note.text, |cite| &note.cites[cite])[mention.range.clone()];
        let is_it = |now: &String| now.contains(spelled) || spelled.contains(now);
        names.iter().filter(|(now, _)| is_it(now)).flat_map(|(_, times)| times.clone()).collect()
    }
}
