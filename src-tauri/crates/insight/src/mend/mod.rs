//! Changes the faulty statement of a note and nothing else, as its author would.
//!
//! A statement is a sentence, a list item, a table row, a line of a code block or a member of an enumeration.
//! Where cutting one out would lose something true or leave the rest unreadable, there is no mend, and the
//! caller offers [`rewrite`]. Every range is in bytes of [`Note::text`].

mod enumeration;
mod listing;
mod outline;
mod past;
mod prose;
mod removal;
mod revised;
mod tags;
#[cfg(test)]
mod tests;
mod tree;

use std::ops::Range;

use helix_bg_core::encoding::Splice;
use helix_bg_core::finding::{Action, Edit, FieldKind, Revision};
use helix_bg_core::note::{Note, Place};
use helix_bg_core::purpose::Role;
use helix_bg_core::secrets;

use self::outline::{Kind, Outline};
use self::revised::Revised;
use self::tree::Tree;

/// The note is parsed again after each mend, so this bounds the work on a huge one.
const MOST_PARSED_BYTES: usize = 20 << 20;

/// What is wrong at one place in a note.
#[derive(Clone, Debug, PartialEq)]
pub enum Flaw {
    /// A name, path or number that should read `with`.
    Wrong { range: Range<usize>, with: String },
    /// As `Wrong`, for a path. A tree diagram needs both places, from the top of the repository. For a folder,
    /// `from` may be a file in it.
    Moved { range: Range<usize>, with: String, from: String, to: String },
    /// A name or link that leads nowhere. What is said beside it may well be true.
    Gone(Range<usize>),
    /// The statements that it touches are false or repeated, as a whole.
    False(Range<usize>),
}

#[derive(Debug, Default)]
pub struct Mend {
    /// It retires the note only if nothing else is left in it.
    pub edit: Option<Edit>,
    /// The positions of the flaws that need a person.
    pub left: Vec<usize>,
}

/// Mends as many of a note's flaws as can be mended well. A record of the past is never changed.
pub fn mend(note: &Note, flaws: &[Flaw]) -> Mend {
    let mut left: Vec<usize> = (0..flaws.len()).collect();
    if note.role == Role::Record || note.text.len() * flaws.len() > MOST_PARSED_BYTES {
        return Mend { edit: None, left };
    }
    let mut revised = Revised::new(&note.text);
    left.sort_by_key(|&i| (flaws[i].takes_out(), flaws[i].range().start));
    // One mend may clear the way for another, or take it along.
    for _ in 0..2 {
        left.retain(|&i| {
            let Some(range) = revised.now(flaws[i].range()) else { return false };
            let dead = flaws.iter().filter(|flaw| flaw.takes_out());
            let dead: Vec<_> = dead.filter_map(|flaw| revised.now(flaw.range())).collect();
            let splices = splices(&Outline::of(revised.text()), &flaws[i], range, &dead);
            let splices =
                splices.filter(|all| !all.iter().any(|it| tags::is_unseated(revised.text(), &it.range)));
            splices.map(|splices| revised.apply(splices)).is_none()
        });
    }
    left.retain(|&i| revised.now(flaws[i].range()).is_some());
    left.sort_unstable();
    let edit = if revised.text() == note.text {
        None
    } else if revised.text().trim().is_empty() {
        // Its front matter holds facts of its own, which would go with the file.
        if !note.properties.is_empty() {
            return Mend { edit: None, left: (0..flaws.len()).collect() };
        }
        Some(Edit::retire(note, None))
    } else {
        Some(Edit::revise(note, revised.revisions()))
    };
    Mend { edit, left }
}

/// Takes out the statements that `range` touches.
pub fn take_out(note: &Note, range: Range<usize>) -> Option<Edit> {
    mend(note, &[Flaw::False(range)]).edit
}

pub fn correct(note: &Note, range: Range<usize>, with: impl Into<String>) -> Option<Edit> {
    mend(note, &[Flaw::Wrong { range, with: with.into() }]).edit
}

/// An action in which the user words the statement anew. It changes nothing until they do.
pub fn rewrite(note: &Note, range: Range<usize>) -> Action {
    let mut range = statement(&note.text, range);
    // The action is stored and shown, so it must not hold part of a secret.
    for secret in secrets::find(&note.text).into_iter().map(|secret| secret.range) {
        if overlap(&secret, &range) {
            range = range.start.min(secret.start)..range.end.max(secret.end);
        }
    }
    let label =
        line(note, range.start).map_or("Rewrite the line".to_owned(), |n| format!("Rewrite line {n}"));
    let with = secrets::mask(&note.text[range.clone()]).into_owned();
    Action::new(label, [Edit::revise(note, [Revision::Replace { range, with: with.clone() }])])
        .editable(FieldKind::Text, with)
}

/// The sentences that `range` touches, or outside prose its lines.
pub fn statement(text: &str, range: Range<usize>) -> Range<usize> {
    Outline::of(text).statement(&range)
}

/// The statement around each range. `None` where it records the past, which never goes out of date.
pub fn present_statements(note: &Note, ranges: &[Range<usize>]) -> Vec<Option<Range<usize>>> {
    let outline = Outline::of(&note.text);
    let present = |range| Some(outline.statement(range)).filter(|it| !past::is_past(note, &outline, it));
    ranges.iter().map(present).collect()
}

pub fn is_present(note: &Note, range: Range<usize>) -> bool {
    present_statements(note, &[range])[0].is_some()
}

/// The line of its file on which a byte of a note stands.
pub fn line(note: &Note, offset: usize) -> Option<u32> {
    let Place::File { line, .. } = note.place else { return None };
    Some(line + note.text[..offset].matches('\n').count() as u32)
}

impl Flaw {
    pub fn range(&self) -> &Range<usize> {
        let (Self::Wrong { range, .. } | Self::Moved { range, .. } | Self::Gone(range) | Self::False(range)) =
            self;
        range
    }

    pub fn takes_out(&self) -> bool {
        matches!(self, Self::Gone(_) | Self::False(_))
    }
}

/// `range` is where the flaw is by now, and `dead` all that is to be taken out.
fn splices(
    outline: &Outline,
    flaw: &Flaw,
    range: Range<usize>,
    dead: &[Range<usize>],
) -> Option<Vec<Splice>> {
    match flaw {
        Flaw::Wrong { with, .. } => Some(replace(outline, range, with)),
        Flaw::Moved { with, from, to, .. } => match Tree::around(outline, range.start) {
            Some(tree) if tree.names(&range) => tree.relocate(outline, &range, from, to, dead),
            // A bare name stands among its neighbours, and what is said of them may not hold of another file elsewhere.
            _ if is_renamed_afar(&outline.text[range.clone()], with) => None,
            _ => Some(replace(outline, range, with)),
        },
        Flaw::Gone(_) => {
            let block = outline.leaf_at(range.start)?;
            match outline[block].kind {
                Kind::Paragraph => prose::without_name(outline, block, range, dead),
                Kind::Cell => prose::cell_without_name(outline, block, range, dead),
                Kind::Code => listing::without_name(outline, block, range, dead),
                Kind::Html => tags::without_name(outline, block, flaw, range, dead),
                _ => None,
            }
        }
        Flaw::False(_) => removal::statements(outline, range),
    }
}

fn is_renamed_afar(name: &str, path: &str) -> bool {
    let folder = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    !name.contains('/') && path.contains('/') && path.split('/').all(|part| part != name && part != folder)
}

/// Keeps a comment or the next cell in its column.
fn replace(outline: &Outline, range: Range<usize>, with: &str) -> Vec<Splice> {
    let text = outline.text;
    let growth = with.chars().count() as isize - text[range.clone()].chars().count() as isize;
    let padded = outline.leaf_at(range.start).and_then(|block| match outline[block].kind {
        Kind::Cell => outline.is_aligned(block).then_some((outline[block].range.end, 1)),
        Kind::Code => {
            let rest = &text[range.end..outline::lines(text, range.clone()).end];
            rest.trim_end().find("  ").map(|at| (range.end + at, 2))
        }
        _ => None,
    });
    let padding = padded.map(|(at, least)| {
        let spaces = text[at..].bytes().take_while(|&byte| byte == b' ').count();
        let wanted = spaces.saturating_add_signed(-growth).max(least);
        Splice::new(at + wanted.min(spaces)..at + spaces, " ".repeat(wanted.saturating_sub(spaces)))
    });
    [Splice::new(range, with)].into_iter().chain(padding).collect()
}

fn overlap(a: &Range<usize>, b: &Range<usize>) -> bool {
    a.start < b.end && b.start < a.end
}

fn holds(outer: &Range<usize>, inner: &Range<usize>) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}
