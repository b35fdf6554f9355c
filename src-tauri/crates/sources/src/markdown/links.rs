//! Links and imports as they are written in a file.

use std::ops::Range;
use std::path::{Component, Path, PathBuf};
use std::sync::LazyLock;

use helix_bg_core::source::files;
use percent_encoding::{percent_decode_str, percent_encode_byte};
use pulldown_cmark::{Event, LinkType, Parser, Tag, TagEnd};
use regex::Regex;

use super::structure::DIALECT;

#[derive(Clone, Debug)]
pub struct Link {
    pub style: Style,
    pub whole: Range<usize>,
    /// Where the file's name and the heading after it are.
    pub destination: Range<usize>,
    /// Decoded. Empty for a link within the file.
    pub path: String,
    pub anchor: Option<String>,
    pub label: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// `[label](path.md#heading)`, an image, a definition for a reference, or an address in HTML.
    Markdown,
    /// `[[name#Heading|label]]`
    Wiki,
    /// `` `mem:name` ``
    Serena,
    /// `` `name.md` ``
    Mention,
    /// `@path`
    Import,
}

impl Link {
    /// Other links lead to images, code and folders.
    pub fn names_a_note(&self) -> bool {
        !self.path.is_empty()
            && (matches!(self.style, Style::Wiki | Style::Serena) || files::is_markdown(self.path.as_ref()))
    }

    /// As in `[label](../page)`, which a site's generator leads to `page.md`.
    pub fn omits_the_extension(&self) -> bool {
        self.style == Style::Markdown
            && !self.path.ends_with(['/', '.'])
            && Path::new(&self.path).file_name().is_some()
            && Path::new(&self.path).extension().is_none()
    }

    /// The path from `file` to `to`, written in the manner of this link.
    pub fn path_to(&self, file: &Path, to: &Path) -> String {
        match self.style {
            Style::Import => relative(file, to).replace("%20", "\\ "),
            _ if self.omits_the_extension() && files::is_markdown(to) => {
                relative(file, &to.with_extension(""))
            }
            _ => relative(file, to),
        }
    }

    /// Where the path ends in `text`, before any heading.
    pub fn path_end(&self, text: &str) -> usize {
        text[self.destination.clone()]
            .find('#')
            .map_or(self.destination.end, |at| self.destination.start + at)
    }

    /// The file that it names, if it is a path relative to `file`.
    pub fn beside(&self, file: &Path) -> PathBuf {
        normalised(&file.with_file_name(&self.path))
    }
}

/// The links to local files, in order. Those inside code are examples.
pub fn find(text: &str, from: usize) -> Vec<Link> {
    static IMPORT: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?m)(?:^|[ \t])@([A-Za-z0-9_.~/](?:\\ |[^\s`<>()\[\]*])*)").unwrap());
    let mut finder = Finder { text, links: Vec::new(), taken: Vec::new() };
    finder.parse(&text[from..], from);
    finder.taken.sort_by_key(|range| range.start);
    for written in IMPORT.captures_iter(&text[from..]).filter_map(|found| found.get(1)) {
        let name = written.as_str().trim_end_matches(['.', ',', ';', ':', '!', '?', '"', '\'']);
        let path = from + written.start()..from + written.start() + name.len();
        let before = finder.taken.partition_point(|range| range.start <= path.start);
        if finder.taken[..before].last().is_none_or(|range| range.end <= path.start) {
            finder.add(Style::Import, path.start - 1..path.end, path, &name.replace("\\ ", " "), "");
        }
    }
    finder.links.sort_by_key(|link| link.whole.start);
    finder.links
}

struct Finder<'a> {
    text: &'a str,
    links: Vec<Link>,
    /// Code, comments and links, in which an `@` imports nothing.
    taken: Vec<Range<usize>>,
}

impl Finder<'_> {
    /// `part` stands at `offset` in the text.
    fn parse(&mut self, part: &str, offset: usize) {
        let shifted = |range: Range<usize>| offset + range.start..offset + range.end;
        let events = Parser::new_ext(part, DIALECT).into_offset_iter();
        for (_, definition) in events.reference_definitions().iter() {
            let whole = shifted(definition.span.clone());
            self.add_markdown(whole.clone(), whole.start, "]:", &definition.dest);
        }
        // The links that have begun, each with the end of its label so far.
        let mut open = Vec::new();
        for (event, range) in events {
            let range = shifted(range);
            let is_comment = || self.text[range.clone()].trim_start().starts_with("<!--");
            match event {
                Event::Start(
                    Tag::Link { link_type, dest_url, .. } | Tag::Image { link_type, dest_url, .. },
                ) => {
                    open.push((link_type, dest_url, range.start));
                    continue;
                }
                Event::End(TagEnd::Link | TagEnd::Image) => {
                    let whole =
                        range.start + usize::from(self.text[range.clone()].starts_with('!'))..range.end;
                    match open.pop() {
                        Some((LinkType::Inline, to, label_end)) => {
                            self.add_markdown(whole, label_end, "](", &to)
                        }
                        Some((LinkType::WikiLink { .. }, ..)) => self.add_wiki(whole),
                        _ => {}
                    }
                    self.taken.extend(open.is_empty().then(|| range.clone()));
                }
                Event::Code(_) if open.is_empty() => {
                    self.add_code(range.clone());
                    self.taken.push(range.clone());
                }
                Event::Start(Tag::CodeBlock(_)) => self.taken.push(range.clone()),
                Event::InlineHtml(_) | Event::Start(Tag::HtmlBlock) if is_comment() => {
                    self.taken.push(range.clone())
                }
                Event::InlineHtml(_) => self.add_html(range.clone()),
                Event::Start(Tag::HtmlBlock) => {
                    self.add_html(range.clone());
                    // Instructions are often wrapped in tags of their own, and the agent reads Markdown in them.
                    self.parse(&self.text[range.clone()].replace('<', "x"), range.start);
                }
                _ => {}
            }
            if let Some((.., label_end)) = open.last_mut() {
                *label_end = range.end;
            }
        }
    }

    /// The parser says where a link leads, but not where that is written: after the first `opener` past the label.
    fn add_markdown(&mut self, whole: Range<usize>, label_end: usize, opener: &str, to: &str) {
        let Some(tail) = self.text.get(label_end..whole.end) else { return };
        let Some((before, rest)) = tail.split_once(opener) else { return };
        let is_inline = opener.ends_with('(');
        let rest = rest.trim_start();
        let start = whole.end - rest.len() + usize::from(rest.starts_with('<'));
        let written = match rest.strip_prefix('<') {
            Some(rest) => rest.split('>').next(),
            None => rest.strip_suffix(')').filter(|_| is_inline).unwrap_or(rest).split_whitespace().next(),
        };
        let label = self.text.get(whole.start + 1..label_end + before.len()).filter(|_| is_inline);
        let destination = start..start + written.map_or(0, str::len);
        self.add(Style::Markdown, whole, destination, to, label.unwrap_or_default());
    }

    fn add_wiki(&mut self, whole: Range<usize>) {
        let inner = self.text[whole.clone()].strip_prefix("[[").and_then(|rest| rest.strip_suffix("]]"));
        let Some(inner) = inner.filter(|inner| !inner.contains(['[', ']', '\n'])) else { return };
        let (name, label) = inner.split_once('|').unwrap_or((inner, ""));
        let (name, start) = (name.trim_end_matches('\\'), whole.start + "[[".len());
        self.add(Style::Wiki, whole, start..start + name.len(), name, label);
    }

    fn add_code(&mut self, whole: Range<usize>) {
        let Some(code) = self.text.get(whole.start + 1..whole.end - 1) else { return };
        let (style, name) = match code.strip_prefix("mem:") {
            _ if code.contains(|c: char| c.is_whitespace() || c == '`') => return,
            Some(name) => (Style::Serena, name),
            None if !code.contains('*') && [".md", ".MD"].iter().any(|it| code.ends_with(it)) => {
                (Style::Mention, code)
            }
            None => return,
        };
        self.add(style, whole.clone(), whole.end - 1 - name.len()..whole.end - 1, name, "");
    }

    fn add_html(&mut self, range: Range<usize>) {
        static ADDRESS: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r#"(?i)\s(?:src|href)\s*=\s*["']([^"'<>\n]+)["']"#).unwrap());
        for address in ADDRESS.captures_iter(&self.text[range.clone()]).filter_map(|found| found.get(1)) {
            let at = range.start + address.start()..range.start + address.end();
            self.add(Style::Markdown, at.clone(), at, address.as_str(), "");
        }
    }

    fn add(&mut self, style: Style, whole: Range<usize>, destination: Range<usize>, to: &str, label: &str) {
        if destination.is_empty() || (style == Style::Markdown && leads_outside(to)) {
            return;
        }
        let plain = |part: &str| match style {
            Style::Markdown => percent_decode_str(part).decode_utf8_lossy().into_owned(),
            _ => part.trim().to_owned(),
        };
        let (path, anchor) = to.split_once('#').map_or((to, None), |(path, anchor)| (path, Some(anchor)));
        let (path, anchor, label) = (plain(path), anchor.map(plain), label.to_owned());
        self.links.push(Link { style, whole, destination, path, anchor, label });
    }
}

/// What Markdown links say to get from `file` to `to`. Letters beyond ASCII stay readable.
pub fn relative(file: &Path, to: &Path) -> String {
    let path = pathdiff::diff_paths(to, file.parent().unwrap_or(file)).unwrap_or_else(|| to.to_owned());
    let escaped = |c: char| match c {
        ' ' | '"' | '(' | ')' | '#' | '%' | '<' | '>' | ':' | '\\' | '\0'..='\x1f' => {
            percent_encode_byte(c as u8).to_owned()
        }
        _ => c.to_string(),
    };
    path.to_string_lossy().chars().map(escaped).collect()
}

/// A title that can stand between the brackets of any style of link.
pub fn label(title: &str) -> String {
    let words =
        title.split(|c: char| c.is_whitespace() || "[]|<>".contains(c)).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ").replace(['`', '*', '\\', '@'], "")
}

/// The anchor that GitHub gives a heading.
pub fn anchor(heading: &str) -> String {
    heading
        .to_lowercase()
        .replace(' ', "-")
        .replace(|c: char| !c.is_alphanumeric() && c != '-' && c != '_', "")
}

/// Resolves `.` and `..` without asking the file system.
pub fn normalised(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut path, part| {
        match part {
            Component::CurDir => {}
            Component::ParentDir => drop(path.pop()),
            _ => path.push(part),
        }
        path
    })
}

fn leads_outside(destination: &str) -> bool {
    let is_scheme = |(scheme, _): (&str, _)| scheme.chars().all(|c| c.is_ascii_alphanumeric());
    destination.starts_with("//") || destination.split_once(':').is_some_and(is_scheme)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn paths(text: &str) -> Vec<String> {
        find(text, 0).into_iter().map(|link| link.path).collect()
    }

    #[test]
    fn every_style_is_found() {
        let text = "[a](one%20a.md#x \"t\") [b](<two b.md>) [[three#H|t]] `mem:x/four` `five.md`\n\
                    @docs/six.md.\n\n[ref]: seven.md";
        assert_eq!(
            paths(text),
            ["one a.md", "two b.md", "three", "x/four", "five.md", "docs/six.md", "seven.md"]
        );
    }

    #[test]
    fn a_destination_is_found_however_the_link_is_written() {
        let text = "[wrapped\nlabel](a.md 'title') [![`](`](b.png)](<c d.md#x>) <img src=\"e.png\">\n\n\
                    | [[f\\|g]] |\n|---|\n\n<rules>\nSee [h](h(1).md).\n@i.md\n</rules>\n\n[j]:\n  j.md \"t\"";
        let written: Vec<&str> = find(text, 0).into_iter().map(|link| &text[link.destination]).collect();
        assert_eq!(written, ["a.md", "c d.md#x", "b.png", "e.png", "f", "h(1).md", "i.md", "j.md"]);
    }

    #[test]
    fn code_comments_and_addresses_are_not_links() {
        let text = "`[[a]]` `see @b.md` me@c.md [d](https://e.org/f.md)\n\n```\n@g.md `h.md`\n```\n\n<!--\n@i.md\n-->";
        assert_eq!(paths(text), [""; 0]);
    }
}
