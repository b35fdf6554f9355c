//! Which lines of a note the agent should not trust, and why.
//!
//! What the repository proves is stale until the user dismisses it or it is mended. A contradiction is only
//! somebody's judgement, so until the user approves it each note is merely told of the other.

use std::collections::BTreeMap;

use helix_bg_core::finding::detail::{ChangeKind, Reference};
use helix_bg_core::finding::{Evidence, Finding, Kind, Status};
use helix_bg_core::note::NoteId;
use helix_bg_text::marks::{MarkKind, marks};
use serde::{Deserialize, Serialize};

use super::card::Card;
use super::quote::{inline, quoted};
use super::statement::{is_distinctive, is_heading, mentions, naming, statements};

const LONGEST_NAME: usize = 80;
const LONGEST_CLAIM: usize = 140;
/// Enough of a statement to find it in the passage.
const LONGEST_STATEMENT: usize = 48;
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
                Kind::Decay => decay(finding, &references, card),
                _ => Vec::from_iter(contradiction(finding, &cards, position)),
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

/// A name that a commit took out of a project. Notes from before then are about something that is gone, though
/// no finding cites a record of the past or a note that has the name only in its heading.
pub struct Removal<'a> {
    finding: &'a Finding,
    reference: Reference,
    /// In Unix seconds.
    when: i64,
}

pub fn removals(findings: &[Finding]) -> Vec<Removal<'_>> {
    let mut removals = Vec::new();
    for finding in findings.iter().filter(|finding| bears_on_trust(finding)) {
        let Evidence::Code { hunks } = &finding.evidence else { continue };
        for reference in finding.references() {
            let is_gone = reference.change == ChangeKind::Removed && is_distinctive(&reference.name);
            if let Some(hunk) = hunks.iter().find(|hunk| is_gone && hunk.commit == reference.commit) {
                removals.push(Removal { finding, reference, when: hunk.when.as_second() });
            }
        }
    }
    removals
}

impl Removal<'_> {
    /// For a note that its finding does not cite.
    pub fn warnings(&self, card: &Card) -> Vec<Warning> {
        let (name, cited) = (&self.reference.name, &self.finding.notes);
        let may_be_about_it = card.written.is_some_and(|written| written < self.when)
            && cited.iter().any(|note| note.project == card.project)
            && cited.iter().all(|note| note.id != card.id);
        let warning = || Warning::raised(Doubt::Stale, describe(&self.reference), self.finding);
        if may_be_about_it && card.heading.as_ref().is_some_and(|heading| mentions(heading, name, None)) {
            vec![warning()]
        } else if may_be_about_it && mentions(&card.text, name, None) {
            warning().at_each(card, &naming(&statements(&card.text), name, None))
        } else {
            Vec::new()
        }
    }
}

fn decay(finding: &Finding, references: &[Reference], card: &Card) -> Vec<Warning> {
    let is_approved = finding.status == Status::Approved;
    let all = statements(&card.text);
    // What has changed in each statement. `None` is the whole note.
    let mut changes: Vec<(Option<&str>, Doubt, Vec<String>)> = Vec::new();
    for reference in references.iter().filter(|r| r.notes.is_empty() || r.notes.contains(&card.id)) {
        if is_approved && reference.change == ChangeKind::Signature && is_rewritten(card, finding) {
            continue;
        }
        let (name, now) = (reference.name.as_str(), reference.now.as_deref());
        let now = now.filter(|_| reference.change != ChangeKind::Signature);
        // A note may spell only a part of the name, such as a version's number.
        let parts =
            finding.marks.iter().filter(|mark| mark.note == card.id && mentions(name, &mark.text, None));
        let spellings = [name].into_iter().chain(parts.map(|mark| mark.text.as_str()));
        let found = spellings.map(|name| naming(&all, name, now)).find(|found| !found.is_empty());
        let mut places: Vec<Option<&str>> = found.into_iter().flatten().map(Some).collect();
        if places.is_empty() && card.cites.iter().chain(&card.heading).any(|text| mentions(text, name, now)) {
            places.push(None);
        }
        if !is_approved && reference.change == ChangeKind::Signature {
            places.retain(|place| place.is_some_and(|statement| shows_arguments(statement, name)));
        }
        let reason = if is_hearsay(reference) { Doubt::Disputed } else { Doubt::Stale };
        for place in places {
            match changes.iter_mut().find(|other| (other.0, other.1) == (place, reason)) {
                Some((.., described)) => described.push(describe(reference)),
                None => changes.push((place, reason, vec![describe(reference)])),
            }
        }
    }
    let warning = |(statement, reason, mut described): (Option<&str>, Doubt, Vec<String>)| {
        if let more @ 1.. = described.len().saturating_sub(REFERENCES_SHOWN) {
            described.splice(REFERENCES_SHOWN.., [format!("and {more} more")]);
        }
        Warning::raised(reason, described.join("; "), finding).at(card, statement)
    };
    changes.into_iter().map(warning).collect()
}

/// Other parameters make a statement wrong only if it says how to call the function.
fn shows_arguments(statement: &str, name: &str) -> bool {
    let call = format!("{}(", name.rsplit(['.', ':']).next().unwrap_or(name));
    statement.split(&call).skip(1).any(|rest| !rest.starts_with(')'))
}

/// A version that no commit changed comes from another instruction file, which may be the wrong one.
fn is_hearsay(reference: &Reference) -> bool {
    reference.change == ChangeKind::Version && reference.commit.is_empty()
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
        (_, Some(now)) if is_hearsay(reference) => format!("disagrees with another note, which says `{now}`"),
        (ChangeKind::Version, Some(now)) => {
            format!("is not the version that the repository uses, which is `{now}`")
        }
        (ChangeKind::Version, None) => "is not the version that the repository uses".to_owned(),
        (ChangeKind::Missing, Some(now)) => format!("is not in the repository, but `{now}` is"),
        (ChangeKind::Missing, None) => "is not in the repository".to_owned(),
        (ChangeKind::Removed, _) | (_, None) => "has been removed".to_owned(),
        (_, Some(now)) => format!("is now `{now}`"),
    };
    let is_blamed = !reference.commit.is_empty() && reference.change != ChangeKind::Missing;
    let commit = if is_blamed { format!(" (commit {:.7})", field(&reference.commit)) } else { String::new() };
    format!("`{}` {change}{commit}", field(&reference.name))
}

/// `cards` are the cited notes that still exist, oldest first.
fn contradiction(finding: &Finding, cards: &[Card], position: usize) -> Option<Warning> {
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

#[cfg(test)]
mod tests {
    use helix_bg_core::finding::Mark;
    use helix_bg_core::finding::detail::{self, Decay};

    use super::super::samples::{cards, contradiction, decayed, renamed};
    use super::*;

    /// Each note's warnings, as `id reason: message`.
    fn check(world: &str, finding: Finding, status: Status, expected: &[&str]) {
        let cards = cards(world);
        let look_up = |id: &str| cards.iter().find(|card| card.id == id).cloned();
        let mut found = warnings(&[Finding { status, ..finding }], look_up);
        let mut lines = Vec::new();
        for card in &cards {
            let own = with_own_marks(card, found.remove(&card.id).unwrap_or_default());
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
            "0 Disputed: another note disagrees: the newer note [1] says \"The port is 81.\".",
            "1 Disputed: this note is newer, and another disagrees: the older note [0] says \"The port is 80.\".",
        ];
        check(TWO_PORTS, contradiction(TWO_PORTS), Status::Pending, &expected);
        let settled = "0 Warning, superseded: the newer note [1] says \"The port is 81.\".";
        check(TWO_PORTS, contradiction(TWO_PORTS), Status::Approved, &[settled]);
    }

    #[test]
    fn a_contradiction_ends_with_either_sentence() {
        for (old, new) in [("is 80", "is open"), ("is 81", "is open")] {
            for status in [Status::Pending, Status::Approved] {
                check(&TWO_PORTS.replace(old, new), contradiction(TWO_PORTS), status, &[]);
            }
        }
    }

    #[test]
    fn a_warning_names_each_stale_statement() {
        let world = "kiln/db  2026-03-01  Use WAL. Call open_db once.⏎```⏎open_db(path)⏎```";
        let at = |statement: &str| STALE.replace("stale:", &format!("stale at \"{statement}\":"));
        check(world, renamed(world), Status::Pending, &[&at("Call open_db once."), &at("open_db(path)")]);
    }

    #[test]
    fn a_version_is_found_by_its_number_and_a_missing_file_blames_no_commit() {
        let world =
            "kiln/db  2026-03-01  We are on SQLite v3.40.1, pinned at 3.40.1.⏎Seeds are in db/seed.sql.";
        let mut finding = decayed(world, "SQLite 3.40.1", ChangeKind::Version, Some("3.46.0"));
        finding.marks = vec![Mark { note: "0".into(), text: "3.40.1".into() }];
        let expected = "0 Warning, stale at \"We are on SQLite v3.40.1, pinned at 3.40.1.\": `SQLite 3.40.1` is not \
                        the version that the repository uses, which is `3.46.0` (commit 1234567).";
        check(world, finding.clone(), Status::Pending, &[expected]);
        let references = vec![Reference { commit: String::new(), ..finding.references().remove(0) }];
        detail::write(&mut finding.detail, &Decay { references });
        let expected = "0 Disputed at \"We are on SQLite v3.40.1, pinned at 3.40.1.\": `SQLite 3.40.1` disagrees \
                        with another note, which says `3.46.0`.";
        check(world, finding, Status::Pending, &[expected]);
        let expected =
            "0 Warning, stale at \"Seeds are in db/seed.sql.\": `db/seed.sql` is not in the repository.";
        check(world, decayed(world, "db/seed.sql", ChangeKind::Missing, None), Status::Pending, &[expected]);
    }

    #[test]
    fn other_parameters_warn_only_where_arguments_are_shown() {
        let warned = |text: &str| {
            let world = format!("kiln/db  2026-03-01  {text}");
            let finding = decayed(&world, "save_all", ChangeKind::Signature, Some("(rows, to)"));
            let card = cards(&world).remove(0);
            !decay(&finding, &finding.references(), &card).is_empty()
        };
        assert_eq!(["Call `save_all(rows)`.", "`save_all()` is atomic."].map(warned), [true, false]);
    }

    #[test]
    fn the_user_may_keep_the_older_note() {
        let marked = TWO_PORTS.replace("The port is 81", "SUPERSEDED by another⏎The port is 81");
        let expected =
            "1 Warning, superseded at \"The port is 81.\": the older note [0] says \"The port is 80.\".";
        let own = "1 Warning, superseded: its first line says \"SUPERSEDED by another\".";
        check(&marked, contradiction(TWO_PORTS), Status::Approved, &[own, expected]);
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
