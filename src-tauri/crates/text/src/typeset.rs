//! Sets a note for reading, from the Markdown parser's events.
//!
//! The agent reads a note as it is written, so nothing is hidden: HTML, comments and link definitions are text.

use std::ops::Range;

use helix_bg_core::prose::{Element, Prose};
use pulldown_cmark::{Event, Options, Parser, Tag};

/// What lies deeper joins the element around it, so that no reader's stack overflows.
const DEEPEST: usize = 24;

pub fn typeset(text: &str) -> Vec<Prose> {
    let parser = Parser::new_ext(text, Options::ENABLE_TABLES | Options::ENABLE_WIKILINKS);
    let mut definitions =
        Vec::from_iter(parser.reference_definitions().iter().map(|(_, it)| it.span.clone()));
    definitions.sort_by_key(|range| range.start);
    let mut page = Page::new(text);
    for (event, range) in parser.into_offset_iter() {
        match event {
            Event::Start(tag) => page.start(&tag, range),
            Event::End(_) => page.end(),
            Event::Code(code) => {
                let code = page.text(&code, page.find(&code, &range).unwrap_or(range));
                page.add(Element::Code, vec![code]);
            }
            Event::Text(words) | Event::Html(words) | Event::InlineHtml(words) => {
                page.push(page.text(&words, range));
            }
            // A line that was only wrapped goes on in lower case. Any other break was meant.
            Event::SoftBreak if text[range.end..].trim_start().starts_with(char::is_lowercase) => {
                page.push(page.text(" ", range));
            }
            Event::SoftBreak | Event::HardBreak => page.push(page.text("\n", range)),
            Event::Rule => page.add(Element::Rule, vec![page.text("", range)]),
            _ => page.push(page.source(range)),
        }
    }
    for range in definitions {
        page.add(Element::Paragraph, vec![page.source(range)]);
    }
    page.done
}

struct Page<'a> {
    note: &'a str,
    /// The UTF-16 offset of each byte.
    units: Vec<usize>,
    open: Vec<Open>,
    /// What is set so far: the children of each open element follow those of the one around it.
    done: Vec<Prose>,
}

struct Open {
    element: Option<Element>,
    first_child: usize,
    last_child: Option<Prose>,
}

impl<'a> Page<'a> {
    fn new(note: &'a str) -> Self {
        let (mut units, mut sum) = (vec![0], 0);
        for letter in note.chars() {
            sum += letter.len_utf16();
            units.extend(std::iter::repeat_n(sum, letter.len_utf8()));
        }
        Self { note, units, open: Vec::new(), done: Vec::new() }
    }

    fn start(&mut self, tag: &Tag, range: Range<usize>) {
        let (written, first_child) = (&self.note[range.clone()], self.done.len());
        let (mut element, mut last_child) = (element(tag), None);
        match tag {
            Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } => {
                // In `<address>` and `[[name]]`, the address is the label.
                let at = written.rfind("](").map(|label| range.start + label..range.end);
                last_child = at
                    .and_then(|at| self.find(dest_url, &at))
                    .map(|at| Prose::Element { element: Element::Address, children: vec![self.source(at)] });
            }
            Tag::Emphasis | Tag::Strong if self.is_name(&range) => {
                let width = if *tag == Tag::Strong { 2 } else { 1 };
                self.push(self.source(range.start..range.start + width));
                (element, last_child) = (None, Some(self.source(range.end - width..range.end)));
            }
            Tag::Item => {
                let start = range.end - written.trim_start().len();
                let digits = written.trim_start().bytes().take_while(u8::is_ascii_digit).count();
                if digits > 0 {
                    self.add(Element::Number, vec![self.source(start..start + digits + 1)]);
                }
            }
            _ => {}
        }
        self.open.push(Open {
            element: element.filter(|_| self.open.len() < DEEPEST),
            first_child,
            last_child,
        });
    }

    fn end(&mut self) {
        let Some(Open { element, first_child, last_child }) = self.open.pop() else { return };
        self.done.extend(last_child);
        if let Some(element) = element {
            let children = self.done.split_off(first_child);
            self.add(element, children);
        }
    }

    /// Whether what parses as emphasis is part of a name or a glob, as in `__init__.py` and `a/*/b/*.rs`.
    fn is_name(&self, range: &Range<usize>) -> bool {
        let written = &self.note[range.clone()];
        let is_glob =
            self.note[..range.start].ends_with('/') && written.trim_matches('*').starts_with(['/', '.']);
        is_glob || (written.starts_with("__") && !written.contains(' '))
    }

    fn add(&mut self, element: Element, children: Vec<Prose>) {
        self.push(Prose::Element { element, children });
    }

    fn push(&mut self, prose: Prose) {
        self.done.push(prose);
    }

    fn find(&self, part: &str, within: &Range<usize>) -> Option<Range<usize>> {
        let at = within.start + self.note[within.clone()].find(part).filter(|_| !part.is_empty())?;
        Some(at..at + part.len())
    }

    fn source(&self, range: Range<usize>) -> Prose {
        self.text(&self.note[range.clone()], range)
    }

    fn text(&self, text: &str, range: Range<usize>) -> Prose {
        Prose::Text { text: text.to_owned(), from: self.units[range.start], to: self.units[range.end] }
    }
}

fn element(tag: &Tag) -> Option<Element> {
    Some(match tag {
        Tag::Paragraph | Tag::HtmlBlock => Element::Paragraph,
        Tag::Heading { .. } => Element::Heading,
        Tag::BlockQuote(_) => Element::Quote,
        Tag::CodeBlock(_) => Element::CodeBlock,
        Tag::List(None) => Element::Bullets,
        Tag::List(Some(_)) => Element::Steps,
        Tag::Item => Element::Item,
        Tag::Table(_) => Element::Table,
        Tag::TableHead | Tag::TableRow => Element::Row,
        Tag::TableCell => Element::Cell,
        Tag::Emphasis => Element::Emphasis,
        Tag::Strong => Element::Strong,
        Tag::Link { .. } | Tag::Image { .. } => Element::Link,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn show(prose: &[Prose]) -> String {
        let one = |prose: &Prose| match prose {
            Prose::Text { text, .. } => text.clone(),
            Prose::Element { element, children } => format!("{element:?}({})", show(children)),
        };
        prose.iter().map(one).collect()
    }

    fn texts(prose: &[Prose]) -> Vec<(&str, Range<usize>)> {
        (prose.iter())
            .flat_map(|prose| match prose {
                Prose::Text { text, from, to } => vec![(text.as_str(), *from..*to)],
                Prose::Element { children, .. } => texts(children),
            })
            .collect()
    }

    #[test]
    fn markdown_becomes_elements_and_nothing_is_hidden() {
        for (text, set) in [
            (
                "# Kiln\n**Vent** it\nfirst.\nThen `fire`.",
                "Heading(Kiln)Paragraph(Strong(Vent) it first.\nThen Code(fire).)",
            ),
            ("3. Load\n4. Fire", "Steps(Item(Number(3.)Load)Item(Number(4.)Fire))"),
            ("```sh\n# cold\n```", "CodeBlock(# cold\n)"),
            ("![cone](a.png) [[Cones]]", "Paragraph(Link(coneAddress(a.png)) Link(Cones))"),
            ("A <b>Vec<T></b> <!-- aside -->", "Paragraph(A <b>Vec<T></b> <!-- aside -->)"),
            ("Hot.\n\n[unused]: somewhere", "Paragraph(Hot.)Paragraph([unused]: somewhere)"),
            ("See __init__.py and a/*/b/*.rs", "Paragraph(See __init__.py and a/*/b/*.rs)"),
        ] {
            assert_eq!(show(&typeset(text)), set);
        }
    }

    #[test]
    fn each_text_knows_its_place_as_a_page_counts() {
        let text = "🔥 **窯** `` é `` [a](b)";
        let units: Vec<u16> = text.encode_utf16().collect();
        for (words, range) in texts(&typeset(text)) {
            assert_eq!(String::from_utf16(&units[range]).unwrap(), words);
        }
    }

    #[test]
    fn deep_nesting_is_flattened() {
        let set = show(&typeset(&format!("{} deep", ">".repeat(20_000))));
        assert_eq!((set.matches("Quote").count(), set.contains("deep")), (DEEPEST, true));
    }
}
