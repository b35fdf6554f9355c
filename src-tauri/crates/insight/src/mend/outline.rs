//! A note's blocks as a tree, and the stretches of its prose that must not be cut in two.

use std::ops::{Index, Range};

use helix_bg_text::sentences::sentences;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::{holds, overlap};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Note,
    Heading(usize),
    /// Also the text of an item in a tight list.
    Paragraph,
    List,
    Item,
    Table,
    Head,
    Row,
    Cell,
    Code,
    Quote,
    Rule,
    Html,
}

pub struct Block {
    pub kind: Kind,
    /// Without the space around it.
    pub range: Range<usize>,
    pub parent: usize,
    pub children: Vec<usize>,
}

pub struct Outline<'a> {
    pub text: &'a str,
    /// Each before its children. The first is the note.
    blocks: Vec<Block>,
    /// Code spans and links, with any emphasis that holds nothing else. In order, and apart.
    pub names: Vec<Range<usize>>,
    /// Every code span, link and emphasis.
    inlines: Vec<Range<usize>>,
}

impl<'a> Outline<'a> {
    pub fn of(text: &'a str) -> Self {
        let note = Block { kind: Kind::Note, range: 0..text.len(), parent: 0, children: Vec::new() };
        let mut outline = Self { text, blocks: vec![note], names: Vec::new(), inlines: Vec::new() };
        let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_WIKILINKS;
        // `tight` is the paragraph that is being made of an item's loose text.
        let (mut open, mut tight) = (0, None::<usize>);
        let bullet = if is_item(text) { "- " } else { "" };
        let whole = format!("{bullet}{text}");
        for (event, range) in Parser::new_ext(&whole, options).into_offset_iter() {
            let range = range.start.saturating_sub(bullet.len())..range.end.saturating_sub(bullet.len());
            if let Some(kind) = block_kind(&event) {
                let block = outline.add(kind, trimmed(text, range), open);
                (open, tight) = (if kind == Kind::Rule { open } else { block }, None);
            } else if let Event::End(tag) = event {
                if !is_inline(tag) {
                    (open, tight) = (outline[open].parent, None);
                }
            } else {
                if outline[open].kind == Kind::Item {
                    let start = range.start - usize::from(text[..range.start].ends_with('\\'));
                    let block =
                        *tight.get_or_insert_with(|| outline.add(Kind::Paragraph, start..start, open));
                    outline.blocks[block].range.end = range.end.max(outline[block].range.end);
                }
                outline.add_inline(&event, range);
            }
        }
        outline
    }

    /// The innermost block at a byte.
    pub fn leaf_at(&self, at: usize) -> Option<usize> {
        self.blocks.iter().rposition(|block| block.range.contains(&at)).filter(|&block| block > 0)
    }

    /// The blocks before it in its parent, and those after.
    pub fn siblings(&self, block: usize) -> (&[usize], &[usize]) {
        let all = &self[self[block].parent].children;
        let at = all.partition_point(|&other| other < block);
        (&all[..at], &all[at + 1..])
    }

    pub fn source(&self, block: usize) -> &'a str {
        &self.text[self[block].range.clone()]
    }

    pub fn sentences(&self, block: usize) -> Vec<Range<usize>> {
        let start = self[block].range.start;
        sentences(self.source(block)).into_iter().map(|it| start + it.start..start + it.end).collect()
    }

    /// The sentences that `range` touches, or outside prose its lines.
    pub fn statement(&self, range: &Range<usize>) -> Range<usize> {
        let around = |at: usize| {
            let paragraph = self.leaf_at(at).filter(|&block| self[block].kind == Kind::Paragraph);
            let sentences = paragraph.map(|block| self.sentences(block)).unwrap_or_default();
            let line = || trimmed(self.text, lines(self.text, at..at));
            sentences.into_iter().find(|sentence| sentence.contains(&at)).unwrap_or_else(line)
        };
        let last = self.text.floor_char_boundary(range.end.saturating_sub(1)).max(range.start);
        around(range.start).start.min(range.start)..around(last).end.max(range.end)
    }

    /// The code span or link that `range` is in, or else its word.
    pub fn name_at(&self, range: &Range<usize>) -> Range<usize> {
        let word = || {
            let is_part = |c: char| c.is_ascii_alphanumeric() || "_-./:@$#*~".contains(c);
            let start = self.text[..range.start].trim_end_matches(is_part).len();
            let after = self.text[range.end..].trim_start_matches(is_part);
            let tail = self.text[range.end..self.text.len() - after.len()].trim_end_matches(['.', ':']);
            let end = range.end + tail.len();
            start..end + if self.text[end..].starts_with("()") { 2 } else { 0 }
        };
        self.names.iter().find(|name| holds(name, range)).cloned().unwrap_or_else(word)
    }

    pub fn is_in_name(&self, at: usize) -> bool {
        self.names.iter().any(|name| name.contains(&at))
    }

    /// Whether cutting `range` out leaves each code span, link and emphasis whole, or none of it.
    pub fn can_cut(&self, range: &Range<usize>) -> bool {
        let is_within = |inline: &Range<usize>| inline.start < range.start && range.end < inline.end;
        self.inlines.iter().all(|inline| !overlap(inline, range) || holds(range, inline) || is_within(inline))
    }

    /// Whether a cell's row is padded to the width of the table's head.
    pub fn is_aligned(&self, cell: usize) -> bool {
        let row = self[cell].parent;
        let width = |row: usize| self.source(row).chars().count();
        self.siblings(row).0.first().is_some_and(|&head| width(head) == width(row))
    }

    fn add(&mut self, kind: Kind, range: Range<usize>, parent: usize) -> usize {
        let block = self.blocks.len();
        self.blocks.push(Block { kind, range, parent, children: Vec::new() });
        self.blocks[parent].children.push(block);
        block
    }

    fn add_inline(&mut self, event: &Event, range: Range<usize>) {
        let is_name = matches!(event, Event::Code(_) | Event::Start(Tag::Link { .. } | Tag::Image { .. }));
        if is_name && self.names.last().is_none_or(|last| last.end <= range.start) {
            let is_only_marks = |part: &str| part.chars().all(|c| "*_~".contains(c));
            let wraps = |outer: &&Range<usize>| {
                holds(outer, &range)
                    && is_only_marks(&self.text[outer.start..range.start])
                    && is_only_marks(&self.text[range.end..outer.end])
            };
            let outer = self.inlines.iter().rev().take_while(wraps).last();
            self.names.push(outer.unwrap_or(&range).clone());
        }
        if is_name || matches!(event, Event::Start(_)) {
            self.inlines.push(range);
        }
    }
}

impl Index<usize> for Outline<'_> {
    type Output = Block;

    fn index(&self, block: usize) -> &Block {
        &self.blocks[block]
    }
}

/// Whether the note is a list item with lines below it. Such a note comes without its bullet.
fn is_item(text: &str) -> bool {
    let mut later = text.lines().skip(1).filter(|line| !line.trim().is_empty()).peekable();
    later.peek().is_some()
        && later.all(|line| line.starts_with("  ") || line.starts_with('\t'))
        && matches!(Parser::new(text).next(), Some(Event::Start(Tag::Paragraph)))
}

fn block_kind(event: &Event) -> Option<Kind> {
    let Event::Start(tag) = event else { return matches!(event, Event::Rule).then_some(Kind::Rule) };
    Some(match tag {
        Tag::Heading { level, .. } => Kind::Heading(*level as usize),
        Tag::Paragraph => Kind::Paragraph,
        Tag::List(_) => Kind::List,
        Tag::Item => Kind::Item,
        Tag::Table(_) => Kind::Table,
        Tag::TableHead => Kind::Head,
        Tag::TableRow => Kind::Row,
        Tag::TableCell => Kind::Cell,
        Tag::CodeBlock(_) => Kind::Code,
        Tag::BlockQuote(_) => Kind::Quote,
        _ if is_inline(tag.to_end()) => return None,
        _ => Kind::Html,
    })
}

fn is_inline(tag: TagEnd) -> bool {
    matches!(tag, TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough | TagEnd::Link | TagEnd::Image)
}

pub fn trimmed(text: &str, range: Range<usize>) -> Range<usize> {
    let part = &text[range.clone()];
    let start = range.end - part.trim_start().len();
    start..start + part.trim().len()
}

/// The whole lines that `range` touches, with the last one's end.
pub fn lines(text: &str, range: Range<usize>) -> Range<usize> {
    let start = text[..range.start].rfind('\n').map_or(0, |at| at + 1);
    start..text[range.end..].find('\n').map_or(text.len(), |at| range.end + at + 1)
}
