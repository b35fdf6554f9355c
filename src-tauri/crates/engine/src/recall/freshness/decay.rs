//! The warnings that changed code gives.

use helix_bg_core::finding::detail::{ChangeKind, Reference};
use helix_bg_core::finding::{Evidence, Finding, Status};

use super::{Doubt, Warning, bears_on_trust, is_rewritten};
use crate::recall::card::Card;
use crate::recall::quote::inline;
use crate::recall::statement::{is_distinctive, mentions, naming, statements};

const LONGEST_NAME: usize = 80;
const REFERENCES_SHOWN: usize = 3;

pub fn warnings(finding: &Finding, references: &[Reference], card: &Card) -> Vec<Warning> {
    let is_approved = finding.status == Status::Approved;
    let all = statements(&card.text);
    // What has changed in each statement. `None` is the whole note.
    let mut changes: Vec<(Option<&str>, Doubt, Vec<String>)> = Vec::new();
    for reference in references.iter().filter(|r| r.notes.is_empty() || r.notes.contains(&card.id)) {
        if is_approved && reference.change == ChangeKind::Signature && is_rewritten(card, finding) {
            continue;
        }
        // That a name cannot be found proves little: it may be another repository's, or yet to be made.
        if !is_approved && reference.change == ChangeKind::Missing && reference.now.is_none() {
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

/// Other parameters make a statement wrong only if it says how to call the function.
fn shows_arguments(statement: &str, name: &str) -> bool {
    let call = format!("{}(", name.rsplit(['.', ':']).next().unwrap_or(name));
    statement.split(&call).skip(1).any(|rest| !rest.starts_with(')'))
}

/// A version that no commit changed comes from another instruction file, which may be the wrong one.
fn is_hearsay(reference: &Reference) -> bool {
    reference.change == ChangeKind::Version && reference.commit.is_empty()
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
