//! Stored findings as the user sees them: with their confidence, best first.

use std::collections::HashMap;

use anyhow::{Result, ensure};
use helix_bg_core::config::Config;
use helix_bg_core::finding::{Draft, Finding, Kind, Status, WordedBy};
use helix_bg_core::secrets::mask;
use jiff::Timestamp;

use crate::choice;
use crate::store::{Store, Stored, Wording};
use crate::views::Acceptance;

/// A detector's measured precision counts for as much as this many of the user's own decisions, so two
/// dismissals take the most precise kind below the default bar for notifications.
const PRIOR_DECISIONS: f64 = 6.0;
/// The inbox opens on this many findings, with at most `MOST_OF_A_KIND` of one kind while others wait.
const FIRST_PAGE: usize = 10;
const MOST_OF_A_KIND: usize = 3;
/// Variety is no reason to put a doubtful finding before a sure one.
const WORTH_PROMOTING: f64 = 0.7;

pub fn findings(store: &Store, config: &Config, status: Option<Status>) -> Result<Vec<Finding>> {
    let undecided = matches!(status, Some(Status::Pending | Status::Snoozed));
    let mut stored = if undecided { store.undecided_findings()? } else { store.all_findings()? };
    let (acceptance, now) = (store.acceptance()?, Timestamp::now());
    // What the user has set aside stays where they put it.
    if status != Some(Status::Snoozed) {
        stored.retain(|finding| !(finding.is_undecided() && is_muted(&finding.draft, config)));
    }
    stored.sort_by_key(|finding| (finding.rank, finding.draft.kind));
    let mut findings: Vec<Finding> =
        stored.into_iter().filter_map(|stored| view(stored, &acceptance, now)).collect();
    findings.retain(|finding| status.is_none_or(|status| finding.status == status));
    findings.sort_by(|a, b| b.confidence.total_cmp(&a.confidence));
    Ok(findings)
}

pub fn reword(store: &Store, id: &str, text: &str, by: WordedBy) -> Result<()> {
    let text = mask(text).into_owned();
    store.update_finding(id, |finding| {
        ensure_undecided(finding)?;
        choice::reword(&mut finding.draft.clone(), &text)?;
        finding.wording = Some(Wording { text, by });
        Ok(())
    })
}

/// The chance that this user accepts a draft.
pub fn confidence(draft: &Draft, acceptance: &[Acceptance]) -> f64 {
    let decisions = acceptance.iter().find(|row| row.kind == draft.kind);
    let (approved, dismissed) =
        decisions.map_or((0.0, 0.0), |row| (f64::from(row.approved), f64::from(row.dismissed)));
    let estimate =
        (f64::from(draft.precision) * PRIOR_DECISIONS + approved) / (PRIOR_DECISIONS + approved + dismissed);
    (estimate * 1000.0).round() / 1000.0
}

pub fn ensure_undecided(finding: &Stored) -> Result<()> {
    let id = &finding.id;
    ensure!(finding.status.is_some(), withdrawn(id));
    ensure!(
        finding.status != Some(Status::Approved),
        "{id} is already approved; `helix-bg undo {id}` takes that back"
    );
    ensure!(
        finding.status != Some(Status::Dismissed),
        "{id} is dismissed; `helix-bg undo {id}` brings it back"
    );
    Ok(())
}

pub fn withdrawn(id: &str) -> anyhow::Error {
    anyhow::anyhow!("{id} no longer applies: the notes or the code have changed")
}

pub fn is_muted(draft: &Draft, config: &Config) -> bool {
    config.mutes(draft.kind, draft.project.as_deref())
}

pub fn view(stored: Stored, acceptance: &[Acceptance], now: Timestamp) -> Option<Finding> {
    let (draft, snoozed_until) = (stored.worded(), stored.snoozed_until.filter(|&until| until > now));
    Some(Finding {
        id: stored.id,
        kind: draft.kind,
        status: match stored.status? {
            Status::Snoozed if snoozed_until.is_none() => Status::Pending,
            status => status,
        },
        confidence: confidence(&draft, acceptance),
        actions: draft.actions.iter().map(|action| choice::view(&draft, action)).collect(),
        title: draft.title,
        summary: draft.summary,
        project: draft.project,
        notes: stored.notes,
        marks: draft.marks,
        evidence: draft.evidence,
        detail: draft.detail,
        raised: stored.raised,
        decided: stored.decided,
        snoozed_until,
        reopened: stored.reopened,
        worded_by: stored.wording.map(|wording| wording.by),
        urgent: draft.urgent,
        bulk: draft.bulk,
    })
}

pub fn mixed(best_first: Vec<Finding>) -> Vec<Finding> {
    let mut shown: HashMap<Kind, usize> = HashMap::new();
    let (mut first, rest): (Vec<_>, Vec<_>) = best_first.into_iter().partition(|finding| {
        let room = shown.values().sum::<usize>() < FIRST_PAGE && finding.confidence >= WORTH_PROMOTING;
        let of_kind = shown.entry(finding.kind).or_default();
        let promoted = room && *of_kind < MOST_OF_A_KIND;
        *of_kind += usize::from(promoted);
        promoted
    });
    first.extend(rest);
    first
}
