//! Takes a change back from a file that has changed since. It refuses rather than guesses a place.
//!
//! This is a three-way merge. The base is the file as it was written, of which a patch keeps a hash of each line.

use std::ops::Range;

use helix_bg_core::encoding::{self, Encoding, Splice};
use helix_bg_core::hash;
use serde::{Deserialize, Serialize};

use super::{Fit, Hunk, Patch};
use crate::markdown::revised::are_alike;
use crate::markdown::{marks, structure};

const BLANK: u32 = 0;

/// What is kept of a file in order to find its lines again.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Fingerprint {
    /// The hash of each line.
    lines: Vec<u32>,
    /// Which of them are headings.
    headings: Vec<usize>,
}

impl Fingerprint {
    pub fn of(text: &str) -> Self {
        let of = |line: &str| (u128::from_be_bytes(hash::of([line])) as u32).max(BLANK + 1);
        let lines = text.lines().map(|line| if line.trim().is_empty() { BLANK } else { of(line) });
        Self { lines: lines.collect(), headings: structure::heading_lines(text) }
    }

    fn heading_above(&self, line: usize) -> Option<usize> {
        self.headings.iter().copied().rfind(|&heading| heading < line)
    }
}

/// The file without `done`. If it `is_built_on` by later writes, those must keep the lines that their own undo
/// is placed by.
pub fn without(done: &Patch, bytes: &[u8], is_built_on: bool) -> Option<Vec<u8>> {
    let encoding::Decoded { text, guess: None } = encoding::read(bytes) else { return None };
    if structure::has_conflict(&text) {
        return None;
    }
    let base = done.written.clone().unwrap_or_default();
    let now = Now::new(&text, &base);
    let reverse = done.reversed();
    let places = done.hunks.iter().zip(&reverse.hunks).map(|(hunk, reverse)| match done.written {
        Some(_) => now.place(hunk, done.encoding, is_built_on),
        None => by_neighbours_alone(done, reverse, bytes),
    });
    let places: Vec<Place> = places.collect::<Option<_>>()?;
    let attempt = |last: bool| {
        let (mut splices, mut named) = (Vec::new(), Vec::new());
        for (hunk, place) in done.hunks.iter().zip(&places) {
            let lines = if last { &place.last } else { &place.first };
            let splice = now.splice(lines.clone(), done.encoding.decode(&hunk.old.0));
            // The lines may go on with the block above them.
            named.extend(place.is_sure.then(|| splice.range.start.saturating_sub(1)..splice.range.end));
            splices.push(splice);
        }
        let is_in_order = splices.is_sorted_by(|a, b| a.range.end <= b.range.start);
        (is_in_order && structure::check(&text, &splices, &named).is_ok()).then_some(splices)
    };
    Some(Encoding::of(bytes).splice(bytes, &attempt(false).or_else(|| attempt(true))?))
}

/// The lines that a hunk's old ones replace. Where new lines stand in the gap that they left, they fit
/// before or after those.
struct Place {
    first: Range<usize>,
    last: Range<usize>,
    is_sure: bool,
}

impl Place {
    fn sure(lines: Range<usize>) -> Self {
        Self { first: lines.clone(), last: lines, is_sure: true }
    }
}

/// The file as it is, set against the base.
struct Now<'a> {
    text: &'a str,
    lines: Vec<(Range<usize>, &'a str)>,
    own: Fingerprint,
    base: &'a Fingerprint,
    /// For each line of the base that has text.
    fates: Vec<Fate>,
}

#[derive(Clone)]
enum Fate {
    Kept(usize),
    /// These lines stand where it did. There are none if it is gone, or if its neighbours have changed too, as
    /// nothing then says which of them became which.
    Changed(Range<usize>),
}

impl<'a> Now<'a> {
    fn new(text: &'a str, base: &'a Fingerprint) -> Self {
        let own = Fingerprint::of(text);
        // Blank lines are all alike, and would pair up whatever stands between them.
        let with_text = |hashes: &[u32]| -> (Vec<usize>, Vec<u32>) {
            hashes.iter().copied().enumerate().filter(|(_, hash)| *hash != BLANK).unzip()
        };
        let ((old_lines, old), (new_lines, new)) = (with_text(&base.lines), with_text(&own.lines));
        let (mut fates, mut done) = (vec![Fate::Changed(0..0); base.lines.len()], (0, 0));
        let end = (old.len()..old.len(), new.len()..new.len());
        for (from, to) in
            crate::differences(similar::Algorithm::Patience, &old, &new).into_iter().chain([end])
        {
            for (was, is) in old_lines[done.0..from.start].iter().zip(&new_lines[done.1..]) {
                fates[*was] = Fate::Kept(*is);
            }
            if from.len() == 1 && !to.is_empty() {
                fates[old_lines[from.start]] = Fate::Changed(new_lines[to.start]..new_lines[to.end - 1] + 1);
            }
            done = (from.end, to.end);
        }
        Self { text, lines: marks::lines(text, 0..text.len()).collect(), own, base, fates }
    }

    fn place(&self, hunk: &Hunk, encoding: Encoding, is_built_on: bool) -> Option<Place> {
        let [above, old, new, below] =
            [&hunk.above, &hunk.old, &hunk.new, &hunk.below].map(|bytes| encoding.decode(&bytes.0));
        let written = hunk.line..hunk.line + new.lines().count();
        let own = self.base.lines.get(written.clone())?;
        let has_text = |line: &usize| self.base.lines[*line] != BLANK;
        let stands_at =
            |start: usize, lines: &[u32]| self.own.lines.get(start..start + lines.len()) == Some(lines);
        let is_under_its_heading = |&start: &usize| {
            let is = self.own.heading_above(start);
            match self.base.heading_above(written.start).map(|was| &self.fates[was]) {
                Some(Fate::Kept(line)) => is == Some(*line),
                Some(Fate::Changed(lines)) => is.is_some_and(|line| lines.contains(&line)),
                None => is.is_none(),
            }
        };

        // The lines between the nearest two with text. Without those, lines that come back could end up in
        // the wrong order, or under another heading.
        let gap = || {
            let (up, down) =
                ((0..written.start).rfind(has_text), (written.end..self.base.lines.len()).find(has_text));
            let start = up.map_or(Some(0), |line| Some(self.find(line, worded(&above).next_back())? + 1))?;
            let end = down.map_or(Some(self.lines.len()), |line| self.find(line, worded(&below).next()))?;
            let was = up.map_or(0, |line| line + 1)..down.unwrap_or(self.base.lines.len());
            (start <= end).then_some((was, start..end))
        };
        if let Some(first) = written.clone().find(has_text) {
            let Fate::Kept(line) = self.fates[first] else { return None };
            // A blank line that was added on one side of new lines may be on the other by now.
            let turns = [0, first - written.start, own.iter().rposition(|&it| it != BLANK)? + 1];
            let start =
                turns.into_iter().take(if old.is_empty() { turns.len() } else { 1 }).find_map(|turn| {
                    let turned = [&own[turn..], &own[..turn]].concat();
                    line.checked_sub(turned.iter().position(|&it| it != BLANK)?)
                        .filter(|&at| stands_at(at, &turned))
                })?;
            let brings_lines_back = worded(&old).count() > worded(&new).count();
            let fits =
                !(brings_lines_back || is_built_on) || (gap().is_some() && is_under_its_heading(&start));
            return fits.then(|| Place::sure(start..start + own.len()));
        }
        let (was, is) = gap()?;
        let are_blank = |lines: Range<usize>| {
            is.start <= lines.start
                && lines.end <= is.end
                && self.own.lines[lines].iter().all(|&it| it == BLANK)
        };
        let first =
            Some(is.start + written.start - was.start).filter(|at| are_blank(is.start..at + own.len()));
        let last = is.end.checked_sub(was.end - written.start).filter(|&at| are_blank(at..is.end));
        let [first, last] = [first, last].map(|start| start.filter(is_under_its_heading));
        let (first, last) = (first.or(last)?, last.or(first)?);
        Some(Place {
            first: first..first + own.len(),
            last: last..last + own.len(),
            is_sure: are_blank(is.clone()),
        })
    }

    /// Where a line of the base is. One that has been edited is known by its `words`.
    fn find(&self, line: usize, words: Option<&str>) -> Option<usize> {
        match self.fates[line].clone() {
            Fate::Kept(line) => Some(line),
            Fate::Changed(lines) => {
                let mut alike =
                    lines.filter(|&line| words.is_some_and(|it| are_alike(it, self.lines[line].1)));
                alike.next().filter(|_| alike.next().is_none())
            }
        }
    }

    fn splice(&self, lines: Range<usize>, mut with: String) -> Splice {
        let offset = |line: usize| self.lines.get(line).map_or(self.text.len(), |(range, _)| range.start);
        let is_open = |text: &str| !text.is_empty() && !text.ends_with('\n');
        let range = offset(lines.start)..offset(lines.end);
        if range.end < self.text.len() && is_open(&with) {
            with.push('\n');
        } else if range.start == self.text.len() && is_open(self.text) {
            with.insert(0, '\n');
        }
        Splice::new(range, with)
    }
}

/// For a patch with no base, as release 0.1 stored them.
fn by_neighbours_alone(done: &Patch, reverse: &Hunk, bytes: &[u8]) -> Option<Place> {
    let has_text = |bytes: &[u8]| !done.encoding.decode(bytes).trim().is_empty();
    let (fit, lines) = done.find(reverse, bytes)?;
    let is_at_an_end = !has_text(&reverse.above.0) || !has_text(&reverse.below.0);
    let mark = marks_before_the_text(done.encoding, bytes);
    let lines = lines.start.saturating_sub(mark)..lines.end.saturating_sub(mark);
    (fit == Fit::BothSides || has_text(&reverse.old.0) || is_at_an_end).then(|| Place::sure(lines))
}

/// 1 if the first of [`Encoding::lines`] is a byte-order mark.
pub fn marks_before_the_text(encoding: Encoding, bytes: &[u8]) -> usize {
    usize::from(encoding != Encoding::Windows1252 && bytes.starts_with(&encoding.encode("\u{feff}")))
}

fn worded(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.lines().filter(|line| !line.trim().is_empty())
}
