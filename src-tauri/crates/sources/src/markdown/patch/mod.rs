//! The exact change to one file, in a form that can be reversed after the file has changed elsewhere.

mod merge;

use std::io::ErrorKind;
use std::ops::Range;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use helix_bg_core::encoding::{self, Encoding};
use helix_bg_core::hash;
use helix_bg_core::source::files;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use similar::Algorithm;

use self::merge::Fingerprint;
use super::structure;
use crate::differences;
use crate::write::{Change, Changed, Side};

/// As in a unified diff.
const CONTEXT_LINES: usize = 3;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Patch {
    /// `None` for a new file.
    pub before: Option<State>,
    /// `None` for a retired file, all of which is then in the hunks.
    pub after: Option<State>,
    /// `None` is the default for new files.
    mode: Option<u32>,
    encoding: Encoding,
    hunks: Vec<Hunk>,
    /// The file afterwards.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    written: Option<Fingerprint>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct State {
    pub path: PathBuf,
    digest: String,
    /// Outside git it dates the notes, so a move keeps it and an undo brings it back.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub modified: Option<Timestamp>,
}

/// Whole lines.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
struct Hunk {
    /// Where `old` starts in the file before.
    at: usize,
    /// The line on which `new` starts in the file afterwards, from 0.
    line: usize,
    above: Bytes,
    old: Bytes,
    new: Bytes,
    below: Bytes,
    /// The same lines stand elsewhere in the file, so only their neighbours can identify them.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    repeated: bool,
}

/// How surely lines were found again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Alone,
    OneSide,
    BothSides,
}

impl Patch {
    /// `None` if the two are the same.
    pub fn between(before: Option<(&Path, &[u8])>, after: Option<(&Path, &[u8])>) -> Option<Self> {
        if before == after {
            return None;
        }
        let (old, new) = (before.map_or(&[][..], |side| side.1), after.map_or(&[][..], |side| side.1));
        let encoding = Encoding::of(if old.is_empty() { new } else { old });
        let metadata = before.and_then(|(path, _)| path.metadata().ok());
        let modified = metadata.as_ref().and_then(|it| Timestamp::try_from(it.modified().ok()?).ok());
        let state = |(path, bytes): (&Path, &[u8]), modified| State {
            path: path.to_owned(),
            digest: hash::hex([bytes]),
            modified,
        };
        let is_moved = before.zip(after).is_some_and(|(before, after)| before.0 != after.0);
        Some(Self {
            before: before.map(|side| state(side, modified)),
            after: after.map(|side| state(side, modified.filter(|_| is_moved))),
            mode: metadata.map(|it| it.permissions().mode() & 0o7777),
            encoding,
            hunks: hunks(encoding, old, new),
            written: Some(Fingerprint::of(&encoding.decode(new))),
        })
    }

    pub fn path(&self) -> &Path {
        self.after.as_ref().or(self.before.as_ref()).map_or(Path::new(""), |state| &state.path)
    }

    pub fn mode(&self) -> Option<u32> {
        self.mode
    }

    /// Whether the file ends up under a name that it does not have yet.
    pub fn takes_a_name(&self) -> bool {
        self.after.as_ref().is_some_and(|after| self.before.as_ref().is_none_or(|it| it.path != after.path))
    }

    /// How many bytes the file gains.
    pub fn growth(&self) -> isize {
        self.hunks.iter().map(|hunk| hunk.new.0.len() as isize - hunk.old.0.len() as isize).sum()
    }

    /// The file's bytes afterwards. Fails with [`Changed`] unless it is exactly as it was when planned.
    pub fn result(&self) -> Result<Vec<u8>> {
        let changed = |path: &Path| Changed(path.display().to_string());
        if self.takes_a_name() && self.path().symlink_metadata().is_ok() {
            return Err(changed(self.path()).into());
        }
        let mut bytes = Vec::new();
        if let Some(before) = &self.before {
            let found = current(&before.path)?.filter(|bytes| before.is(bytes) && !before.path.is_symlink());
            bytes = found.ok_or_else(|| changed(&before.path))?;
        }
        let places = self.hunks.iter().map(|hunk| (hunk.at..hunk.at + hunk.old.0.len(), hunk.new.0.clone()));
        let result = replaced(&bytes, places.collect());
        let result = result.filter(|bytes| self.after.as_ref().is_none_or(|after| after.is(bytes)));
        result.with_context(|| format!("{}: the stored change is damaged", self.path().display()))
    }

    /// The opposite change, on the file as it is now. `None` if nothing of this one is left. It
    /// `is_built_on` if a later write to the same file still stands.
    pub fn undo(&self, is_built_on: bool) -> Result<Option<Self>> {
        // A later write is undone in the file that it was made in.
        if is_built_on && self.takes_a_name() {
            return Err(Changed(self.path().display().to_string()).into());
        }
        let reverse = self.reversed();
        let error = match reverse.result() {
            Ok(_) => return Ok(Some(reverse)),
            Err(error) => error,
        };
        if !is_built_on && self.is_taken_back()? {
            return Ok(None);
        }
        let is_taken = reverse.takes_a_name() && reverse.path().symlink_metadata().is_ok();
        let Some(written) = self.after.as_ref().filter(|_| error.is::<Changed>() && !is_taken) else {
            return Err(error);
        };
        let Some(now) = current(&written.path)? else {
            return if self.before.is_none() { Ok(None) } else { Err(error) };
        };
        // Lines that were taken out may have been put back by hand.
        let is_back =
            |hunk: &Hunk| hunk.new.0.is_empty() && !hunk.repeated && self.find(hunk, &now).is_some();
        let restored = merge::without(self, &now, is_built_on)
            .filter(|_| !self.hunks.iter().any(is_back))
            .ok_or(error)?;
        let is_gone = self.before.is_none() && encoding::decode(&restored).trim().is_empty();
        let after = (!is_gone).then_some((reverse.path(), &restored[..]));
        Ok(Self::between(Some((&written.path, &now)), after))
    }

    /// Whether the old lines are back, as when git has discarded the change, perhaps with earlier ones.
    fn is_taken_back(&self) -> Result<bool> {
        let Some(before) = &self.before else { return Ok(false) };
        let has_a_copy = self.takes_a_name() && self.path().symlink_metadata().is_ok();
        let Some(now) = current(&before.path)?.filter(|_| !has_a_copy) else { return Ok(false) };
        let is_back = |(hunk, reverse): (&Hunk, &Hunk)| {
            let fit = |hunk| self.find(hunk, &now).map(|(fit, _)| fit);
            let is_left = !hunk.new.0.is_empty() && fit(reverse).is_some();
            !hunk.old.0.is_empty() && !hunk.repeated && fit(hunk) >= Some(Fit::OneSide) && !is_left
        };
        let is_in_place = self.after.as_ref().is_some_and(|after| after.path == before.path);
        Ok(before.is(&now) || (is_in_place && self.hunks.iter().zip(&self.reversed().hunks).all(is_back)))
    }

    /// Whether the new content is in place, even if the file has changed since. A moved file may also
    /// still be at its old place.
    pub fn is_written(&self) -> Result<bool> {
        let Some(after) = &self.after else { return Ok(current(self.path())?.is_none()) };
        let Some(now) = current(&after.path)? else { return Ok(false) };
        if after.is(&now) || (self.takes_a_name() && self.before.as_ref().is_some_and(|it| !it.path.exists()))
        {
            return Ok(true);
        } else if self.before.as_ref().is_some_and(|before| before.is(&now)) {
            return Ok(false);
        }
        // Lines that are there say more than a gap where they might have been.
        let evidence = |hunk: &Hunk| {
            let fit = self.find(hunk, &now)?.0;
            Some((
                if hunk.old.0.is_empty() && fit < Fit::BothSides { None } else { Some(fit) },
                hunk.old.0.len(),
            ))
        };
        let reverse = self.reversed();
        let votes = self.hunks.iter().zip(&reverse.hunks).map(|(old, new)| evidence(new).cmp(&evidence(old)));
        Ok(votes.map(|vote| vote as isize).sum::<isize>() > 0)
    }

    /// The changed lines with their neighbours, and `…` between the parts.
    pub fn change(&self) -> Change {
        let side = |state: &State, own: fn(&Hunk) -> &Bytes| {
            let (mut text, mut shown) = (String::new(), 0);
            for hunk in &self.hunks {
                let start = hunk.at.saturating_sub(hunk.above.0.len());
                text.push_str(if shown > 0 && start > shown { "…\n" } else { "" });
                let above = hunk.above.0.get(shown.saturating_sub(start)..).unwrap_or_default();
                text.push_str(&without_key_lines(&self.encoding.decode(above)));
                text.push_str(&self.encoding.decode(&own(hunk).0));
                text.push_str(&without_key_lines(&self.encoding.decode(&hunk.below.0)));
                shown = hunk.at + hunk.old.0.len() + hunk.below.0.len();
            }
            Side { place: state.path.display().to_string(), text }
        };
        Change {
            before: self.before.as_ref().map(|state| side(state, |hunk| &hunk.old)),
            after: self.after.as_ref().map(|state| side(state, |hunk| &hunk.new)),
        }
    }

    fn reversed(&self) -> Self {
        let (before, after) = (self.after.clone(), self.before.clone());
        let mut reverse = Self { before, after, written: None, ..self.clone() };
        let mut shift = 0;
        for hunk in &mut reverse.hunks {
            hunk.at = hunk.at.saturating_add_signed(shift);
            shift += hunk.new.0.len() as isize - hunk.old.0.len() as isize;
            std::mem::swap(&mut hunk.old, &mut hunk.new);
        }
        reverse
    }

    /// Which of the file's lines are a hunk's old ones, by as many of their neighbours as still stand beside them.
    fn find(&self, hunk: &Hunk, now: &[u8]) -> Option<(Fit, Range<usize>)> {
        let ends = ["\r\n", "\n", "\r"].map(|end| self.encoding.encode(end));
        let [all, above, old, below] = [now, &hunk.above.0, &hunk.old.0, &hunk.below.0].map(|bytes| {
            let lines = self.encoding.lines(bytes).into_iter();
            lines
                .map(|line| ends.iter().find_map(|end| line.strip_suffix(&end[..])).unwrap_or(line))
                .collect::<Vec<_>>()
        });
        let one_side = (1..=CONTEXT_LINES).rev().flat_map(|n| [(Fit::OneSide, n, 0), (Fit::OneSide, 0, n)]);
        let both = (1..=CONTEXT_LINES).rev().map(|n| (Fit::BothSides, n, n));
        both.chain(one_side).chain([(Fit::Alone, 0, 0)]).find_map(|(fit, up, down)| {
            let (above, below) = (&above[above.len().saturating_sub(up)..], &below[..below.len().min(down)]);
            let has_text = |lines: &[&[u8]]| lines.iter().any(|line| !line.is_empty());
            if !(has_text(above) || has_text(below) || (has_text(&old) && !hunk.repeated)) {
                return None;
            }
            let fit = if has_text(above) && has_text(below) { fit } else { fit.min(Fit::OneSide) };
            let pattern = [above, &old, below].concat();
            let mut starts = occurrences(&all, &pattern).map(|start| start + above.len());
            let start = starts.next().filter(|_| starts.next().is_none())?;
            Some((fit, start..start + old.len()))
        })
    }
}

impl State {
    pub fn is(&self, bytes: &[u8]) -> bool {
        self.digest == hash::hex([bytes])
    }
}

/// `None` if there is no such file.
pub fn current(path: &Path) -> Result<Option<Vec<u8>>> {
    let is_absent =
        |error: &std::io::Error| matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory);
    match files::bytes(path) {
        Err(error) if error.downcast_ref().is_some_and(is_absent) => Ok(None),
        read => read.map(Some).with_context(|| path.display().to_string()),
    }
}

/// A private key is recognised and masked only from its first line, which a few neighbours may lack.
fn without_key_lines(neighbours: &str) -> String {
    let is_base64 =
        |line: &str| line.len() >= 40 && line.chars().all(|c| c.is_ascii_alphanumeric() || "+/=".contains(c));
    neighbours.split_inclusive('\n').map(|line| if is_base64(line.trim()) { "…\n" } else { line }).collect()
}

/// Each line with the heading that it is under. A rule that moves to a new heading is then a line that goes
/// and a line that comes, however near the two are.
fn under_headings(encoding: Encoding, bytes: &[u8]) -> Vec<(&[u8], &[u8])> {
    let (headings, mut above) = (structure::heading_lines(&encoding.decode(bytes)), &bytes[..0]);
    let mark = merge::marks_before_the_text(encoding, bytes);
    let lines = encoding.lines(bytes).into_iter().enumerate().map(|(i, line)| {
        if i.checked_sub(mark).is_some_and(|i| headings.binary_search(&i).is_ok()) {
            above = line;
        }
        (line, above)
    });
    lines.collect()
}

fn hunks(encoding: Encoding, old: &[u8], new: &[u8]) -> Vec<Hunk> {
    let changes =
        differences(Algorithm::Myers, &under_headings(encoding, old), &under_headings(encoding, new));
    let mark = merge::marks_before_the_text(encoding, new);
    let (old, new) = (&encoding.lines(old)[..], &encoding.lines(new)[..]);
    let (mut at, mut counted) = (0, 0);
    let hunk = |(n, (from, to)): (usize, &(Range<usize>, Range<usize>))| {
        let floor = n.checked_sub(1).map_or(0, |previous| changes[previous].0.end);
        let ceiling = changes.get(n + 1).map_or(old.len(), |next| next.0.start);
        at += old[std::mem::replace(&mut counted, from.start)..from.start].concat().len();
        let is_repeated =
            |all: &[&[u8]], own: &Range<usize>| occurrences(all, &all[own.clone()]).nth(1).is_some();
        Hunk {
            at,
            line: to.start.saturating_sub(mark),
            above: Bytes(old[from.start.saturating_sub(CONTEXT_LINES).max(floor)..from.start].concat()),
            old: Bytes(old[from.clone()].concat()),
            new: Bytes(new[to.clone()].concat()),
            below: Bytes(old[from.end..ceiling.min(from.end + CONTEXT_LINES)].concat()),
            repeated: is_repeated(old, from) || is_repeated(new, to) || has_twin(old, from, new),
        }
    };
    changes.iter().enumerate().map(hunk).collect()
}

/// Whether lines that were taken out still stand elsewhere, perhaps as the last line, with no line end.
fn has_twin(old: &[&[u8]], removed: &Range<usize>, new: &[&[u8]]) -> bool {
    let lines = old[removed.clone()].iter().map(|line| line.trim_ascii_end());
    let mut lines = lines.filter(|line| !line.is_empty()).peekable();
    lines.peek().is_some() && lines.all(|line| new.iter().any(|other| other.trim_ascii_end() == line))
}

fn occurrences<T: PartialEq>(all: &[T], pattern: &[T]) -> impl Iterator<Item = usize> {
    all.windows(pattern.len().max(1))
        .enumerate()
        .filter(move |(_, lines)| *lines == pattern)
        .map(|(at, _)| at)
}

/// `None` if the places overlap or lie outside.
fn replaced(bytes: &[u8], places: Vec<(Range<usize>, Vec<u8>)>) -> Option<Vec<u8>> {
    let (mut result, mut copied) = (Vec::new(), 0);
    for (range, new) in places {
        result.extend(bytes.get(copied..range.start)?);
        result.extend(new);
        copied = range.end;
    }
    result.extend(bytes.get(copied..)?);
    Some(result)
}

/// In JSON, a string where that is exact and short, and otherwise `{"hex": …}`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(into = "Stored", try_from = "Stored")]
struct Bytes(Vec<u8>);

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Stored {
    Text(String),
    Binary { hex: String },
}

impl From<Bytes> for Stored {
    fn from(Bytes(bytes): Bytes) -> Self {
        match str::from_utf8(&bytes) {
            Ok(text) if !text.contains('\0') => Self::Text(text.to_owned()),
            _ => Self::Binary { hex: hex::encode(bytes) },
        }
    }
}

impl TryFrom<Stored> for Bytes {
    type Error = hex::FromHexError;

    fn try_from(stored: Stored) -> Result<Self, Self::Error> {
        match stored {
            Stored::Text(text) => Ok(Self(text.into_bytes())),
            Stored::Binary { hex } => hex::decode(hex).map(Self),
        }
    }
}
