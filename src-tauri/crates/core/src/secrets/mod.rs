//! Finds and masks credentials: tokens of a known shape, private keys, passwords in URLs, and
//! random-looking values given to a name such as `API_KEY`. Placeholders and examples are left alone.

mod columns;
mod named;
mod real;
#[cfg(test)]
mod tests;
mod tokens;

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::OnceLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use regex::bytes::{Regex, RegexBuilder};
use serde::Serialize;

/// What stands in a secret's place. It is never taken for a secret itself.
pub const REDACTED: &str = "[redacted]";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Secret {
    pub range: Range<usize>,
    /// With its article, such as "a GitHub token".
    pub kind: &'static str,
}

/// The secrets in `text`, in order. Their ranges do not overlap.
pub fn find(text: &str) -> Vec<Secret> {
    // Where two are found at one place, the earlier names the kind.
    let mut found = [tokens::find(text), named::find(text)].concat();
    found.sort_by_key(|secret| secret.range.start);
    found.dedup_by(|next, kept| {
        let overlaps = next.range.start < kept.range.end;
        if overlaps {
            kept.range.end = kept.range.end.max(next.range.end);
        }
        overlaps
    });
    found
}

/// `text` with [`REDACTED`] for each secret. Mask before cutting a text: half a secret is not recognised.
pub fn mask(text: &str) -> Cow<'_, str> {
    let mut masked = Cow::Borrowed(text);
    // Masking one secret can bare the start of another that touched it.
    loop {
        let secrets = find(&masked);
        if secrets.is_empty() {
            return masked;
        }
        let (mut next, mut at) = (String::with_capacity(masked.len()), 0);
        for secret in secrets {
            next.extend([&masked[at..secret.range.start], REDACTED]);
            at = secret.range.end;
        }
        masked = Cow::Owned(next + &masked[at..]);
    }
}

/// Text whose secrets are masked. Nothing else is handed to a model, a view, the history or an export.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
pub struct Masked(String);

impl Masked {
    pub fn new(text: &str) -> Self {
        Self(mask(text).into_owned())
    }

    /// A part of it, which needs no second look.
    pub fn part(&self, range: Range<usize>) -> Self {
        Self(self.0[range].to_owned())
    }
}

impl<'de> serde::Deserialize<'de> for Masked {
    fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        String::deserialize(from).map(|text| Self::new(&text))
    }
}

impl std::ops::Deref for Masked {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl std::fmt::Display for Masked {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(f)
    }
}

impl From<Masked> for String {
    fn from(masked: Masked) -> Self {
        masked.0
    }
}

/// Compiled when a text first might match it, so that a command pays only for the patterns that it needs.
struct Pattern {
    source: &'static str,
    regex: OnceLock<Regex>,
}

impl Pattern {
    const fn new(source: &'static str) -> Self {
        Self { source, regex: OnceLock::new() }
    }

    fn regex(&self) -> &Regex {
        // ASCII classes keep the automaton small, and quick on text in any script.
        let compile = || RegexBuilder::new(self.source).unicode(false).build();
        self.regex.get_or_init(|| compile().expect("the rules are valid patterns"))
    }
}

/// Words of which a text must hold one, in any letter case, for a rule to be worth trying.
struct Cues {
    words: AhoCorasick,
    /// For each word, the position of its rule.
    rules: Vec<usize>,
}

impl Cues {
    /// Takes the words of each rule.
    fn new<'a>(rules: impl Iterator<Item = impl IntoIterator<Item = &'a str>>) -> Self {
        let each =
            rules.enumerate().flat_map(|(rule, words)| words.into_iter().map(move |word| (word, rule)));
        let (words, rules): (Vec<&str>, Vec<usize>) = each.unzip();
        let words =
            AhoCorasick::builder().ascii_case_insensitive(true).kind(Some(AhoCorasickKind::DFA)).build(words);
        Self { words: words.expect("the words are few"), rules }
    }

    fn rules_for(&self, text: &str) -> BTreeSet<usize> {
        self.words.find_overlapping_iter(text).map(|found| self.rules[found.pattern().as_usize()]).collect()
    }
}
