//! Works out what an action's edits mean for the files. Nothing here writes.

mod add;
mod arrival;
mod finish;
mod locate;
mod relink;
mod relocate;
mod revise;
mod revive;
mod tidy;

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::Result;
use helix_bg_core::encoding::Splice;
use helix_bg_core::finding::Edit;
use helix_bg_core::source::Source;

use self::arrival::Arrival;
pub(super) use self::finish::{length_warning, listing};
pub use self::locate::Since;
use self::locate::{Found, Located};
use super::document::{Grain, Piece};
use super::shelf::{File, Shelf};
use super::writer::Plan;
use crate::write::Request;

pub fn plan(source: &Source, shelf: &Shelf, request: &Request, since: &Since) -> Result<Plan> {
    let located = locate::all(source, shelf, request, since)?;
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
            Edit::Revive { note } => desk.revive(note)?,
            Edit::Carry { .. } => anyhow::bail!("a memory folder is moved on its own"),
            Edit::Put(_) => anyhow::bail!("whole files are written on their own"),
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
    /// By the offset at which they go in.
    arrivals: BTreeMap<usize, Arrival>,
    /// Where an insertion is meant to be part of the block beside it.
    named: Vec<Range<usize>>,
}

#[derive(Default)]
struct Addition {
    at_end: Arrival,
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
        let is_retired = matches!(departure, Departure::Retired { .. });
        self.departures.insert((found.file, Some(found.piece.range.start)), departure);
        let ranges = own_lines(self.file(found), &found.piece, is_retired);
        self.sheets.entry(found.file).or_default().removals.extend(ranges);
    }

    fn splice(&mut self, file: usize, range: Range<usize>, with: impl Into<String>) {
        let sheet = self.sheets.entry(file).or_default();
        sheet.named.extend(range.is_empty().then(|| range.clone()));
        sheet.splices.push(Splice::new(range, with));
    }

    fn arrive(&mut self, file: usize, at: usize, headings: Vec<String>, block: String) {
        self.sheets.entry(file).or_default().arrivals.entry(at).or_default().push(headings, block);
    }

    fn append(&mut self, path: &Path, headings: Vec<String>, block: String) {
        self.additions.entry(path.to_owned()).or_default().at_end.push(headings, block);
    }

    /// Puts a line of ours after a piece: within a bullet, and otherwise after a blank line.
    fn mark(&mut self, file: usize, piece: &Piece, line: &str) {
        let (end, text) = (piece.outer.end, &self.shelf.files[file].document.text);
        let sheet = self.sheets.entry(file).or_default();
        let is_open = sheet.splices.iter().all(|it| it.range != (end..end)) && !text[..end].ends_with('\n');
        let is_apart = piece.grain != Grain::Bullet;
        sheet.named.extend((!is_apart).then_some(piece.range.end..end));
        sheet
            .splices
            .push(Splice::new(end..end, "\n".repeat(usize::from(is_open) + usize::from(is_apart)) + line));
    }
}

/// A piece's lines, less any entry of helix-bg's that the agent has written around. An import on a line of
/// its own says nothing that could be false, so it outlasts a note that is retired.
fn own_lines(file: &File, piece: &Piece, is_retired: bool) -> Vec<Range<usize>> {
    let document = &file.document;
    let imports = file.imports().filter(|link| is_retired && piece.outer.contains(&link.whole.start));
    let imports = imports.filter_map(|link| {
        let line = document.whole_lines(link.whole.clone());
        (document.text[line.clone()].trim_end() == &document.text[link.whole.clone()]).then_some(line)
    });
    let mut staying: Vec<_> = document.insights.iter().map(|it| it.outer.clone()).chain(imports).collect();
    staying.retain(|lines| piece.grain != Grain::Lines && piece.outer.contains(&lines.start));
    staying.sort_by_key(|lines| lines.start);
    let (mut ranges, mut start) = (Vec::new(), piece.outer.start);
    for lines in staying {
        ranges.push(start..lines.start);
        start = start.max(lines.end);
    }
    ranges.push(start..piece.outer.end);
    ranges.retain(|range| !range.is_empty());
    ranges
}
