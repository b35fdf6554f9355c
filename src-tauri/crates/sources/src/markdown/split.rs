//! Cuts a file's text into sections, and a section into bullets and paragraphs.

use std::ops::Range;
use std::rc::Rc;

use helix_bg_core::secrets;
use pulldown_cmark::{Event, Options, Parser, Tag};

/// A list that a line introduces is one thought, and so are numbered steps, until they are this long.
const LONGEST_JOINED_BYTES: usize = 1500;
/// Bullets shorter than this on average ("- Rust", "- Tokio") mean nothing one by one.
const SHORTEST_BULLET_BYTES: usize = 24;
/// Every note gets a copy of its headings, and a paragraph above `---` is one by accident.
const LONGEST_HEADING_BYTES: usize = 300;

#[derive(Debug, Default)]
pub struct Section {
    /// Outermost first, its own last.
    pub headings: Rc<[String]>,
    /// The outermost heading that is not the title of the whole file.
    pub subject: Option<Rc<str>>,
    /// Its own heading, and that heading's level.
    pub heading: Option<(Range<usize>, usize)>,
    pub blocks: Vec<Block>,
}

#[derive(Clone, Debug)]
pub struct Block {
    pub range: Range<usize>,
    pub is_bullet: bool,
}

/// `is_index_line` tells whether an index line starts within a range: its list is always cut up.
pub fn sections(text: &str, is_index_line: impl Fn(&Range<usize>) -> bool) -> Vec<Section> {
    let elements = elements(text);
    let titles = elements.iter().filter(|element| matches!(element.kind, Kind::Heading(1, _))).count();
    let mut path: Vec<(usize, String)> = Vec::new();
    let (mut sections, mut section) = (Vec::new(), Section::default());
    let mut after_rule = false;
    // A private key may hold a blank line, and is recognised only whole.
    let secrets = if text.contains("-----BEGIN") { secrets::find(text) } else { Vec::new() };
    let is_in_a_key = |at: usize| secrets.iter().any(|it| it.range.start < at && at < it.range.end);
    for Element { kind, range, items } in elements {
        let previous = section.blocks.last().filter(|block| !block.is_bullet && !after_rule);
        let is_introduced =
            previous.is_some_and(|b| text[b.range.clone()].trim_end_matches('*').ends_with(':'));
        let may_join = previous.is_some();
        after_rule = matches!(kind, Kind::Rule);
        let joins = match kind {
            Kind::Heading(level, title) => {
                path.retain(|(above, _)| *above < level);
                path.push((level, title[..title.floor_char_boundary(LONGEST_HEADING_BYTES)].to_owned()));
                let subject = path.iter().find(|(level, _)| *level > 1 || titles > 1);
                let next = Section {
                    headings: path.iter().map(|(_, title)| title.clone()).collect(),
                    subject: subject.map(|(_, title)| title.as_str().into()),
                    heading: Some((range, level)),
                    blocks: Vec::new(),
                };
                sections.push(std::mem::replace(&mut section, next));
                continue;
            }
            Kind::Rule => continue,
            Kind::List { is_numbered } => {
                let is_terse = range.len() < items.len() * SHORTEST_BULLET_BYTES;
                let is_one_thought = (is_numbered || is_introduced) && range.len() <= LONGEST_JOINED_BYTES;
                if items.iter().any(&is_index_line) || !(is_terse || is_one_thought) {
                    section.blocks.extend(items.into_iter().map(|range| Block { range, is_bullet: true }));
                    continue;
                }
                may_join
            }
            Kind::Paragraph => is_introduced || (may_join && continues(&text[range.clone()])),
            Kind::Illustration => may_join,
        };
        let joins = joins || is_in_a_key(range.start);
        match section.blocks.last_mut().filter(|_| joins) {
            Some(block) => block.range.end = range.end,
            None => section.blocks.push(Block { range, is_bullet: false }),
        }
    }
    sections.push(section);
    sections
}

/// Agents follow a rule with labelled paragraphs, such as `**Why:** …`, that depend on it.
fn continues(paragraph: &str) -> bool {
    let label = paragraph.strip_prefix("**").and_then(|rest| rest.split_once("**"));
    label.is_some_and(|(label, rest)| (label.ends_with(':') || rest.starts_with(':')) && label.len() <= 16)
}

struct Element {
    kind: Kind,
    /// Without the space around it.
    range: Range<usize>,
    items: Vec<Range<usize>>,
}

enum Kind {
    Heading(usize, String),
    Paragraph,
    List {
        is_numbered: bool,
    },
    /// Code, a table or a quotation.
    Illustration,
    /// A rule or a comment, which is no note and parts its neighbours.
    Rule,
}

fn elements(text: &str) -> Vec<Element> {
    let (mut elements, mut depth) = (Vec::<Element>::new(), 0_usize);
    for (event, range) in Parser::new_ext(text, Options::ENABLE_TABLES).into_offset_iter() {
        let range = || trimmed(text, range.clone());
        let kind = match (&event, depth, elements.last_mut()) {
            (Event::Start(Tag::Heading { level, .. }), 0, _) => {
                Some(Kind::Heading(*level as usize, String::new()))
            }
            (Event::Start(Tag::Paragraph), 0, _) => Some(Kind::Paragraph),
            (Event::Start(Tag::List(first)), 0, _) => Some(Kind::List { is_numbered: first.is_some() }),
            (Event::Start(Tag::HtmlBlock), 0, _) if text[range()].starts_with("<!--") => Some(Kind::Rule),
            (Event::Rule, 0, _) => Some(Kind::Rule),
            (Event::Start(_), 0, _) => Some(Kind::Illustration),
            (Event::Start(Tag::Item), 1, Some(list)) => {
                list.items.push(range());
                None
            }
            (
                Event::Text(words) | Event::Code(words),
                _,
                Some(Element { kind: Kind::Heading(_, title), .. }),
            ) => {
                title.push_str(words);
                None
            }
            _ => None,
        };
        elements.extend(kind.map(|kind| Element { kind, range: range(), items: Vec::new() }));
        match event {
            Event::Start(_) => depth += 1,
            Event::End(_) => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    elements
}

pub fn trimmed(text: &str, range: Range<usize>) -> Range<usize> {
    let part = &text[range.clone()];
    let start = range.start + (part.len() - part.trim_start().len());
    start..start + part.trim().len()
}
