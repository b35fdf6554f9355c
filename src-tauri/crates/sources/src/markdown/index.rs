//! Index lines, which point at notes and are not notes, and the limits of `MEMORY.md`.

use std::ops::Range;
use std::path::Path;

use helix_bg_core::phrase;
use helix_bg_core::source::files::{LOADED_BYTES, LOADED_LINES};

use super::links::{self, Link, Style};
use super::marks;

#[derive(Clone, Debug)]
pub struct IndexLine {
    /// With its line end, and the lines that it wraps onto.
    pub range: Range<usize>,
    /// Its position among the file's links.
    pub link: usize,
    /// It points at no other file.
    pub is_single: bool,
}

impl IndexLine {
    /// Whether it can go with its file. Items below it would be left under another.
    pub fn stands_alone(&self, text: &str) -> bool {
        let indent = |line: &str| line.len() - line.trim_start().len();
        let next = text[self.range.end..].lines().find(|line| !line.trim().is_empty());
        self.is_single && next.is_none_or(|next| indent(next) <= indent(&text[self.range.clone()]))
    }
}

pub fn is_memory_index(path: &Path) -> bool {
    path.file_stem().is_some_and(|stem| stem == "MEMORY")
}

/// Bullets that start with a link to a note, and table rows that hold one.
pub fn lines(text: &str, links: &[Link], is_memory_index: bool) -> Vec<IndexLine> {
    let mut found: Vec<IndexLine> = Vec::new();
    let mut examined = 0;
    for (position, link) in links.iter().enumerate().filter(|(_, link)| link.names_a_note()) {
        if link.whole.start < examined {
            if let Some(line) = found.last_mut().filter(|line| line.range.contains(&link.whole.start)) {
                line.is_single &= links[line.link].path == link.path || link.style == Style::Mention;
            }
            continue;
        }
        let start = text[..link.whole.start].rfind('\n').map_or(0, |at| at + 1);
        let lead = &text[start..link.whole.start];
        let is_row = lead.starts_with('|');
        let bullet = after_bullet(lead).map(|rest| rest.trim_matches(['*', '_', ' ']));
        let is_bullet = bullet.is_some_and(|rest| rest.is_empty() || rest.eq_ignore_ascii_case("see"));
        let mut rest = marks::lines(text, start..text.len());
        examined = rest.next().map_or(text.len(), |(line, _)| line.end);
        let counts = link.style != Style::Import && (is_memory_index || link.style != Style::Mention);
        if counts && (is_row || is_bullet) {
            let wraps = |line: &str| {
                line.starts_with([' ', '\t']) && !line.trim().is_empty() && after_bullet(line).is_none()
            };
            examined = rest.take_while(|(_, line)| wraps(line)).last().map_or(examined, |(line, _)| line.end);
            found.push(IndexLine { range: start..examined, link: position, is_single: true });
        }
    }
    found
}

/// What follows a list item's marker.
pub fn after_bullet(line: &str) -> Option<&str> {
    let line = line.trim_start_matches([' ', '\t']);
    let after_number = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let markers: &[char] = if after_number.len() < line.len() { &['.', ')'] } else { &['-', '*', '+'] };
    let rest = after_number.strip_prefix(markers).filter(|rest| rest.starts_with([' ', '\t']))?;
    Some(rest.trim_start_matches([' ', '\t']))
}

/// A line for `index` that points at `file`.
pub fn line(index: &Path, file: &Path, title: &str, summary: &str) -> String {
    let clean =
        |words: &str, limit| links::label(&phrase::shorten(&helix_bg_core::secrets::mask(words), limit));
    let (title, summary) = (clean(title, 60), clean(summary, 110));
    let link = format!("- [{title}]({})", links::relative(index, file));
    if summary.is_empty() || summary == title { link } else { format!("{link} — {summary}") }
}

/// Where the first line starts that does not fit whole within these limits.
pub fn overflow(text: &str, most_lines: usize, most_bytes: usize) -> Option<usize> {
    let mut lines = marks::lines(text, 0..text.trim_end().len()).enumerate();
    lines.find(|(i, (line, _))| *i >= most_lines || line.end > most_bytes).map(|(_, (line, _))| line.start)
}

/// How many lines of text the agent does not load.
pub fn lost_lines(text: &str) -> usize {
    let lost = overflow(text, LOADED_LINES, LOADED_BYTES).map_or("", |start| &text[start..]);
    lost.lines().filter(|line| !line.trim().is_empty()).count()
}
