//! Checks the notes about one repository.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;
use helix_bg_core::cache::Cache;
use helix_bg_core::note::{Note, Place};
use helix_bg_core::problem::{Problem, ProblemKind};
use helix_bg_core::purpose::Role;
use helix_bg_core::source::{SourceKind, files};
use helix_bg_core::{encoding, secrets};
use jiff::SignedDuration;
use jiff::civil::Date;

use super::borrowed::Tied;
use super::change::{Change, ChangeKind, Stale};
use super::disagreements::{Given, disagreements};
use super::git::Git;
use super::inspect::{self, Answer, Question, Written};
use super::manifest::Manifest;
use super::outline::{line_around, names};
use super::reference::{self, Mention, Reference};
use super::{paths, role};

/// The branch that holds an entry and its change is mostly merged by then.
const MERGED_WITHIN: SignedDuration = SignedDuration::from_hours(48);
/// More than a framework's sample layout shares with a project by chance.
const MANY_REAL_FILES: usize = 8;
/// Bounds the search of the working tree for a file that is not committed yet.
const MOST_ENTRIES: usize = 20_000;

#[derive(Default)]
pub struct Review {
    /// In the order of the notes.
    pub stale: Vec<Stale>,
    /// Manifests that could not be parsed.
    pub problems: Vec<Problem>,
    /// Why some notes could not be checked.
    pub shortfall: Option<&'static str>,
}

/// Checks notes against the checked-out commit with what is staged on top of it. A mark excuses no note here.
pub fn review_staged(
    git: &Git,
    notes: &[Note],
    written: impl Fn(&Note, &Mention) -> Written,
) -> Result<Review> {
    let mentions = cited(git.root(), notes.iter().enumerate());
    review(git, None, notes, mentions, |note, mention| vec![written(note, mention)], &Cache::in_memory())
}

/// What each of the notes cites, with the note's position.
pub(super) fn cited<'a>(
    root: &Path,
    notes: impl Iterator<Item = (usize, &'a Note)>,
) -> Vec<(usize, Mention)> {
    let (mut found, mut last_file, mut sections) = (Vec::new(), None, BTreeMap::new());
    for (i, note) in notes.filter(|(_, note)| note.is_written() && note.role != Role::Record) {
        let is_instructions = note.source.kind == SourceKind::Instructions || note.role == Role::Loaded;
        let file = file_in(root, note).filter(|_| is_instructions);
        if file.is_some_and(|file| role::is_archived(&file.to_string_lossy())) {
            continue;
        }
        sections.insert(i, (file, &note.headings));
        // Every note of a file has its `paths:`.
        if let Some(file) = file.filter(|_| file != last_file) {
            found
                .extend(reference::in_scope(&note.scope.globs, file).into_iter().map(|mention| (i, mention)));
        }
        found.extend(reference::in_note(note, file).into_iter().map(|mention| (i, mention)));
        last_file = file;
    }
    for section in found.chunk_by_mut(|a, b| sections[&a.0] == sections[&b.0]) {
        reference::introduce(section.iter_mut().map(|(_, mention)| mention));
    }
    found
}

/// With no `tip`, against what is staged. The first of the times that a mention was `written` to find a change counts.
pub(super) fn review(
    git: &Git,
    tip: Option<&str>,
    notes: &[Note],
    mentions: Vec<(usize, Mention)>,
    written: impl Fn(&Note, &Mention) -> Vec<Written>,
    cache: &Cache,
) -> Result<Review> {
    // `asked` holds the number of questions about each mention.
    let (mut questions, mut asked) = (Vec::new(), Vec::new());
    for (i, mention) in &mentions {
        let times = written(&notes[*i], mention);
        asked.push(times.len());
        let ask = |written| Question {
            reference: mention.reference.clone(),
            written,
            claim: mention.claim.clone(),
        };
        questions.extend(times.into_iter().map(ask));
    }
    let answers = inspect::answer(git, tip, &questions, cache)?;
    let mut review = Review { shortfall: answers.shortfall(), ..Review::default() };
    for (path, cause) in &answers.unparsed {
        let message =
            format!("it cannot be parsed, so notes are not checked against it: {}", secrets::mask(cause));
        review.problems.push(Problem::new(ProblemKind::Notice, git.root().join(path).display(), message));
    }

    let drawn = drawn_files(mentions.iter().map(|(note, mention)| (*note, mention)));
    let (mut tied, file_of) = (Tied::default(), |note: usize| file_in(git.root(), &notes[note]));
    let elsewhere = placed_elsewhere(notes, &mentions);
    let (mut answers, mut versions, mut unsettled) = (answers.each.into_iter(), Vec::new(), Vec::new());
    for ((note, mention), asked) in mentions.into_iter().zip(asked) {
        let own: Vec<Answer> = answers.by_ref().take(asked).collect();
        let is_confirmed = own.iter().any(|answer| matches!(answer, Answer::Intact));
        let change = own.into_iter().find_map(Answer::change);
        if let Some(file) = file_of(note).filter(|_| is_confirmed || change.is_some()) {
            tied.note_found(git.root(), file, &mention);
        }
        match change {
            Some(change)
                if change.is_known_to(&notes[note].text)
                    || is_obeyed(&notes[note], &mention, &change)
                    || elsewhere.contains(mention.reference.name())
                    || is_made_again(&notes[note], &mention, &change)
                    || is_told_by(&notes[note], &change)
                    || is_uncommitted(git.root(), &mention, &change) => {}
            Some(change) => review.stale.push(Stale { note, mention, change }),
            None if matches!(mention.reference, Reference::Symbol(_)) && !is_confirmed => {
                unsettled.push((note, mention))
            }
            None => versions.extend(Given::of(file_of(note), note, mention, is_confirmed)),
        }
    }
    drop_sketches(&mut review.stale, &drawn);
    review.stale.extend(repeats(&review.stale, unsettled, notes));
    tied.note_losses(&review.stale, file_of);
    review.stale.retain(|it| file_of(it.note).is_none_or(|file| !tied.is_by_chance(file, &it.mention)));
    review.stale.extend(disagreements(&versions, notes));
    review.stale.sort_by_key(|stale| stale.note);
    // A name can be gone both as a symbol and as a string.
    let mut seen = rustc_hash::FxHashSet::default();
    review.stale.retain(|Stale { note, mention, change }| {
        seen.insert((
            *note,
            mention.cite,
            mention.range.clone(),
            mention.in_scope.then(|| change.name.clone()),
        ))
    });
    Ok(review)
}

/// How many files each note draws in a tree of folders.
fn drawn_files<'a>(mentions: impl Iterator<Item = (usize, &'a Mention)>) -> BTreeMap<usize, usize> {
    let mut counts = BTreeMap::new();
    for (note, _) in
        mentions.filter(|(_, mention)| mention.is_drawn() && role::is_file_name(mention.reference.name()))
    {
        *counts.entry(note).or_default() += 1;
    }
    counts
}

/// A drawing of which a third of the files never existed shows how folders might be laid out, unless many
/// others are real.
fn drop_sketches(stale: &mut Vec<Stale>, drawn: &BTreeMap<usize, usize>) {
    let never = stale.iter().filter(|stale| {
        stale.change.commit().is_none() && stale.change.now.is_none() && !stale.change.is_staged()
    });
    let never = drawn_files(never.map(|stale| (stale.note, &stale.mention)));
    let is_sketch = |note| {
        never.get(&note).is_some_and(|&count| {
            count >= 3 && 3 * count >= drawn[&note] && drawn[&note] < count + MANY_REAL_FILES
        })
    };
    stale.retain(|stale| !(stale.mention.is_drawn() && is_sketch(stale.note)));
}

/// A name that one line shows to be the repository's, and missing, is missing on the other lines too.
fn repeats(stale: &[Stale], unsettled: Vec<(usize, Mention)>, notes: &[Note]) -> Vec<Stale> {
    let missing = stale.iter().map(|stale| &stale.change).filter(|change| change.kind == ChangeKind::Missing);
    let missing: BTreeMap<&str, &Change> = missing.map(|change| (&*change.name, change)).collect();
    let repeat = |(note, mention): (usize, Mention)| {
        mention.claim.as_ref().filter(|claim| claim.is_plain)?;
        let change = *missing.get(mention.reference.name())?;
        (!change.is_known_to(&notes[note].text)).then(|| Stale { note, mention, change: change.clone() })
    };
    unsettled.into_iter().filter_map(repeat).collect()
}

/// A ban on something holds all the more once that is gone.
fn is_obeyed(note: &Note, mention: &Mention, change: &Change) -> bool {
    change.now.is_none() && mention.cite.is_none() && reference::is_banned(&note.text, mention.range.start)
}

/// The names that some note puts in another repository, which holds for all that cite them.
fn placed_elsewhere(notes: &[Note], mentions: &[(usize, Mention)]) -> BTreeSet<String> {
    let in_text = mentions.iter().filter(|(_, mention)| mention.is_in_text());
    let placed =
        in_text.filter(|(note, it)| reference::is_placed_elsewhere(&notes[*note].text[it.range.end..]));
    placed.map(|(_, mention)| mention.reference.name().to_owned()).collect()
}

/// What a line calls generated can be made again after it has left git, and so can the folder of `runs/<id>/`.
fn is_made_again(note: &Note, mention: &Mention, change: &Change) -> bool {
    let line = || &note.text[line_around(&note.text, mention.range.start)];
    mention.reference.is_path()
        && mention.cite.is_none()
        && change.now.is_none()
        && (note.text[mention.range.end..].starts_with(['<', '{', '['])
            || names(line()).any(|word| word.eq_ignore_ascii_case("generated")))
}

/// A journal's entry that is no older than a change tells of it.
fn is_told_by(note: &Note, change: &Change) -> bool {
    let is_dated = |heading: &String| heading.get(..10).is_some_and(|start| start.parse::<Date>().is_ok());
    note.headings.last().is_some_and(is_dated)
        && note.last_written().is_some_and(|written| change.hunk.when.duration_since(written) < MERGED_WITHIN)
}

fn file_in<'a>(root: &Path, note: &'a Note) -> Option<&'a Path> {
    let Place::File { path, .. } = &note.place else { return None };
    path.strip_prefix(root).ok()
}

/// Whether the working tree has what the commits lack: it is new work, or on the branch that is checked out.
fn is_uncommitted(root: &Path, mention: &Mention, change: &Change) -> bool {
    match &mention.reference {
        _ if change.kind != ChangeKind::Missing => false,
        Reference::Path(_) => root.join(&change.hunk.path).symlink_metadata().is_ok(),
        Reference::Task(name, runner) => files::bytes(&root.join(&change.hunk.path)).is_ok_and(|bytes| {
            Manifest::of(&change.hunk.path, &encoding::decode(&bytes)).task(runner, name).is_some()
        }),
        Reference::Scope { glob, .. } => paths::matcher(glob).is_some_and(|is_match| {
            let mut entries = ignore::Walk::new(root).take(MOST_ENTRIES).flatten();
            entries.any(|entry| {
                entry.path().strip_prefix(root).is_ok_and(|path| is_match(&path.to_string_lossy()))
            })
        }),
        _ => false,
    }
}
