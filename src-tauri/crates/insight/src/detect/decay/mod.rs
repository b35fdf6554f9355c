//! Statements that cite code which has changed since they were written, or which is not there.
//!
//! A finding is one cause: a commit, or a name or section that no commit is to blame for. A statement that several causes
//! have outdated is filed under the latest, as their mends would touch the same words.

mod actions;
#[cfg(test)]
mod tests;
mod wording;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use helix_bg_code::{Change, ChangeKind, Stale};
use helix_bg_core::finding::detail::{Decay, Reference};
use helix_bg_core::finding::{Draft, Evidence, Hunk, Key, Kind};
use helix_bg_core::note::{Note, NoteId};
use helix_bg_core::purpose::Role;
use serde::Serialize;

use self::actions::Outcome;
use crate::corpus::Corpus;
use crate::mend;

/// In the field trial 29 of 37 were worth acting on, which is too few to tell these apart, so the steps only set an
/// order. Each is for a note that is looked up, and then for one that misleads the agent in every conversation.
const CORRECTED: [f32; 2] = [0.82, 0.86];
const TAKEN_OUT: [f32; 2] = [0.81, 0.85];
const BY_HAND: [f32; 2] = [0.8, 0.84];
/// Nothing shows that the name was ever there. In the field trial, 6 of 10 such findings were worth acting on.
const NEVER_SEEN: [f32; 2] = [0.56, 0.6];
/// The note shows no arguments, or has no date, so it may well still be right.
const DOUBTFUL: [f32; 2] = [0.5, 0.55];
const MOST_HUNKS: usize = 6;

/// One note with what one cause has made stale in it.
struct Cited<'a> {
    note: &'a Note,
    stale: Vec<&'a Stale>,
    cause: &'a Change,
}

/// One change with the notes that it affects.
struct Changed<'a> {
    change: &'a Change,
    notes: Vec<NoteId>,
}

#[derive(Serialize)]
struct Lines {
    lines: Vec<Line>,
}

/// Where a stale name stands in a Markdown file.
#[derive(Serialize, PartialEq)]
struct Line {
    note: NoteId,
    line: u32,
    name: String,
}

pub fn detect(corpus: &Corpus) -> Vec<Draft> {
    let mut causes: BTreeMap<String, Vec<Cited>> = BTreeMap::new();
    let mut first_cited = BTreeMap::new();
    for stale in corpus.code.stale.chunk_by(|a, b| a.note == b.note) {
        let note = &corpus.notes[stale[0].note];
        for stale in by_statement(note, stale) {
            // The latest that matters, so that news is a new finding.
            let changes = stale.iter().rev().map(|stale| &stale.change);
            let Some(cause) = changes.max_by_key(|change| (!change.minor, change.hunk.when)) else {
                continue;
            };
            let first = *first_cited.entry((&note.project, &cause.name)).or_insert(note);
            let cited = causes.entry(key(corpus, first, cause)).or_default();
            match cited.last_mut().filter(|last| std::ptr::eq(last.note, note)) {
                Some(last) => last.stale.extend(stale),
                None => cited.push(Cited { note, stale, cause }),
            }
        }
    }
    let mut drafts: Vec<Draft> = causes.into_iter().map(|(key, cited)| draft(key, &cited)).collect();
    drafts.sort_by(|a, b| b.precision.total_cmp(&a.precision));
    drafts
}

/// What is stale in a note, less what only records the past, grouped by the statement that it stands in.
fn by_statement<'a>(note: &Note, stale: &'a [Stale]) -> Vec<Vec<&'a Stale>> {
    let (in_text, beside): (Vec<&Stale>, Vec<&Stale>) =
        stale.iter().partition(|stale| stale.mention.is_in_text());
    let ranges: Vec<Range<usize>> = in_text.iter().map(|stale| stale.mention.range.clone()).collect();
    let mut statements: BTreeMap<usize, Vec<&Stale>> = BTreeMap::new();
    for (stale, statement) in in_text.into_iter().zip(mend::present_statements(note, &ranges)) {
        if let Some(statement) = statement {
            statements.entry(statement.start).or_default().push(stale);
        }
    }
    let all = statements
        .into_values()
        .chain(beside.chunk_by(|a, b| a.mention.cite == b.mention.cite).map(Vec::from));
    all.filter(|_| note.role != Role::Record).collect()
}

/// `note` is the first that cites the cause.
fn key(corpus: &Corpus, note: &Note, cause: &Change) -> String {
    let project = note.project.as_deref().unwrap_or_default();
    match cause.commit() {
        Some(commit) if corpus.private.contains(project) => format!("{commit} {project}"),
        Some(commit) => commit.to_owned(),
        // A section that describes what was never built is one slip.
        None if cause.now.is_none() => format!("{project}\n{}", note.topic),
        None => {
            // Files that are all said to be in one wrong folder are one slip.
            let folder = cause.now.as_ref().and(cause.name.rsplit_once('/')).map(|(folder, _)| folder);
            format!("{project}\n{}", folder.unwrap_or(&cause.name))
        }
    }
}

fn draft(key: String, cited: &[Cited]) -> Draft {
    let notes: Vec<&Note> = cited.iter().map(|cited| cited.note).collect();
    let (changes, outcomes) = (changes(cited), cited.iter().map(Outcome::of).collect::<Vec<_>>());
    let title = wording::title(cited, &changes);
    let mut draft = Draft::new(Kind::Decay, Key::Natural(key), title, precision(cited, &outcomes), &notes)
        .summary(wording::summary(cited, &changes, &outcomes))
        .evidence(evidence(&changes))
        .with(&Decay { references: changes.iter().map(reference).collect() })
        .with(&lines(cited));
    for Cited { note, stale, .. } in cited {
        let in_text = stale.iter().filter(|stale| stale.mention.is_in_text());
        let mut marked: Vec<&str> = in_text.map(|stale| &note.text[stale.mention.range.clone()]).collect();
        marked.sort_unstable();
        marked.dedup();
        draft = marked.into_iter().fold(draft, |draft, text| draft.mark(note, text));
    }
    Draft { actions: actions::all(cited, &changes, outcomes), ..draft }
}

/// Each change once. First comes the one of the finding's own cause that affects most notes.
fn changes<'a>(cited: &[Cited<'a>]) -> Vec<Changed<'a>> {
    let mut changes: Vec<Changed> = Vec::new();
    let mut positions = BTreeMap::new();
    for Cited { note, stale, .. } in cited {
        for Stale { change, .. } in stale {
            let at = *positions.entry((&change.name, &change.hunk.commit)).or_insert(changes.len());
            if at == changes.len() {
                changes.push(Changed { change, notes: Vec::new() });
            }
            if changes[at].notes.last() != Some(&note.id) {
                changes[at].notes.push(note.id.clone());
            }
        }
    }
    let cause = cited[0].cause.commit();
    changes.sort_by_key(|it| (it.change.commit() != cause, it.change.minor, Reverse(it.notes.len())));
    changes
}

fn reference(Changed { change, notes }: &Changed) -> Reference {
    let (name, now, commit) = (change.name.clone(), change.now.clone(), change.hunk.commit.clone());
    Reference { name, change: change.kind, now, commit, notes: notes.clone() }
}

fn lines(cited: &[Cited]) -> Lines {
    let mut lines = Vec::new();
    for Cited { note, stale, .. } in cited {
        for Stale { mention, change, .. } in stale.iter().filter(|stale| stale.mention.is_in_text()) {
            let line = mend::line(note, mention.range.start);
            lines.extend(line.map(|line| Line { note: note.id.clone(), line, name: change.name.clone() }));
        }
    }
    lines.dedup();
    Lines { lines }
}

fn evidence(changes: &[Changed]) -> Evidence {
    let mut hunks: Vec<Hunk> = Vec::new();
    for hunk in changes.iter().map(|it| &it.change.hunk).filter(|hunk| !hunk.diff.is_empty()) {
        if hunks.len() < MOST_HUNKS && !hunks.contains(hunk) {
            hunks.push(hunk.clone());
        }
    }
    if hunks.is_empty() {
        return Evidence::List {
            facts: changes.iter().take(MOST_HUNKS).map(|it| wording::fact(it.change)).collect(),
        };
    }
    Evidence::Code { hunks }
}

fn precision(cited: &[Cited], outcomes: &[Outcome]) -> f32 {
    let is_sure = |cited: &&Cited| !cited.cause.minor && cited.note.last_written().is_some();
    let is_loaded = |cited: &Cited| cited.note.role == Role::Loaded;
    if !cited.iter().any(|cited| is_sure(&cited)) {
        return DOUBTFUL[usize::from(cited.iter().any(is_loaded))];
    }
    let is_missing = |it: &Cited| it.cause.kind == ChangeKind::Missing && it.cause.now.is_none();
    let grade = match outcomes {
        _ if cited.iter().all(is_missing) => NEVER_SEEN,
        _ if outcomes.iter().all(|outcome| outcome.edit.is_none()) => BY_HAND,
        _ if outcomes.iter().any(|outcome| outcome.takes_out || !outcome.left.is_empty()) => TAKEN_OUT,
        _ => CORRECTED,
    };
    // Within a grade, the cause that outdated most notes comes first.
    grade[usize::from(cited.iter().filter(is_sure).any(is_loaded))] + 0.001 * cited.len().min(9) as f32
}
