//! All that is read from one text, in one go.

use std::borrow::Cow;
use std::ops::Range;

use helix_bg_core::cache::Cache;
use helix_bg_core::hash;
use helix_bg_core::secrets::{self, Masked, REDACTED};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::grammar::{Bond, Sentence, Spellings};
use crate::markdown::{Structure, overlaps};
use crate::marks::{Mark, marks};
use crate::{Stem, sentences, stem_id, words};

/// Change it with any step of the analysis, or with a word list.
const SPACE: &str = "analysis-1";
/// Stands for each byte of a secret. It is no part of a word, and means nothing in Markdown.
const BLANK: &str = "%";

/// Every range is of bytes of the text as it was given. No token, term or name is taken from a secret.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Analysis {
    pub structure: Structure,
    /// The sentences outside code blocks, with their tokens.
    pub sentences: Vec<Sentence>,
    pub names: Vec<Name>,
    pub marks: Vec<Mark>,
    /// They are looked for on each reading, so that a new rule applies to old notes.
    #[serde(skip)]
    pub secrets: Vec<Range<usize>>,
    /// It is English or only code, so the models can read it.
    pub english: bool,
    /// Each term's stem, its uses, and those on the first line.
    counts: Vec<(Stem, u32, u32)>,
    /// The terms, each followed by a space.
    terms: String,
}

/// One of a text's [`words::search_terms`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Term<'a> {
    pub stem: Stem,
    pub name: &'a str,
    pub uses: u32,
    /// How many of the uses are on the first line, which usually names the subject.
    pub opening_uses: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Name {
    pub kind: NameKind,
    pub range: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum NameKind {
    /// Made of several words, as `load_cfg` is. It may be in prose or in code.
    Identifier,
    /// Any other code span of one word, without its backticks.
    Code,
    /// A word with a capital, within a sentence.
    Proper,
}

pub fn analyse(text: &str) -> Analysis {
    let (blanked, secrets) = without_secrets(text);
    Analysis { secrets, ..Reader::default().read(&blanked) }
}

/// As [`analyse`], for each of `texts`. It reads only those that `cache` lacks.
pub fn analyse_all<'a>(texts: impl IntoIterator<Item = &'a str>, cache: &Cache) -> Vec<Analysis> {
    let (mut reader, mut all, mut new) = (Reader::default(), Vec::new(), Vec::new());
    for text in texts {
        let (blanked, secrets) = without_secrets(text);
        let key = hash::of([&*blanked]);
        let analysis = cache.get(SPACE, &key).unwrap_or_else(|| {
            new.push((key, all.len()));
            reader.read(&blanked)
        });
        all.push(Analysis { secrets, ..analysis });
    }
    cache.put_all(SPACE, new.into_iter().map(|(key, at)| (key, &all[at])));
    all
}

impl Analysis {
    /// Its distinct terms, in order of first use. Code counts, and web addresses do not.
    pub fn terms(&self) -> impl Iterator<Item = Term<'_>> {
        let named = self.counts.iter().zip(self.terms.split(' '));
        named.map(|(&(stem, uses, opening_uses), name)| Term { stem, name, uses, opening_uses })
    }

    /// A part of the analysed `text`, fit to show. A secret is masked even if the range cuts it.
    pub fn quote(&self, text: &str, range: Range<usize>) -> Masked {
        let (mut quote, mut at) = (String::new(), range.start);
        for secret in
            self.secrets.iter().filter(|secret| secret.start < range.end && range.start < secret.end)
        {
            quote.extend([&text[at..secret.start.max(at)], REDACTED]);
            at = secret.end.min(range.end);
        }
        Masked::new(&(quote + &text[at..range.end]))
    }

    /// The mark which says that the whole note no longer holds.
    pub fn withdrawn(&self) -> Option<&Mark> {
        self.marks.iter().find(|mark| mark.part.is_none())
    }
}

/// The text with its secrets blanked, so that every offset stays, and where they were.
fn without_secrets(text: &str) -> (Cow<'_, str>, Vec<Range<usize>>) {
    let (mut blanked, mut found) = (Cow::Borrowed(text), Vec::<Range<usize>>::new());
    // Blanking one secret can bare the start of another that touched it.
    loop {
        let mut new: Vec<_> = secrets::find(&blanked).into_iter().map(|secret| secret.range).collect();
        new.retain(|range| !overlaps(&found, range));
        if new.is_empty() {
            return (blanked, found);
        }
        for range in new {
            blanked.to_mut().replace_range(range.clone(), &BLANK.repeat(range.len()));
            found.push(range);
        }
        found.sort_by_key(|range| range.start);
    }
}

/// Stemming is the slow part, so each spelling is looked up once for all the texts of a pass.
#[derive(Default)]
struct Reader {
    spellings: Spellings,
    /// The terms of each spelling, in other languages and in English.
    terms: [TermsBySpelling; 2],
}

type TermsBySpelling = FxHashMap<Box<str>, Vec<(Stem, String)>>;

impl Reader {
    fn read(&mut self, text: &str) -> Analysis {
        let structure = Structure::of(text);
        let ranges = sentences::outside(text, structure.code_blocks());
        let sentences: Vec<Sentence> =
            ranges.into_iter().map(|range| self.spellings.read(text, range)).collect();
        let english = words::is_english_outside(text, &structure.code());
        let (counts, terms) = self.count_terms(text, english);
        let names = names(text, &structure, &sentences);
        Analysis {
            structure,
            sentences,
            names,
            marks: marks(text),
            secrets: Vec::new(),
            english,
            counts,
            terms,
        }
    }

    fn count_terms(&mut self, text: &str, english: bool) -> (Vec<(Stem, u32, u32)>, String) {
        let known = &mut self.terms[usize::from(english)];
        let (mut counts, mut terms, mut places) = (Vec::new(), String::new(), FxHashMap::default());
        for (number, line) in text.trim_start().lines().enumerate() {
            for (_, word) in words::outside_addresses(line) {
                if !known.contains_key(word) {
                    let found = words::search_terms(word, english).into_iter();
                    known.insert(word.into(), found.map(|term| (stem_id(&term), term)).collect());
                }
                for (stem, term) in &known[word] {
                    let place = *places.entry(*stem).or_insert_with(|| {
                        counts.push((*stem, 0, 0));
                        terms.extend([term, " "]);
                        counts.len() - 1
                    });
                    counts[place].1 += 1;
                    counts[place].2 += u32::from(number == 0);
                }
            }
        }
        (counts, terms)
    }
}

fn names(text: &str, structure: &Structure, sentences: &[Sentence]) -> Vec<Name> {
    let identifiers = words::outside_addresses(text).filter(|(_, word)| words::is_compound(word));
    let mut names: Vec<Name> = identifiers
        .map(|(at, word)| Name { kind: NameKind::Identifier, range: at..at + word.len() })
        .collect();
    let identifiers: Vec<Range<usize>> = names.iter().map(|name| name.range.clone()).collect();
    for span in &structure.spans {
        let code = text[span.clone()].trim_matches(['`', ' ']);
        let range = words::offset(text, code)..words::offset(text, code) + code.len();
        let is_listed =
            identifiers.binary_search_by_key(&(range.start, range.end), |r| (r.start, r.end)).is_ok();
        if code.contains(char::is_alphabetic) && !code.contains(char::is_whitespace) && !is_listed {
            names.push(Name { kind: NameKind::Code, range });
        }
    }
    let running = sentences.iter().filter(|sentence| !sentence.is_heading(text));
    for token in running.flat_map(|sentence| &sentence.tokens) {
        let range = token.range();
        let has_capital = token.is_content() && token.text(text).starts_with(char::is_uppercase);
        let is_taken = || overlaps(&identifiers, &range) || overlaps(&structure.spans, &range);
        if has_capital && token.bond == Bond::Space && !is_taken() {
            names.push(Name { kind: NameKind::Proper, range });
        }
    }
    names.sort_by_key(|name| name.range.start);
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_reading_gives_sentences_terms_and_names() {
        let text =
            "# Retries\nWe retry with Tenacity in `src/net.py`. See max_retries at https://a.example/FaqPage";
        let analysis = analyse(text);
        assert_eq!(analysis.sentences.len(), 3);
        let retry = analysis.terms().next().unwrap();
        assert_eq!(retry, Term { stem: stem_id("retri"), name: "retri", uses: 3, opening_uses: 1 });
        assert_eq!(analysis.sentences[1].tokens[1].word.stem, retry.stem);
        let names: Vec<_> =
            analysis.names.iter().map(|name| (name.kind, &text[name.range.clone()])).collect();
        assert_eq!(
            names,
            [
                (NameKind::Proper, "Tenacity"),
                (NameKind::Code, "src/net.py"),
                (NameKind::Identifier, "max_retries")
            ]
        );
    }

    #[test]
    fn nothing_is_read_from_a_secret_or_quoted_of_it() {
        let random = helix_bg_fixture::random(36);
        let text = format!("Publish with ghp_{random} set. Then tag it.");
        let analysis = analyse(&text);
        assert_eq!(analysis.terms().map(|term| term.name).collect::<Vec<_>>(), ["publish", "set", "tag"]);
        assert_eq!(&text[analysis.sentences[1].range.clone()], "Then tag it.");
        assert_eq!(&*analysis.quote(&text, 8..25), "with [redacted]");
    }

    #[test]
    fn the_cache_gives_what_a_fresh_reading_gives() {
        let token = format!("Use ghp_{} here.", helix_bg_fixture::random(36));
        let (cache, texts) =
            (Cache::in_memory(), ["Outdated: see [`a`](b.md).\n\n- Glazes run.", &token, ""]);
        let fresh = format!("{:?}", texts.map(analyse));
        for _ in 0..2 {
            assert_eq!(format!("{:?}", analyse_all(texts, &cache)), fresh);
        }
    }
}
