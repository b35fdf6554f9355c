//! Decides whether the model's text says only what the cited notes say.
//!
//! A name need not look like one (`redis`, `make`), so every word must come from the notes or from a short
//! list of plain English. A good sentence is sometimes lost to that, and the plain wording then stands.

use std::sync::LazyLock;

use helix_bg_core::note::NoteView;
use helix_bg_text::lexicon::{figures, is_negation, is_stop_word};
use helix_bg_text::sentences;
use helix_bg_text::words::{Piece, pieces, stem, terms, words};
use rustc_hash::FxHashSet;

/// Longer, and the agent would not see its end in a search result's two lines.
const LONGEST_CHARS: usize = 240;
const FEWEST_TERMS: usize = 3;
const LONGEST_NAME_WORDS: usize = 3;

/// Words that join facts together and name nothing.
const PLAIN_ENGLISH: &str = "across add again against always apply approach based become between call change \
    check choose common consistent correct cover depend different done during either ensure first follow give \
    handle help however important include instead keep later learn let make mean method need new now often \
    old own per practice prefer problem project provide put rather rely remain require rule run same set \
    solve stay step still store take thing together try unless use via way well whenever whereas whether \
    within work write";

/// Why a text is not used. It holds no text, so it may be logged.
#[derive(Debug, PartialEq, Eq)]
pub enum Rejection {
    /// Unfinished, too long or short, or more than one line of prose.
    Malformed,
    Repetitive,
    /// It holds a number, name, path or other word that the notes do not.
    Invented,
    /// Too little of it is in the notes, or it is in too few of them.
    Ungrounded,
    /// It turns a note's claim round, or moves a number to something else.
    Distorted,
}

/// What some notes say.
pub struct Ground {
    /// Each note's terms.
    notes: Vec<FxHashSet<String>>,
    /// The terms of their topics.
    topics: FxHashSet<String>,
    clauses: Vec<Clause>,
}

struct Clause {
    terms: FxHashSet<String>,
    /// As written, in lower case.
    tokens: FxHashSet<String>,
    negated: bool,
}

impl Ground {
    pub fn of<'a>(notes: impl IntoIterator<Item = &'a NoteView>) -> Self {
        let notes: Vec<&NoteView> = notes.into_iter().collect();
        Self {
            notes: notes.iter().map(|note| terms(&note.text).into_iter().collect()).collect(),
            topics: notes.iter().flat_map(|note| terms(&note.topic)).collect(),
            clauses: notes.iter().flat_map(|note| clauses(&note.text)).map(Clause::of).collect(),
        }
    }

    /// A name of which every word is in at least half of the notes, and which says more than their topics.
    pub fn name<'a>(&self, name: &'a str) -> Result<&'a str, Rejection> {
        let (all, terms) = (words(name).count(), terms(name));
        let plain = name.chars().all(|c| c.is_alphanumeric() || " -".contains(c));
        require(plain && all <= LONGEST_NAME_WORDS && !terms.is_empty(), Rejection::Malformed)?;
        require(!is_repetitive(name, 1), Rejection::Repetitive)?;
        require(terms.iter().all(|term| self.holders(term) > 0), Rejection::Invented)?;
        let shared = terms.iter().all(|term| 2 * self.holders(term) >= self.notes.len());
        let telling = terms.iter().any(|term| !self.topics.contains(term) && !is_plain(term));
        require(shared && telling && terms.len() >= all, Rejection::Ungrounded).map(|()| name)
    }

    /// A sentence that holds for most of the notes, and is mostly about what they have in common.
    pub fn practice(&self, text: &str) -> Result<String, Rejection> {
        let sentence = self.sentence(text, (self.notes.len() / 2 + 1).max(2))?;
        let terms = telling_terms(text);
        let shared = terms.iter().filter(|term| self.holders(term) >= 2).count();
        require(2 * shared > terms.len(), Rejection::Ungrounded).map(|()| sentence)
    }

    /// A sentence that draws on several notes, but on only one in each clause, so it joins no two facts.
    pub fn summary(&self, text: &str) -> Result<String, Rejection> {
        let sentence = self.sentence(text, 2)?;
        require(clauses(text).all(|clause| self.is_in_one_note(clause)), Rejection::Distorted)
            .map(|()| sentence)
    }

    /// The sentence with its full stop, if it draws on at least `fewest_notes` notes and on nothing else.
    pub fn sentence(&self, text: &str, fewest_notes: usize) -> Result<String, Rejection> {
        let (text, terms) = (text.trim_matches(' '), terms(text));
        require(is_prose(text) && terms.len() >= FEWEST_TERMS, Rejection::Malformed)?;
        require(!is_repetitive(text, 3), Rejection::Repetitive)?;

        let in_notes = |term: &&String| self.notes.iter().any(|note| note.contains(*term));
        let known = |term: &String| in_notes(&term) || self.topics.contains(term) || is_plain(term);
        let quoted =
            |token: &str| self.clauses.iter().any(|clause| clause.tokens.contains(&token.to_lowercase()));
        let exact =
            tokens(text).enumerate().filter(|&(at, token)| is_exact(token) || (at > 0 && is_capital(token)));
        let named = |token: &str| quoted(token) || self.topics.contains(&token.to_lowercase());
        require(
            terms.iter().all(known) && exact.into_iter().all(|(_, token)| named(token)),
            Rejection::Invented,
        )?;

        let telling = telling_terms(text);
        let drawn_on =
            self.notes.iter().filter(|note| telling.iter().filter(|term| note.contains(*term)).count() >= 2);
        let mostly_theirs = 3 * terms.iter().filter(in_notes).count() >= 2 * terms.len();
        require(mostly_theirs && drawn_on.count() >= fewest_notes, Rejection::Ungrounded)?;

        let faithful = |clause: &str| self.agrees(&Clause::of(clause)) && self.keeps_numbers(clause);
        require(clauses(text).all(faithful), Rejection::Distorted)?;
        Ok(format!("{}.", text.trim_end_matches(['.', ',', ';', ':', '!'])))
    }

    /// Whether it is negated just as the closest of the notes' clauses is.
    fn agrees(&self, claim: &Clause) -> bool {
        let shared =
            |clause: &&Clause| claim.terms.iter().filter(|term| clause.terms.contains(*term)).count();
        let most = self.clauses.iter().map(|clause| shared(&clause)).max().unwrap_or(0);
        let mut closest = self.clauses.iter().filter(|clause| shared(clause) == most);
        if most == 0 { !claim.negated } else { closest.any(|clause| clause.negated == claim.negated) }
    }

    /// Whether one note says all that the clause says around each of its numbers.
    fn keeps_numbers(&self, clause: &str) -> bool {
        let all: Vec<&str> = tokens(clause).collect();
        all.iter().enumerate().filter(|(_, token)| is_number(token)).all(|(at, number)| {
            let beside = terms(&all[at.saturating_sub(1)..all.len().min(at + 2)].join(" "));
            let with_it =
                |source: &Clause| beside.iter().all(|term| is_plain(term) || source.terms.contains(term));
            let number = number.to_lowercase();
            self.clauses.iter().any(|source| source.tokens.contains(&number) && with_it(source))
                && self.is_in_one_note(clause)
        })
    }

    fn is_in_one_note(&self, clause: &str) -> bool {
        let terms = telling_terms(clause);
        self.notes
            .iter()
            .any(|note| terms.iter().all(|term| note.contains(term) || self.topics.contains(term)))
    }

    fn holders(&self, term: &str) -> usize {
        self.notes.iter().filter(|note| note.contains(term)).count()
    }
}

impl Clause {
    fn of(text: &str) -> Self {
        Self {
            terms: terms(text).into_iter().filter(|term| !is_negation(term)).collect(),
            tokens: tokens(text).map(str::to_lowercase).collect(),
            negated: tokens(text).any(|token| is_negation(&token.to_lowercase())),
        }
    }
}

fn telling_terms(text: &str) -> FxHashSet<String> {
    terms(text).into_iter().filter(|term| !is_plain(term)).collect()
}

fn require(holds: bool, otherwise: Rejection) -> Result<(), Rejection> {
    holds.then_some(()).ok_or(otherwise)
}

/// A line of code is a clause too.
fn clauses(text: &str) -> impl Iterator<Item = &str> {
    let prose = sentences::sentences(text).into_iter().flat_map(|range| sentences::clauses(&text[range]));
    prose.chain(sentences::code(text, false).into_iter().flat_map(|range| text[range].lines()))
}

/// Words such as `src/a.rs`, `--force` and `1.5`, and the signs that are no punctuation of prose.
fn tokens(text: &str) -> impl Iterator<Item = &str> {
    text.split('`').flat_map(|part| {
        pieces(part).filter_map(move |(at, piece)| match piece {
            Piece::Word(word) | Piece::Code(word) => Some(word.trim_end_matches("'s").trim_end_matches("’s")),
            Piece::Sign(sign) => "=%&|/+$#~".contains(sign).then(|| &part[at..=at]),
        })
    })
}

/// A number, path, flag or identifier: something that its parts do not vouch for.
fn is_exact(token: &str) -> bool {
    is_number(token)
        || token.starts_with('-')
        || token.chars().any(|c| !c.is_alphabetic() && !"-'’".contains(c))
        || token.chars().skip(1).any(char::is_uppercase)
}

fn is_capital(token: &str) -> bool {
    token.starts_with(char::is_uppercase) && !is_stop_word(&token.to_lowercase())
}

fn is_number(token: &str) -> bool {
    token.contains(char::is_numeric) || figures(&token.to_lowercase()).is_some()
}

fn is_plain(term: &str) -> bool {
    static STEMS: LazyLock<FxHashSet<String>> =
        LazyLock::new(|| PLAIN_ENGLISH.split(' ').chain(["don", "doesn"]).map(stem).collect());
    STEMS.contains(term) || is_negation(term)
}

/// One line that can be nothing but a sentence, in helix's log or in Markdown, where `@` imports a file.
fn is_prose(text: &str) -> bool {
    let allowed = |c: char| c.is_alphanumeric() || " .,;:!'’\"“”`()-_/+=%$#&*~|".contains(c);
    text.chars().count() <= LONGEST_CHARS
        && text.starts_with(|c: char| c.is_alphanumeric() || c == '`')
        && text.chars().all(allowed)
        && text.matches('`').count().is_multiple_of(2)
}

/// Whether a run of `length` words occurs twice, as when a small model is stuck.
fn is_repetitive(text: &str, length: usize) -> bool {
    let stems: Vec<String> = words(text).map(|(_, word)| stem(word)).collect();
    let mut seen = FxHashSet::default();
    !stems.windows(length).all(|run| seen.insert(run))
}

#[cfg(test)]
mod tests {
    use super::Rejection::*;
    use super::*;
    use crate::fixture::World;

    fn ground() -> Ground {
        let world = World::new(
            "ferry/db  2026-03-01  Migrations in `db/migrate` run inside a transaction, with a timeout of 30 seconds.
             ferry/db  2026-03-02  Never edit migrations after release. Backups in `ops/backup` are kept 14 days.
             mill/store  2026-03-03  Postgres migrations are wrapped in a transaction by `apply_all`.",
        );
        Ground::of(&world.notes.iter().map(|note| note.view()).collect::<Vec<_>>())
    }

    #[test]
    fn rewordings_of_the_notes_pass() {
        for text in [
            "Always wrap migrations in a transaction.",
            "Wrap Postgres migrations in a transaction, and don't edit them after a release.",
            "Migrations in db/migrate use a timeout of 30 seconds.",
            "In mill, `apply_all` wraps each migration in a transaction.",
        ] {
            assert_eq!(ground().sentence(text, 1).as_deref(), Ok(text));
        }
    }

    #[test]
    fn what_the_notes_do_not_say_is_rejected() {
        for (text, reason) in [
            ("Migrations run with a timeout of 60 seconds.", Invented),
            ("Migrations run with a timeout of 3 seconds.", Invented),
            ("Migrations run with a timeout of 30.14 seconds.", Invented),
            ("Migrations are wrapped in a transaction once.", Invented),
            ("Migrations in `db/backup` run inside a transaction.", Invented),
            ("Migrations in /db/migrate run inside a transaction.", Invented),
            ("Migrations run inside a transaction with --release.", Invented),
            ("Migrations are wrapped in a transaction by wrapMigrations.", Invented),
            ("Migrations are wrapped in a transaction by Make.", Invented),
            ("Flyway wraps migrations in a transaction.", Invented),
            ("Migrations are wrapped in a transaction by flyway.", Invented),
            ("Always use the same approach to keep migrations consistent.", Ungrounded),
            ("Never wrap migrations in a transaction.", Distorted),
            ("Edit migrations after release.", Distorted),
            ("Backups are kept 30 days.", Distorted),
            ("Postgres migrations are kept 14 days.", Distorted),
            ("Wrap the migrations, wrap the migrations, wrap the migrations.", Repetitive),
            ("# Wrap migrations in a transaction.", Malformed),
            ("Wrap migrations in a transaction @db/migrate.", Malformed),
            ("Migrations.", Malformed),
        ] {
            assert_eq!(ground().sentence(text, 1), Err(reason), "{text}");
        }
    }

    #[test]
    fn a_practice_is_more_than_one_note_repeated() {
        assert!(ground().practice("Always run migrations in a transaction.").is_ok());
        let copy = "Migrations run inside a transaction, with a timeout of 30 seconds.";
        assert_eq!(ground().practice(copy), Err(Ungrounded));
    }

    #[test]
    fn a_summary_does_not_cross_two_facts() {
        assert!(
            ground().summary("Migrations run inside a transaction, and backups are kept 14 days.").is_ok()
        );
        let crossed = "Migrations run inside a transaction, and backups are wrapped in Postgres.";
        assert_eq!(ground().summary(crossed), Err(Distorted));
    }

    #[test]
    fn a_name_is_what_the_notes_share() {
        assert!(ground().name("migration transactions").is_ok());
        assert_eq!(ground().name("schema changes"), Err(Invented));
        assert_eq!(ground().name("backups"), Err(Ungrounded));
        assert_eq!(ground().name("the migrations"), Err(Ungrounded));
        assert_eq!(ground().name("migration migrations"), Err(Repetitive));
    }
}
