//! What a decay finding offers: to mend the stale statements, to reword one, to mark or retire the notes.

use std::ops::Range;

use helix_bg_code::{Change, ChangeKind, Stale};
use helix_bg_core::finding::{Action, Edit, Entry, Revision};
use helix_bg_core::note::Place;
use helix_bg_core::phrase::count;
use helix_bg_text::marks::OUTDATED;

use super::{Changed, Cited, wording};
use crate::mend::{self, Flaw, Mend};

/// Each is a button. The others are offered once these are mended.
const MOST_REWRITES: usize = 2;

/// How far one note can be mended without a person.
pub struct Outcome {
    pub edit: Option<Edit>,
    pub corrects: bool,
    pub takes_out: bool,
    /// Where its text is still stale after the edit.
    pub left: Vec<Range<usize>>,
}

impl Outcome {
    pub fn of(cited: &Cited) -> Self {
        let (mut flaws, mut left) = (Vec::<Flaw>::new(), Vec::new());
        for stale in cited.stale.iter().filter(|stale| stale.mention.is_in_text()) {
            match flaw(stale, &cited.note.text) {
                Some(flaw) => flaws.push(flaw),
                None => left.push(stale.mention.range.clone()),
            }
        }
        flaws.sort_by_key(|flaw| (flaw.range().start, flaw.takes_out()));
        flaws.dedup_by(|next, kept| next.range().start < kept.range().end);
        let Mend { edit, left: unmended } = mend::mend(cited.note, &flaws);
        left.extend(unmended.iter().map(|&i| flaws[i].range().clone()));
        let mended = || flaws.iter().enumerate().filter(|(i, _)| !unmended.contains(i)).map(|(_, flaw)| flaw);
        let cites = cites(cited);
        let (corrects, takes_out) =
            (!cites.is_empty() || mended().any(|it| !it.takes_out()), mended().any(Flaw::takes_out));
        let edit = match edit {
            Some(Edit::Revise { revisions, .. }) => {
                Some(Edit::revise(cited.note, [revisions, cites].concat()))
            }
            None if !cites.is_empty() => Some(Edit::revise(cited.note, cites)),
            other => other,
        };
        left.retain(|range| !edit.as_ref().is_some_and(|edit| covers(edit, range)));
        left.sort_by_key(|range| range.start);
        Self { edit, corrects, takes_out, left }
    }
}

pub fn all(cited: &[Cited], changes: &[Changed], outcomes: Vec<Outcome>) -> Vec<Action> {
    let notes = || cited.iter().map(|cited| cited.note);
    let entry = Entry::beside(cited[0].note, wording::record(changes.iter().map(|it| it.change)));
    let record = Action::record("Record the change", [entry.linking(notes())]);
    // The rules are sound, and only the front matter that says where they apply is not.
    if cited.iter().flat_map(|cited| &cited.stale).all(|stale| stale.mention.in_scope) {
        return vec![record];
    }
    let places =
        cited.iter().zip(&outcomes).flat_map(|(cited, it)| it.left.iter().map(|range| (cited.note, range)));
    let mut rewrites: Vec<Action> = Vec::new();
    for rewrite in places.map(|(note, range)| mend::rewrite(note, range.clone())) {
        if rewrites.len() == MOST_REWRITES {
            break;
        }
        if rewrites.iter().all(|other| other.label != rewrite.label) {
            rewrites.push(rewrite);
        }
    }
    let all = count(cited.len(), "note");
    let mark = Action::new(format!("Mark {all} outdated"), cited.iter().map(marked));
    let retire = Action::new(format!("Retire {all}"), notes().map(|note| Edit::retire(note, None)));
    let update = update(outcomes);
    // A log is never loaded whole or committed, so there a mark costs nothing and warns the agent at once.
    let marks_first = update.is_none() && notes().all(|note| matches!(note.place, Place::Log { .. }));
    rewrites.insert(if marks_first { 0 } else { rewrites.len() }, mark);
    update.into_iter().chain(rewrites).chain([retire, record]).collect()
}

fn update(outcomes: Vec<Outcome>) -> Option<Action> {
    let corrects = outcomes.iter().any(|outcome| outcome.corrects);
    let edits: Vec<Edit> = outcomes.into_iter().filter_map(|outcome| outcome.edit).collect();
    let notes = count(edits.len(), "note");
    let label =
        if corrects { format!("Update {notes}") } else { format!("Remove what is stale from {notes}") };
    (!edits.is_empty()).then(|| Action::new(label, edits))
}

/// `None` where the statement may hold in other words, which only a person can find.
fn flaw(Stale { mention, change, .. }: &Stale, text: &str) -> Option<Flaw> {
    // In "Vite + Jest", nothing shows which other words are names that still hold.
    let is_one_of_several_words = || {
        let start = text[..mention.range.start].rfind('\n').map_or(0, |at| at + 1);
        let line = text[start..].lines().next().unwrap_or_default();
        !text[..mention.range.start].ends_with('`')
            && [" and ", ", ", " + ", " | ", " / "].iter().any(|joint| line.contains(joint))
    };
    match (change.mend(mention), &change.now) {
        (None, _) if mention.reference.is_package() && is_one_of_several_words() => None,
        (Some((range, with)), Some(to)) if mention.reference.is_path() && mention.around.0.is_empty() => {
            Some(Flaw::Moved { range, with, from: change.hunk.path.clone(), to: to.clone() })
        }
        (Some((range, with)), _) => Some(Flaw::Wrong { range, with }),
        (None, None) if matches!(change.kind, ChangeKind::Removed | ChangeKind::Missing) && !change.minor => {
            Some(Flaw::Gone(mention.range.clone()))
        }
        _ => None,
    }
}

/// Respells the `[source:]` lines.
fn cites(Cited { note, stale, .. }: &Cited) -> Vec<Revision> {
    let mend = |stale: &&Stale| Some((stale.mention.cite?, stale.change.mend(&stale.mention)?));
    let mut mends: Vec<_> = stale.iter().filter_map(mend).collect();
    mends.sort_by_key(|(cite, (range, _))| (*cite, range.start));
    mends.dedup_by(|(cite, (next, _)), (other, (kept, _))| cite == other && next.start < kept.end);
    let respell = |mends: &[(usize, (Range<usize>, String))]| {
        let (old, mut new) = (note.cites[mends[0].0].clone(), note.cites[mends[0].0].clone());
        mends.iter().rev().for_each(|(_, (range, with))| new.replace_range(range.clone(), with));
        Revision::Cite { old, new }
    };
    mends.chunk_by(|a, b| a.0 == b.0).map(respell).collect()
}

fn covers(edit: &Edit, stale: &Range<usize>) -> bool {
    let Edit::Revise { revisions, .. } = edit else { return true };
    revisions.iter().any(|it| matches!(it, Revision::Replace { range, .. } if range.contains(&stale.start)))
}

fn marked(cited: &Cited) -> Edit {
    let mut changes: Vec<&Change> = Vec::new();
    for Stale { change, .. } in &cited.stale {
        if changes.iter().all(|other| other.name != change.name) {
            changes.push(change);
        }
    }
    Edit::revise(cited.note, [Revision::Prepend { line: format!("{OUTDATED} {}", wording::record(changes)) }])
}
