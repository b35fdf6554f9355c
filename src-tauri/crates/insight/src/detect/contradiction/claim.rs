//! Reads a sentence as claims: who or what, does what, with which value.
//!
//! It is a shallow parse by word order and word class. A sentence that it cannot read makes no claim.

use helix_bg_text::Stem;
use helix_bg_text::lexicon::among;

use super::lexicon::{Class, Dimension, Lexicon, Verb};
use super::tokens::{Token, clauses};
use super::verb::{find_verb, opening_length};

/// One clause that states or prescribes something.
#[derive(Clone, Debug, Default)]
pub struct Claim {
    pub terms: Vec<Term>,
    /// What it sets aside, as in "instead of X", "moved from X" or "X is gone".
    pub dropped: Vec<Stem>,
    /// For a description, what the rest of its sentence speaks of.
    pub asides: Vec<Stem>,
    pub verb: Option<Verb>,
    pub negated: bool,
    /// It says that things used to be otherwise.
    pub changed: bool,
    /// It tells what happened once, and not how things are.
    pub past: bool,
    /// Its subject is a pronoun.
    pub anonymous: bool,
    /// Its subject is a proper name of two words or more.
    pub named: bool,
    /// It has the form "X is a Y".
    pub defines: bool,
    /// Its main verb is "to be".
    pub equates: bool,
    /// It says "only", so it rules out any other value.
    pub exclusive: bool,
    /// It has the form `label: value`.
    pub field: bool,
    pub scope: u16,
}

#[derive(Clone, Copy, Debug)]
pub struct Term {
    pub stem: Stem,
    pub role: Role,
    pub form: Form,
    pub rivals: Option<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Subject,
    Verb,
    Object,
    /// After "is".
    Complement,
    /// After a preposition that gives a place, a means or a value, such as "in" or "with".
    Setting(Stem),
    /// After one that gives a purpose or an owner, such as "for" or "of".
    Qualifier,
    Condition,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Word,
    /// Capitalised within the sentence, or written as code.
    Name,
    /// A number or a version. Equal amounts in different units share a stem.
    Amount(Option<Dimension>),
}

/// Longer clauses are narrative, and their parse is mostly wrong.
const MAX_TERMS: usize = 32;

pub fn claims(sentence: &str, lexicon: &mut Lexicon) -> Vec<Claim> {
    // A question claims nothing, a lead-in is completed by what follows, and a table row by its header.
    if sentence.trim_end_matches('*').ends_with(['?', ':']) || sentence.starts_with(['|', '[']) {
        return Vec::new();
    }
    let (clauses, bracketed) = clauses(sentence, lexicon);
    let mut found: Vec<Claim> = clauses.iter().filter_map(|c| claim(c, lexicon)).collect();
    // "Sessions are in SQLite; Redis is gone" is one piece of news.
    let dropped: Vec<Stem> = found.iter().flat_map(|claim| claim.dropped.clone()).collect();
    let changed = found.iter().any(|claim| claim.changed);
    for claim in &mut found {
        claim.changed = changed;
        if claim.named || claim.defines || claim.anonymous {
            let content =
                clauses.iter().flatten().chain(&bracketed).filter(|t| t.entry.class == Class::Content);
            claim.asides = content.map(|token| token.entry.stem).filter(|&stem| !claim.has(stem)).collect();
        }
        if !claim.negated {
            claim.dropped.clone_from(&dropped);
        }
    }
    found.retain(|claim| claim.terms.len() + claim.dropped.len() >= 2 && claim.terms.len() <= MAX_TERMS);
    found
}

/// The sentence without a lead-in such as `decision:`, which sways the inference model.
pub fn without_label(sentence: &str) -> &str {
    const LABELS: &str = "decision gotcha note rule update important convention preference fact tip warning \
        pattern how-to statement learning lesson correction reminder policy";
    match sentence.split_once(':') {
        Some((label, rest)) if among(LABELS, &label.trim_matches('*').to_lowercase()) => {
            rest.trim_start_matches(['*', ' '])
        }
        _ => sentence,
    }
}

fn claim(tokens: &[Token], lexicon: &mut Lexicon) -> Option<Claim> {
    let (opening, tokens) = tokens.split_at(opening_length(tokens));
    let verb_at = find_verb(tokens)?;
    // A field such as "Updated: 2026-03-01" is about the note that holds it.
    if tokens[verb_at].word == ":"
        && tokens.iter().any(|token| token.word.parse::<jiff::civil::Date>().is_ok())
    {
        return None;
    }
    let mut reader = Reader { claim: Claim::default(), role: Role::Qualifier, dropping: false, lexicon };
    reader.read(opening, None)?;
    (reader.role, reader.dropping) = (Role::Subject, false);
    reader.read(tokens, Some(verb_at))?;
    let proper_names = tokens[..verb_at].iter().filter(|token| token.capitalised && !token.code).count();
    let exclusive = tokens.iter().any(|token| among("only solely exclusively", &token.word));
    Some(Claim { named: proper_names >= 2, exclusive, ..reader.claim }.settled(tokens))
}

/// Gives each term the role that the words before it imply.
struct Reader<'a> {
    claim: Claim,
    role: Role,
    /// The terms now being read are set aside.
    dropping: bool,
    lexicon: &'a mut Lexicon,
}

impl Reader<'_> {
    /// `None` means that the words make no firm claim.
    fn read(&mut self, tokens: &[Token], verb_at: Option<usize>) -> Option<()> {
        let mut at = 0;
        while let Some(token) = tokens.get(at) {
            let (before, rest) = (&tokens[..at], &tokens[at + 1..]);
            let past_verb = verb_at.is_some_and(|verb| at > verb);
            if verb_at == Some(at) {
                (self.role, self.claim.field) = (Role::Verb, token.word == ":");
            }
            self.claim.scope |= token.entry.scope;
            match token.entry.class {
                Class::Hedge if past_verb && before.iter().any(|token| token.word == "that") => break,
                Class::Hedge if token.word == "also" && self.role == Role::Qualifier => {}
                Class::Hedge => return None,
                Class::Pronoun if past_verb && before.last().is_some_and(|last| last.word == ",") => break,
                Class::Reason if past_verb => break,
                Class::Change => self.claim.changed = true,
                Class::Condition => (self.role, self.dropping) = (Role::Condition, false),
                Class::Pronoun if among("this these", &token.word) => {
                    let is_known = |next: &Token| among("repo repository project codebase app", &next.word);
                    self.claim.anonymous |= !rest.first().is_some_and(is_known);
                }
                Class::Pronoun if self.role == Role::Subject && at == 0 => self.claim.anonymous = true,
                Class::Negation if self.role != Role::Condition => self.negation(token, past_verb, rest),
                Class::Copula | Class::Auxiliary if self.role == Role::Verb => self.helper(token, rest),
                Class::Preposition if self.role != Role::Condition => self.preposition(token, before),
                Class::Content | Class::Number(_) => {
                    at += self.content(&tokens[at..], verb_at == Some(at)) - 1
                }
                // What stands between commas after the subject describes it.
                Class::Filler if token.word == "," && self.role == Role::Subject => {
                    self.role = Role::Qualifier
                }
                _ => {}
            }
            at += 1;
        }
        Some(())
    }

    fn negation(&mut self, token: &Token, past_verb: bool, rest: &[Token]) {
        // After a value it sets a rival aside: "SQLite, not Redis".
        if past_verb && self.claim.has_value() {
            self.dropping |= token.word != "no";
        } else {
            self.claim.negated = !self.claim.negated;
            self.claim.changed |= rest.first().is_some_and(|next| next.word == "longer");
        }
    }

    fn helper(&mut self, token: &Token, rest: &[Token]) {
        self.claim.past |= among("was were did been had", &token.word);
        let Some(next) = rest.iter().find(|next| !next.is_adverb()) else { return };
        if token.entry.class == Class::Copula && !next.entry.past {
            (self.role, self.claim.equates) = (Role::Complement, true);
            self.claim.defines = next.entry.class == Class::Article && !self.claim.field;
        } else if among("has have had", &token.word) && next.word != "to" && !next.is_participle() {
            (self.role, self.claim.verb) = (Role::Object, Some(Verb::Additive));
        }
    }

    fn preposition(&mut self, token: &Token, before: &[Token]) {
        let word = token.word.as_str();
        if before.last().is_some_and(|previous| among("instead rather", &previous.word)) {
            self.dropping = true;
        } else if self.claim.verb == Some(Verb::Changing) && self.claim.past && among("from to with by", word)
        {
            (self.role, self.dropping) = (Role::Setting(token.entry.stem), word == "from");
        } else if !matches!(self.role, Role::Subject | Role::Verb) && !before.is_empty() {
            let sets = among("in on at to with by from as into through via under every", word);
            self.role = if sets { Role::Setting(token.entry.stem) } else { Role::Qualifier };
            let follows_negation = before.last().is_some_and(|last| last.entry.class == Class::Negation);
            self.dropping = follows_negation && self.dropping
                || word == "over" && self.claim.verb == Some(Verb::Choosing);
        }
    }

    /// Returns how many tokens the term takes.
    fn content(&mut self, tokens: &[Token], is_main_verb: bool) -> usize {
        let (term, length) = term(tokens, self.role, self.lexicon);
        let word = tokens[0].word.as_str();
        if self.dropping {
            self.claim.dropped.push(term.stem);
        } else {
            self.claim.terms.push(term);
        }
        if self.role == Role::Verb {
            self.claim.verb = tokens[0].entry.verb;
            self.claim.past |= is_main_verb && tokens[0].entry.past && !among("run read set put cut", word);
            (self.role, self.dropping) = (Role::Object, is_main_verb && word == "replaced");
        }
        length
    }
}

impl Term {
    pub fn is_amount(&self) -> bool {
        matches!(self.form, Form::Amount(_))
    }
}

impl Claim {
    pub fn has(&self, stem: Stem) -> bool {
        self.terms.iter().any(|term| term.stem == stem)
    }

    pub fn in_role(&self, role: Role) -> impl Iterator<Item = &Term> {
        self.terms.iter().filter(move |term| term.role == role)
    }

    fn has_value(&self) -> bool {
        self.terms.iter().any(|term| !matches!(term.role, Role::Subject | Role::Verb | Role::Condition))
    }

    /// Turns a report of a change into the state that it left.
    fn settled(mut self, tokens: &[Token]) -> Self {
        let passive = self.in_role(Role::Subject).next().is_some();
        let says = |words: &str| tokens.iter().any(|token| among(words, &token.word));
        let ended =
            (self.verb == Some(Verb::Ending) && self.past) || (passive && says("gone obsolete deprecated"));
        if !self.negated && (ended || (passive && says("replaced"))) {
            let role = if passive { Role::Subject } else { Role::Object };
            self.dropped.extend(self.terms.iter().filter(|term| term.role == role).map(|term| term.stem));
            self.terms
                .retain(|term| term.role != role && !matches!(term.role, Role::Verb | Role::Complement));
            (self.changed, self.past) = (true, false);
        } else if self.verb == Some(Verb::Changing) && self.past {
            self.terms.retain(|term| term.role != Role::Verb);
            (self.changed, self.past) = (true, false);
        } else if self.negated && self.changed && self.verb == Some(Verb::Choosing) {
            self.dropped.extend(self.terms.iter().filter(|term| term.role == Role::Object).map(|t| t.stem));
        }
        self
    }
}

/// The term that `tokens` start with, and how many tokens it takes.
fn term(tokens: &[Token], role: Role, lexicon: &mut Lexicon) -> (Term, usize) {
    let first = &tokens[0];
    let Class::Number(value) = first.entry.class else {
        let named = first.code || (first.capitalised && !first.opens);
        let form = if named { Form::Name } else { Form::Word };
        return (Term { stem: first.entry.stem, role, form, rivals: first.entry.rivals }, 1);
    };
    let unit = tokens.get(1).and_then(|next| next.entry.unit);
    let amount = match unit {
        Some((dimension, size)) => format!("{:.3} {dimension:?}", value * size),
        None if first.word.starts_with(char::is_alphabetic) && value.is_finite() => value.to_string(),
        None => first.word.clone(),
    };
    let form = Form::Amount(unit.map(|(dimension, _)| dimension));
    (Term { stem: lexicon.entry(&amount).stem, role, form, rivals: None }, 1 + usize::from(unit.is_some()))
}
