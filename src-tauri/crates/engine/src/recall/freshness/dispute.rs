//! The warnings that two notes give by disagreeing.

use helix_bg_core::finding::{Finding, Status};
use helix_bg_text::marks::{MarkKind, marks};

use super::{Doubt, LONGEST_CLAIM, Warning, is_rewritten};
use crate::recall::card::Card;
use crate::recall::quote::quoted;

/// `cards` are the cited notes that still exist, oldest first.
pub fn warning(finding: &Finding, cards: &[Card], position: usize) -> Option<Warning> {
    let card = &cards[position];
    let is_marked = |card: &Card| {
        let mut marks = marks(&card.text).into_iter().filter(|mark| mark.kind == MarkKind::Superseded);
        marks.any(|mark| claim(finding, card).is_some_and(|claim| mark.covers(&card.text, claim)))
    };
    let has_yielded = |card: &Card| claim(finding, card).is_none() || is_marked(card);
    let (reason, other) = if finding.status == Status::Approved {
        // The user may have kept the older note, by marking the newer one or by mending it.
        let winner =
            cards.iter().rposition(|card| !has_yielded(card)).filter(|&winner| winner != position)?;
        let is_cleared = cards.iter().any(has_yielded) || is_rewritten(card, finding);
        (Doubt::Superseded, (is_marked(card) || !is_cleared).then_some(winner)?)
    } else {
        let newest = cards.len() - 1;
        (Doubt::Disputed, if position < newest { newest } else { newest.checked_sub(1)? })
    };
    let (other_is_newer, other) = (other > position, &cards[other]);
    let lead = match (reason, other_is_newer) {
        (Doubt::Disputed, true) => "another note disagrees: the newer",
        (Doubt::Disputed, false) => "this note is newer, and another disagrees: the older",
        (_, true) => "the newer",
        (_, false) => "the older",
    };
    let message =
        format!("{lead} note [{}] says {}", other.id, quoted(claim(finding, other)?, LONGEST_CLAIM));
    let warning = Warning {
        other: Some(other.id.clone()),
        other_is_newer,
        ..Warning::raised(reason, message, finding)
    };
    Some(warning.at(card, Some(claim(finding, card)?)))
}

/// The sentence of a note that a finding is about, unless the note has lost it. A mark may quote it too.
pub fn claim<'a>(finding: &Finding, card: &'a Card) -> Option<&'a str> {
    let body = &card.text[marks(&card.text).last().map_or(0, |mark| mark.line.end)..];
    let Some(mark) = finding.marks.iter().find(|mark| mark.note == card.id) else { return Some(body.trim()) };
    body.find(&mark.text).map(|at| &body[at..at + mark.text.len()])
}
