//! Cuts a sentence into clauses of classified words.

use helix_bg_text::words::{Piece, pieces};

use super::lexicon::{Class, Entry, Lexicon};

#[derive(Clone, Debug)]
pub struct Token {
    /// In lower case.
    pub word: String,
    pub entry: Entry,
    pub capitalised: bool,
    /// It is in backticks, or spelled like an identifier, a path or an acronym.
    pub code: bool,
    /// It is the first word of its clause.
    pub opens: bool,
}

impl Token {
    /// Whether it may stand between a subject and its verb.
    pub fn is_adverb(&self) -> bool {
        matches!(self.entry.class, Class::Filler | Class::Negation | Class::Change) && self.word != ","
    }

    pub fn is_participle(&self) -> bool {
        self.word == "been" || self.entry.past
    }

    pub fn may_be_verb(&self) -> bool {
        self.entry.class == Class::Content && !self.code && !self.capitalised
    }
}

/// The clauses between semicolons and dashes, and apart from them what stands in brackets.
pub fn clauses(sentence: &str, lexicon: &mut Lexicon) -> (Vec<Vec<Token>>, Vec<Token>) {
    let (mut clauses, mut bracketed) = (vec![Vec::new()], Vec::new());
    let mut depth = 0_usize;
    for (at, piece) in pieces(sentence) {
        let Some(clause) = clauses.last_mut() else { break };
        match piece {
            Piece::Sign('(' | '[') => depth += 1,
            Piece::Sign(')' | ']') => depth = depth.saturating_sub(1),
            Piece::Word(word) if depth > 0 => push_word(&mut bracketed, word, lexicon),
            _ if depth > 0 => {}
            Piece::Sign(';' | '—' | '–') => clauses.push(Vec::new()),
            Piece::Sign('-') if sentence[at..].starts_with("- ") => clauses.push(Vec::new()),
            Piece::Sign(',') => push(clause, ",", Some(Class::Filler), lexicon),
            // After a verb, a colon opens an explanation. Before one, it is the verb.
            Piece::Sign(':' | '=')
                if clause.iter().any(|t| t.entry.class == Class::Copula) || clause.len() > 4 =>
            {
                clauses.push(Vec::new());
            }
            Piece::Sign(':' | '=') => push(clause, ":", Some(Class::Copula), lexicon),
            Piece::Code(code) => push_code(clause, code, lexicon),
            Piece::Word(word) => push_word(clause, word, lexicon),
            Piece::Sign(_) => {}
        }
    }
    (clauses, bracketed)
}

fn push_word(clause: &mut Vec<Token>, word: &str, lexicon: &mut Lexicon) {
    let apostrophe = word.find(['\'', '’']);
    if let Some(head) = apostrophe.map(|at| &word[..at]) {
        let helper = head.strip_suffix(['n', 'N']).filter(|_| word.ends_with(['t', 'T']));
        match helper.map(str::to_lowercase).as_deref() {
            Some("ca" | "wo") => push_all(clause, ["can", "not"], lexicon),
            Some(helper) => push_all(clause, [helper, "not"], lexicon),
            None if head.eq_ignore_ascii_case("it") && word.ends_with('s') => {
                push_all(clause, ["it", "is"], lexicon)
            }
            None => push_word(clause, head, lexicon),
        }
    } else if word.eq_ignore_ascii_case("cannot") {
        push_all(clause, ["can", "not"], lexicon);
    } else if word.eq_ignore_ascii_case("avoid") && clause.iter().all(|t| t.entry.class != Class::Preposition)
    {
        push_all(clause, ["never", "use"], lexicon);
    } else if word == "more" && clause.last().is_some_and(|last| last.word == "any") {
        push(clause, "anymore", None, lexicon);
    } else if !push_amount(clause, word, lexicon) {
        push(clause, word, None, lexicon);
    }
}

fn push_code(clause: &mut Vec<Token>, code: &str, lexicon: &mut Lexicon) {
    if !push_amount(clause, code, lexicon) {
        push(clause, code, Some(Class::Content), lexicon);
        clause.last_mut().into_iter().for_each(|token| token.code = true);
    }
}

/// Pushes a number or a version, and its unit if one is attached, as in `30s`.
fn push_amount(clause: &mut Vec<Token>, word: &str, lexicon: &mut Lexicon) -> bool {
    let word = word.trim_start_matches(['v', '~', '$']);
    let (digits, unit) =
        word.split_at(word.find(|c: char| !c.is_ascii_digit() && !".,:".contains(c)).unwrap_or(word.len()));
    let unit = unit.trim_start_matches('-').trim_end_matches('+');
    let is_unit = unit.is_empty() || lexicon.entry(&unit.to_lowercase()).unit.is_some();
    if !digits.starts_with(|c: char| c.is_ascii_digit()) || !is_unit {
        return false;
    }
    let digits = digits.replace(',', "");
    push(clause, &digits, Some(Class::Number(digits.parse().unwrap_or(f64::NAN))), lexicon);
    if !unit.is_empty() {
        push(clause, unit, None, lexicon);
    }
    true
}

fn push_all(clause: &mut Vec<Token>, words: [&str; 2], lexicon: &mut Lexicon) {
    for word in words {
        push(clause, word, None, lexicon);
    }
}

fn push(clause: &mut Vec<Token>, word: &str, class: Option<Class>, lexicon: &mut Lexicon) {
    let lower = word.to_lowercase();
    let mut entry = lexicon.entry(&lower);
    entry.class = class.unwrap_or(entry.class);
    let code = entry.class == Class::Content
        && word.chars().skip(1).any(|c| c.is_uppercase() || c.is_ascii_digit() || "_./".contains(c));
    let (capitalised, opens) = (word.starts_with(char::is_uppercase), clause.is_empty());
    // Within a sentence, "May" is a month.
    let is_name = capitalised
        && word.chars().skip(1).any(char::is_lowercase)
        && clause.last().is_some_and(|last| last.word != ":");
    if is_name && entry.class == Class::Hedge {
        entry.class = Class::Content;
    }
    clause.push(Token { word: lower, entry, capitalised, code, opens });
}
