//! The names in a text, and those that go with a name.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use helix_bg_core::secrets::REDACTED;
use helix_bg_text::words::{Piece, is_compound, pieces};
use helix_bg_text::{NameKind, analyse};

use super::RelatedName;
use super::graph::{Around, Graph};
use super::name::Name;
use crate::recall::statement::statements;
use crate::recall::{Card, Prepared, glossary};

const MOST_RELATED: usize = 12;
/// A note this short is about one thing, so all its names stand beside each other.
const SHORT_NOTE_BYTES: usize = 400;
/// These bound the time: the statements read of a long note, the names weighed, and the notes read for each.
const MOST_STATEMENTS: usize = 3;
const MOST_WEIGHED: usize = 80;
const SAMPLE: usize = 16;
const NAME_BYTES: Range<usize> = 2..60;

/// Those that stand beside the name in most notes, and seldom elsewhere.
pub fn of(graph: &Graph, around: &Around, told: &[Card]) -> Vec<RelatedName> {
    let (mut text, mut ends) = (String::new(), Vec::new());
    for card in told {
        let beside = match card.text.len() <= SHORT_NOTE_BYTES {
            true => statements(&card.text),
            false => around
                .names_for(&card.project)
                .statements(&card.text)
                .into_iter()
                .take(MOST_STATEMENTS)
                .collect(),
        };
        text.extend(beside.into_iter().flat_map(|statement| [statement, "\n\n"]));
        ends.push(text.len());
    }
    let mut found: BTreeMap<String, (Candidate, BTreeSet<usize>)> = BTreeMap::new();
    for candidate in candidates(&text) {
        if !around.names.iter().any(|name| name.is(candidate.name)) {
            let note = ends.partition_point(|&end| end <= candidate.at);
            found.entry(candidate.name.to_lowercase()).or_insert((candidate, BTreeSet::new())).1.insert(note);
        }
    }
    let all = graph.notes.size() as f32;
    let weighed = found.into_values().map(|(candidate, notes)| {
        let spread = graph.notes.with_word_of(candidate.name).map_or(all, |(count, _)| count as f32);
        (notes.len() as f32 * (1.0 + all / spread.max(notes.len() as f32)).ln(), candidate, notes.len())
    });
    let mut weighed: Vec<_> = weighed.collect();
    weighed.sort_by(|a, b| (b.2 > 1).cmp(&(a.2 > 1)).then(b.0.total_cmp(&a.0)));
    let names = weighed.into_iter().take(MOST_WEIGHED).filter(|(_, it, _)| it.is_name(graph.notes));
    names.take(MOST_RELATED).map(|(_, it, notes)| RelatedName { name: it.name.to_owned(), notes }).collect()
}

/// The names in a note's text that another note may mention too, as the text spells them.
pub fn names_in(notes: &Prepared, text: &str) -> Vec<String> {
    let mut seen = BTreeSet::new();
    let distinct = candidates(text).into_iter().filter(|candidate| seen.insert(candidate.name));
    let shared = distinct.filter(|it| notes.with_word_of(it.name).is_none_or(|(count, _)| count > 1));
    let names = shared.take(4 * MOST_WEIGHED).filter(|it| it.is_name(notes)).map(|it| it.name);

    let entries = notes.with_word_of("glossary").into_iter().flat_map(|(_, cards)| cards);
    let aliases =
        entries.filter(|card| card.filing.is_insight).filter_map(|it| glossary::entry(&it.text, &None));
    let terms = aliases.flat_map(|alias| alias.names).filter(|term| NAME_BYTES.contains(&term.len()));
    let terms = terms.filter_map(|term| text.get(Name::new(&term).find(text)?));
    names.chain(terms).map(str::to_owned).collect()
}

struct Candidate<'a> {
    name: &'a str,
    at: usize,
    /// Only a capital sets it apart, as it may any word of a title or the first of a sentence.
    is_word: bool,
}

/// In order. Words with capitals that stand together are one, as in `Claude Code`.
fn candidates(text: &str) -> Vec<Candidate<'_>> {
    let analysis = analyse(text);
    let mut named: Vec<(Range<usize>, NameKind)> =
        analysis.names.into_iter().map(|it| (it.range, it.kind)).collect();
    let openings = analysis.sentences.iter().filter_map(|sentence| sentence.tokens.first());
    let openings =
        openings.filter(|token| token.is_content() && token.text(text).starts_with(char::is_uppercase));
    named.extend(openings.map(|token| (token.range(), NameKind::Proper)));
    named.sort_by_key(|(range, _)| (range.start, std::cmp::Reverse(range.end)));

    let mut found: Vec<Candidate> = Vec::new();
    let mut run: Option<Range<usize>> = None;
    let mut end = 0;
    for (range, kind) in named {
        if range.start < end {
            continue;
        }
        let range = if kind == NameKind::Code { range } else { with_extension(text, range) };
        let (name, at) = (text[range.clone()].trim_end_matches("()").trim_end_matches("[]"), range.start);
        let is_titled =
            kind != NameKind::Code && name.starts_with(char::is_uppercase) && !name.contains(['_', '.']);
        let is_word = kind == NameKind::Proper && !name.contains('.') && !is_compound(name);
        let before = run.take().filter(|run| is_titled && &text[run.end..at] == " ");
        found.extend(before.map(|run| Candidate {
            name: &text[run.start..range.end],
            at: run.start,
            is_word: true,
        }));
        found.push(Candidate { name, at, is_word });
        (end, run) = (range.end, is_titled.then_some(range));
    }
    found.retain(|it| NAME_BYTES.contains(&it.name.len()) && !it.name.contains(REDACTED));
    found
}

/// `AGENTS.md` and `Node.js` are one name each.
fn with_extension(text: &str, word: Range<usize>) -> Range<usize> {
    let extension = text[word.end..].strip_prefix('.').map_or(0, |rest| {
        let length = rest.find(|c: char| !c.is_ascii_alphanumeric()).unwrap_or(rest.len());
        if rest.starts_with(|c: char| c.is_ascii_lowercase()) && length <= 4 { length + 1 } else { 0 }
    });
    word.start..word.end + extension
}

impl Candidate<'_> {
    /// A word is a name if the notes give it its capitals within sentences, and seldom write it without.
    fn is_name(&self, notes: &Prepared) -> bool {
        if !self.is_word {
            return true;
        }
        let Some((_, cards)) = notes.with_word_of(self.name) else {
            return !self.name.contains(char::is_lowercase);
        };
        let (mut proper, mut common) = (0, 0);
        let lower = self.name.to_lowercase();
        for card in cards.take(SAMPLE) {
            proper += usize::from(
                card.text.match_indices(self.name).any(|(at, _)| is_in_prose(&card.text, at, self.name)),
            );
            common += usize::from(
                card.text.match_indices(&lower).any(|(at, _)| is_in_prose(&card.text, at, &lower)),
            );
        }
        proper > 2 * common
    }
}

/// Whether `name` at an offset is whole, outside code, and after a word in lower case.
fn is_in_prose(text: &str, at: usize, name: &str) -> bool {
    let line = text[..at].rsplit('\n').next().unwrap_or_default();
    let previous = line.strip_suffix(' ').and_then(|before| before.rsplit(' ').next()).unwrap_or_default();
    let last_word = at + name.rfind(' ').map_or(0, |space| space + 1);
    let is_whole =
        |(_, piece)| matches!(piece, Piece::Word(word) if last_word + word.len() == at + name.len());
    !line.starts_with('#')
        && line.matches('`').count().is_multiple_of(2)
        && previous.starts_with(char::is_lowercase)
        && previous.ends_with(|c: char| c.is_alphabetic() || c == ',')
        && pieces(&text[last_word..]).next().is_some_and(is_whole)
}
