//! Whole blocks that go to one place in a file, each under its own headings.

use std::ops::Range;

use helix_bg_core::encoding::Splice;

use crate::markdown::index;

#[derive(Default)]
pub struct Arrival {
    /// The lines of new headings, outermost first, with the blocks under them. Each block ends with a line end.
    groups: Vec<(Vec<String>, Vec<String>)>,
}

impl Arrival {
    pub fn push(&mut self, headings: Vec<String>, block: String) {
        match self.groups.iter_mut().find(|(own, _)| *own == headings) {
            Some((_, blocks)) => blocks.push(block),
            None => self.groups.push((headings, vec![block])),
        }
    }

    /// Inserts the blocks at the start of a line of `text`, or at its end.
    pub fn splice(&self, text: &str, at: usize) -> Option<Splice> {
        let blocks = self.in_order();
        let (first, last) = (blocks.first()?, blocks.last()?);
        let is_bullet = |text: &str| index::after_bullet(text).is_some();
        let joins_a_list = is_bullet(first) && marker_above(&text[..at]).is_some();
        let mut added = format!("{}{first}", gap(&text[..at], !joins_a_list));
        for pair in blocks.windows(2) {
            added.push_str(if is_bullet(pair[0]) && is_bullet(pair[1]) { "" } else { "\n" });
            added.push_str(pair[1]);
        }
        let next = text[at..].lines().next().unwrap_or_default();
        let is_apart = next.trim().is_empty() || (is_bullet(last) && is_bullet(next));
        Some(Splice::new(at..at, if is_apart { added } else { added + "\n" }))
    }

    /// What is directly under a heading comes before its subheadings, and otherwise the order is kept.
    fn in_order(&self) -> Vec<&String> {
        let rank = |headings: &[String]| self.groups.iter().position(|(own, _)| own.starts_with(headings));
        let mut groups: Vec<_> = self.groups.iter().collect();
        groups
            .sort_by_cached_key(|(own, _)| Vec::from_iter((1..=own.len()).map(|depth| rank(&own[..depth]))));
        let (mut all, mut above) = (Vec::new(), &[][..]);
        for (headings, blocks) in groups {
            let shared = headings.iter().zip(above).take_while(|(a, b)| a == b).count();
            all.extend(headings[shared..].iter().chain(blocks));
            above = headings;
        }
        all
    }
}

/// The lines of nested headings, of which the first has this level.
pub fn heading_lines<'a>(level: usize, titles: impl IntoIterator<Item = &'a String>) -> Vec<String> {
    titles
        .into_iter()
        .zip(level..)
        .map(|(title, level)| format!("{} {title}\n", "#".repeat(level.min(6))))
        .collect()
}

/// The bullet of the list item that `text` ends with.
pub fn marker_above(text: &str) -> Option<char> {
    let item = text.lines().rev().find(|line| !line.starts_with([' ', '\t']))?;
    index::after_bullet(item).and(item.chars().next())
}

/// Where the last line with text in `range` ends.
pub fn end_of_text(text: &str, range: Range<usize>) -> usize {
    let end = range.start + text[range.clone()].trim_end().len();
    if end == range.start { end } else { text[end..].find('\n').map_or(text.len(), |at| end + at + 1) }
}

/// What must follow `text` to start a new line, or a new paragraph.
pub fn gap(text: &str, apart: bool) -> &'static str {
    match (text.ends_with('\n'), apart) {
        _ if text.is_empty() || text.ends_with("\n\n") => "",
        (true, false) => "",
        (true, true) | (false, false) => "\n",
        (false, true) => "\n\n",
    }
}
