//! Dismissals and the judge's answers, which travel with the notes and change none of them.

use std::collections::{BTreeMap, HashSet};

use anyhow::Result;
use helix_bg_core::config::Config;
use helix_bg_core::finding::detail::{self, Decay};
use helix_bg_core::finding::{Kind, Status};
use helix_bg_core::hash;
use helix_bg_core::phrase::shorten;
use helix_bg_core::question::{self, JudgedBy, Judgement};
use helix_bg_core::secrets::mask;
use jiff::Timestamp;

use super::bundle::is_about_notes;
use super::here::Here;
use super::machines::Machine;
use super::state::Dismissal;
use crate::store::{Rows, Store, Stored};

/// Counts what the user has dismissed or brought back here, takes `theirs` where they have counted further, and
/// returns the findings that must change for it, with their new status.
pub fn reconcile(
    counts: &mut Rows<Dismissal>,
    theirs: &[BTreeMap<String, u32>],
    findings: &[Stored],
    config: &Config,
) -> Vec<(String, Status)> {
    let mut marked: BTreeMap<(String, String), Vec<&Stored>> = BTreeMap::new();
    for finding in findings.iter().filter(|it| it.is_undecided() || is_dismissed(it)) {
        if let Some(mark) = mark(finding, config) {
            marked.entry((String::new(), mark)).or_default().push(finding);
        }
    }
    for (key, findings) in &marked {
        let is_here = findings.iter().any(|it| is_dismissed(it));
        if is_here != counts.get(key).is_some_and(|row| row.was_here) {
            let row = counts.entry(key.clone()).or_default();
            row.count = row.count.saturating_add(u32::from(is_here != (row.count % 2 == 1)));
        }
    }
    for (mark, &count) in theirs.iter().flatten() {
        let row = counts.entry((String::new(), mark.clone())).or_default();
        row.count = row.count.max(count);
    }
    let mut changes = Vec::new();
    for (key, findings) in marked {
        let Some(row) = counts.get_mut(&key) else { continue };
        row.was_here = row.count % 2 == 1;
        if row.was_here != findings.iter().any(|it| is_dismissed(it)) {
            let status = if row.was_here { Status::Dismissed } else { Status::Pending };
            changes.extend(
                findings
                    .iter()
                    .filter(|it| is_dismissed(it) != row.was_here)
                    .map(|it| (it.id.clone(), status)),
            );
        }
    }
    changes
}

fn is_dismissed(finding: &Stored) -> bool {
    finding.status == Some(Status::Dismissed)
}

/// What a finding is on any machine that has its notes. Its id and key may hold a path, or a project's name.
fn mark(Stored { draft, notes, .. }: &Stored, config: &Config) -> Option<String> {
    let mut projects = notes.iter().map(|note| &note.project).chain([&draft.project]).flatten();
    // What one machine wants of another's notes says nothing of what a third wants.
    if draft.kind == Kind::Incoming
        || draft.detail.contains_key("turns")
        || projects.any(|it| config.is_private(it))
    {
        return None;
    }
    let names = detail::read::<Decay>(&draft.detail).unwrap_or_default().references;
    let mut parts: Vec<&str> = notes.iter().map(|note| note.text.trim()).collect();
    parts.extend(draft.marks.iter().map(|mark| &*mark.text).chain(names.iter().map(|it| &*it.name)));
    parts.extend(draft.detail.get("reason").and_then(|reason| reason.as_str()));
    parts.extend(notes.is_empty().then_some(&*draft.title));
    parts.sort_unstable();
    Some(hash::hex([draft.kind.name()].into_iter().chain(parts)))
}

/// An answer quotes its notes and does not name their projects, so it travels only while they are all here and
/// none is private.
pub fn answers_to_send(store: &Store, here: &Here) -> Result<Vec<Judgement>> {
    let mut answers = store.answers()?;
    answers.retain(is_about_notes);
    if !answers.is_empty() {
        let open = here.library().notes.iter().filter(|note| !here.is_private(note.project.as_deref()));
        let digests: HashSet<String> = open.map(question::digest).collect();
        answers.retain(|judged| judged.notes.iter().all(|digest| digests.contains(digest)));
    }
    answers.sort_by(|a, b| a.answer.id.cmp(&b.answer.id));
    Ok(answers)
}

/// Those of a machine's answers that this one lacks, as they are to be kept. One whose question is open here is
/// checked as any answer is.
pub fn answers_to_keep(store: &Store, answers: Vec<Judgement>, machine: &Machine) -> Result<Vec<Judgement>> {
    let mut kept = Vec::new();
    for mut judged in answers.into_iter().filter(is_about_notes) {
        if store.is_answered(&judged.answer.id)? {
            continue;
        }
        let most = if machine.known { 1.0 } else { JudgedBy::unexamined("").confidence };
        let name = format!("{} on {}", shorten(&mask(&judged.by.name), 80), machine.title());
        judged.by = JudgedBy { name, confidence: judged.by.confidence.clamp(0.0, most) };
        if let Some(question) = store.question(&judged.answer.id)? {
            kept.extend(question.check(judged.answer, &judged.by).ok());
        } else if judged.task.relations().contains(&judged.answer.relation) {
            let answer = &mut judged.answer;
            // Its wording would be offered as a note, and cannot be checked against the notes yet.
            if !machine.known {
                answer.text.clear();
            }
            answer.reason = shorten(&mask(&answer.reason), 300);
            answer.quotes.iter_mut().chain([&mut answer.text]).for_each(|it| *it = mask(it).into_owned());
            kept.push(judged);
        }
    }
    Ok(kept)
}

pub fn decide(store: &Store, changes: &[(String, Status)]) -> Result<()> {
    changes.iter().try_for_each(|(id, status)| {
        store.change_finding(id, |finding| {
            finding.decide(*status, Timestamp::now());
            Ok(())
        })
    })
}
