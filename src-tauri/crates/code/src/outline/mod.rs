//! What one file defines, and which names its code uses.

mod lexical;
mod settings;
mod syntax;
#[cfg(test)]
mod tests;

use std::hash::Hasher;
use std::ops::Range;

use helix_bg_text::lexicon::among;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

pub use self::settings::{is_variable, may_hold_flag};
pub use self::syntax::parse;
use super::role::Language;

#[derive(Default, Serialize, Deserialize)]
pub struct Outline {
    pub definitions: Vec<Definition>,
    /// Sorted hashes of the names in its code, outside comments, strings and inline tests.
    identifiers: Vec<u32>,
    /// Sorted hashes of its strings of one word, and of the flags and variables in its longer ones.
    literals: Vec<u32>,
    /// It was not parsed in full, so it may define more than is listed.
    pub uncertain: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Definition {
    pub name: String,
    /// The type that it is a member of.
    pub owner: Option<String>,
    pub kind: Kind,
    pub parameters: Option<Vec<Parameter>>,
    pub bytes: Range<usize>,
    /// Where its parameters end, or else its body begins.
    pub header_end: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Kind {
    Function,
    Type,
    /// A constant, variable, field or case.
    Value,
    /// An `impl` or `extension` block: it names a type without defining it.
    Extension,
    Flag,
    /// An environment variable that the code reads.
    Variable,
    Script,
    /// A string by which the program is asked for something, such as the name of a tool or a route.
    Offered,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Parameter {
    /// As a caller knows it: in Swift, the label.
    pub name: String,
    /// Its type, without white space.
    pub shape: String,
    /// A caller may leave it out.
    pub is_optional: bool,
}

impl Outline {
    pub fn of(text: &str, language: Language) -> Self {
        let mut outline = match syntax::outline(text, language) {
            Some(mut parsed) if parsed.uncertain => {
                // Grammars lag behind their languages, and lose the declarations around what they reject.
                let known: FxHashSet<String> =
                    parsed.definitions.iter().map(|known| known.name.clone()).collect();
                let guessed = lexical::by_keyword(text).filter(|guess| !known.contains(&guess.name));
                parsed.definitions.extend(guessed);
                parsed
            }
            Some(parsed) => parsed,
            None => lexical::outline(text, language),
        };
        for hashes in [&mut outline.identifiers, &mut outline.literals] {
            hashes.sort_unstable();
            hashes.dedup();
        }
        outline
    }

    pub fn uses(&self, name: &str) -> bool {
        self.identifiers.binary_search(&word_hash(name)).is_ok()
    }

    pub fn quotes(&self, name: &str) -> bool {
        self.literals.binary_search(&word_hash(name)).is_ok()
    }
}

impl Definition {
    fn plain(name: &str, kind: Kind, bytes: Range<usize>) -> Self {
        Self { name: name.to_owned(), owner: None, kind, parameters: None, header_end: bytes.end, bytes }
    }
}

/// What a piece of sample code declares, in whatever language. A bare `NAME = …` may set what the product reads.
pub fn defined_by_sample(text: &str) -> impl Iterator<Item = String> {
    let is_declared = move |it: &Definition| {
        matches!(it.kind, Kind::Function | Kind::Type | Kind::Value)
            && !text[it.bytes.start..].trim_start().starts_with(&it.name)
    };
    lexical::outline(text, Language::Words).definitions.into_iter().filter(is_declared).map(|it| it.name)
}

/// Runs of ASCII letters, digits and `_`, and of anything beyond ASCII that is a letter.
pub fn names(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|name| !name.is_empty())
}

/// Whether a text holds a word, and not only as a part of a longer name.
pub fn has_word(text: &str, word: &str) -> bool {
    let is_name = |c: char| c.is_alphanumeric() || c == '_';
    let is_whole = |(at, _): (usize, &str)| {
        !text[..at].ends_with(is_name) && !text[at + word.len()..].starts_with(is_name)
    };
    text.match_indices(word).any(is_whole)
}

pub fn word_hash(word: &str) -> u32 {
    let mut hasher = rustc_hash::FxHasher::default();
    hasher.write(word.as_bytes());
    (hasher.finish().wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as u32
}

/// The line that holds byte `at`, without its end.
pub fn line_around(text: &str, at: usize) -> Range<usize> {
    /// Keeps work on a minified file linear.
    const REACH: usize = 400;
    let (low, high) =
        (text.ceil_char_boundary(at.saturating_sub(REACH)), text.floor_char_boundary(at + REACH));
    let start = text[low..at].rfind('\n').map_or(low, |end| low + end + 1);
    start..text[at..high].find('\n').map_or(high, |end| at + end)
}

/// Whether a line is nothing but a comment, in any of the common notations.
pub fn is_comment(line: &str) -> bool {
    let line = line.trim_start();
    ["//", "/*", "* ", "-- ", "; ", ";;", "% ", "<!--"].iter().any(|mark| line.starts_with(mark))
        || line.starts_with('#') && !["#define", "#if", "#["].iter().any(|code| line.starts_with(code))
}

/// A guess, far cheaper than parsing, at whether a text defines a name.
pub fn seems_to_declare(text: &str, name: &str) -> bool {
    const KEYWORDS: &str = "fn func def function class struct enum union trait protocol interface type typealias \
        actor record macro extension impl for const static let var case define";
    let is_name = |c: char| c.is_alphanumeric() || c == '_';
    memchr::memmem::find_iter(text.as_bytes(), name).any(|at| {
        let (before, after) = (&text[line_around(text, at).start..at], &text[at + name.len()..]);
        if before.ends_with(is_name) || after.starts_with(is_name) {
            return false;
        }
        let rest = after.lines().next().unwrap_or_default().trim_end();
        let opens_block =
            rest.starts_with(['(', '<']) && rest.ends_with(['{', '(']) && !before.contains(['=', '.']);
        let is_assigned = before.trim().is_empty() && rest.starts_with(" = ");
        opens_block
            || is_assigned
            || before.ends_with(' ') && names(before).last().is_some_and(|word| among(KEYWORDS, word))
    })
}
