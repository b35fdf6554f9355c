//! Tells a statement that reports what was done from one that says how things are.

use std::ops::Range;

use helix_bg_core::note::{Note, Place};
use helix_bg_text::lexicon::among;
use helix_bg_text::words::words;

use super::outline::{Kind, Outline};
use super::prose;

/// The verbs with which a line of a log starts.
const DONE: &str = "added changed consolidated created deleted eliminated enhanced extracted fixed implemented \
    improved integrated introduced merged migrated modified moved refactored removed renamed replaced restored \
    rewrote updated wrote";

pub fn is_past(note: &Note, outline: &Outline, statement: &Range<usize>) -> bool {
    let Some(leaf) = outline.leaf_at(statement.start) else { return false };
    let above = || std::iter::successors(Some(leaf), |&block| (block > 0).then(|| outline[block].parent));
    let items = above().filter(|&block| outline[block].kind == Kind::Item);
    let leads = items.filter_map(|item| outline[item].children.first().copied());
    let mut starts = leads.chain([leaf]).map(|block| outline.source(block));
    // An entry of a helix log tells how things are by telling what was done, and stays in the log if it is mended.
    let is_in_file = matches!(note.place, Place::File { .. });
    starts.any(|start| start.starts_with("[x]") || start.starts_with("[X]"))
        || is_in_file && reports(&outline.text[statement.clone()])
        || headings(note, outline, statement.start).into_iter().any(heads_a_report)
}

/// "Added `sync`", but not "Created by `sync`".
fn reports(statement: &str) -> bool {
    let said =
        statement[prose::label_len(statement)..].trim_start_matches(|c: char| !c.is_alphabetic() && c != '`');
    let mut words = said.split_whitespace().map(str::to_lowercase).skip_while(|word| among("we i", word));
    words.next().is_some_and(|verb| among(DONE, verb.trim_matches('*')))
        && words.next().is_some_and(|next| !among("at by in on when with automatically", &next))
}

/// The headings that a byte stands under, within the note and above it.
fn headings<'a>(note: &'a Note, outline: &Outline<'a>, at: usize) -> Vec<&'a str> {
    let mut path: Vec<(usize, &str)> = Vec::new();
    for &block in outline[0].children.iter().take_while(|&&block| outline[block].range.start <= at) {
        if let Kind::Heading(level) = outline[block].kind {
            path.retain(|&(outer, _)| outer < level);
            path.push((level, outline.source(block)));
        }
    }
    note.headings.iter().map(String::as_str).chain(path.into_iter().map(|(_, title)| title)).collect()
}

/// "Recently completed", but not "When a task is completed".
fn heads_a_report(heading: &str) -> bool {
    let heading = heading.to_lowercase();
    match words(&heading).map(|(_, word)| word).collect::<Vec<_>>()[..] {
        ["recent" | "recently" | "latest" | "previous", what, ..] => {
            among("completed changes updates work fixes improvements accomplishments", what)
                || among(DONE, what)
        }
        ["files", what, ..] => among(DONE, what),
        [first, ..] => among("completed done finished resolved accomplishments changelog", first),
        [] => false,
    }
}
