//! Tells a statement that reports what was done, or was planned, from one that says how things are.

use std::ops::Range;
use std::path::Path;

use helix_bg_core::note::{Note, Place};
use helix_bg_core::phrase::slug;
use helix_bg_text::grammar::base_verb;
use helix_bg_text::lexicon::among;
use helix_bg_text::words::words;

use super::outline::{Kind, Outline};
use super::prose;
use crate::parts::heads_an_entry;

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
    let (said, headings) = (&outline.text[statement.clone()], headings(note, outline, statement.start));
    let is_told = match &note.place {
        Place::Log { .. } => false,
        Place::File { path, .. } => {
            let is_entry = headings.last().is_some_and(|heading| heads_an_entry(heading));
            reports(said)
                || above().filter_map(|block| lead_in(outline, block)).any(reports)
                || (is_entry && !gives_advice(said))
                || is_plan(path)
        }
    };
    is_told
        || starts.any(|start| start.starts_with("[x]") || start.starts_with("[X]"))
        || headings.into_iter().any(heads_a_report)
}

/// The line that ends in a colon before a list.
fn lead_in<'a>(outline: &Outline<'a>, block: usize) -> Option<&'a str> {
    let before = (outline[block].kind == Kind::List).then(|| outline.siblings(block).0.last())??;
    let line = outline.source(*before).lines().last()?;
    line.trim_end_matches('*').ends_with(':').then_some(line)
}

/// A journal's entry tells what was found on its day. Only what it says to do is meant to last.
fn gives_advice(statement: &str) -> bool {
    let said = statement[prose::label_len(statement)..].to_lowercase();
    let mut words = words(&said).map(|(_, word)| word).peekable();
    words.peek().is_some_and(|first| base_verb(first) == Some(*first))
        || words.any(|word| among("always never must should", word))
}

/// A plan names code that is yet to be written, and is left as it was once the work has gone another way.
fn is_plan(path: &Path) -> bool {
    let name = slug(&path.file_stem().unwrap_or_default().to_string_lossy());
    let is_stage = name.split('-').take(2).any(|word| among("milestone sprint phase", word));
    name.starts_with("next-session")
        || (is_stage && name.contains(char::is_numeric))
        || name.rsplit('-').next().is_some_and(|last| among("plan todo backlog", last))
}

/// "Added `sync`", "Modified: `sync`", "New files: `sync`" or "`sync.rs`: Removed `walk`", but not "Created by `sync`".
fn reports(statement: &str) -> bool {
    let starts_with_a_deed = |said: &str| {
        let said = said.trim_start_matches(|c: char| !c.is_alphabetic() && c != '`').to_lowercase();
        let mut words = said.split_whitespace().skip_while(|word| among("we i", word));
        match (words.next().unwrap_or_default(), words.next().unwrap_or_default()) {
            (first @ ("new" | "files"), label) if label.trim_end_matches('*').ends_with(':') => {
                let what = label.trim_matches(['*', ':']);
                first == "new" || among(DONE, what)
            }
            (verb, next) => {
                among(DONE, verb.trim_matches(['*', ':']))
                    && !among("at by in on when with automatically", next.trim_matches(['*', ':']))
            }
        }
    };
    let after_a_label = statement.split_once(": ").filter(|(label, _)| label.split(' ').count() <= 2);
    [statement, &statement[prose::label_len(statement)..]].into_iter().any(starts_with_a_deed)
        || after_a_label.is_some_and(|(_, said)| starts_with_a_deed(said))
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
