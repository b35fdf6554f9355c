//! The structure of a note's text, as the Markdown parser sees it.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Structure {
    /// In order of their starts, so a block comes before those within it.
    pub blocks: Vec<Block>,
    /// The code spans, with their backticks.
    pub spans: Vec<Range<usize>>,
    /// Links and images.
    pub links: Vec<Link>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Block {
    pub kind: BlockKind,
    pub range: Range<usize>,
    /// How many blocks it is within.
    pub depth: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum BlockKind {
    Heading,
    Paragraph,
    List,
    Item,
    Quote,
    Table,
    Row,
    Code,
    Html,
    Rule,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Link {
    pub range: Range<usize>,
    pub to: String,
}

impl Structure {
    pub fn of(text: &str) -> Self {
        let mut found = Self::default();
        // For each open element, whether it is a block.
        let (mut open, mut depth) = (Vec::new(), 0);
        let options = Options::ENABLE_TABLES | Options::ENABLE_WIKILINKS;
        for (event, range) in Parser::new_ext(text, options).into_offset_iter() {
            match event {
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    found.links.push(Link { range, to: dest_url.into_string() });
                    open.push(false);
                }
                Event::Start(tag) => {
                    let kind = BlockKind::of(&tag);
                    found.blocks.extend(kind.map(|kind| Block { kind, range, depth }));
                    open.push(kind.is_some());
                    depth += usize::from(kind.is_some());
                }
                Event::End(_) => depth -= usize::from(open.pop() == Some(true)),
                Event::Rule => found.blocks.push(Block { kind: BlockKind::Rule, range, depth }),
                Event::Code(_) => found.spans.push(range),
                _ => {}
            }
        }
        found
    }

    pub fn code_blocks(&self) -> impl Iterator<Item = Range<usize>> {
        self.blocks.iter().filter(|block| block.kind == BlockKind::Code).map(|block| block.range.clone())
    }

    /// The code blocks and the code spans, in order.
    pub fn code(&self) -> Vec<Range<usize>> {
        let mut code: Vec<_> = self.code_blocks().chain(self.spans.iter().cloned()).collect();
        code.sort_by_key(|range| range.start);
        code
    }

    /// The blocks that are within no other.
    pub fn outermost(&self) -> impl Iterator<Item = &Block> {
        self.blocks.iter().filter(|block| block.depth == 0)
    }
}

/// Whether any of `ranges`, which are in order and do not overlap, shares a byte with `range`.
pub fn overlaps(ranges: &[Range<usize>], range: &Range<usize>) -> bool {
    let next = ranges.get(ranges.partition_point(|other| other.end <= range.start));
    next.is_some_and(|other| other.start < range.end)
}

impl BlockKind {
    fn of(tag: &Tag) -> Option<Self> {
        Some(match tag {
            Tag::Heading { .. } => Self::Heading,
            Tag::Paragraph => Self::Paragraph,
            Tag::List(_) => Self::List,
            Tag::Item => Self::Item,
            Tag::BlockQuote(_) => Self::Quote,
            Tag::Table(_) => Self::Table,
            Tag::TableHead | Tag::TableRow => Self::Row,
            Tag::CodeBlock(_) => Self::Code,
            Tag::HtmlBlock => Self::Html,
            _ => return None,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::BlockKind::*;
    use super::*;

    #[test]
    fn blocks_nest_and_a_fence_holds_no_structure() {
        let text = "# Kiln\n\n- Run `vent`\n  - see [[Cones]]\n\n~~~\n# no `heading`\n~~~\n";
        let found = Structure::of(text);
        let blocks: Vec<_> = found.blocks.iter().map(|block| (block.kind, block.depth)).collect();
        assert_eq!(blocks, [(Heading, 0), (List, 0), (Item, 1), (List, 2), (Item, 3), (Code, 0)]);
        let code: Vec<&str> = found.code().into_iter().map(|range| &text[range]).collect();
        assert_eq!(code, ["`vent`", "~~~\n# no `heading`\n~~~"]);
        assert_eq!(found.links[0].to, "Cones");
    }
}
