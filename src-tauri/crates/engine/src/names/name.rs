//! Finds a name in text: whole, and in any letter case.

use std::collections::BTreeMap;
use std::ops::Range;

use helix_bg_core::phrase::{headline, one_line, shorten};
use helix_bg_core::secrets::mask;
use helix_bg_text::words::is_unspaced;

use crate::recall::Card;
use crate::recall::statement::{is_distinctive, is_heading, statements};

const LONGEST_QUOTE: usize = 280;
/// So much of a long sentence is kept before the name.
const LEAD_BYTES: usize = 120;

#[derive(Clone, Debug)]
pub struct Name {
    pub written: String,
    folded: String,
    /// It means this only in one project, and in the notes that have none.
    pub project: Option<String>,
    /// It could be an ordinary word, so it counts only in backticks.
    is_code_only: bool,
}

impl Name {
    pub fn new(text: &str) -> Self {
        let text = one_line(&mask(text));
        let written = text.trim_matches(['`', '"', '\'']).trim_end_matches("()").to_owned();
        Self { folded: fold(&written), written, project: None, is_code_only: false }
    }

    /// Another name for the same thing, within a project.
    pub fn alias(text: &str, project: Option<String>, is_code: bool) -> Self {
        Self { project, is_code_only: is_code && !is_distinctive(text), ..Self::new(text) }
    }

    /// Its longest run of ASCII letters and digits, which any text that names it holds. It may be empty.
    pub fn clue(&self) -> &str {
        self.folded
            .split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
            .max_by_key(|run| run.len())
            .unwrap_or_default()
    }

    /// Whether `other` is this name, or a path that ends in it.
    pub fn is(&self, other: &str) -> bool {
        let other = fold(other.trim_end_matches("()"));
        other.strip_suffix(&self.folded).is_some_and(|lead| lead.is_empty() || lead.ends_with('/'))
    }

    pub fn holds_in(&self, project: &Option<String>) -> bool {
        self.project.is_none() || project.is_none() || self.project == *project
    }

    pub fn find(&self, text: &str) -> Option<Range<usize>> {
        let is_inner = |c: char| (c.is_alphanumeric() && !is_unspaced(c)) || c == '_';
        let (name, text) = (&self.folded, fold(text));
        let has_plural = name.len() > 3 && !is_distinctive(&self.written);
        let is_whole = |&at: &usize| {
            let (before, after) = (&text[..at], &text[at + name.len()..]);
            let after = after.strip_prefix('s').filter(|_| has_plural).unwrap_or(after);
            let runs_on = (name.starts_with(is_inner) && before.ends_with(is_inner))
                || (name.ends_with(is_inner) && after.starts_with(is_inner));
            !runs_on && (!self.is_code_only || before.matches('`').count() % 2 == 1)
        };
        text.match_indices(name).map(|(at, _)| at).find(is_whole).map(|at| at..at + name.len())
    }

    /// The spelling with which most of the texts first give it. Of two as common, the one that was asked for.
    pub fn spelling_in<'a>(&self, texts: impl Iterator<Item = &'a str>) -> String {
        let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
        texts
            .filter_map(|text| text.get(self.find(text)?))
            .for_each(|it| *counts.entry(it).or_default() += 1);
        let commonest = counts.into_iter().max_by_key(|&(spelling, count)| (count, spelling == self.written));
        commonest.map_or(&*self.written, |(spelling, _)| spelling).replace('\n', " ")
    }
}

/// The names that are being followed, as they apply to the notes of one project.
pub struct Names<'a>(Vec<&'a Name>);

impl<'a> Names<'a> {
    pub fn in_project(names: &'a [Name], project: &Option<String>) -> Self {
        Self(names.iter().filter(|name| name.holds_in(project)).collect())
    }

    pub fn are_in(&self, text: &str) -> bool {
        self.0.iter().any(|name| name.find(text).is_some())
    }

    /// Whether a note has one in its first line or its heading, and so does not merely mention it.
    pub fn are_subject_of(&self, card: &Card) -> bool {
        card.text.lines().take(1).chain(card.heading.as_deref()).any(|line| self.are_in(line))
    }

    /// The statements that have one, the most telling first.
    pub fn statements<'t>(&self, text: &'t str) -> Vec<&'t str> {
        let mut naming = most_telling(text);
        naming.retain(|statement| self.are_in(statement));
        naming
    }

    /// What a text says of them, on one line. A note that is named after one says it in its first sentence.
    pub fn quote(&self, text: &str) -> String {
        let naming = self.statements(text).into_iter().find(|statement| !is_heading(text, statement));
        let opening = || most_telling(text).into_iter().find(|statement| !is_heading(text, statement));
        naming.or_else(opening).map_or_else(|| headline(text, LONGEST_QUOTE), |statement| self.cut(statement))
    }

    /// A statement on one line, with the name still in it.
    pub fn cut(&self, statement: &str) -> String {
        let at = self.0.iter().find_map(|name| name.find(statement)).map_or(0, |found| found.start);
        let lead = &statement[..statement.floor_char_boundary(at.saturating_sub(LEAD_BYTES))];
        match lead.rfind(' ').filter(|_| statement.len() > LONGEST_QUOTE && at > LONGEST_QUOTE / 2) {
            Some(space) => shorten(&format!("…{}", &statement[space..]), LONGEST_QUOTE),
            None => shorten(statement, LONGEST_QUOTE),
        }
    }
}

/// Whole sentences, then fragments such as a byline or a line of code, then headings.
fn most_telling(text: &str) -> Vec<&str> {
    let is_whole = |it: &str| it.trim_end_matches(['*', '_', '"', ')']).ends_with(['.', '!', '?', '。']);
    let mut all = statements(text);
    all.sort_by_key(|statement| (is_heading(text, statement), !is_whole(statement)));
    all
}

/// In lower case and on one line, with every character where it was.
fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase().replace('\n', " ");
    }
    let lower =
        |c: char| c.to_lowercase().next().filter(|lower| lower.len_utf8() == c.len_utf8()).unwrap_or(c);
    text.chars().map(|c| if c == '\n' { ' ' } else { lower(c) }).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_found_whole_in_any_case() {
        for (name, text, is_there) in [
            ("redis", "Use REDIS, via redis-cli.", true),
            ("redis", "RedisStore reads REDIS_URL.", false),
            ("job queue", "Both job\nqueues drain.", true),
            ("`load_cfg()`", "Call load_cfg first.", true),
            ("net.py", "See src/net.py:12.", true),
            (".env", "Copy prod.env over.", true),
            ("Go", "A good goal goes far.", false),
            ("C++", "Only c++20.", true),
            ("Ärger", "Viel ÄRGER.", true),
            ("缓存", "会话存在缓存里", true),
            ("redis", "会话存在Redis里 İ", true),
        ] {
            assert_eq!(Name::new(name).find(text).is_some(), is_there, "{name} in {text}");
        }
    }

    #[test]
    fn an_old_name_that_is_an_ordinary_word_counts_only_as_code() {
        let old = Name::alias("flush", None, true);
        assert!(old.find("We flush twice.").is_none() && old.find("Call `db.flush()` last.").is_some());
    }

    #[test]
    fn a_long_sentence_is_cut_around_the_name() {
        let (names, filler) = ([Name::new("redis")], "and so on ".repeat(60));
        let quote = Names::in_project(&names, &None)
            .quote(&format!("# Notes\nFirst. Then {filler}in Redis {filler}."));
        assert!(quote.starts_with('…') && quote.contains("in Redis") && quote.ends_with('…'), "{quote}");
    }
}
