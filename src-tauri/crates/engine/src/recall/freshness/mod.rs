//! Which lines of a note the agent should not trust, and why.
//!
//! What the repository proves is stale until the user dismisses it or it is mended. A contradiction is only
//! somebody's judgement, so until the user approves it each note is merely told of the other.

mod decay;
mod dispute;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use helix_bg_core::finding::{Finding, Kind, Status};
use helix_bg_core::note::NoteId;
use helix_bg_text::marks::{MarkKind, marks};
use serde::{Deserialize, Serialize};

pub use self::decay::{Removal, removals};
pub use self::dispute::claim;
use super::card::Card;
use super::quote::quoted;
use super::statement::{is_heading, naming, statements};

const LONGEST_CLAIM: usize = 140;
/// Enough of a statement to find it in the passage.
const LONGEST_STATEMENT: usize = 48;
/// The approval's own write dates the note too, and helix keeps time by the minute.
const APPROVAL_SECONDS: i64 = 120;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Warning {
    pub reason: Doubt,
    /// One line, with the new name or what the other note says.
    pub message: String,
    /// `None` if only the note's own first line says so.
    pub finding: Option<String>,
    /// The note that contradicts it.
    pub other: Option<NoteId>,
    /// That note is the newer of the two.
    pub other_is_newer: bool,
    /// The sentence or line that it is about. `None` is the whole note.
    pub statement: Option<String>,
    /// Where that is in a Markdown file.
    pub line: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Doubt {
    /// It cites code that has changed.
    Stale,
    /// The user has agreed that another note overrules it.
    Superseded,
    /// It is either side of a contradiction that the user has not settled.
    Disputed,
}

/// The warnings that `findings` give, by note. `look_up` gives a note as it is now, unless it is gone.
pub fn warnings<'a>(
    findings: impl IntoIterator<Item = &'a Finding>,
    look_up: impl Fn(&str) -> Option<Card>,
) -> BTreeMap<NoteId, Vec<Warning>> {
    let mut warnings: BTreeMap<NoteId, Vec<Warning>> = BTreeMap::new();
    for finding in findings.into_iter().filter(|finding| bears_on_trust(finding)) {
        let cards: Vec<Card> = finding.notes.iter().filter_map(|note| look_up(&note.id)).collect();
        let references = finding.references();
        for (position, card) in cards.iter().enumerate() {
            let found = match finding.kind {
                Kind::Decay => decay::warnings(finding, &references, card),
                _ => Vec::from_iter(dispute::warning(finding, &cards, position)),
            };
            if !found.is_empty() {
                warnings.entry(card.id.clone()).or_default().extend(found);
            }
        }
    }
    warnings.values_mut().for_each(|list| list.sort_by_key(|warning| !warning.is_certain()));
    warnings
}

pub fn bears_on_trust(finding: &Finding) -> bool {
    matches!(finding.kind, Kind::Decay | Kind::Contradiction) && finding.status != Status::Dismissed
}

/// Adds the warnings that a note carries in its own first lines, which outlive any finding.
pub fn with_own_marks(card: &Card, mut warnings: Vec<Warning>) -> Vec<Warning> {
    let text = &card.text;
    for mark in marks(text) {
        let (line, all) = (&text[mark.line.clone()], statements(text));
        let (reason, mut about): (Doubt, Vec<&str>) = match mark.kind {
            MarkKind::Outdated => {
                let names = line.split('`').skip(1).step_by(2);
                (Doubt::Stale, names.flat_map(|name| naming(&all, name, None)).collect())
            }
            MarkKind::Superseded if mark.part.is_none() => (Doubt::Superseded, Vec::new()),
            MarkKind::Superseded => {
                (Doubt::Superseded, all.iter().copied().filter(|one| mark.covers(text, one)).collect())
            }
        };
        if mark.part.is_some() && about.is_empty() {
            continue;
        }
        about.dedup();
        let warning = Warning::new(reason, format!("its first line says {}", quoted(line, LONGEST_CLAIM)));
        for new in warning.at_each(card, &about) {
            let says_it = |old: &Warning| old.is_certain() && old.statement == new.statement;
            if !warnings.iter().any(says_it) {
                warnings.insert(0, new);
            }
        }
    }
    warnings
}

/// Whether the statement that `weigh` likes best still holds. One stale line hides no other.
pub fn still_answers(card: &Card, warnings: &[Warning], weigh: impl Fn(&str) -> f32) -> bool {
    let certain = warnings.iter().filter(|warning| warning.is_certain());
    let Some(stale) = certain.map(|warning| warning.statement.as_deref()).collect::<Option<Vec<&str>>>()
    else {
        return false;
    };
    let Some(best_stale) = stale.iter().map(|text| weigh(text)).reduce(f32::max) else { return true };
    let is_sound = |text: &&str| {
        !is_heading(&card.text, text)
            && !stale.iter().any(|stale| stale.contains(text) || text.contains(stale))
    };
    statements(&card.text).into_iter().filter(is_sound).any(|text| weigh(text) >= best_stale)
}

/// Whether a note was revised after the user's decision, and so is no longer what the finding judged.
fn is_rewritten(card: &Card, finding: &Finding) -> bool {
    card.written.zip(finding.decided).is_some_and(|(written, at)| written > at.as_second() + APPROVAL_SECONDS)
}

impl Warning {
    /// Whether the repository or the user has settled it.
    pub(super) fn is_certain(&self) -> bool {
        self.reason != Doubt::Disputed
    }

    fn new(reason: Doubt, message: String) -> Self {
        Self {
            reason,
            message,
            finding: None,
            other: None,
            other_is_newer: false,
            statement: None,
            line: None,
        }
    }

    fn raised(reason: Doubt, message: String, finding: &Finding) -> Self {
        Self { finding: Some(finding.id.clone()), ..Self::new(reason, message) }
    }

    /// `statement` is a slice of the card's text. The note's title, or all that it says, is the whole note.
    fn at(self, card: &Card, statement: Option<&str>) -> Self {
        let Some(statement) = statement else { return self };
        let before = &card.text[..helix_bg_text::words::offset(&card.text, statement)];
        let is_title = !before.contains('\n') && is_heading(&card.text, statement);
        let is_whole = is_title || statement == card.text.trim();
        let line = card.line.map(|first| first + before.matches('\n').count() as u32);
        Self { statement: (!is_whole).then(|| statement.to_owned()), line, ..self }
    }

    /// With no statement, it is about the whole note.
    fn at_each(self, card: &Card, statements: &[&str]) -> Vec<Self> {
        match statements {
            [] => vec![self],
            _ => statements.iter().map(|statement| self.clone().at(card, Some(statement))).collect(),
        }
    }
}

impl std::fmt::Display for Warning {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self.reason {
            Doubt::Stale => "Warning, stale",
            Doubt::Superseded => "Warning, superseded",
            Doubt::Disputed => "Disputed",
        })?;
        if let Some(statement) = &self.statement {
            let line = self.line.map(|line| format!("line {line}, ")).unwrap_or_default();
            write!(f, " at {line}{}", quoted(statement, LONGEST_STATEMENT))?;
        }
        write!(f, ": {}.", self.message)
    }
}
