//! An entry's body: metadata lines and text. Edits keep every byte that they are not about.

use std::borrow::Cow;
use std::ops::Range;

use anyhow::{Context, Result, ensure};
use helix_bg_core::secrets::mask;

/// Metadata lines, in the order in which helix writes them.
const FIELDS: [&str; 8] =
    ["modified", "tags", "source", "confidence", "links", "type", "tier", "linked from"];
/// An untagged text that starts with one of these and a colon has it as its tag.
const LEAD_INS: [&str; 6] = ["gotcha", "decision", "pattern", "gap", "how-to", "invariant"];
/// The `[source:]` of the entries that helix-bg adds.
pub const OUR_SOURCE: &str = "system2";

pub struct Body<'a> {
    bytes: &'a [u8],
    lines: Vec<Line>,
}

struct Line {
    /// Without its line end.
    content: Range<usize>,
    end: usize,
    field: Option<&'static str>,
}

impl<'a> Body<'a> {
    pub fn parse(bytes: &'a [u8]) -> Self {
        let mut end = 0;
        let line = |raw: &[u8]| {
            let start = end;
            end += raw.len();
            let content =
                raw.strip_suffix(b"\n").map_or(raw, |rest| rest.strip_suffix(b"\r").unwrap_or(rest));
            Line { content: start..start + content.len(), end, field: field_of(content) }
        };
        Self { bytes, lines: bytes.split_inclusive(|&byte| byte == b'\n').map(line).collect() }
    }

    pub fn text(&self) -> String {
        self.text_lines().map(|line| self.content(line)).collect::<Vec<_>>().join("\n")
    }

    /// The value of each line of one field.
    pub fn values(&self, field: &str) -> Vec<String> {
        let value = |line: &Line| {
            let content = self.content(line);
            let rest = content[field.len() + 2..].trim();
            rest.strip_suffix(']').unwrap_or(rest).trim().to_owned()
        };
        self.lines.iter().filter(|line| line.field == Some(field)).map(value).collect()
    }

    pub fn tags(&self) -> Vec<String> {
        let listed = self.values("tags").join(",");
        let mut tags: Vec<String> =
            listed.split(',').map(str::trim).filter(|tag| !tag.is_empty()).map(str::to_owned).collect();
        if tags.is_empty() {
            let first = self.text_lines().next().map(|line| self.content(line)).unwrap_or_default();
            tags.extend(first.split_once(':').map(|(lead, _)| match lead.to_lowercase().as_str() {
                // helix's filters know these two by other names.
                "bug" => "gotcha".to_owned(),
                "fix" => "how-to".to_owned(),
                lead => lead.to_owned(),
            }));
            tags.retain(|tag| LEAD_INS.contains(&tag.as_str()));
        }
        tags
    }

    /// Each link as written, such as `ferry/net:0`. A topic may hold spaces.
    pub fn links(&self) -> Vec<String> {
        let mut links: Vec<String> = Vec::new();
        for word in self.values("links").join(" ").split_whitespace() {
            match links.last_mut().filter(|last| !last.contains(':')) {
                Some(last) => *last = format!("{last} {word}"),
                None => links.push(word.to_owned()),
            }
        }
        links
    }

    /// The body with one line for `field`, or with none if `value` is empty.
    pub fn with(&self, field: &str, value: &str) -> Vec<u8> {
        let rank =
            |field: Option<&str>| FIELDS.iter().position(|&f| Some(f) == field).unwrap_or(FIELDS.len());
        let new = format!("[{field}: {value}]");
        let mut old = self.lines.iter().filter(|line| line.field == Some(field));
        let mut splices = Vec::new();
        if !value.is_empty() {
            let later = self.lines.iter().find(|line| rank(line.field) > rank(Some(field)));
            splices.push(match (old.next(), later) {
                (Some(line), _) => (line.content.clone(), new),
                (None, later) => {
                    let at = later.map_or(0, |line| line.content.start);
                    (at..at, new + self.line_end())
                }
            });
        }
        splices.extend(old.map(|line| (line.content.start..line.end, String::new())));
        self.splice(splices)
    }

    /// The body with ranges of [`Self::text`] replaced.
    pub fn replace(&self, replacements: &[(Range<usize>, &str)]) -> Result<Vec<u8>> {
        let mut splices = Vec::new();
        for (range, with) in replacements {
            let raw = self.raw_offset(range.start).zip(self.raw_offset(range.end));
            let (start, end) =
                raw.filter(|(start, end)| start <= end).context("an edit lies outside its note")?;
            let mut new = with.replace('\n', self.line_end());
            // Metadata lines inside the range are no part of the text, so they stay.
            for line in
                self.lines.iter().filter(|l| l.field.is_some() && (start..end).contains(&l.content.start))
            {
                new = format!("{new}{0}{1}{0}", self.line_end(), self.content(line));
            }
            splices.push((start..end, new));
        }
        splices.sort_by_key(|(range, _)| (range.start, range.end));
        ensure!(splices.is_sorted_by(|a, b| a.0.end <= b.0.start), "two edits of one note overlap");
        let bytes = self.splice(splices);
        let fields = |body: &Body| body.lines.iter().filter(|line| line.field.is_some()).count();
        ensure!(fields(&Body::parse(&bytes)) == fields(self), "the new text would read as a metadata line");
        Ok(bytes)
    }

    /// The body with one `[source:]` line's value replaced. A finding holds `old` with its secrets masked.
    pub fn recite(&self, old: &str, new: &str) -> Vec<u8> {
        let lines = self.lines.iter().filter(|line| line.field == Some("source")).zip(self.values("source"));
        let new = format!("[source: {}]", new.replace(['\r', '\n'], " "));
        self.splice(
            lines
                .filter(|(_, value)| value == old || mask(value) == old)
                .map(|(line, _)| (line.content.clone(), new.clone()))
                .collect(),
        )
    }

    fn text_lines(&self) -> impl Iterator<Item = &Line> {
        self.lines.iter().filter(|line| line.field.is_none())
    }

    fn content(&self, line: &Line) -> Cow<'a, str> {
        String::from_utf8_lossy(&self.bytes[line.content.clone()])
    }

    fn line_end(&self) -> &'static str {
        if self.lines.first().is_some_and(|line| line.end - line.content.end == 2) { "\r\n" } else { "\n" }
    }

    /// Where an offset of the text lies in the bytes, which may hold CRLF, metadata and invalid UTF-8.
    fn raw_offset(&self, mut offset: usize) -> Option<usize> {
        for line in self.text_lines() {
            let mut raw = line.content.start;
            for chunk in self.bytes[line.content.clone()].utf8_chunks() {
                if offset <= chunk.valid().len() {
                    return chunk.valid().is_char_boundary(offset).then_some(raw + offset);
                }
                let replacement =
                    if chunk.invalid().is_empty() { 0 } else { char::REPLACEMENT_CHARACTER.len_utf8() };
                offset = offset.checked_sub(chunk.valid().len() + replacement)?;
                raw += chunk.valid().len() + chunk.invalid().len();
            }
            if offset == 0 {
                return Some(raw);
            }
            offset -= 1;
        }
        None
    }

    /// `splices` are in order and do not overlap.
    fn splice(&self, splices: Vec<(Range<usize>, String)>) -> Vec<u8> {
        let (mut out, mut at) = (Vec::new(), 0);
        for (range, with) in splices {
            out.extend(&self.bytes[at..range.start]);
            out.extend(with.bytes());
            at = range.end;
        }
        out.extend(&self.bytes[at..]);
        out
    }
}

/// Escapes the lines of new text that helix would read as metadata.
pub fn defuse(text: &str) -> String {
    let line = |line: &str| match field_of(line.trim_start().as_bytes()) {
        Some(_) => line.replacen('[', "\\[", 1),
        None => line.to_owned(),
    };
    text.replace('\0', "").lines().map(line).collect::<Vec<_>>().join("\n")
}

fn field_of(line: &[u8]) -> Option<&'static str> {
    let rest = line.strip_prefix(b"[")?;
    FIELDS
        .into_iter()
        .find(|field| rest.strip_prefix(field.as_bytes()).is_some_and(|rest| rest.starts_with(b":")))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn metadata_counts_wherever_it_stands() {
        let body = Body::parse(b"[source: a.rs:8]\nOne\r\n[tags: x, y]\r\n[linked from: a:0]\n[link] two");
        assert_eq!(body.text(), "One\n[link] two");
        assert_eq!(
            (body.tags(), body.values("source")),
            (vec!["x".into(), "y".into()], vec!["a.rs:8".into()])
        );
    }

    #[test]
    fn a_lead_in_is_the_tag_of_an_untagged_text() {
        assert_eq!(Body::parse(b"Gotcha: it blocks.").tags(), ["gotcha"]);
        assert!(Body::parse(b"Port: 80").tags().is_empty());
    }

    #[test]
    fn links_may_name_topics_with_spaces() {
        assert_eq!(Body::parse(b"[links: a/b:0 Odd Name:12]").links(), ["a/b:0", "Odd Name:12"]);
    }

    #[test]
    fn an_edit_keeps_invalid_bytes_line_ends_and_metadata() {
        let body = Body::parse(b"[tags: a]\r\nCaf\xe9 opens\r\n[type: x]\r\nat nine");
        let at = |word: &str| body.text().find(word).map(|start| start..start + word.len()).unwrap();
        let edited = body.replace(&[(at("nine"), "ten"), (at("opens"), "shuts")]).unwrap();
        assert_eq!(edited, b"[tags: a]\r\nCaf\xe9 shuts\r\n[type: x]\r\nat ten");
    }

    #[test]
    fn a_new_field_goes_where_helix_would_put_it() {
        let linked = Body::parse(b"[tags: a]\n[confidence: 0.5]\nText").with("links", "t:1");
        assert_eq!(linked, b"[tags: a]\n[confidence: 0.5]\n[links: t:1]\nText");
        assert_eq!(Body::parse(&linked).with("links", ""), b"[tags: a]\n[confidence: 0.5]\nText");
    }

    #[test]
    fn new_text_cannot_become_metadata() {
        assert_eq!(defuse("Fine.\n [source: x]"), "Fine.\n \\[source: x]");
        assert!(Body::parse(b"word").replace(&[(0..4, "[tags: auto]")]).is_err());
    }

    proptest! {
        #![proptest_config(helix_bg_fixture::seeded(512))]

        #[test]
        fn an_insertion_lands_at_its_place_in_the_text(
            parts in prop::collection::vec(prop::sample::select(vec![
                &b"[tags:"[..], b"[links: a:0]", b"]", b"\n", b"\r\n", b"\r", b"\xff", b"\xe2\x82", "é".as_bytes(), b"ab ",
            ]), 0..12),
            at in any::<prop::sample::Index>(),
        ) {
            let bytes = parts.concat();
            let body = Body::parse(&bytes);
            let mut text = body.text();
            let at = text.floor_char_boundary(at.index(text.len() + 1));
            prop_assert_eq!(Body::parse(&body.with("links", "b:1")).links(), ["b:1"]);
            if !text.is_empty() {
                text.insert(at, 'X');
                prop_assert_eq!(Body::parse(&body.replace(&[(at..at, "X")]).unwrap()).text(), text);
            }
        }
    }
}
