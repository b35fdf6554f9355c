//! Finds the secrets of a file that none of its notes holds, so that they too can be raised and redacted.

use std::ops::Range;

use helix_bg_core::secrets;

use super::document::{Document, Piece};

/// The name that shows a value to be a secret may stand this many lines above it, before a gap and a fence.
const MOST_LINES_ABOVE: usize = 4;

/// The lines that hold them. Each piece is masked by its own text alone, so it starts with the secret's name.
pub fn lines(document: &Document) -> Vec<Piece> {
    let (text, all) = (&document.text, secrets::find(&document.text));
    if all.is_empty() {
        return Vec::new();
    }
    let mut in_notes: Vec<usize> = Vec::new();
    for piece in &document.pieces {
        let found = secrets::find(&piece.text).into_iter();
        in_notes.extend(found.map(|secret| document.locate(piece, secret.range).end));
        let in_cite = |(at, cite): &(Range<usize>, String)| {
            let start = at.start;
            secrets::find(cite).into_iter().map(move |secret| start + secret.range.end)
        };
        in_notes.extend(piece.cites.iter().flat_map(in_cite));
    }
    in_notes.sort_unstable();
    let mut ranges: Vec<Range<usize>> = Vec::new();
    for secret in all.iter().filter(|secret| in_notes.binary_search(&secret.range.end).is_err()) {
        if ranges.last().is_some_and(|last| secret.range.end <= last.end) {
            continue;
        }
        let own = document.whole_lines(secret.range.clone());
        let above = |&start: &usize| Some(document.whole_lines(start.checked_sub(1)?..start).start);
        let shows_it = |&start: &usize| {
            secrets::find(&text[start..own.end]).iter().any(|it| start + it.range.end == secret.range.end)
        };
        let mut starts = std::iter::successors(Some(own.start), above).take(MOST_LINES_ABOVE + 1);
        let start = starts.find(shows_it).unwrap_or(own.start);
        let joined = ranges.pop_if(|last| start < last.end);
        ranges.push(joined.map_or(start, |last| last.start.min(start))..own.end);
    }
    ranges.into_iter().map(|range| document.lines(range)).collect()
}
