//! The sentences and lines of a note, which are what a warning is about.

use helix_bg_text::marks::marks;
use helix_bg_text::sentences::{code, is_heading_at, sentences};
use helix_bg_text::words::{is_compound, offset, words};

/// A longer heading or lead-in is a sentence.
const MOST_LABEL_WORDS: usize = 4;

/// The sentences of a text and the lines of its code blocks, but for the marks that open it.
pub fn statements(text: &str) -> Vec<&str> {
    let start = marks(text).last().map_or(0, |mark| mark.line.end);
    let prose = sentences(text).into_iter().map(|range| &text[range]);
    let lines = code(text, false).into_iter().flat_map(|block| text[block].lines().map(str::trim));
    let mut all: Vec<&str> = prose.chain(lines.filter(|line| !is_fence(line) && !is_label(line))).collect();
    all.retain(|statement| offset(text, statement) >= start);
    all.sort_by_key(|statement| offset(text, statement));
    all
}

/// Those that have `name`. An ordinary word counts only in backticks, if it ever is in them.
pub fn naming<'a>(statements: &[&'a str], name: &str, now: Option<&str>) -> Vec<&'a str> {
    let mut found: Vec<&str> = statements.iter().copied().filter(|text| mentions(text, name, now)).collect();
    let has_as_code = |text: &&str| text.split('`').skip(1).step_by(2).any(|code| mentions(code, name, now));
    if !is_distinctive(name) && found.iter().any(has_as_code) {
        found.retain(has_as_code);
    }
    found
}

/// Whether `name` stands in `text` as a whole, and not merely inside the name that replaced it.
pub fn mentions(text: &str, name: &str, now: Option<&str>) -> bool {
    let is_word_part = |c: char| c.is_alphanumeric() || c == '_';
    let text =
        now.filter(|now| now.contains(name)).map_or_else(|| text.to_owned(), |now| text.replace(now, " "));
    text.match_indices(name).any(|(at, _)| {
        !text[..at].ends_with(is_word_part) && !text[at + name.len()..].starts_with(is_word_part)
    })
}

/// Whether a name cannot be an ordinary word.
pub fn is_distinctive(name: &str) -> bool {
    is_compound(name) || name.contains(['/', '.'])
}

/// Whether `statement`, which is a slice of `text`, is one of its headings.
pub fn is_heading(text: &str, statement: &str) -> bool {
    is_heading_at(text, offset(text, statement))
}

/// Whether a text holds nothing but headings, lead-ins and tags, as the edges of a file's parts do.
pub fn is_bare(text: &str) -> bool {
    text.lines().map(str::trim).all(|line| is_label(line) || is_tags(line))
}

fn is_fence(line: &str) -> bool {
    line.starts_with("```") || line.starts_with("~~~")
}

fn is_label(line: &str) -> bool {
    let is_title = line.trim_start_matches('#').starts_with(' ') || line.trim_end_matches('*').ends_with(':');
    words(line).nth(if is_title { MOST_LABEL_WORDS } else { 0 }).is_none()
}

fn is_tags(line: &str) -> bool {
    let is_tag = |part: &str| part.trim_start().starts_with('<') && part.ends_with('>');
    !line.contains("://") && line.split_inclusive('>').all(is_tag)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_heading_or_a_tag_alone_is_bare() {
        for text in ["## Build", "</details>", "# Rules\n\n</a> </b>\n---", "**Before you start:**"] {
            assert!(is_bare(text), "{text}");
        }
        for text in ["make test", "## Build\nmake", "<b>Use tabs</b>", "# Never deploy on a Friday", "#1234"]
        {
            assert!(!is_bare(text), "{text}");
        }
    }

    #[test]
    fn an_ordinary_word_is_named_only_as_code() {
        let all = statements("Call `flush` last. We flush twice.\n```sh\nsync_all\n```\nSee sync_all_rows.");
        assert_eq!(naming(&all, "flush", None), ["Call `flush` last."]);
        assert_eq!(naming(&all, "sync_all", None), ["sync_all"]);
    }
}
