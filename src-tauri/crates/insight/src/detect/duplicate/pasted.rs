//! Makes one finding of the many duplicates in a file that holds a part of itself twice.

use std::collections::BTreeMap;
use std::path::Path;

use helix_bg_core::finding::{Action, Draft, Key, Kind};
use helix_bg_core::note::Note;
use helix_bg_core::phrase::count;
use rustc_hash::FxHashSet;

use super::retire::{Detail, record, retire};
use super::{Group, Reader};

/// Fewer are decided one by one.
const FEWEST_REPEATED: usize = 3;
const PRECISION: f32 = 0.9;

/// The first of each stays. Takes the notes that its findings cite out of `groups`.
pub fn detect(reader: &Reader, groups: &mut Vec<Group>) -> Vec<Draft> {
    let notes = reader.corpus.notes;
    let mut files: BTreeMap<&Path, Vec<(usize, Vec<usize>)>> = BTreeMap::new();
    for group in groups.iter() {
        let mut later: Vec<usize> = group.members().collect();
        later.sort_unstable();
        let first = later.remove(0);
        let is_pasted = |&other: &usize| {
            notes[other].file() == notes[first].file()
                && notes[other].headings.last() == notes[first].headings.last()
                && reader.likeness(first, other).is_some()
        };
        if let Some(file) = notes[first].file().filter(|_| later.iter().all(is_pasted)) {
            files.entry(file).or_default().push((first, later));
        }
    }
    files.retain(|_, repeated| repeated.len() >= FEWEST_REPEATED);
    let taken: FxHashSet<usize> = files.values().flatten().map(|&(first, _)| first).collect();
    groups.retain(|group| !group.members().any(|note| taken.contains(&note)));
    files.into_iter().map(|(file, repeated)| draft(reader, file, repeated)).collect()
}

fn draft(reader: &Reader, file: &Path, mut repeated: Vec<(usize, Vec<usize>)>) -> Draft {
    let corpus = reader.corpus;
    repeated.sort_unstable();
    let (mut cited, mut edits) = (Vec::new(), Vec::new());
    for (first, later) in &repeated {
        let later: Vec<&Note> = later.iter().map(|&at| &corpus.notes[at]).collect();
        edits.extend(retire(corpus, &corpus.notes[*first], &later, None));
        cited.extend([&corpus.notes[*first]].into_iter().chain(later));
    }
    let (kept, name) = (cited[0], file.file_name().unwrap_or_default().display());
    let title = format!("{name} repeats {} of its own", count(repeated.len(), "note"));
    let key = Key::Cluster(kept.project.clone().unwrap_or_default());
    Draft::new(Kind::Duplicate, key, title, PRECISION, &cited)
        .summary("Each stands in it again under the same heading, as when a text is pasted twice. The first stays.")
        .with(&Detail { likeness: "copied", kept: &kept.id })
        .action(Action::new(format!("Retire {}", count(cited.len() - repeated.len(), "repeat")), edits))
        .action(record(kept, 2))
}
