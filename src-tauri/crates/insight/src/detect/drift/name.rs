//! A word, phrase or identifier, and the places where a text uses it.

use std::cmp::Reverse;
use std::ops::Range;

use helix_bg_core::phrase::shorten;
use helix_bg_text::grammar::Form;
use helix_bg_text::inflection::{form_of, root};
use helix_bg_text::markdown::{Structure, overlaps};
use helix_bg_text::{sentences, words};

#[derive(Clone, Debug)]
pub struct Name {
    /// As it is shown: singular, and in lower case unless its capitals are part of it.
    pub label: String,
    /// The words of the label, in lower case.
    pub words: Vec<String>,
}

pub struct Use {
    pub range: Range<usize>,
    /// The ending of its last word.
    pub form: Form,
    /// It is running text, and so safe to rewrite: not code, a path, an address, a link or a quotation.
    pub prose: bool,
}

/// About how many bytes a quote shows on each side of the name.
const QUOTE_REACH: usize = 70;

impl Name {
    /// `spellings` are the ways in which notes write it, each with its count.
    pub fn from_spellings(mut spellings: Vec<(&str, usize)>) -> Self {
        spellings.sort_by_key(|&(spelling, count)| (Reverse(count), spelling));
        let commonest =
            spellings[0].0.split_whitespace().collect::<Vec<_>>().join(" ").replace(['*', '`'], "");
        let keep_capitals = |word: &str| word.chars().skip(1).any(char::is_uppercase);
        let cased = |word: &str| if keep_capitals(word) { word.to_owned() } else { word.to_lowercase() };
        let label = commonest.split(' ').map(cased).collect::<Vec<_>>().join(" ");
        let is_base = |base: &&str| {
            let (base, label) = (base.to_lowercase(), label.to_lowercase());
            base != label && form_of(&label, &base).is_some()
        };
        let label = match spellings.iter().map(|&(spelling, _)| spelling).find(is_base) {
            Some(base) => base.split(' ').map(cased).collect::<Vec<_>>().join(" "),
            None => label,
        };
        Self::new(&label)
    }

    pub fn new(label: &str) -> Self {
        Self { label: label.to_owned(), words: parts(label).map(|(_, part)| part.to_lowercase()).collect() }
    }

    /// The same for every spelling and inflection.
    pub fn key(&self) -> String {
        self.words.iter().map(|word| words::stem(word)).collect::<Vec<_>>().join(" ")
    }

    pub fn is_identifier(&self) -> bool {
        self.words.len() > 1 && !self.label.contains([' ', '-'])
    }

    pub fn shares_word(&self, other: &Self) -> bool {
        self.words
            .iter()
            .any(|word| other.words.iter().any(|theirs| words::stem(theirs) == words::stem(word)))
    }

    /// Its uses outside code blocks, in any case and inflection, and also as a part of an identifier.
    pub fn uses(&self, text: &str) -> Vec<Use> {
        if !text.to_lowercase().contains(root(&self.words[0])) {
            return Vec::new();
        }
        let structure = Structure::of(text);
        let (blocks, code) = (structure.code_blocks().collect::<Vec<_>>(), structure.code());
        let parts: Vec<(usize, &str)> = parts(text).collect();
        let mut uses: Vec<Use> = Vec::new();
        for run in parts.windows(self.words.len()) {
            let Some(form) = self.form_in(text, run) else { continue };
            let (last, word) = run[run.len() - 1];
            let range = run[0].0..last + word.len();
            if !overlaps(&blocks, &range) && uses.last().is_none_or(|last| last.range.end <= range.start) {
                let joined = run.len() > 1 && !text[range.clone()].contains([' ', '-', '\n']);
                let as_written =
                    if self.is_identifier() { text[range.clone()] == self.label } else { !joined };
                let prose = as_written && !overlaps(&code, &range) && stands_alone(text, &range);
                uses.push(Use { range, form, prose });
            }
        }
        uses
    }

    fn form_in(&self, text: &str, run: &[(usize, &str)]) -> Option<Form> {
        let (last, leading) = self.words.split_last()?;
        let follows = |pair: &[(usize, &str)]| {
            matches!(text[pair[0].0 + pair[0].1.len()..pair[1].0].trim_matches([' ', '\n']), "" | "-" | "_")
        };
        let same = leading.iter().zip(run).all(|(word, (_, part))| *word == part.to_lowercase());
        form_of(&run[leading.len()].1.to_lowercase(), last).filter(|_| same && run.windows(2).all(follows))
    }
}

impl Use {
    /// The words around it, on one line.
    pub fn quote(&self, text: &str) -> String {
        let sentence = sentences::sentences(text).into_iter().find(|range| range.contains(&self.range.start));
        let sentence = sentence.unwrap_or(self.range.clone());
        let earliest = text.floor_char_boundary(self.range.start.saturating_sub(QUOTE_REACH));
        let cut = text[earliest..self.range.start].find(' ').filter(|_| earliest > sentence.start);
        let (start, lead) = cut.map_or((sentence.start.max(earliest), ""), |space| (earliest + space, "…"));
        let end = sentence.end.max(self.range.end);
        format!("{lead}{}", shorten(&text[start..end], 2 * QUOTE_REACH + self.range.len()))
    }
}

/// The words of a text, with identifiers split, each with its offset.
fn parts(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let parts = words::words(text).flat_map(|(_, word)| words::parts(word));
    parts.map(move |part| (words::offset(text, part), part))
}

/// Whether only spaces and the punctuation of prose touch `range`, and no brackets or quotes enclose it.
fn stands_alone(text: &str, range: &Range<usize>) -> bool {
    let (before, after) = (&text[..range.start], &text[range.end..]);
    let left = before.rsplit(char::is_whitespace).next().unwrap_or("");
    let right = after.split(char::is_whitespace).next().unwrap_or("");
    let right = ["'s", "’s", "'", "’"].iter().find_map(|ending| right.strip_prefix(ending)).unwrap_or(right);
    let line = before.rsplit('\n').next().unwrap_or("");
    let open = |opening: char, closing: char| line.rfind(opening) > line.rfind(closing);
    let tag = line.rfind('<').is_some_and(|at| !line[at + 1..].starts_with(' ')) && open('<', '>');
    let enclosed = open('[', ']') || open('{', '}') || open('“', '”') || line.matches('"').count() % 2 == 1;
    let argument = ["$ ", "> $ "].iter().any(|prompt| line.trim_start().starts_with(prompt))
        || before.split_whitespace().next_back().is_some_and(|word| word.starts_with("--") && word.len() > 2)
        || after.trim_start_matches(' ').starts_with('=')
        || after
            .trim_start_matches(' ')
            .strip_prefix("--")
            .is_some_and(|flag| flag.starts_with(char::is_alphabetic));
    left.chars().all(|c| "(*".contains(c))
        && right.chars().all(|c| ".,;:!?)*".contains(c))
        && !(enclosed || tag || argument)
}
