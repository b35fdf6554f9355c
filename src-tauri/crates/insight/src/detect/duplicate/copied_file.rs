//! Makes one finding of the many duplicates between a file and its copy.
//!
//! The same file stays for all of them. Note by note, each file could lose some and neither be whole.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::Path;

use helix_bg_core::finding::{Action, Draft, Key, Kind};
use helix_bg_core::note::Note;
use helix_bg_core::phrase::count;
use rustc_hash::{FxHashMap, FxHashSet};

use super::retire::{Detail, record, retire};
use super::{Group, Reader};
use crate::corpus::Corpus;
use crate::file::{is_fixed, is_instruction};

const FEWEST_SHARED: usize = 2;
/// A note in more files than this is boilerplate. It also bounds the pairs of files.
const MOST_FILES: usize = 32;
const PRECISION: f32 = 0.9;
/// What is left of a partial copy may not read well alone.
const PRECISION_IN_PART: f32 = 0.6;

/// Takes the notes that its findings cite out of `groups`.
pub fn detect(reader: &Reader, groups: &mut Vec<Group>) -> Vec<Draft> {
    let corpus = reader.corpus;
    let mut files: FxHashMap<&Path, Vec<&Note>> = FxHashMap::default();
    for (file, note) in corpus.written().filter_map(|(_, note)| Some((note.file()?, note))) {
        files.entry(file).or_default().push(note);
    }
    // The file to keep comes first. A copy is made later, and is mostly given a longer name.
    let rank = |file: &Path| {
        let notes = &files[file];
        let newest = notes.iter().map(|note| note.last_written()).max();
        Reverse((
            is_instruction(notes[0]),
            is_fixed(notes[0]),
            notes.len(),
            newest,
            Reverse(file.as_os_str().len()),
        ))
    };
    let mut ranks = FxHashMap::default();
    let mut shared: BTreeMap<_, Vec<(usize, usize)>> = BTreeMap::new();
    for group in groups.iter().filter(|group| group.copies.len() < MOST_FILES) {
        let placed = group.members().filter_map(|note| Some((corpus.notes[note].file()?, note)));
        let mut members: Vec<_> = placed
            .map(|(file, note)| ((*ranks.entry(file).or_insert_with(|| rank(file)), file), note))
            .collect();
        members.sort_unstable();
        for same_file in members.chunk_by(|a, b| a.0 == b.0) {
            let (original, kept) = same_file[0];
            for &(copy, note) in members.iter().filter(|(file, _)| *file > original) {
                shared.entry((original, copy)).or_default().push((kept, note));
            }
        }
    }

    let mut copies: BTreeMap<&Path, Vec<(usize, usize)>> = BTreeMap::new();
    let mut gone = FxHashSet::default();
    for (((_, original), (_, copy)), mut pairs) in shared {
        let is_most = |pairs: &[_]| pairs.len() >= FEWEST_SHARED && 2 * pairs.len() >= files[copy].len();
        if gone.contains(original) || gone.contains(copy) || !is_most(&pairs) {
            continue;
        }
        pairs.retain(|&(kept, other)| reader.likeness(kept, other).is_some());
        if is_most(&pairs) {
            gone.insert(copy);
            copies.entry(original).or_default().extend(pairs);
        }
    }
    let retired: FxHashSet<usize> = copies.values().flatten().map(|&(_, other)| other).collect();
    let cited: FxHashSet<usize> =
        copies.values().flatten().flat_map(|&(kept, other)| [kept, other]).collect();
    groups.retain_mut(|group| {
        group.copies.retain(|(note, _)| !cited.contains(note));
        !retired.contains(&group.kept) && !group.copies.is_empty()
    });
    copies.into_iter().map(|(original, pairs)| draft(corpus, original, pairs, &files)).collect()
}

/// Each of `pairs` is a note of `original` and a copy of it.
fn draft(
    corpus: &Corpus,
    original: &Path,
    mut pairs: Vec<(usize, usize)>,
    files: &FxHashMap<&Path, Vec<&Note>>,
) -> Draft {
    pairs.sort_unstable();
    let (mut cited, mut edits) = (Vec::new(), Vec::new());
    for same in pairs.chunk_by(|a, b| a.0 == b.0) {
        let kept = &corpus.notes[same[0].0];
        let others: Vec<&Note> = same.iter().map(|&(_, other)| &corpus.notes[other]).collect();
        edits.extend(retire(corpus, kept, &others, None));
        cited.extend([kept].into_iter().chain(others));
    }
    let mut copies: Vec<&Path> =
        cited.iter().filter_map(|note| note.file()).filter(|file| *file != original).collect();
    copies.sort_unstable();
    copies.dedup();
    let in_copies: usize = copies.iter().map(|copy| files[copy].len()).sum();
    // Below the folder that they share, their names differ.
    let top = original.ancestors().find(|top| copies.iter().all(|copy| copy.starts_with(top)));
    let name = |file: &Path| file.strip_prefix(top.unwrap_or(file)).unwrap_or(file).display().to_string();
    let (stays, goes) = (name(original), name(copies[0]));
    let (subject, goes) = match copies.len() {
        1 => (format!("{goes} is a copy"), goes),
        many => (format!("{many} files are copies"), format!("the {many} copies")),
    };
    let (title, precision) = match pairs.len() == in_copies {
        true => (format!("{subject} of {stays}"), PRECISION),
        false => (format!("{subject} of {stays}, in part"), PRECISION_IN_PART),
    };
    let (kept, repeated) = (cited[0], count(pairs.len(), "note"));
    Draft::new(
        Kind::Duplicate,
        Key::Cluster(kept.project.clone().unwrap_or_default()),
        title,
        precision,
        &cited,
    )
    .summary(format!("{stays} has {} of the {in_copies} notes in {goes}, and stays whole.", pairs.len()))
    .with(&Detail { likeness: "copied", kept: &kept.id })
    .action(Action::new(format!("Retire {repeated} of {goes}"), edits))
    .action(record(kept, copies.len() + 1))
}
