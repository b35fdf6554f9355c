//! The lines that are about a note and not part of it: helix-bg's own, and helix's metadata.

use std::cell::LazyCell;
use std::ops::Range;
use std::sync::LazyLock;

use jiff::Timestamp;
use pulldown_cmark::{Event, Parser, Tag};
use regex::Regex;

/// Ends a line of tags or links that helix-bg put below a note.
const OURS: &str = "<!-- helix-bg -->";
const BEGIN: &str = "<!-- helix-bg:begin -->";
const END: &str = "<!-- helix-bg:end -->";
const TAGS: &str = "Tags: ";
const HELIX_KEYS: [&str; 4] = ["[source:", "[tags:", "[confidence:", "[modified:"];

#[derive(Debug)]
pub struct Mark {
    /// Whole lines, with the blank one that was added before them.
    pub range: Range<usize>,
    /// It is about the text below it, not the text above.
    pub leads: bool,
    pub meaning: Meaning,
}

#[derive(Debug, Default)]
pub struct Meaning {
    pub tags: Vec<String>,
    /// Where the value of a `[source:]` line is.
    pub cite: Option<Range<usize>>,
    /// The text of an entry that helix-bg added, and where it starts.
    pub insight: Option<(usize, String)>,
}

pub fn find(text: &str, from: usize) -> Vec<Mark> {
    let mut marks = Vec::<Mark>::new();
    let code = LazyCell::new(|| {
        let events = Parser::new(&text[from..]).into_offset_iter();
        let blocks = events.filter(|(event, _)| matches!(event, Event::Start(Tag::CodeBlock(_))));
        blocks.map(|(_, range)| from + range.start..from + range.end).collect::<Vec<_>>()
    });
    let is_example = |line: &Range<usize>| {
        code.get(code.partition_point(|block| block.end <= line.start)).is_some_and(|it| it.start < line.end)
    };
    // The line that began an entry, and how many marks came before it.
    let mut open: Option<(Range<usize>, usize)> = None;
    for (range, line) in lines(text, from..text.len()) {
        let content = line.trim();
        if !may_be_one(line) || is_example(&range) {
            continue;
        }
        let floor = marks.last().map_or(from, |mark| mark.range.end);
        let with_gap =
            range.start - usize::from(range.start > floor && text[..range.start].ends_with("\n\n"));
        if content == BEGIN {
            open = Some((with_gap..range.end, marks.len()));
        } else if let Some((begin, earlier)) = open.take_if(|_| content.ends_with(END)) {
            let tags = marks.drain(earlier..).flat_map(|mark| mark.meaning.tags).collect();
            let inner = lines(text, begin.end..range.start).map(|(_, line)| line);
            let own: String = inner.filter(|line| !is_ours(line)).collect();
            let meaning = Meaning { tags, cite: None, insight: Some((begin.end, own.trim().to_owned())) };
            marks.push(Mark { range: begin.start..range.end, leads: false, meaning });
        } else if let Some(content) = content.strip_suffix(OURS) {
            let tags = content.strip_prefix(TAGS).map(tags).unwrap_or_default();
            let meaning = Meaning { tags, ..Meaning::default() };
            marks.push(Mark { range: with_gap..range.end, leads: false, meaning });
        } else if let Some((key, value)) = helix_line(content) {
            let start = range.start + line.rfind(value).unwrap_or(0);
            let cite = (key == "[source:" && !value.is_empty()).then_some(start..start + value.len());
            let tags = if key == "[tags:" { tags(value) } else { Vec::new() };
            let leads = match marks.last().filter(|mark| mark.range.end == range.start) {
                Some(previous) => previous.leads,
                None => starts_a_block(&text[from..range.start], &text[range.end..]),
            };
            marks.push(Mark { range, leads, meaning: Meaning { tags, cite, insight: None } });
        }
    }
    marks
}

/// The lines that start within `range`, each with its line end.
pub fn lines(text: &str, range: Range<usize>) -> impl Iterator<Item = (Range<usize>, &str)> {
    text[range.clone()].split_inclusive('\n').scan(range.start, |at, line| {
        *at += line.len();
        Some((*at - line.len()..*at, line))
    })
}

pub fn is_ours(line: &str) -> bool {
    line.trim_end().ends_with(OURS)
}

pub fn tag_line(tags: &[String]) -> String {
    let tags: Vec<String> = tags.iter().map(|tag| format!("#{}", helix_bg_core::phrase::slug(tag))).collect();
    format!("{TAGS}{} {OURS}", tags.join(" "))
}

pub fn link_line(link: &str) -> String {
    format!("See also: {} {OURS}", disarm(link))
}

/// An entry, with a last line that says who wrote it even where comments are hidden.
pub fn insight(text: &str, metadata: &[String], confidence: f32, now: Timestamp) -> String {
    let day = helix_bg_core::phrase::day(now);
    let mut parts = vec![disarm(text.trim())];
    parts.extend_from_slice(metadata);
    parts.push(format!("*Added by helix-bg on {day}, confidence {confidence:.2}.* {END}"));
    format!("{BEGIN}\n{}\n", parts.join("\n\n"))
}

/// Text from a user or a model, with whatever would be read as a mark escaped.
pub fn disarm(text: &str) -> String {
    static COMMENT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"<(!--\s*helix-bg)").unwrap());
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let text = text.replace(|c: char| (c.is_control() && c != '\n' && c != '\t') || c == '\u{feff}', "");
    let escaped = |line: &str| match helix_line(line.trim()) {
        Some(_) => line.replacen('[', "\\[", 1),
        None => line.to_owned(),
    };
    COMMENT.replace_all(&text, "&lt;$1").split_inclusive('\n').map(escaped).collect()
}

/// How many lines are, or could pair up to be, a mark.
pub fn count(text: &str) -> usize {
    text.lines().filter(|line| may_be_one(line)).count()
}

fn may_be_one(line: &str) -> bool {
    line.contains("<!-- helix-bg") || helix_line(line.trim()).is_some()
}

fn helix_line(line: &str) -> Option<(&'static str, &str)> {
    let key = HELIX_KEYS.into_iter().find(|key| line.starts_with(key))?;
    Some((key, line[key.len()..].strip_suffix(']')?.trim()))
}

fn starts_a_block(above: &str, below: &str) -> bool {
    let previous = above.lines().next_back().unwrap_or_default();
    (previous.trim().is_empty() || previous.starts_with('#'))
        && (above.is_empty() || below.lines().next().is_some_and(|line| !line.trim().is_empty()))
}

fn tags(list: &str) -> Vec<String> {
    list.split([' ', ',', '#']).filter(|tag| !tag.is_empty()).map(str::to_lowercase).collect()
}
