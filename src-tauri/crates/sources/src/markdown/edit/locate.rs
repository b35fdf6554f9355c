//! Finds each note of a request in its file as that is now.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use anyhow::Result;
use helix_bg_core::finding::{Edit, Revision};
use helix_bg_core::note::{NoteId, Place, Target};
use helix_bg_core::source::Source;

use crate::markdown::document::{Document, Piece};
use crate::markdown::shelf::Shelf;
use crate::markdown::{faults, secrets};
use crate::write::{Changed, Request};

#[derive(Clone)]
pub struct Found {
    /// Its position on the shelf.
    pub file: usize,
    pub piece: Piece,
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
pub fn all(source: &Source, shelf: &Shelf, request: &Request) -> Result<Located> {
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
            Edit::Move { .. } | Edit::Carry { .. } => {}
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
                    pieces.drain(..=nearest).next_back().map(|piece| (id.clone(), Found { file, piece })),
                );
            }
        }
    }
    required.iter().try_for_each(|target| located.of(target).map(drop))?;
    Ok(located)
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
