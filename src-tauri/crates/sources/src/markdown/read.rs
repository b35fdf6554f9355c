//! Turns a source's files into notes.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};
use helix_bg_core::cache::Cache;
use helix_bg_core::dirs::Dirs;
use helix_bg_core::note::{Frame, Note, Origin, Place};
use helix_bg_core::phrase;
use helix_bg_core::source::Source;

use super::dates::{self, Dates};
use super::document::{Grain, Piece};
use super::links::{self, Link};
use super::purpose::{self, Purpose};
use super::shelf::{File, Shelf};
use super::{faults, stranded};
use crate::Reading;

/// Fails only if nothing of the source can be read. `seen` holds the real files that the pass has read.
pub fn read(
    source: &Arc<Source>,
    seen: &mut HashSet<PathBuf>,
    dirs: &Dirs,
    cache: &Cache,
) -> Result<Reading> {
    source.path.metadata().with_context(|| format!("{}: cannot be read", source.path.display()))?;
    let mut shelf = Shelf::load(source, seen, dirs)?;
    let purposes = purpose::of_files(&shelf, dirs);
    let mut reading = Reading { faults: faults::find(source, &shelf, &purposes, dirs), ..Reading::default() };
    let mut dates = Dates::new(cache, &shelf.top.base, shelf.files.len());
    let mut firsts = Vec::with_capacity(shelf.files.len());
    for (file, purpose) in shelf.files.iter().zip(&purposes) {
        firsts.push(reading.notes.len());
        let pieces: Vec<&Piece> = file.document.pieces.iter().chain(&file.document.insights).collect();
        let (dated, on_disk) = (dates.of(file, &pieces), dates::on_disk(file));
        for (i, Purpose { role, scope }) in purpose.of_pieces(file, &pieces).into_iter().enumerate() {
            let origin = if i < file.document.pieces.len() { Origin::Written } else { Origin::Insight };
            let (created, is_dated_by_file) = (dated[i].or(on_disk), dated[i].is_none());
            let note = note(source, file, pieces[i]);
            reading.notes.push(Note { created, is_dated_by_file, origin, role, scope, ..note });
        }
    }
    for (file, first) in shelf.files.iter().zip(&firsts) {
        let ends = |link: &Link| {
            let (from, to) = (file.document.owner(link)?, shelf.resolve(file, link)?);
            Some((first + from, firsts[to] + linked_piece(&shelf.files[to], link)?))
        };
        reading.links.extend(file.document.links.iter().filter_map(ends).filter(|(from, to)| from != to));
    }
    reading.links.sort_unstable();
    reading.links.dedup();
    for owner in shelf.files.iter().map(|file| &file.home.owner).chain([&shelf.top.owner]) {
        if let Some(project) = owner.project.as_ref().filter(|_| !owner.repositories.is_empty()) {
            reading.repositories.entry(project.clone()).or_insert_with(|| owner.repositories.clone());
        }
    }
    match stranded::find(source, &reading.notes, dirs) {
        Some(Ok(fault)) => reading.faults.push(fault),
        Some(Err(notice)) => shelf.problems.push(notice),
        None => {}
    }
    Ok(Reading { unread: shelf.unread, problems: shelf.problems, ..reading })
}

pub fn note(source: &Arc<Source>, file: &File, piece: &Piece) -> Note {
    let line = file.document.line_number(piece.range.start) as u32;
    let place = Place::File { path: file.path.clone(), line };
    let document = &file.document;
    let (headings, position) = document.above(piece);
    let lead = || document.text[document.whole_lines(piece.range.clone()).start..piece.range.start].into();
    Note {
        frame: Frame {
            front_matter: document.front_text.clone(),
            headings,
            position,
            bullet: (piece.grain == Grain::Bullet).then(lead),
            is_whole_file: piece.grain == Grain::File,
        },
        project: file.home.owner.project.clone(),
        headings: piece.headings.to_vec(),
        tags: piece.tags.clone(),
        properties: file.document.front.properties(),
        cites: piece.cites.iter().map(|(_, cite)| cite.clone()).collect(),
        ..Note::new(source.clone(), place, piece.version(), topic(file, piece), piece.text.clone())
    }
}

pub fn topic(file: &File, piece: &Piece) -> String {
    file.home.topic(&file.found, piece.grain == Grain::File, piece.subject.as_deref())
}

/// Bullets have no anchor, so a link that helix-bg wrote tells them apart by its label.
pub fn linked_piece(file: &File, link: &Link) -> Option<usize> {
    /// Keeps a file that is nothing but bullets and links to them from taking quadratic time.
    const MOST_COMPARED: usize = 500;
    let document = &file.document;
    if document.pieces.len() <= 1 {
        return (document.pieces.len() + document.insights.len() > 0).then_some(0);
    }
    let anchor = link.anchor.as_deref().map(links::anchor);
    let is_under = |piece: &Piece| {
        anchor.as_ref().is_none_or(|anchor| piece.headings.iter().any(|h| links::anchor(h) == *anchor))
    };
    let mut under =
        document.pieces.iter().take(MOST_COMPARED).enumerate().filter(|(_, piece)| is_under(piece));
    let first_word = link.label.split(' ').next().unwrap_or_default();
    let is_labelled = |piece: &Piece| {
        piece.text.contains(first_word) && links::label(&phrase::headline(&piece.text, 60)) == link.label
    };
    let labelled = under.clone().find(|(_, piece)| !link.label.is_empty() && is_labelled(piece));
    Some(labelled.or_else(|| under.next()).map_or(0, |(i, _)| i))
}
