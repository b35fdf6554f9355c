//! Tells the body of a titled note from its title and the list of links at its end.
//!
//! When an agent files one document twice, those two parts are the ones that differ.

use std::collections::BTreeSet;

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
        let lines: Vec<&str> = text.split_inclusive('\n').collect();
        let start = lines.iter().position(|line| !is_heading(line) && !is_blank(line))?;
        let mut end = lines.iter().rposition(|line| !is_link(line) && !is_blank(line))? + 1;
        let links: Vec<&str> =
            lines[end..].iter().filter(|line| is_link(line)).map(|line| line.trim()).collect();
        if !links.is_empty() && is_heading(lines[end - 1]) {
            end -= 1;
        }
        let offset = |line: usize| lines[..line].iter().map(|line| line.len()).sum::<usize>();
        let title: BTreeSet<String> = words::terms(&text[..offset(start)]).into_iter().collect();
        (!title.is_empty() && start < end).then(|| Self {
            title,
            body: &text[offset(start)..offset(end)],
            links,
        })
    }
}

fn is_heading(line: &str) -> bool {
    line.starts_with('#') && line.trim_start_matches('#').starts_with(' ')
}

fn is_blank(line: &str) -> bool {
    matches!(line.trim(), "" | "---")
}

/// A list item that is one link and nothing else.
fn is_link(line: &str) -> bool {
    let Some(item) = line.trim().strip_prefix(['-', '*']).map(str::trim_start) else { return false };
    let is_inline = item.starts_with('[') && item.ends_with(')') && item.matches("](").count() == 1;
    is_inline || (item.starts_with("[[") && item.ends_with("]]"))
}
