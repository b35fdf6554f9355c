//! Tells the body of a titled note from its title and the list of links at its end.
//!
//! When an agent files one document twice, those two parts are the ones that differ.

use std::collections::BTreeSet;

use helix_bg_text::markdown::{Block, BlockKind, Structure};
use helix_bg_text::words;

pub struct Outline<'a> {
    /// The terms of the headings that open the note.
    pub title: BTreeSet<String>,
    pub body: &'a str,
    pub links: Vec<&'a str>,
}

impl<'a> Outline<'a> {
    /// `None` for a note that opens with no heading.
    pub fn of(text: &'a str) -> Option<Self> {
        Self::of_any(text).filter(|outline| !outline.title.is_empty())
    }

    /// `None` for a note with no body.
    pub fn of_any(text: &'a str) -> Option<Self> {
        let structure = Structure::of(text);
        let is_link = |item: &Block| {
            let line = text[item.range.clone()].trim().trim_start_matches(['-', '*']).trim_start();
            let start = words::offset(text, line);
            structure.links.iter().any(|link| link.range == (start..start + line.len()))
        };
        let mut blocks: Vec<&Block> =
            structure.outermost().filter(|block| block.kind != BlockKind::Rule).collect();
        let start = blocks.iter().find(|block| block.kind != BlockKind::Heading)?.range.start;
        let start = text[..start].rfind('\n').map_or(0, |at| at + 1);

        let list = blocks
            .pop()
            .filter(|block| block.kind == BlockKind::List)
            .map_or(0..0, |list| list.range.clone());
        let items = structure.blocks.iter().filter(|block| block.kind == BlockKind::Item);
        let mut links: Vec<&Block> =
            items.rev().take_while(|item| list.contains(&item.range.start) && is_link(item)).collect();
        links.reverse();
        let heading = blocks.last().filter(|block| block.kind == BlockKind::Heading);
        let end = match (links.first(), heading) {
            (Some(first), Some(heading)) if first.range.start == list.start => heading.range.start,
            (Some(first), _) => first.range.start,
            (None, _) => text.len(),
        };
        let title: BTreeSet<String> = words::terms(&text[..start]).into_iter().collect();
        let links = links.iter().map(|item| text[item.range.clone()].trim()).collect();
        (start < end).then(|| Self { title, body: &text[start..end], links })
    }
}
