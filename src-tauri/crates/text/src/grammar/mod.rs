//! Just enough English grammar to tell names from verbs, and trouble from what is done about it.
//!
//! A tagger would be one more model to load. Word lists and a look at the word before are right often
//! enough for detectors that want the same reading from several notes.

mod lexicon;

use std::ops::Range;
use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

pub use crate::Stem;
use crate::{stem_id, words};

/// A longer run with no full stop is a pasted dump. Giving it no tokens bounds the work on each sentence.
const MAX_SENTENCE_BYTES: usize = 1000;

/// Looks each spelling up only once.
#[derive(Default)]
pub(crate) struct Spellings(FxHashMap<Box<str>, Word>);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Sentence {
    pub range: Range<usize>,
    /// The words outside web addresses. An identifier gives one for each of its parts.
    pub tokens: Vec<Token>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Token {
    pub word: Word,
    pub bond: Bond,
    start: u32,
    end: u32,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Word {
    pub stem: Stem,
    pub class: Class,
    pub form: Form,
    /// It can be a verb for something done on purpose.
    pub action: bool,
    pub trouble: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Class {
    Content,
    Number,
    Determiner,
    Preposition,
    Be,
    Negation,
    /// Any other function word.
    Other,
}

/// A word's ending.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Form {
    Base,
    /// A plural, or a verb in the third person.
    S,
    Past,
    Ing,
}

/// What lies between a token and the one before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Bond {
    /// They are parts of one identifier.
    Joined,
    Hyphen,
    /// White space, and perhaps emphasis or a backtick.
    Space,
    /// Punctuation, or the start of the sentence.
    Break,
}

impl Spellings {
    pub(crate) fn read(&mut self, text: &str, range: Range<usize>) -> Sentence {
        if range.len() > MAX_SENTENCE_BYTES {
            return Sentence { range, tokens: Vec::new() };
        }
        self.sentence(text, range)
    }

    fn sentence(&mut self, text: &str, range: Range<usize>) -> Sentence {
        let mut tokens: Vec<Token> = Vec::new();
        for (_, word) in words::outside_addresses(&text[range.clone()]) {
            let plain = word.bytes().skip(1).all(|byte| byte.is_ascii_lowercase()) && !word.starts_with('_');
            let parts = if plain { Vec::new() } else { words::parts(word) };
            for (i, part) in plain.then_some(word).into_iter().chain(parts).enumerate() {
                let start = words::offset(text, part);
                let bond = match tokens.last() {
                    _ if i > 0 => Bond::Joined,
                    Some(last) => Bond::across(&text[last.range().end..start]),
                    None => Bond::Break,
                };
                let (start, end) = (start as u32, (start + part.len()) as u32);
                tokens.push(Token { word: self.word(part), bond, start, end });
            }
        }
        tokens.shrink_to_fit();
        Sentence { range, tokens }
    }

    fn word(&mut self, spelling: &str) -> Word {
        if let Some(&word) = self.0.get(spelling) {
            return word;
        }
        let lower = spelling.to_lowercase();
        let (stem, class) = (stem(&lower), Class::of(&lower));
        let action =
            class == Class::Content && LISTS.actions.contains_key(&stem) && base_verb(&lower).is_some();
        let trouble = LISTS.troubles.contains(&stem);
        let word = Word { stem: stem_id(&stem), class, form: Form::of(&lower), action, trouble };
        self.0.insert(spelling.into(), word);
        word
    }
}

impl Sentence {
    /// Reads one range of `text` as a sentence.
    pub fn of(text: &str, range: Range<usize>) -> Self {
        Spellings::default().sentence(text, range)
    }

    /// Its distinct content stems, in numeric order.
    pub fn stems(&self) -> Vec<Stem> {
        stems(&self.tokens)
    }

    /// Whether the token at `at` is an action used as a verb: "we cache it", but not "the cache".
    pub fn acts(&self, text: &str, at: usize) -> bool {
        let (token, next) = (self.tokens[at], self.tokens.get(at + 1));
        let compound = |bond: Bond| matches!(bond, Bond::Joined | Bond::Hyphen);
        if !token.word.action || compound(token.bond) || next.is_some_and(|next| compound(next.bond)) {
            return false;
        }
        let following = next.filter(|next| next.bond == Bond::Space).map(|next| next.word.class);
        let form = token.word.form;
        if following == Some(Class::Be)
            || (form == Form::Past && following == Some(Class::Content) && at == 0)
        {
            return false;
        }
        if token.bond == Bond::Break {
            let attached = text[..token.range().start].ends_with(['.', '/', '`', '$', '-']);
            return !attached && following.is_some() && (at > 0 || form != Form::S);
        }
        let before = self.tokens[at - 1];
        match before.word.class {
            Class::Determiner | Class::Number => false,
            Class::Preposition => form == Form::Ing,
            Class::Be => form != Form::S,
            Class::Negation | Class::Other => true,
            Class::Content if before.text(text).ends_with("ly") => true,
            Class::Content => match (before.word.form, form) {
                (Form::Base, Form::S | Form::Past) | (Form::S, Form::Base) => following.is_some(),
                (Form::S, Form::Past) => following.is_some_and(|class| class != Class::Content),
                _ => false,
            },
        }
    }

    /// Whether it is running text: not a heading, a table row or a block of `Label: value` lines.
    pub fn is_prose(&self, text: &str) -> bool {
        let written = &text[self.range.clone()];
        let field = |line: &str| line.split_once(':').is_some_and(|(name, _)| name.split(' ').count() <= 2);
        let table = written.starts_with('|') || written.contains(" | ");
        !(self.tokens.is_empty() || self.is_heading(text) || table || written.lines().skip(1).any(field))
    }

    /// Whether it is a Markdown heading.
    pub fn is_heading(&self, text: &str) -> bool {
        crate::sentences::is_heading_at(text, self.range.start)
    }

    /// How many tokens a label such as `**Problem**:` or `gotcha:` takes at its start.
    pub fn label(&self, text: &str) -> usize {
        let colon =
            |end: usize| text[self.tokens[end - 1].range().end..].trim_start_matches('*').starts_with(':');
        (1..=self.tokens.len().min(3)).find(|&end| colon(end)).unwrap_or(0)
    }
}

/// The distinct content stems among `tokens`, in numeric order.
pub fn stems(tokens: &[Token]) -> Vec<Stem> {
    let mut stems: Vec<Stem> =
        tokens.iter().filter(|token| token.is_content()).map(|t| t.word.stem).collect();
    stems.sort_unstable();
    stems.dedup();
    stems
}

/// The share of two sorted lists' distinct stems that are in both.
pub fn overlap(a: &[Stem], b: &[Stem]) -> f32 {
    let shared = a.iter().filter(|stem| b.binary_search(stem).is_ok()).count();
    shared as f32 / (a.len() + b.len() - shared).max(1) as f32
}

/// The base form of an action: `write` for `writes` and `written`, but nothing for `writer`.
pub fn base_verb(word: &str) -> Option<&'static str> {
    let lower = word.to_lowercase();
    let base = *LISTS.actions.get(&stem(&lower))?;
    let derived = ["ion", "ions", "ment", "ments", "ers", "ors"].iter().any(|ending| lower.ends_with(ending));
    let inflected = Form::of(&lower) != Form::Base && (!derived || lower.strip_suffix('s') == Some(base));
    (lower == base || inflected).then_some(base)
}

impl Token {
    pub fn range(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn text<'a>(&self, text: &'a str) -> &'a str {
        &text[self.range()]
    }

    /// Whether it is one of the space-separated `words`, in any case.
    pub fn is(&self, text: &str, words: &str) -> bool {
        words.split(' ').any(|word| word.eq_ignore_ascii_case(self.text(text)))
    }

    pub fn is_content(&self) -> bool {
        self.word.class == Class::Content
    }
}

impl Class {
    fn of(lower: &str) -> Self {
        match LISTS.classes.get(lower) {
            Some(&class) => class,
            None if lower.starts_with(|c: char| c.is_numeric()) => Self::Number,
            None if words::is_stop_word(lower) => Self::Other,
            None => Self::Content,
        }
    }
}

impl Form {
    /// Judged by the ending of a lower-case word.
    pub fn of(lower: &str) -> Self {
        let ends = |ending: &str| lower.strip_suffix(ending).is_some_and(|rest| rest.contains(is_vowel));
        if lexicon::IRREGULAR.iter().any(|&(past, _)| past == lower) || (ends("ed") && !ends("eed")) {
            Self::Past
        } else if ends("ing") {
            Self::Ing
        } else if ends("s") && !["ss", "us", "is"].iter().any(|ending| lower.ends_with(ending)) {
            Self::S
        } else {
            Self::Base
        }
    }
}

impl Bond {
    fn across(gap: &str) -> Self {
        match gap {
            "-" => Self::Hyphen,
            _ if gap.chars().all(|c| c.is_whitespace() || "*_`".contains(c)) => Self::Space,
            _ => Self::Break,
        }
    }
}

/// Whether a lower-case letter can be the vowel of a syllable.
fn is_vowel(letter: char) -> bool {
    "aeiouy".contains(letter)
}

fn stem(lower: &str) -> String {
    words::stem(lexicon::IRREGULAR.iter().find(|&&(past, _)| past == lower).map_or(lower, |&(_, base)| base))
}

struct Lists {
    classes: FxHashMap<&'static str, Class>,
    /// Base forms by stem.
    actions: FxHashMap<String, &'static str>,
    troubles: FxHashSet<String>,
}

static LISTS: LazyLock<Lists> = LazyLock::new(|| {
    let classes = [
        (lexicon::FILLERS, Class::Other),
        (lexicon::NEGATIONS, Class::Negation),
        (lexicon::DETERMINERS, Class::Determiner),
        (lexicon::PREPOSITIONS, Class::Preposition),
        (lexicon::BE, Class::Be),
    ];
    Lists {
        classes: classes
            .into_iter()
            .flat_map(|(list, class)| list.split_whitespace().map(move |word| (word, class)))
            .collect(),
        actions: lexicon::ACTIONS.split_whitespace().map(|verb| (words::stem(verb), verb)).collect(),
        troubles: lexicon::TROUBLES.split_whitespace().map(words::stem).collect(),
    }
});

#[cfg(test)]
mod tests {
    use super::*;

    fn verbs(text: &str) -> Vec<&str> {
        let sentence = Sentence::of(text, 0..text.len());
        let acting = (0..sentence.tokens.len()).filter(|&at| sentence.acts(text, at));
        acting.map(|at| sentence.tokens[at].text(text)).collect()
    }

    #[test]
    fn a_verb_is_told_from_the_same_word_as_a_noun() {
        assert_eq!(verbs("Cache the report, then sign it."), ["Cache", "sign"]);
        assert_eq!(verbs("The cache is written by the build."), ["written"]);
        assert_eq!(verbs("The exporter writes signed reports to the log."), ["writes"]);
        assert!(verbs("Signed releases are in `build_log` and src/cache.rs.").is_empty());
    }

    #[test]
    fn identifiers_split_and_addresses_vanish() {
        let text = "See pageSize at https://example.com/page-size, or page_sizes.";
        let tokens = Sentence::of(text, 0..text.len()).tokens;
        let spelt: Vec<&str> = tokens.iter().map(|token| token.text(text)).collect();
        assert_eq!(spelt, ["See", "page", "Size", "at", "or", "page", "sizes"]);
        assert_eq!((tokens[2].bond, tokens[2].word.stem), (Bond::Joined, tokens[6].word.stem));
    }
}
