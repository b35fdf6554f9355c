//! What a note says, with what does not matter taken out: case, markup, articles and inflection.

use helix_bg_text::inflection::singular;
use helix_bg_text::lexicon::{among, figures, is_filler, is_negation};
use helix_bg_text::sentences;
use helix_bg_text::words::{self, Piece};
use rustc_hash::FxHashSet;

/// Words that give the next word its role, so that "from a to b" is not "from b to a".
const RELATIONS: &str = "from to into before after over than instead not for with on in by above below";
/// Sentences that were written apart and share fewer words are alike by chance.
const LEAST_SHARED_WORDS: usize = 4;

#[derive(Default)]
pub struct Claim {
    pub sentences: Vec<Sentence>,
    /// Numbers, code and proper names, as spelled.
    facts: FxHashSet<String>,
    /// Every word as spelled, and in lower case.
    spellings: FxHashSet<String>,
    negations: usize,
}

#[derive(Default, PartialEq)]
pub struct Sentence {
    pub words: Vec<String>,
    /// "Only" moves about freely in a sentence, unless it opens it.
    only: usize,
}

impl Sentence {
    /// Its words, with code cut into words too.
    fn tokens(&self) -> Vec<&str> {
        self.words.iter().flat_map(|word| words::words(word)).map(|(_, word)| word).collect()
    }
}

impl Claim {
    pub fn of(text: &str) -> Self {
        let mut claim = Self::default();
        let code = sentences::code(text, false).into_iter().map(|range| (range, true));
        let mut parts: Vec<_> =
            sentences::sentences(text).into_iter().map(|range| (range, false)).chain(code).collect();
        parts.sort_by_key(|(range, _)| range.start);
        for (range, is_code) in parts {
            if is_code { claim.read_code(&text[range]) } else { claim.read_sentence(&text[range]) }
        }
        claim.sentences.retain(|sentence| !sentence.words.is_empty());
        claim
    }

    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.sentences.iter().flat_map(|sentence| &sentence.words).map(String::as_str)
    }

    /// Whether it has every number, name and piece of code that `other` has.
    pub fn has_facts_of(&self, other: &Self) -> bool {
        other.facts.is_subset(&self.spellings)
    }

    /// Whether it has every sentence of `other`, in order and from the same opening.
    pub fn contains(&self, other: &Self) -> bool {
        let mut own = self.sentences.iter();
        self.sentences.first() == other.sentences.first()
            && other.sentences.iter().all(|sentence| own.any(|candidate| candidate == sentence))
            && self.has_facts_of(other)
    }

    /// Whether it has every sentence of `other` in one run or, if that is a single one, says it in more words.
    pub fn says(&self, other: &Self) -> bool {
        let run = &other.sentences[..];
        let is_said = run.is_empty()
            || self.sentences.windows(run.len()).any(|own| own == run)
            || matches!(run, [only] if self.spells_out(only));
        is_said && self.has_facts_of(other)
    }

    /// Whether a sentence, with the heading before it, has all the words of `short` in their order, and no condition more.
    fn spells_out(&self, short: &Sentence) -> bool {
        let narrows =
            |word: &&String| denies(word) || among(RELATIONS, word) || among("if when while until", word);
        let limits = |words: &[String]| words.iter().filter(narrows).count();
        let holds = |run: &[Sentence]| {
            let words: Vec<String> = run.iter().flat_map(|it| it.words.clone()).collect();
            let mut rest = words.iter();
            (words.first(), words.last()) == (short.words.first(), short.words.last())
                && short.words.iter().all(|word| rest.any(|own| own == word))
                && limits(&words) == limits(&short.words)
        };
        short.words.len() >= LEAST_SHARED_WORDS
            && self
                .sentences
                .windows(1)
                .chain(self.sentences.windows(2).filter(|it| it[0].words.len() == 1))
                .any(holds)
    }

    /// Whether the two give different numbers, or one has a sentence of the other with a word or two changed.
    /// Code counts only where one note is an edited copy of the other, as two tellings pick their own examples.
    pub fn disputes(&self, other: &Self) -> bool {
        let (ours, theirs) = (self.sentences_beyond(other), other.sentences_beyond(self));
        let is_copy = 2 * ours.len() <= self.sentences.len() || 2 * theirs.len() <= other.sentences.len();
        let [ours, theirs] = [ours, theirs].map(|sentences| -> Vec<Vec<&str>> {
            let counted = sentences.into_iter().filter(|sentence| is_copy || sentence.words.len() > 1);
            counted.map(Sentence::tokens).collect()
        });
        let has_own_number = |sentences: &[Vec<&str>], other: &Self| {
            let known: FxHashSet<&str> = other.sentences.iter().flat_map(Sentence::tokens).collect();
            sentences.iter().flatten().any(|word| word.starts_with(char::is_numeric) && !known.contains(word))
        };
        let least_shared = if is_copy { 1 } else { LEAST_SHARED_WORDS };
        (has_own_number(&ours, other) && has_own_number(&theirs, self))
            || ours.iter().any(|a| theirs.iter().any(|b| alters(a, b, least_shared)))
    }

    fn sentences_beyond(&self, other: &Self) -> Vec<&Sentence> {
        self.sentences.iter().filter(|sentence| !other.sentences.contains(sentence)).collect()
    }

    /// Whether no number, name, negation or role tells the two apart.
    pub fn agrees_with(&self, other: &Self) -> bool {
        self.negations == other.negations
            && other.has_facts_of(self)
            && self.has_facts_of(other)
            && !self.swaps_roles(other)
    }

    /// The inference model misses this: it reads the same words in another order as the same claim.
    fn swaps_roles(&self, other: &Self) -> bool {
        let (a, b): (Vec<&str>, Vec<&str>) = (self.words().collect(), other.words().collect());
        let numbers = |words: &[&str]| -> Vec<String> {
            words
                .iter()
                .filter(|word| word.starts_with(char::is_numeric))
                .map(|&word| word.to_owned())
                .collect()
        };
        let changed: Vec<_> = a.iter().zip(&b).filter(|(x, y)| x != y).collect();
        let exchanged = a.len() == b.len() && matches!(changed[..], [(x, y), (v, w)] if x == w && y == v);
        let recast = RELATIONS.split(' ').any(|relation| match (after(&a, relation), after(&b, relation)) {
            (Some(x), Some(y)) => x != y && a.contains(&y) && b.contains(&x),
            _ => false,
        });
        exchanged || recast || numbers(&a) != numbers(&b)
    }

    fn read_code(&mut self, block: &str) {
        let is_fence =
            |line: &str| line.trim_start().starts_with("```") || line.trim_start().starts_with("~~~");
        for line in block.lines().filter(|line| !is_fence(line)) {
            // Indentation is syntax in Python and YAML.
            self.start_sentence();
            self.push(line.trim_end().to_owned());
            self.facts.insert(line.trim().to_owned());
            self.spellings.insert(line.trim().to_owned());
        }
    }

    fn read_sentence(&mut self, sentence: &str) {
        self.start_sentence();
        for (at, piece) in words::pieces(sentence) {
            match piece {
                Piece::Code(code) => code.split_whitespace().for_each(|word| self.read_word(word, true)),
                // In a script without spaces, each character counts as a word.
                Piece::Word(word) => {
                    for run in word.split_inclusive(words::is_unspaced) {
                        let (spaced, last) = run.split_at(run.trim_end_matches(words::is_unspaced).len());
                        self.read_word(spaced, false);
                        self.read_word(last, false);
                    }
                }
                Piece::Sign(sign)
                    if is_punctuation(&sentence[..at], sign, &sentence[at + sign.len_utf8()..]) => {}
                Piece::Sign(sign) => self.read_word(&sign.to_string(), false),
            }
        }
    }

    fn read_word(&mut self, word: &str, is_code: bool) {
        if word.is_empty() {
            return;
        }
        let lower = word.to_lowercase().replace('’', "'");
        if let Some(digits) = figures(&lower).filter(|_| !is_code) {
            return self.read_word(&digits, false);
        }
        let opens = self.sentences.last().is_none_or(|sentence| sentence.words.is_empty());
        let is_plain = word.starts_with(char::is_alphabetic)
            && lower.chars().all(|c| c.is_alphabetic() || c == '\'' || c == '-');
        let is_name = word.chars().skip(usize::from(opens)).any(char::is_uppercase);
        let is_negation = denies(&lower);
        if is_code || !is_plain {
            self.facts.insert(word.to_owned());
        } else if is_name && !is_negation && word != "I" {
            self.facts.insert(lower.clone());
        }
        self.negations += usize::from(is_negation);
        match lower.as_str() {
            _ if !is_plain => self.push(word.to_owned()),
            "don't" | "doesn't" | "isn't" | "aren't" => self.push("not".to_owned()),
            "every" => self.push("each".to_owned()),
            "only" if !opens => self.sentences.last_mut().into_iter().for_each(|sentence| sentence.only += 1),
            _ if is_filler(&lower) && !is_code && !is_name => {}
            _ => self.push(singular(&lower).into_owned()),
        }
        self.spellings.extend((word != lower).then(|| word.to_owned()).into_iter().chain([lower]));
    }

    fn start_sentence(&mut self) {
        self.sentences.push(Sentence::default());
    }

    fn push(&mut self, word: String) {
        if let Some(sentence) = self.sentences.last_mut().filter(|_| !word.is_empty()) {
            sentence.words.push(word);
        }
    }
}

/// Whether two sentences are the same but for a negation, or a word or two in place of others.
fn alters(a: &[&str], b: &[&str], least_shared: usize) -> bool {
    let start = a.iter().zip(b).take_while(|(x, y)| x == y).count();
    let end = a[start..].iter().rev().zip(b[start..].iter().rev()).take_while(|(x, y)| x == y).count();
    let (a, b) = (&a[start..a.len() - end], &b[start..b.len() - end]);
    let changed = a.len().max(b.len());
    changed <= 2
        && start + end >= least_shared.max(changed)
        && (!(a.is_empty() || b.is_empty()) || a.iter().chain(b).any(|word| denies(word)))
}

fn after<'a>(words: &[&'a str], relation: &str) -> Option<&'a str> {
    words.windows(2).find(|pair| pair[0] == relation).map(|pair| pair[1])
}

/// An exception denies a statement in part.
fn denies(word: &str) -> bool {
    is_negation(word) || matches!(word, "except" | "unless")
}

/// Whether a sign only shapes the sentence. One that means something, as in `a < b`, `!=` and `*.log`, does not.
fn is_punctuation(before: &str, sign: char, after: &str) -> bool {
    let is_edge = |c: Option<char>| c.is_none_or(|c| c.is_whitespace() || ".,;:!()\"'“”‘’*".contains(c));
    let (last, next) = (before.chars().next_back(), after.chars().next());
    match sign {
        '*' if last == Some('*') || next == Some('*') => true,
        '*' => {
            next.is_some_and(char::is_alphabetic) && is_edge(last) && after.contains('*')
                || last.is_some_and(|c| !c.is_whitespace()) && is_edge(next) && before.contains('*')
        }
        '.' | ',' | ';' | ':' | '!' => is_edge(next),
        _ => sign.is_whitespace() || "()\"'“”‘’—–，。、；：".contains(sign),
    }
}
