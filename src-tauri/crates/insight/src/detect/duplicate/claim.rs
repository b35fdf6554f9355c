//! What a note says, with what does not matter taken out: case, markup, articles and inflection.

use std::sync::LazyLock;

use helix_bg_text::words;
use rustc_hash::{FxHashMap, FxHashSet};

/// Words that add nothing to a statement, in English and among the particles of Chinese and Japanese.
const FILLERS: &[&str] = &[
    "a", "an", "the", "is", "are", "be", "do", "does", "that", "please", "also", "just", "的", "了", "吧",
    "呢", "啊", "呀", "请", "請", "ね", "よ",
];
const NEGATIONS: &[&str] = &[
    "no", "not", "never", "none", "nothing", "nobody", "neither", "nor", "cannot", "without", "avoid",
    "except", "unless",
];
/// Words that give the next word its role, so that "from a to b" is not "from b to a".
const RELATIONS: &str = "from to into before after over than instead not for with on in by above below";
/// Sentences that were written apart and share fewer words are alike by chance.
const LEAST_SHARED_WORDS: usize = 4;
static NUMBERS: LazyLock<FxHashMap<&str, &str>> = LazyLock::new(|| {
    let numbers = "zero=0 one=1 two=2 three=3 four=4 five=5 six=6 seven=7 eight=8 nine=9 ten=10 eleven=11 \
        twelve=12 fifteen=15 twenty=20 thirty=30 forty=40 fifty=50 sixty=60 ninety=90 hundred=100 \
        thousand=1000 once=1 twice=2 first=1st third=3rd";
    numbers.split(' ').filter_map(|number| number.split_once('=')).collect()
});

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
        let mut fenced = false;
        for line in text.lines() {
            let trimmed = line.trim();
            if trimmed.starts_with("```") || trimmed.starts_with("~~~") {
                fenced = !fenced;
            } else if fenced {
                // Indentation is syntax in Python and YAML.
                claim.start_sentence();
                claim.push(line.trim_end().to_owned());
                claim.facts.insert(trimmed.to_owned());
                claim.spellings.insert(trimmed.to_owned());
                claim.start_sentence();
            } else {
                claim.read_prose(trimmed);
            }
        }
        claim.sentences.retain(|sentence| !sentence.words.is_empty());
        claim
    }

    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.sentences.iter().flat_map(|sentence| &sentence.words).map(String::as_str)
    }

    /// Whether it has every sentence of `other`, in order and from the same opening.
    pub fn contains(&self, other: &Self) -> bool {
        let mut own = self.sentences.iter();
        self.sentences.first() == other.sentences.first()
            && other.sentences.iter().all(|sentence| own.any(|candidate| candidate == sentence))
            && other.facts.is_subset(&self.spellings)
    }

    /// Whether it has every sentence of `other`, in one run.
    pub fn says(&self, other: &Self) -> bool {
        let run = &other.sentences[..];
        (run.is_empty() || self.sentences.windows(run.len()).any(|own| own == run))
            && other.facts.is_subset(&self.spellings)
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
            && self.facts.is_subset(&other.spellings)
            && other.facts.is_subset(&self.spellings)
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

    fn read_prose(&mut self, line: &str) {
        let marker = line.split_once(' ').filter(|(first, _)| first.chars().all(|c| "#-*+>".contains(c)));
        // Any other line may continue a wrapped sentence.
        let opens = line.starts_with(|c: char| c == '|' || c == '*' || c.is_uppercase());
        if line.is_empty() || marker.is_some() || opens {
            self.start_sentence();
        }
        for (i, span) in marker.map_or(line, |(_, rest)| rest).split('`').enumerate() {
            for chunk in span.split_whitespace() {
                if i % 2 == 1 {
                    self.read_word(chunk, true);
                } else {
                    self.read_chunk(chunk);
                }
            }
        }
        if line.starts_with('#') || line.ends_with(':') {
            self.start_sentence();
        }
    }

    fn read_chunk(&mut self, chunk: &str) {
        let mut rest = chunk;
        while let Some((at, c)) =
            rest.char_indices().find(|&(_, c)| words::is_unspaced(c) || "，。、；：".contains(c))
        {
            self.read_word(without_punctuation(&rest[..at]), false);
            match c {
                '。' => self.start_sentence(),
                _ if words::is_unspaced(c) => self.read_word(&rest[at..at + c.len_utf8()], false),
                _ => {}
            }
            rest = &rest[at + c.len_utf8()..];
        }
        self.read_word(without_punctuation(rest), false);
        if rest.ends_with(['.', '!', '?']) {
            self.start_sentence();
        }
    }

    fn read_word(&mut self, word: &str, is_code: bool) {
        if word.is_empty() {
            return;
        }
        let lower = word.to_lowercase().replace('’', "'");
        if let Some(digits) = NUMBERS.get(lower.as_str()).filter(|_| !is_code) {
            return self.read_word(digits, false);
        }
        let opens = self.sentences.last().is_none_or(|sentence| sentence.words.is_empty());
        let is_plain = word.starts_with(char::is_alphabetic)
            && lower.chars().all(|c| c.is_alphabetic() || c == '\'' || c == '-');
        let is_name = word.chars().skip(usize::from(opens)).any(char::is_uppercase);
        let is_negation = lower.ends_with("n't") || NEGATIONS.contains(&lower.as_str());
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
            _ if FILLERS.contains(&lower.as_str()) && !is_code && !is_name => {}
            _ => self.push(without_plural(&lower).to_owned()),
        }
        self.spellings.extend([word.to_owned(), lower]);
    }

    fn start_sentence(&mut self) {
        self.sentences.push(Sentence::default());
    }

    fn push(&mut self, word: String) {
        if self.sentences.is_empty() {
            self.start_sentence();
        }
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
        && (!(a.is_empty() || b.is_empty()) || a.iter().chain(b).any(|word| NEGATIONS.contains(word)))
}

fn after<'a>(words: &[&'a str], relation: &str) -> Option<&'a str> {
    words.windows(2).find(|pair| pair[0] == relation).map(|pair| pair[1])
}

/// A stemmer would go too far here: it makes one word of "production" and "product".
fn without_plural(word: &str) -> &str {
    word.strip_suffix('s').filter(|rest| rest.len() > 4 && !rest.ends_with('s')).unwrap_or(word)
}

/// Symbols that stand alone or open a word, as in `a < b`, `-v`, `*.log` and `.env`, are kept.
fn without_punctuation(chunk: &str) -> &str {
    let word = chunk.trim_start_matches(['(', '"', '“', '\'', '‘']);
    let word = word.trim_end_matches(['.', ',', ';', ':', '!', ')', '"', '”', '\'', '’']);
    let word = word.trim_start_matches("**").trim_end_matches("**").trim_end_matches([':', '.']);
    let emphasised = word.strip_prefix('*').and_then(|rest| rest.strip_suffix('*'));
    let word = emphasised.unwrap_or(word);
    if matches!(word, "—" | "–" | "---") { "" } else { word }
}
