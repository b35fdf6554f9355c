//! Splits a note into sentences, and tells its prose from its code.

use std::ops::Range;

use pulldown_cmark::{Event, Parser, Tag};
use unicode_segmentation::UnicodeSegmentation;

/// The byte ranges of the sentences outside code blocks. A heading, list item or table row ends one.
pub fn sentences(text: &str) -> Vec<Range<usize>> {
    let blocks = code(text, false);
    let mut runs: Vec<Range<usize>> = Vec::new();
    let (mut at, mut open) = (0, false);
    for line in text.split_inclusive('\n') {
        let (range, trimmed) = (at..at + line.len(), line.trim());
        at = range.end;
        if trimmed.is_empty() || blocks.iter().any(|block| block.start < range.end && range.start < block.end)
        {
            open = false;
            continue;
        }
        let lead = lead_in(line);
        let alone = trimmed.starts_with(['#', '|']);
        match runs.last_mut() {
            Some(run) if open && !alone && line[..lead].trim().is_empty() => run.end = range.end,
            _ => runs.push(range.start + lead..range.end),
        }
        open = !alone;
    }
    let mut found = Vec::new();
    for run in runs {
        // A wrapped line is no sentence break, and a space keeps the offsets.
        let unwrapped = text[run.clone()].replace('\n', " ");
        for (start, sentence) in unwrapped.split_sentence_bound_indices() {
            if sentence.chars().any(char::is_alphanumeric) {
                found.push(run.start + start..run.start + start + sentence.trim_end().len());
            }
        }
    }
    found
}

/// The byte ranges of code blocks and, with `inline`, of code spans.
pub fn code(text: &str, inline: bool) -> Vec<Range<usize>> {
    let is_code = |event: &Event| match event {
        Event::Start(Tag::CodeBlock(_)) => true,
        Event::Code(_) => inline,
        _ => false,
    };
    Parser::new(text).into_offset_iter().filter(|(event, _)| is_code(event)).map(|(_, range)| range).collect()
}

/// The length of a line's indent and its heading, quote or list marker.
fn lead_in(line: &str) -> usize {
    let rest = line.trim_start();
    let marker = rest.split_once(' ').map(|(first, _)| first).filter(|first| {
        let number = first.strip_suffix(['.', ')']).is_some_and(|n| n.parse::<u8>().is_ok());
        number || first.chars().all(|c| "#-*+>".contains(c))
    });
    line.len() - rest[marker.map_or(0, str::len)..].trim_start().len()
}
