//! Which notes the agent should not trust, and why.
//!
//! A pending or snoozed finding warns of every note that it cites, and an undone one is pending again. A
//! dismissed one warns of none. An approved one warns only of what the approval left unmended.

use std::collections::BTreeMap;

use helix_bg_code::reference::OUTDATED;
use helix_bg_core::finding::detail::{ChangeKind, Reference};
use helix_bg_core::finding::{Finding, Kind, Status};
use helix_bg_core::note::NoteId;
use helix_bg_insight::detect::SUPERSEDED;
use serde::{Deserialize, Serialize};

use super::card::Card;
use super::quote::{inline, quoted};

const LONGEST_NAME: usize = 80;
const LONGEST_CLAIM: usize = 140;
const REFERENCES_SHOWN: usize = 3;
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
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Doubt {
    /// It cites code that has changed.
    Stale,
    Superseded,
    /// It is the newer side of a contradiction that the user has not settled. It is probably right.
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
        for (position, card) in cards.iter().enumerate() {
            let warning = match finding.kind {
                Kind::Decay => decay(finding, card),
                _ => contradiction(finding, &cards, position),
            };
            if let Some(warning) = warning {
                warnings.entry(card.id.clone()).or_default().push(warning);
            }
        }
    }
    warnings.values_mut().for_each(|list| list.sort_by_key(|warning| warning.reason == Doubt::Disputed));
    warnings
}

pub fn bears_on_trust(finding: &Finding) -> bool {
    matches!(finding.kind, Kind::Decay | Kind::Contradiction) && finding.status != Status::Dismissed
}

/// Adds the warning that a note carries in its own first line, which outlives any finding.
pub fn with_own_mark(card: &Card, mut warnings: Vec<Warning>) -> Vec<Warning> {
    if let Some((reason, line)) = mark(&card.text).filter(|_| is_trusted(&warnings)) {
        let message = format!("its first line says {}", quoted(line, LONGEST_CLAIM));
        warnings.insert(0, Warning { reason, message, finding: None, other: None });
    }
    warnings
}

pub fn is_trusted(warnings: &[Warning]) -> bool {
    warnings.iter().all(|warning| warning.reason == Doubt::Disputed)
}

/// In Markdown, the mark follows the note's heading or bullet.
fn mark(text: &str) -> Option<(Doubt, &str)> {
    let mut lines = text.lines().filter(|line| !line.trim().is_empty());
    let first = lines.next()?;
    [Some(first), lines.next().filter(|_| first.starts_with('#'))].into_iter().flatten().find_map(|line| {
        let line = line.trim_start_matches(|c: char| !c.is_alphabetic());
        let marks = [(SUPERSEDED, Doubt::Superseded), (OUTDATED, Doubt::Stale)];
        let is_marked =
            |word: &str| line.strip_prefix(word).is_some_and(|rest| !rest.starts_with(is_word_part));
        marks.into_iter().find(|(word, _)| is_marked(word)).map(|(_, reason)| (reason, line))
    })
}

fn decay(finding: &Finding, card: &Card) -> Option<Warning> {
    let is_approved = finding.status == Status::Approved;
    let concerns_it =
        |reference: &&Reference| reference.notes.is_empty() || reference.notes.contains(&card.id);
    let is_unmended = |reference: &&Reference| {
        let (name, now) = (&reference.name, reference.now.as_deref());
        match reference.change {
            ChangeKind::Signature if is_rewritten(card, finding) => false,
            ChangeKind::Signature => mentions(&card.text, name, None),
            _ => card.cites.iter().chain([&card.text]).any(|text| mentions(text, name, now)),
        }
    };
    let references = finding.references();
    let changes: Vec<String> = references
        .iter()
        .filter(concerns_it)
        .filter(|r| !is_approved || is_unmended(r))
        .map(describe)
        .collect();
    let message = match changes.len() {
        0 if is_approved => return None,
        0 => inline(&finding.title, LONGEST_CLAIM),
        n if n > REFERENCES_SHOWN => {
            format!("{}; and {} more", changes[..REFERENCES_SHOWN].join("; "), n - REFERENCES_SHOWN)
        }
        _ => changes.join("; "),
    };
    Some(Warning { reason: Doubt::Stale, message, finding: Some(finding.id.clone()), other: None })
}

/// Whether a note was revised after the user's decision, and so is no longer what the finding judged.
fn is_rewritten(card: &Card, finding: &Finding) -> bool {
    card.written.zip(finding.decided).is_some_and(|(written, at)| written > at.as_second() + APPROVAL_SECONDS)
}

fn describe(reference: &Reference) -> String {
    let field = |text: &str| inline(text, LONGEST_NAME).replace('`', "'");
    let change = match (reference.change, reference.now.as_deref().map(field)) {
        (ChangeKind::Moved, Some(now)) => format!("has moved to `{now}`"),
        (ChangeKind::Signature, None) => "has other parameters now".to_owned(),
        (ChangeKind::Version, Some(now)) => format!("is now at {now}"),
        (ChangeKind::Missing, _) => "does not exist".to_owned(),
        (ChangeKind::Removed, _) | (_, None) => "has been removed".to_owned(),
        (_, Some(now)) => format!("is now `{now}`"),
    };
    format!("`{}` {change} (commit {:.7})", field(&reference.name), field(&reference.commit))
}

/// Whether `name` stands in `text` as a whole, and not merely inside the name that replaced it.
fn mentions(text: &str, name: &str, now: Option<&str>) -> bool {
    let text =
        now.filter(|now| now.contains(name)).map_or_else(|| text.to_owned(), |now| text.replace(now, " "));
    text.match_indices(name).any(|(at, _)| {
        !text[..at].ends_with(is_word_part) && !text[at + name.len()..].starts_with(is_word_part)
    })
}

fn is_word_part(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// `cards` are the cited notes that still exist, oldest first.
fn contradiction(finding: &Finding, cards: &[Card], position: usize) -> Option<Warning> {
    let is_marked = |card: &Card| mark(&card.text).is_some_and(|(reason, _)| reason == Doubt::Superseded);
    let is_approved = finding.status == Status::Approved;
    // The user may have kept the older note, by marking the newer one or by retiring it.
    let winner = cards.iter().rposition(|card| !is_approved || !is_marked(card))?;
    let (reason, other, age) = if position != winner {
        let is_cleared = cards.iter().any(is_marked) || is_rewritten(&cards[position], finding);
        if is_approved && is_cleared && !is_marked(&cards[position]) {
            return None;
        }
        (Doubt::Superseded, &cards[winner], if winner > position { "newer" } else { "older" })
    } else if is_approved {
        return None;
    } else {
        (Doubt::Disputed, cards[..position].last()?, "older")
    };
    let message =
        format!("the {age} note [{}] says {}", other.id, quoted(claim(finding, other), LONGEST_CLAIM));
    Some(Warning { reason, message, finding: Some(finding.id.clone()), other: Some(other.id.clone()) })
}

/// The sentence of a note that a finding is about.
pub fn claim<'a>(finding: &'a Finding, card: &'a Card) -> &'a str {
    finding.marks.iter().find(|mark| mark.note == card.id).map_or(&card.text, |mark| &mark.text)
}

impl std::fmt::Display for Warning {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let label = match self.reason {
            Doubt::Stale => "Warning, stale",
            Doubt::Superseded => "Warning, superseded",
            Doubt::Disputed => "Disputed",
        };
        write!(f, "{label}: {}.", self.message)
    }
}

#[cfg(test)]
mod tests {
    use super::super::samples::{cards, contradiction, renamed};
    use super::*;

    /// Each note's warnings, as `id reason: message`.
    fn check(world: &str, finding: Finding, status: Status, expected: &[&str]) {
        let cards = cards(world);
        let look_up = |id: &str| cards.iter().find(|card| card.id == id).cloned();
        let mut found = warnings(&[Finding { status, ..finding }], look_up);
        let mut lines = Vec::new();
        for card in &cards {
            let own = with_own_mark(card, found.remove(&card.id).unwrap_or_default());
            lines.extend(own.iter().map(|warning| format!("{} {warning}", card.id)));
        }
        assert_eq!(lines, expected);
    }

    const STALE: &str = "0 Warning, stale: `open_db` is now `open_db_pool` (commit 1234567).";
    const OLD_NAME: &str = "kiln/db  2026-03-01  Call open_db once.";
    const TWO_PORTS: &str = "kiln/net  2026-03-01  The port is 80.\nkiln/net  2026-04-01  The port is 81.";

    #[test]
    fn an_open_finding_warns_and_a_dismissed_one_does_not() {
        check(OLD_NAME, renamed(OLD_NAME), Status::Pending, &[STALE]);
        check(OLD_NAME, renamed(OLD_NAME), Status::Snoozed, &[STALE]);
        check(OLD_NAME, renamed(OLD_NAME), Status::Dismissed, &[]);
    }

    #[test]
    fn an_approval_warns_only_where_the_old_name_is_left() {
        check(OLD_NAME, renamed(OLD_NAME), Status::Approved, &[STALE]);
        check("kiln/db  2026-03-01  Call open_db_pool once.", renamed(OLD_NAME), Status::Approved, &[]);
    }

    #[test]
    fn an_unsettled_contradiction_shows_each_note_the_other() {
        let expected = [
            "0 Warning, superseded: the newer note [1] says \"The port is 81.\".",
            "1 Disputed: the older note [0] says \"The port is 80.\".",
        ];
        check(TWO_PORTS, contradiction(TWO_PORTS), Status::Pending, &expected);
        check(TWO_PORTS, contradiction(TWO_PORTS), Status::Approved, &expected[..1]);
    }

    #[test]
    fn the_user_may_keep_the_older_note() {
        let marked = TWO_PORTS.replace("The port is 81", "SUPERSEDED by another⏎The port is 81");
        let expected = "1 Warning, superseded: the older note [0] says \"The port is 80.\".";
        check(&marked, contradiction(TWO_PORTS), Status::Approved, &[expected]);
        check(TWO_PORTS.lines().next().unwrap(), contradiction(TWO_PORTS), Status::Approved, &[]);
    }

    #[test]
    fn a_mark_warns_with_no_finding() {
        let world = "kiln/db  2026-03-01  ## Pool⏎**Outdated:** see the wiki⏎Call it once.
                     kiln/db  2026-03-01  Outdated rows are dropped.
                     kiln/db  2026-03-01  SUPERSEDED_DAYS is 30.";
        let expected = "0 Warning, stale: its first line says \"Outdated:** see the wiki\".";
        check(world, renamed(OLD_NAME), Status::Dismissed, &[expected]);
    }
}
