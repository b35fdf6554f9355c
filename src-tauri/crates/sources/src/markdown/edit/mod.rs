//! Works out what an action's edits mean for the files. Nothing here writes.

mod add;
mod finish;
mod locate;
mod relink;
mod relocate;
mod revise;

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::Result;
use helix_bg_core::encoding::Splice;
use helix_bg_core::finding::Edit;
use helix_bg_core::source::Source;

use self::locate::{Found, Located};
use super::document::{Grain, Piece};
use super::shelf::{File, Shelf};
use super::writer::Plan;
use crate::write::Request;

pub fn plan(source: &Source, shelf: &Shelf, request: &Request) -> Result<Plan> {
    let located = locate::all(source, shelf, request)?;
    if let [Edit::Carry { folder, .. }] = request.edits[..] {
        return super::stranded::carry(source, shelf, folder);
    }
    let mut desk = Desk {
        source,
        shelf,
        located: &located,
        sheets: BTreeMap::new(),
        additions: BTreeMap::new(),
        departures: HashMap::new(),
        warnings: Vec::new(),
    };
    // Files leave first, so that what follows links to their new places and adds nothing to them.
    let takes_a_file = |edit: &&Edit| match edit {
        Edit::Move { target, .. } | Edit::Retire { target, .. } => {
            located.of(target).is_ok_and(|it| desk.is_file(it))
        }
        _ => false,
    };
    let (files, rest): (Vec<&Edit>, Vec<&Edit>) = request.edits.iter().copied().partition(takes_a_file);
    for edit in files.into_iter().chain(rest) {
        match edit {
            Edit::Add { entry } => desk.add(entry, request)?,
            Edit::Revise { target, revisions } => desk.revise(located.of(target)?, revisions)?,
            Edit::Carry { .. } => anyhow::bail!("a memory folder is moved on its own"),
            Edit::Move { target, topic } => desk.relocate(located.of(target)?, topic)?,
            Edit::Retire { target, successor } => {
                desk.retire(located.of(target)?, successor.as_ref().and_then(|it| located.of(it).ok()));
            }
        }
    }
    desk.relink();
    desk.finish()
}

/// The changes so far. Every range refers to a file as it was read.
struct Desk<'a> {
    source: &'a Source,
    shelf: &'a Shelf,
    located: &'a Located,
    /// By position on the shelf.
    sheets: BTreeMap<usize, Sheet>,
    /// By file, which need not exist yet.
    additions: BTreeMap<PathBuf, Addition>,
    /// Where links should lead that led to a file (`None`) or to the note that starts at an offset.
    departures: HashMap<(usize, Option<usize>), Departure>,
    warnings: Vec<String>,
}

#[derive(Default)]
struct Sheet {
    splices: Vec<Splice>,
    /// Whole lines.
    removals: Vec<Range<usize>>,
}

#[derive(Default)]
struct Addition {
    /// Each ends with a line end. They go at the end of the file.
    blocks: Vec<String>,
    /// The heading that the last block stands under.
    heading: Option<String>,
    index_lines: Vec<String>,
}

#[derive(Clone)]
enum Departure {
    Moved(PathBuf),
    Retired { successor: Option<Found> },
}

impl<'a> Desk<'a> {
    fn file(&self, found: &Found) -> &'a File {
        &self.shelf.files[found.file]
    }

    /// Whether the note is a file that can be moved or removed as one.
    fn is_file(&self, found: &Found) -> bool {
        let file = self.file(found);
        found.piece.grain == Grain::File
            && !file.is_pinned
            && !file.is_rules
            && file.document.insights.is_empty()
    }

    /// Where a file on the shelf will be found. `None` if it is retired.
    fn future(&self, file: usize) -> Option<&Path> {
        match self.departures.get(&(file, None)) {
            Some(Departure::Moved(path)) => Some(path),
            Some(Departure::Retired { .. }) => None,
            None => Some(&self.shelf.files[file].found),
        }
    }

    fn retire(&mut self, found: &Found, successor: Option<&Found>) {
        self.take_out(found, Departure::Retired { successor: successor.cloned() });
    }

    fn take_out(&mut self, found: &Found, departure: Departure) {
        if self.is_file(found) {
            self.departures.insert((found.file, None), departure);
            return;
        }
        self.departures.insert((found.file, Some(found.piece.range.start)), departure);
        let ranges = own_lines(self.file(found), &found.piece);
        self.sheets.entry(found.file).or_default().removals.extend(ranges);
    }

    fn splice(&mut self, file: usize, range: Range<usize>, with: impl Into<String>) {
        self.sheets.entry(file).or_default().splices.push(Splice::new(range, with));
    }

    /// Puts lines after a piece, and after a blank line if `apart`.
    fn insert_after(&mut self, file: usize, piece: &Piece, lines: &str, apart: bool) {
        let end = piece.outer.end;
        let is_first =
            self.sheets.get(&file).is_none_or(|it| it.splices.iter().all(|s| s.range != (end..end)));
        let is_open = is_first && !self.shelf.files[file].document.text[..end].ends_with('\n');
        let gap = "\n".repeat(usize::from(is_open) + usize::from(apart));
        self.splice(file, end..end, gap + lines);
    }
}

/// A piece's lines, less any entry of helix-bg's that the agent has written around.
fn own_lines(file: &File, piece: &Piece) -> Vec<Range<usize>> {
    let (mut ranges, mut start) = (Vec::new(), piece.outer.start);
    let is_inside = |it: &&Piece| piece.grain != Grain::Lines && piece.outer.contains(&it.outer.start);
    for insight in file.document.insights.iter().filter(is_inside) {
        ranges.push(start..insight.outer.start);
        start = insight.outer.end;
    }
    ranges.push(start..piece.outer.end);
    ranges.retain(|range| !range.is_empty());
    ranges
}
