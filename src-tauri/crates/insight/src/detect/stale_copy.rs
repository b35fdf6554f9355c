//! Finds one agent's instruction file that was copied from another's, and then left behind.
//!
//! Most of the copy's lines are in the original, and the original has gained lines since the copy last changed.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use helix_bg_core::finding::{Action, Draft, Edit, Entry, Evidence, Key, Kind, Revision};
use helix_bg_core::note::Note;
use helix_bg_core::phrase::{count, headline};
use helix_bg_core::purpose::Role;
use helix_bg_core::source::files;
use helix_bg_text::words;
use jiff::{SignedDuration, Timestamp};

use super::memory_format::{Detail, file_name, path};
use crate::corpus::Corpus;

const PRECISION: f32 = 0.8;
/// Files that were written apart share a few commands, and shorter lines such as a code fence.
const FEWEST_SHARED_LINES: usize = 8;
const SHORTEST_LINE_BYTES: usize = 12;
/// Within this time the user may yet bring the copy along.
const GRACE: SignedDuration = SignedDuration::from_hours(24);
const MOST_SHOWN: usize = 5;

struct File<'a> {
    notes: Vec<&'a Note>,
    lines: HashSet<&'a str>,
}

pub fn detect(corpus: &Corpus) -> Vec<Draft> {
    let mut by_project: BTreeMap<_, BTreeMap<&Path, Vec<&Note>>> = BTreeMap::new();
    for (_, note) in
        corpus.written().filter(|(_, note)| note.role == Role::Loaded && note.scope.folder.is_none())
    {
        if files::INSTRUCTION_FILES.iter().any(|name| path(note).ends_with(name)) {
            by_project.entry(&note.project).or_default().entry(path(note)).or_default().push(note);
        }
    }
    let mut drafts = Vec::new();
    for files in by_project.into_values() {
        let lines_of = |notes: Vec<_>| File { lines: notes.iter().copied().flat_map(lines).collect(), notes };
        let files: Vec<File> = files.into_values().map(lines_of).collect();
        drafts
            .extend(files.iter().filter_map(|copy| files.iter().find_map(|original| stale(copy, original))));
    }
    drafts
}

fn stale(copy: &File, original: &File) -> Option<Draft> {
    let (first, its_first) = (copy.notes[0], original.notes[0]);
    let shared = copy.lines.intersection(&original.lines).count();
    if first.scope.agent == its_first.scope.agent
        || shared < FEWEST_SHARED_LINES
        || 2 * shared < copy.lines.len()
    {
        return None;
    }
    let left: Timestamp = copy.notes.iter().filter_map(|note| note.last_written()).max()?;
    let is_since = |note: &Note| note.last_written().is_some_and(|time| time.duration_since(left) > GRACE);
    let is_in = |file: &File, note: &Note| lines(note).all(|line| file.lines.contains(line));
    let missed: Vec<&Note> =
        original.notes.iter().copied().filter(|it| is_since(it) && !is_in(copy, it)).collect();
    if missed.is_empty() {
        return None;
    }

    let mut outdated: Vec<&Note> = copy.notes.iter().copied().filter(|note| !is_in(original, note)).collect();
    let (mut cited, mut edits) = (Vec::new(), Vec::new());
    for new in &missed {
        if let Some(old) = outdated.iter().position(|old| became(old, new)).map(|at| outdated.remove(at)) {
            cited.extend([old, new]);
            edits.push(Edit::revise(
                old,
                [Revision::Replace { range: 0..old.text.len(), with: new.text.clone() }],
            ));
        }
    }
    if cited.is_empty() {
        cited.extend([first, missed[0]]);
    }
    let (name, other) = (file_name(first), file_name(its_first));
    let mut facts = vec![format!("{shared} of its {} lines are in {other}", copy.lines.len())];
    facts.extend(
        missed.iter().take(MOST_SHOWN).map(|note| format!("It lacks: {}", headline(&note.text, 100))),
    );
    let key = Key::Natural(format!("stale-copy\n{}", path(first).display()));
    let mut draft =
        Draft::new(Kind::Quality, key, format!("{name} is an old copy of {other}"), PRECISION, &cited)
            .summary(format!(
                "{other} has had {} since, so two agents follow different rules.",
                count(missed.len(), "change")
            ))
            .evidence(Evidence::List { facts })
            .with(&Detail { files: vec![other.clone()], ..Detail::of("stale-copy", first) });
    if !edits.is_empty() {
        draft.actions.push(Action::new(format!("Update {} from {other}", count(edits.len(), "note")), edits));
    }
    let text = format!("Read `{other}` as well. Where the two differ, it is the newer and holds.");
    let pointer = Entry { file: Some(path(first).to_owned()), ..Entry::beside(first, text) };
    Some(draft.action(Action::record(format!("Record that {other} holds"), [pointer])))
}

/// Under one heading, with most of their words in common.
fn became(old: &Note, new: &Note) -> bool {
    let terms = |note: &Note| HashSet::<String>::from_iter(words::terms(&note.text));
    old.headings.last() == new.headings.last() && {
        let (old, new) = (terms(old), terms(new));
        2 * old.intersection(&new).count() > old.union(&new).count()
    }
}

fn lines(note: &Note) -> impl Iterator<Item = &str> {
    let bare = note.text.lines().map(|line| line.trim().trim_start_matches(['-', '*', '+', ' ']));
    bare.filter(|line| line.len() >= SHORTEST_LINE_BYTES)
}
