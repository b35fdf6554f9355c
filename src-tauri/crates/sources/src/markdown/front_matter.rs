//! Front matter as agents write it, which is often not valid YAML.

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;

/// In a block that is never closed, only these keys are told from a first line such as `gotcha: …`.
const USUAL_KEYS: &str = "name description type metadata modified originSessionId title date created updated \
                          tags aliases globs paths alwaysApply status author";
const DATE_KEYS: [&str; 6] = ["modified", "updated", "last_updated", "lastmod", "date", "created"];
/// These name and file a note, and differ between two copies of it.
const FILING_KEYS: [&str; 9] =
    ["name", "title", "description", "type", "metadata", "originSessionId", "id", "tags", "aliases"];
/// Every note of a file gets a copy of its tags and properties.
const MOST_ITEMS: usize = 64;
const LONGEST_ITEM_BYTES: usize = 200;

#[derive(Debug, Default)]
pub struct FrontMatter {
    /// Where the body starts.
    pub end: usize,
    /// Nested keys are listed like the others. A list's items are joined by commas.
    fields: Vec<(String, String)>,
}

impl FrontMatter {
    pub fn parse(text: &str) -> Self {
        let opening = text.len() - text.trim_start().len();
        let mut lines = text[opening..].split_inclusive('\n');
        let Some(fence) = lines.next().filter(|line| matches!(line.trim(), "---" | "+++")) else {
            return Self::default();
        };
        let separator = if fence.starts_with('+') { '=' } else { ':' };
        let (mut fields, mut at) = (Vec::<(String, String)>::new(), opening + fence.len());
        // What the block certainly holds, should it never be closed: its end, its fields, and how much of the last.
        let (mut certain, mut is_certain, mut after_gap) = ((0, 0, 0), true, false);
        for line in lines {
            at += line.len();
            let (content, is_indented) = (line.trim(), line.starts_with([' ', '\t']));
            if !is_indented && (content == fence.trim() || content == "...") {
                return Self { end: at, fields };
            }
            if let Some((key, value)) = field(content, separator) {
                let is_plain = key.starts_with(char::is_lowercase) && !after_gap && !value.contains(' ');
                is_certain &= is_indented || is_plain || USUAL_KEYS.split(' ').any(|usual| usual == key);
                if after_gap && !is_certain && !key.starts_with(char::is_lowercase) {
                    break;
                }
                fields.push((key.to_owned(), value.to_owned()));
            } else if content.is_empty() || content.starts_with('#') {
                after_gap |= content.is_empty();
                is_certain &= content.is_empty();
                continue;
            } else if let Some((_, value)) = fields.last_mut().filter(|_| !after_gap) {
                let item = content.strip_prefix("- ");
                is_certain &= is_indented || (item.is_some() && (value.is_empty() || value.starts_with(',')));
                value.push_str(if item.is_some() { "," } else { " " });
                value.push_str(item.unwrap_or(content));
            } else if !is_indented || fields.is_empty() {
                break;
            }
            if is_certain {
                certain = (at, fields.len(), fields.last().map_or(0, |(_, value)| value.len()));
            }
        }
        let (end, count, length) = certain;
        fields.truncate(count);
        if let Some((_, value)) = fields.last_mut() {
            value.truncate(length);
        }
        Self { end, fields }
    }

    pub fn has(&self, key: &str) -> bool {
        self.fields.iter().any(|field| field.0 == key)
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        let value = &self.fields.iter().find(|field| field.0.eq_ignore_ascii_case(key))?.1;
        let value = value.trim_start_matches(['>', '|']).trim_start_matches("- ");
        Some(unquoted(value)).filter(|value| !value.is_empty())
    }

    pub fn list(&self, key: &str) -> impl Iterator<Item = &str> {
        let items = self.get(key).unwrap_or_default().trim_matches(['[', ']']).split(',');
        items.take(MOST_ITEMS).map(unquoted).filter(|item| (1..=LONGEST_ITEM_BYTES).contains(&item.len()))
    }

    /// The fields that state something, in order of key. A long value is cut, and ends in its hash.
    pub fn properties(&self) -> Vec<(String, String)> {
        let is_filing =
            |key: &str| FILING_KEYS.iter().chain(&DATE_KEYS).any(|it| it.eq_ignore_ascii_case(key));
        let short = |text: &str| match text.floor_char_boundary(LONGEST_ITEM_BYTES) {
            end if end < text.len() => format!("{}… {}", &text[..end], helix_bg_core::hash::hex([text])),
            _ => text.to_owned(),
        };
        let stated = self.fields.iter().filter(|(key, value)| !is_filing(key) && !unquoted(value).is_empty());
        let mut properties: Vec<_> =
            stated.take(MOST_ITEMS).map(|(key, value)| (short(key), short(unquoted(value)))).collect();
        properties.sort();
        properties
    }

    /// A date without a zone is local.
    pub fn date(&self) -> Option<Timestamp> {
        DATE_KEYS.iter().filter_map(|key| self.get(key)).find_map(|value| {
            let local = |value: &str| TimeZone::system().to_timestamp(value.parse::<DateTime>().ok()?).ok();
            value.parse().ok().or_else(|| local(value)).or_else(|| local(&value.get(..10)?.replace('/', "-")))
        })
    }
}

fn field(line: &str, separator: char) -> Option<(&str, &str)> {
    let (key, value) = line.split_once(separator)?;
    let is_key = key.starts_with(char::is_alphabetic)
        && key.split(' ').count() <= 3
        && key.chars().all(|c| c.is_alphanumeric() || "_-. ".contains(c));
    (is_key && !value.starts_with("//")).then(|| (key.trim(), value.trim()))
}

fn unquoted(value: &str) -> &str {
    value.trim().trim_matches(['"', '\''])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn body(text: &str) -> &str {
        &text[FrontMatter::parse(text).end..]
    }

    #[test]
    fn invalid_yaml_is_read() {
        let text = "---\nname:\ndescription: Rule: one\nwrapped\nglobs: **/*.js, **/*.ts\n---\nBody\n";
        let front = FrontMatter::parse(text);
        assert_eq!((front.get("name"), front.get("description")), (None, Some("Rule: one wrapped")));
        assert_eq!(body(text), "Body\n");
    }

    #[test]
    fn nested_keys_and_lists_are_found() {
        let front =
            FrontMatter::parse("---\ntags:\n- a\n- 'b'\nmetadata:\n  modified: 2026-02-03T04:05:06Z\n---\n");
        assert_eq!(front.list("tags").collect::<Vec<_>>(), ["a", "b"]);
        assert_eq!(front.date().unwrap().to_string(), "2026-02-03T04:05:06Z");
    }

    #[test]
    fn properties_are_what_does_not_just_file_the_note() {
        let front = FrontMatter::parse("---\nname: Ana\nphone: '0101'\nmodified: 2026-02-03\nlent:\n---\n");
        assert_eq!(front.properties(), [("phone".to_owned(), "0101".to_owned())]);
    }

    #[test]
    fn an_unclosed_block_ends_where_the_prose_starts() {
        assert_eq!(body("---\nname: a b\ngotcha: it hangs\n"), "gotcha: it hangs\n");
        assert_eq!(body("---\nname: a\n- first\n- second\n"), "- first\n- second\n");
        assert_eq!(
            body("---\nname: a\n# Title\nText\n\nMore\n\n---\nEnd"),
            "# Title\nText\n\nMore\n\n---\nEnd"
        );
        assert_eq!(body("---\nname: a\n\nWhy: it hangs\n\n---\nEnd"), "\nWhy: it hangs\n\n---\nEnd");
    }

    #[test]
    fn prose_between_rules_is_no_front_matter() {
        assert_eq!(FrontMatter::parse("---\nJust a line\n---\nMore").end, 0);
    }
}
