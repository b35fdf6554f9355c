//! The check before every write: what an edit does not name stays the same block under the same headings.
//!
//! The text is parsed before and after. No construct has a rule of its own, so an open fence, a lost
//! checkbox and a rule that slips under another heading are all the same refusal.

use std::ops::Range;

use anyhow::{Result, bail, ensure};
use helix_bg_core::encoding::Splice;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::front_matter::FrontMatter;
use super::marks;
use super::split::trimmed;

pub const DIALECT: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_TASKLISTS)
    .union(Options::ENABLE_FOOTNOTES)
    .union(Options::ENABLE_WIKILINKS);
/// Keeps a file of nothing but nested quotes from taking quadratic time.
const MOST_COMPARED_LEVELS: usize = 32;

/// Fails unless `splices`, which are in order, leave the rest of `text` as it is.
///
/// A block that a splice cuts into, or that a range in `named` touches, may change its words, and what is left
/// of it must stay in its place. Any other insertion is of whole blocks, which must read as they do alone.
pub fn check(text: &str, splices: &[Splice], named: &[Range<usize>]) -> Result<()> {
    let (result, placed) = spliced(text, splices);
    let change = Change { old: Outline::of(text), new: Outline::of(&result), splices, placed };
    let Change { old, new, placed, .. } = &change;
    let line = |at: usize| text[..at].matches('\n').count() + 1;
    let is_named =
        |range: &Range<usize>| named.iter().any(|it| it.start <= range.end && range.start <= it.end);

    ensure!(
        new.is_closed || !old.is_closed,
        "the edit would leave a code block or a comment open, so nothing was written"
    );
    ensure!(
        !new.has_front_matter() || old.has_front_matter() || splices.iter().any(|it| starts_a_file(text, it)),
        "the edit would turn text into front matter, so nothing was written"
    );
    let marks = marks::find(text, FrontMatter::parse(text).end);
    for block in old.leaves() {
        let range = &old.blocks[block].range;
        // Our own lines stay when the note that they were added to goes, headings and all.
        let mark = marks.get(marks.partition_point(|mark| mark.range.end < range.end));
        let is_ours = mark.is_some_and(|mark| mark.range.start <= range.start);
        if !is_ours && !change.keeps(block, is_named(range)) {
            let line = line(range.start);
            bail!(
                "line {line} would not stay the same block under the same headings, so nothing was written"
            );
        }
    }
    for (splice, place) in splices.iter().zip(placed) {
        if splice.range.is_empty() && !is_named(&splice.range) {
            let alone = Outline::of(&splice.with);
            ensure!(
                alone.shape(&(0..splice.with.len())) == new.shape(place),
                "the new text would run into what is at line {}, so nothing was written",
                line(splice.range.start)
            );
        }
    }
    Ok(())
}

/// Whether git has left both sides of a merge in the text. Either side may be the one that goes.
pub fn has_conflict(text: &str) -> bool {
    let mut lines = text.lines();
    ["<<<<<<<", "=======", ">>>>>>>"]
        .iter()
        .all(|marker| lines.any(|line| line.split(' ').next() == Some(marker)))
}

/// The lines, from 0, on which the file's headings start.
pub fn heading_lines(text: &str) -> Vec<usize> {
    let (mut line, mut counted) = (0, 0);
    let blocks = Outline::of(text).blocks.into_iter();
    let lines = blocks.filter(|block| matches!(block.kind, Kind::Heading(_))).map(|heading| {
        line += text[std::mem::replace(&mut counted, heading.range.start)..counted].matches('\n').count();
        line
    });
    lines.collect()
}

/// The text afterwards, and where each splice is in it.
fn spliced(text: &str, splices: &[Splice]) -> (String, Vec<Range<usize>>) {
    let (mut result, mut placed, mut copied) = (String::new(), Vec::new(), 0);
    for splice in splices {
        result.push_str(&text[copied..splice.range.start]);
        placed.push(result.len()..result.len() + splice.with.len());
        result.push_str(&splice.with);
        copied = splice.range.end;
    }
    (result + &text[copied..], placed)
}

fn starts_a_file(text: &str, splice: &Splice) -> bool {
    text.trim().is_empty() && splice.range.start == 0
}

struct Change<'a> {
    old: Outline<'a>,
    new: Outline<'a>,
    splices: &'a [Splice],
    placed: Vec<Range<usize>>,
}

impl Change<'_> {
    fn keeps(&self, block: usize, is_named: bool) -> bool {
        let range = &self.old.blocks[block].range;
        let first = self.splices.partition_point(|splice| splice.range.end <= range.start);
        let cuts = self.splices[first..].iter().map(|it| &it.range).take_while(|cut| cut.start < range.end);
        let same_block_at =
            |at: usize| self.new.leaf_at(self.moved(at)).filter(|&now| self.is_in_place(block, now));
        if !is_named && cuts.clone().all(Range::is_empty) {
            let start = self.moved(range.start);
            return same_block_at(range.start)
                .is_some_and(|now| self.new.blocks[now].range == (start..start + range.len()));
        }
        let starts = [range.start].into_iter().chain(cuts.clone().map(|cut| cut.end));
        let ends = cuts.map(|cut| cut.start).chain([range.end]);
        starts.zip(ends).filter(|(start, end)| start < end).all(|(start, end)| {
            // The parser counts these to a block only where they are not at its edge.
            let is_content = |c: char| !c.is_whitespace() && c != '>' && c != '\\';
            let left = &self.old.text[start..end];
            let edges = left.find(is_content).into_iter().chain(left.rfind(is_content));
            edges.map(|at| same_block_at(start + at)).all(|now| now.is_some())
        })
    }

    /// Whether two blocks are of one kind, and within the same items under the same headings.
    fn is_in_place(&self, was: usize, is: usize) -> bool {
        let is_same = |(was, is): (&Block, &Block)| {
            was.kind == is.kind
                && (was.kind == Kind::Quote
                    || self.moved(was.range.start) == is.range.start
                    || self.old.first_line(was) == self.new.first_line(is))
        };
        let (above_old, above_new) = (self.old.above(was), self.new.above(is));
        self.old.blocks[was].kind == self.new.blocks[is].kind
            && above_old.clone().count() == above_new.clone().count()
            && above_old.zip(above_new).all(is_same)
    }

    /// Where a byte is afterwards. One that is replaced is at the start of what replaces it.
    fn moved(&self, at: usize) -> usize {
        let passed = self.splices.partition_point(|splice| splice.range.end <= at);
        if self.splices.get(passed).is_some_and(|splice| splice.range.start <= at) {
            return self.placed[passed].start;
        }
        passed.checked_sub(1).map_or(at, |last| self.placed[last].end + at - self.splices[last].range.end)
    }
}

struct Outline<'a> {
    text: &'a str,
    /// In order of their starts.
    blocks: Vec<Block>,
    /// What is written after the text would not be swallowed by its last block.
    is_closed: bool,
}

struct Block {
    kind: Kind,
    /// Without the space around it.
    range: Range<usize>,
    /// The item or quote that it is in, or else the heading that it is under.
    parent: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    FrontMatter,
    Heading(usize),
    /// A paragraph, or the words of a list item.
    Prose,
    Checkbox,
    Code,
    Html,
    TableHead,
    Row,
    Rule,
    Item,
    Quote,
    Footnote,
}

impl Kind {
    fn of(tag: &Tag) -> Option<Self> {
        Some(match tag {
            Tag::Heading { level, .. } => Self::Heading(*level as usize),
            Tag::CodeBlock(_) => Self::Code,
            Tag::HtmlBlock => Self::Html,
            Tag::TableHead => Self::TableHead,
            Tag::TableRow => Self::Row,
            Tag::Item => Self::Item,
            Tag::BlockQuote(_) => Self::Quote,
            Tag::FootnoteDefinition(_) => Self::Footnote,
            _ => return None,
        })
    }

    fn holds_blocks(self) -> bool {
        matches!(self, Self::Item | Self::Quote | Self::Footnote)
    }
}

impl<'a> Outline<'a> {
    fn of(text: &'a str) -> Self {
        let from = FrontMatter::parse(text).end;
        let front = Block { kind: Kind::FrontMatter, range: trimmed(text, 0..from), parent: None };
        let mut outline =
            Self { text, blocks: Vec::from_iter((from > 0).then_some(front)), is_closed: false };
        let (mut open, mut heading, mut in_prose) = (Vec::new(), None, false);
        // A rule after the text shows whether it is closed.
        let body = format!("{}\n\n***\n", &text[from..]);
        let mut events = Parser::new_ext(&body, DIALECT).into_offset_iter();
        while let Some((event, range)) = events.next() {
            let range = (from + range.start).min(text.len())..(from + range.end).min(text.len());
            let continues = std::mem::take(&mut in_prose);
            let kind = match event {
                Event::Rule if range.is_empty() => {
                    outline.is_closed = true;
                    continue;
                }
                Event::End(TagEnd::Item | TagEnd::BlockQuote(_) | TagEnd::FootnoteDefinition) => {
                    open.pop();
                    continue;
                }
                Event::Start(Tag::Paragraph | Tag::List(_) | Tag::Table(_))
                | Event::End(TagEnd::Paragraph | TagEnd::List(_) | TagEnd::Table) => continue,
                Event::Rule => Kind::Rule,
                Event::TaskListMarker(_) => Kind::Checkbox,
                Event::Start(tag) => {
                    let kind = Kind::of(&tag).unwrap_or(Kind::Prose);
                    if kind != Kind::Prose && !kind.holds_blocks() {
                        events.find(|(event, _)| *event == Event::End(tag.to_end()));
                    }
                    kind
                }
                _ => Kind::Prose,
            };
            let (range, position) = (trimmed(text, range), outline.blocks.len());
            in_prose = kind == Kind::Prose;
            if let Some(prose) = outline.blocks.last_mut().filter(|_| in_prose && continues) {
                prose.range.end = prose.range.end.max(if range.is_empty() { 0 } else { range.end });
                continue;
            }
            let mut parent = open.last().copied().or(heading);
            if let (Kind::Heading(level), true) = (kind, open.is_empty()) {
                let is_deeper =
                    |&it: &usize| matches!(outline.blocks[it].kind, Kind::Heading(own) if own >= level);
                while let Some(deeper) = parent.filter(is_deeper) {
                    parent = outline.blocks[deeper].parent;
                }
                heading = Some(position);
            }
            open.extend(kind.holds_blocks().then_some(position));
            outline.blocks.push(Block { kind, range, parent });
        }
        outline
    }

    fn leaves(&self) -> impl Iterator<Item = usize> {
        let is_leaf = |block: &Block| !block.kind.holds_blocks() && !block.range.is_empty();
        (0..self.blocks.len()).filter(move |&i| is_leaf(&self.blocks[i]))
    }

    fn leaf_at(&self, at: usize) -> Option<usize> {
        let last = self.blocks.partition_point(|block| block.range.start <= at).checked_sub(1)?;
        (!self.blocks[last].kind.holds_blocks() && at < self.blocks[last].range.end).then_some(last)
    }

    /// From the innermost outwards.
    fn above(&self, block: usize) -> impl Iterator<Item = &Block> + Clone {
        let parent = |block: &Block| block.parent.map(|parent| &self.blocks[parent]);
        std::iter::successors(parent(&self.blocks[block]), move |it| parent(it)).take(MOST_COMPARED_LEVELS)
    }

    /// Without an item's number, which changes with its place.
    fn first_line(&self, block: &Block) -> Option<&str> {
        let is_number = |c: char| block.kind == Kind::Item && c.is_ascii_digit();
        self.text[block.range.clone()].trim_start_matches(is_number).lines().next()
    }

    /// The kind of each block that starts in `range`, and how deep it is nested.
    fn shape(&self, range: &Range<usize>) -> Vec<(Kind, usize)> {
        let first = |at: usize| self.blocks.partition_point(|block| block.range.start < at);
        let depth = |block: usize| self.above(block).filter(|it| it.kind.holds_blocks()).count();
        (first(range.start)..first(range.end)).map(|block| (self.blocks[block].kind, depth(block))).collect()
    }

    fn has_front_matter(&self) -> bool {
        self.blocks.first().is_some_and(|block| block.kind == Kind::FrontMatter)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether the part between `«` and `»` may be replaced.
    fn allows(marked: &str, with: &str, is_named: bool) -> bool {
        let range = marked.find('«').unwrap()..marked.find('»').unwrap() - '«'.len_utf8();
        let named = Vec::from_iter(is_named.then(|| range.clone()));
        check(&marked.replace(['«', '»'], ""), &[Splice::new(range, with)], &named).is_ok()
    }

    #[test]
    fn words_items_rows_and_whole_sections_may_change() {
        for (text, with) in [
            ("# «Kiln»\n\n- Vent.\n  - Slowly.\n", "Kilns"),
            ("---\nkey: «abc»\n---\nText.\n", "[redacted]"),
            ("- Vent.\n«  - Slowly.\n»  - Twice.\n- Cool.\n", ""),
            ("- «Vent.\n- »Cool.\n  - Slowly.\n", ""),
            ("| a |\n|---|\n«| 1 |\n»| 2 |\n", ""),
            ("```\n«one\n»two\n```\n", ""),
            ("«> One.\n»> Two.\n", ""),
            ("## A\n\nOne.\n\n«## B\n\nTwo.\n\n»## C\n\nThree.\n", ""),
            ("- [ ] «»Vent.\n", "Outdated.\n  "),
        ] {
            assert!(allows(text, with, true), "{text}");
        }
    }

    #[test]
    fn no_other_block_may_change_its_kind_or_its_place() {
        for (text, with) in [
            ("## A\n\nOne.\n\n«## B\n\n»Two.\n", ""),
            ("## A\n\nOne.«»\n\nTwo.\n", "\n\n### On Windows"),
            ("- Vent.\n«- Cool.\n»  - Slowly.\n", ""),
            ("«| a |\n|---|\n»| 1 |\n", ""),
            ("One.\n«- Two.\n\n»Three.\n", ""),
            ("- Vent.\n\n«Then:\n\n»    code\n", ""),
            ("- «»[ ] Vent.\n", "Outdated.\n  "),
            ("    «»code\n    more\n", "Outdated.\n\n"),
            ("«One. »# Two.\n", ""),
            ("One.\n\n«Two.»\n", "```"),
            ("«One.»\n", "---\nname: a\n---"),
            ("---\nname: a\n«»Text.\n", "type: b\n"),
        ] {
            assert!(!allows(text, with, true), "{text}");
        }
    }

    #[test]
    fn new_blocks_must_stand_on_their_own() {
        assert!(allows("- Vent.\n«»\nText.\n", "- Cool.\n", false));
        assert!(!allows("- Vent.\n«»", "Cool.\n", false));
        assert!(!allows("- Vent.\n«»", "\n    code\n", false));
        assert!(!allows("```\nopen\n«»", "\n- Cool.\n", false));
    }

    #[test]
    fn a_conflict_has_all_three_markers_in_order() {
        assert!(has_conflict("<<<<<<< HEAD\nOne.\n=======\nTwo.\n>>>>>>> d3f514a (Add)\n"));
        assert!(!has_conflict("Title\n=======\n\nLook for `<<<<<<<` and\n>>>>>>> quotes\n"));
    }
}
