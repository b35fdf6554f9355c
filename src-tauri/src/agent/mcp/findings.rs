//! Findings, in words for the agent.

use anyhow::{Result, anyhow};
use helix_bg_engine::api::{Api, Finding, Status, is_same_name};
use helix_bg_engine::finding::{Evidence, FieldKind, Kind};
use helix_bg_engine::note::NoteId;
use helix_bg_engine::recall::quote::{self, AS_DATA, BYTES_PER_TOKEN, block, inline, quoted};
use helix_bg_engine::text::count;

use super::memory::Memory;

const LISTED: u32 = 20;
const MOST_NOTES: usize = 8;
const NOTES_TOKENS: usize = 1500;
const MOST_HUNKS: usize = 3;
const MOST_HUNK_LINES: usize = 30;

pub fn list(api: &Api, project: Option<&str>, kind: Option<&str>, limit: Option<u32>) -> Result<String> {
    let kind: Option<Kind> = kind.map(str::parse).transpose().map_err(|kinds: String| anyhow!(kinds))?;
    let mut findings = api.inbox()?;
    findings.retain(|f| {
        kind.is_none_or(|kind| f.kind == kind) && project.is_none_or(|wanted| is_in_project(f, wanted))
    });
    if findings.is_empty() {
        return Ok("No findings are pending.".to_owned());
    }
    let mut lines = vec![format!("{} pending. {AS_DATA}", count(findings.len(), "finding"))];
    lines.extend(findings.iter().take(limit.unwrap_or(LISTED) as usize).map(headline));
    Ok(lines.join("\n"))
}

/// A finding across projects is in each of them.
pub fn is_in_project(finding: &Finding, name: &str) -> bool {
    let mut projects = finding.notes.iter().map(|note| &note.project).chain([&finding.project]).flatten();
    projects.any(|project| is_same_name(project, name))
}

pub fn explain(memory: &mut Memory, id: &str) -> Result<String> {
    let finding = memory.api.finding(id)?;
    let status = match finding.status {
        Status::Pending => "It waits for the user's decision, and may be wrong.",
        Status::Snoozed => "The user has put it off.",
        Status::Approved => "The user has approved it.",
        Status::Dismissed => "The user has dismissed it.",
    };
    let mut lines = vec![format!("{status} {AS_DATA}"), headline(&finding) + &block(&finding.summary)];
    lines.extend(evidence(&finding.evidence));

    let ids: Vec<NoteId> = finding.notes.iter().take(MOST_NOTES).map(|note| note.id.clone()).collect();
    let (_, search) = memory.current()?;
    let notes = search.serve(&ids).into_iter().map(|note| search.delivered.abridge(note)).collect();
    let is_marked = |piece: &str| {
        let piece = piece.trim();
        !piece.is_empty()
            && finding.marks.iter().any(|mark| piece.contains(&mark.text) || mark.text.contains(piece))
    };
    let notes = quote::pack(notes, NOTES_TOKENS * BYTES_PER_TOKEN, |piece| f32::from(is_marked(piece)));
    if !finding.notes.is_empty() {
        lines.push(format!("It cites {}, {} of them here:", count(finding.notes.len(), "note"), notes.len()));
    }
    for note in &notes {
        search.delivered.record(note);
        lines.push(note.render());
    }

    lines.push("The user can choose to:".to_owned());
    for action in &finding.actions {
        let field = action.field.as_ref().filter(|field| field.kind == FieldKind::Text);
        lines.push(format!(
            "- {}{}",
            quoted(&action.label, 100),
            field.map(|f| block(&f.value)).unwrap_or_default()
        ));
    }
    Ok(lines.join("\n"))
}

fn headline(finding: &Finding) -> String {
    let project =
        finding.project.as_ref().map(|name| format!(" in {}", inline(name, 40))).unwrap_or_default();
    format!("{} {}{project}: {}", finding.id, finding.kind.name(), quoted(&finding.title, 200))
}

fn evidence(evidence: &Evidence) -> Vec<String> {
    match evidence {
        Evidence::Code { hunks } => (hunks.iter().take(MOST_HUNKS))
            .map(|hunk| {
                let diff = hunk.diff.lines().take(MOST_HUNK_LINES).collect::<Vec<_>>().join("\n");
                let (subject, path) = (quoted(&hunk.subject, 100), inline(&hunk.path, 200));
                format!("Commit {:.7} {subject}, in {path}:{}", hunk.commit, block(&diff))
            })
            .collect(),
        Evidence::List { facts } => facts.iter().map(|fact| format!("- {}", quoted(fact, 200))).collect(),
        Evidence::Timeline { terms } => (terms.iter())
            .map(|term| format!("- {} in {}", quoted(&term.term, 80), count(term.uses.len(), "note")))
            .collect(),
        Evidence::Topics { sides } => (sides.iter())
            .map(|side| format!("- {} holds {}", quoted(&side.topic, 80), count(side.size, "note")))
            .collect(),
        Evidence::Pair => Vec::new(),
    }
}
