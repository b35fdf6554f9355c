//! Links and imports as they are written in a file.

use std::ops::Range;
use std::path::{Component, Path, PathBuf};
use std::sync::LazyLock;

use helix_bg_core::source::files;
use pulldown_cmark::{Event, Parser, Tag};
use regex::Regex;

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
    /// `[label](path.md#heading)`, or a definition for a reference.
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
    static WRITTEN: LazyLock<Regex> = LazyLock::new(|| {
        let forms = [
            r"\[\[(?<wiki>[^\[\]|\n]+?)(?:\\?\|(?<alias>[^\[\]\n]*))?\]\]",
            r"\[(?<label>(?:\\.|[^\[\]\\\n]|\[[^\[\]\n]*\])*)\]\([ \t]*(?<inline>(?:[^()\n]|\([^()\n]*\))+)\)",
            r"(?m)^ {0,3}\[[^\[\]^\n]+\]:[ \t]+(?<defined>\S+)",
            r"`(?:mem:(?<serena>[^`\s]+)|(?<mention>[^`\s*]+\.(?:md|MD)))`",
            r"(?:^|[ \t])@(?<import>[A-Za-z0-9_.~/](?:\\ |[^\s`<>()\[\]*])*)",
        ];
        Regex::new(&forms.join("|")).unwrap()
    });
    let body = &text[from..];
    let mut code = None;
    let mut links = Vec::new();
    for found in WRITTEN.captures_iter(body) {
        let styles = [
            ("wiki", Style::Wiki),
            ("inline", Style::Markdown),
            ("defined", Style::Markdown),
            ("serena", Style::Serena),
            ("mention", Style::Mention),
            ("import", Style::Import),
        ];
        let Some((written, style)) =
            styles.iter().find_map(|&(name, style)| Some((found.name(name)?, style)))
        else {
            continue;
        };
        let (mut whole, mut start, mut name) = (found.get_match().range(), written.start(), written.as_str());
        if style == Style::Import {
            name = name.trim_end_matches(['.', ',', ';', ':', '!', '?', '"', '\'']);
            whole = start - 1..start + name.len();
        } else if let Some((inner, _)) = name.strip_prefix('<').and_then(|rest| rest.split_once('>')) {
            (start, name) = (start + 1, inner);
        } else if style == Style::Markdown {
            name = name.split(" \"").next().unwrap_or(name).trim_end();
        }
        let code = code.get_or_insert_with(|| code_ranges(body));
        let around = code.get(code.partition_point(|range| range.end <= whole.start));
        let is_code = around.is_some_and(|range| range.start <= whole.start && *range != whole);
        if is_code || name.is_empty() || (style == Style::Markdown && has_scheme(name)) {
            continue;
        }
        let plain = |part: &str| match style {
            Style::Markdown => percent_decoded(part),
            _ => part.trim().replace("\\ ", " "),
        };
        let (path, anchor) = name.split_once('#').map_or((name, None), |(path, anchor)| (path, Some(anchor)));
        let label = found.name("label").or(found.name("alias")).map_or("", |label| label.as_str());
        links.push(Link {
            style,
            whole: from + whole.start..from + whole.end,
            destination: from + start..from + start + name.len(),
            path: plain(path),
            anchor: anchor.map(plain),
            label: label.to_owned(),
        });
    }
    links
}

/// What Markdown links say to get from `file` to `to`.
pub fn relative(file: &Path, to: &Path) -> String {
    let folder = file.parent().unwrap_or(file);
    let shared = folder.components().zip(to.components()).take_while(|(a, b)| a == b).count();
    let up = folder.components().skip(shared).map(|_| Component::ParentDir);
    let path: PathBuf = up.chain(to.components().skip(shared)).collect();
    let escaped = |c: char| match c {
        ' ' | '(' | ')' | '#' | '%' | '<' | '>' | ':' | '\\' | '\0'..='\x1f' => format!("%{:02X}", c as u8),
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

fn code_ranges(text: &str) -> Vec<Range<usize>> {
    let is_code = |event: &Event| matches!(event, Event::Code(_) | Event::Start(Tag::CodeBlock(_)));
    let is_comment = |event: &Event, range: &Range<usize>| {
        matches!(event, Event::InlineHtml(_) | Event::Start(Tag::HtmlBlock))
            && text[range.clone()].trim_start().starts_with("<!--")
    };
    let events = Parser::new(text).into_offset_iter();
    events
        .filter(|(event, range)| is_code(event) || is_comment(event, range))
        .map(|(_, range)| range)
        .collect()
}

fn has_scheme(destination: &str) -> bool {
    destination.split_once(':').is_some_and(|(scheme, _)| scheme.chars().all(|c| c.is_ascii_alphanumeric()))
}

fn percent_decoded(text: &str) -> String {
    let mut parts = text.split('%');
    let mut bytes = Vec::from(parts.next().unwrap_or_default());
    for part in parts {
        match part.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok()) {
            Some(byte) => bytes.extend([byte].into_iter().chain(part[2..].bytes())),
            None => bytes.extend([b'%'].into_iter().chain(part.bytes())),
        }
    }
    String::from_utf8_lossy(&bytes).into_owned()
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
    fn code_comments_and_addresses_are_not_links() {
        let text = "`[[a]]` `see @b.md` me@c.md [d](https://e.org/f.md)\n\n```\n@g.md `h.md`\n```\n\n<!--\n@i.md\n-->";
        assert_eq!(paths(text), [""; 0]);
    }
}
