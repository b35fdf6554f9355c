//! Finds each note of a request in its file as that is now.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use anyhow::{Result, ensure};
use helix_bg_core::finding::{Edit, Mark, Revision};
use helix_bg_core::note::{NoteId, Place, Target};
use helix_bg_core::secrets::mask;
use helix_bg_core::source::Source;

use crate::markdown::document::{Document, Grain, Piece};
use crate::markdown::revised::{self, Revised};
use crate::markdown::shelf::{Shelf, ensure_merged};
use crate::markdown::{faults, secrets};
use crate::write::{Changed, Request};

#[derive(Clone)]
pub struct Found {
    /// Its position on the shelf.
    pub file: usize,
    pub piece: Piece,
    /// Its text as the request knows it, without secrets, if helix-bg has changed that since.
    pub was: Option<String>,
}

/// What helix-bg has written since a request's notes were read.
pub struct Since<'a> {
    pub revised: &'a [&'a Revised],
    /// The words of those notes that the request rests on.
    pub marks: &'a [Mark],
}

pub struct Located(HashMap<NoteId, Found>);

impl Located {
    pub fn of(&self, target: &Target) -> Result<&Found, Changed> {
        self.0.get(&target.note).ok_or_else(|| changed(target))
    }
}

/// Fails unless every note that is cited, edited or kept as a successor is as it was.
///
/// A note is looked for only in its own file: the same text elsewhere is the copy that must be kept.
pub fn all(source: &Source, shelf: &Shelf, request: &Request, since: &Since) -> Result<Located> {
    let (mut required, mut linked) = (request.expects.clone(), Vec::new());
    for edit in &request.edits {
        required.extend(edit.target());
        match edit {
            Edit::Retire { successor, .. } => required.extend(successor),
            Edit::Add { entry } => linked.extend(&entry.links),
            Edit::Revise { revisions, .. } => linked.extend(revisions.iter().filter_map(|it| match it {
                Revision::Link { to, .. } => Some(to),
                _ => None,
            })),
            Edit::Move { .. } | Edit::Carry { .. } | Edit::Revive { .. } | Edit::Put(_) => {}
        }
    }
    required.retain(|target| *target.source == *source);

    // Notes of one file that have the same text, by line.
    type ByLine<'t> = BTreeMap<(u32, &'t NoteId), &'t Target>;
    let mut twins: BTreeMap<&Path, BTreeMap<&str, ByLine>> = BTreeMap::new();
    for target in required.iter().chain(&linked).filter(|target| *target.source == *source) {
        if let Place::File { path, line } = &target.place {
            twins
                .entry(path)
                .or_default()
                .entry(&target.version)
                .or_default()
                .insert((*line, &target.note), target);
        }
    }
    let mut located = Located(HashMap::new());
    for (file, versions) in twins.into_iter().filter_map(|(path, it)| Some((shelf.at(path)?, it))) {
        let document = &shelf.files[file].document;
        let mut candidates = candidates(document);
        for (version, targets) in versions {
            let mut pieces = candidates.remove(version).unwrap_or_default();
            let Some(mut spare) = pieces.len().checked_sub(targets.len()) else { continue };
            for ((line, id), _) in targets {
                let distance =
                    |i: &usize| document.line_number(pieces[*i].range.start).abs_diff(line as usize);
                let nearest = (0..=spare).min_by_key(distance).unwrap_or(0);
                spare -= nearest;
                located.0.extend(
                    pieces
                        .drain(..=nearest)
                        .next_back()
                        .map(|piece| (id.clone(), Found { file, piece, was: None })),
                );
            }
        }
    }
    let mut by_file = HashMap::new();
    for target in required.iter().chain(&linked).filter(|target| *target.source == *source) {
        if !located.0.contains_key(&target.note) {
            let found = followed(shelf, target, since, &mut by_file);
            located.0.extend(found.map(|found| (target.note.clone(), found)));
        }
    }
    for target in required {
        let found = located.of(target)?;
        ensure_merged(&shelf.files[found.file].path, &shelf.files[found.file].document.text)?;
        ensure!(still_serves(target, found, request, since), changed(target));
    }
    Ok(located)
}

/// The note that helix-bg's own writes have made of a target.
fn followed(
    shelf: &Shelf,
    target: &Target,
    since: &Since,
    by_file: &mut HashMap<usize, HashMap<String, Vec<Piece>>>,
) -> Option<Found> {
    let Place::File { path, .. } = &target.place else { return None };
    let start = (path.clone(), target.version.clone());
    let was = &since.revised.iter().find(|record| record.from == start)?.text;
    revised::successors(&start, since.revised).into_iter().find_map(|(path, version)| {
        let file = shelf.at(path)?;
        let pieces = by_file.entry(file).or_insert_with(|| candidates(&shelf.files[file].document));
        let [piece] = &pieces.get(version)?[..] else { return None };
        let was = Some(was.clone()).filter(|was| *was != revised::without_secrets(&piece.text));
        Some(Found { file, piece: piece.clone(), was })
    })
}

/// A note that goes must be all that the user saw. One that is the reason for taking something out of
/// another must still hold the words that were cited, or else all its words. Links may have been kept up.
fn still_serves(target: &Target, found: &Found, request: &Request, since: &Since) -> bool {
    let own = request.edits.iter().find(|edit| edit.target().is_some_and(|it| it.note == target.note));
    let now = || revised::without_secrets(&found.piece.text);
    if let Some(Edit::Retire { .. }) = own {
        let piece = &found.piece;
        let has_unseen_front = piece.version() != target.version && piece.version_of_text() == target.version;
        let is_as_seen = found.was.as_ref().is_none_or(|was| revised::said(was) == revised::said(&now()));
        return is_as_seen && !(has_unseen_front && piece.grain == Grain::File);
    }
    let takes_out = |edit: &&Edit| match edit {
        Edit::Add { .. } | Edit::Move { .. } => false,
        Edit::Revise { revisions, .. } => {
            revisions.iter().any(|it| !matches!(it, Revision::Tag { .. } | Revision::Link { .. }))
        }
        _ => true,
    };
    let succeeds =
        |edit: &&Edit| matches!(edit, Edit::Retire { successor: Some(it), .. } if it.note == target.note);
    let is_a_reason = request.edits.iter().any(succeeds)
        || (own.is_none() && (request.edits.is_empty() || request.edits.iter().any(takes_out)));
    let Some(was) = found.was.as_ref().filter(|_| is_a_reason) else { return true };
    let (text, mut marks) = (mask(&found.piece.text), since.marks.iter().filter(|it| it.note == target.note));
    if marks.clone().next().is_none() {
        let said = revised::said(was);
        return !said.is_empty() && said.is_subset(&revised::said(&now()));
    }
    marks.all(|mark| text.contains(&mark.text))
}

fn candidates(document: &Document) -> HashMap<String, Vec<Piece>> {
    let imports = document.links.iter().map(|link| document.whole_lines(link.whole.clone()));
    let mut lines: Vec<_> =
        document.index_lines.iter().map(|line| line.range.clone()).chain(imports).collect();
    lines.extend(faults::overflowing(document).map(|piece| piece.outer));
    lines.extend(secrets::lines(document).into_iter().map(|piece| piece.outer));
    lines.sort_by_key(|range| (range.start, range.end));
    lines.dedup();
    let mut by_version: HashMap<String, Vec<Piece>> = HashMap::new();
    for piece in document.candidates().into_iter().chain(lines.into_iter().map(|range| document.lines(range)))
    {
        // Release 0.1 left front matter out of a version, and its findings can still be approved.
        if piece.version_of_text() != piece.version() {
            by_version.entry(piece.version_of_text()).or_default().push(piece.clone());
        }
        by_version.entry(piece.version()).or_default().push(piece);
    }
    by_version
}

fn changed(target: &Target) -> Changed {
    Changed(match &target.place {
        Place::File { path, line } => format!("{}:{line}", path.display()),
        Place::Log { .. } => target.source.path.display().to_string(),
    })
}
