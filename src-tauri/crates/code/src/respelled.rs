//! The names that approvals have written into notes.
//!
//! A mended helix note keeps its date, at which the new name did not exist. Judged by that date alone, the name
//! could never decay. A mended Markdown note gets a new date, which would hide its other stale lines.

use helix_bg_core::finding::Finding;
use helix_bg_core::note::{Note, NoteId, Place};
use rustc_hash::FxHashMap;

use super::inspect::Written;
use super::reference::Mention;

/// For each note, its new names, each with the times at which the repository may have defined it.
#[derive(Default)]
pub struct Respelled(FxHashMap<NoteId, Vec<(String, Vec<Written>)>>);

impl Respelled {
    pub fn by(approved: &[Finding]) -> Self {
        let mut names = Self::default();
        for finding in approved {
            for note in finding.notes.iter().filter(|note| matches!(note.place, Place::File { .. })) {
                // Every name contains the empty one.
                let before = note.created.map(|date| (String::new(), vec![Written::At(date)]));
                names.0.entry(note.id.clone()).or_default().extend(before);
            }
            for reference in finding.references() {
                let Some(now) = reference.now else { continue };
                let times: Vec<Written> = finding
                    .decided
                    .map(Written::At)
                    .into_iter()
                    .chain([Written::In(reference.commit)])
                    .collect();
                for note in reference.notes {
                    names.0.entry(note).or_default().push((now.clone(), times.clone()));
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
