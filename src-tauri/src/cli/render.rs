//! Findings, notes and changes as plain text.

use helix_bg_engine::api::{Finding, Preview, Status, WordedBy};
use helix_bg_engine::dirs::Dirs;
use helix_bg_engine::finding::{Evidence, FieldKind};
use helix_bg_engine::note::{NoteView, Place};
use helix_bg_engine::problem::{Problem, ProblemKind};
use helix_bg_engine::text::{count, secrets, shorten};
use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::output;

/// `show` quotes this many notes, and of a longer note this many lines. `--json` has all of it.
const NOTES_SHOWN: usize = 12;
const LINES_SHOWN: usize = 14;

pub fn row(finding: &Finding) -> String {
    let project =
        finding.project.as_ref().map(|project| format!("  ({})", shorten(project, 30))).unwrap_or_default();
    format!(
        "{:<5} {:<13}  {}{project}{}",
        finding.id,
        finding.kind.name(),
        shorten(&finding.title, 200),
        status(finding)
    )
}

pub fn finding(finding: &Finding, dirs: &Dirs) -> String {
    let project = finding.project.as_ref().map(|project| format!(" · {project}")).unwrap_or_default();
    let heading =
        format!("{} · {}{project}{}\n{}", finding.id, finding.kind.label(), status(finding), finding.title);
    let mut blocks = vec![heading, finding.summary.clone(), finding.reopened.clone().unwrap_or_default()];
    blocks.extend(evidence(&finding.evidence));
    for (i, note) in finding.notes.iter().take(NOTES_SHOWN).enumerate() {
        let side = finding.detail.get("sides").and_then(|sides| sides[i].as_str());
        let marks: Vec<&str> =
            finding.marks.iter().filter(|m| m.note == note.id).map(|m| m.text.as_str()).collect();
        blocks.push(format!(
            "{}{}\n{}",
            side.map(|side| format!("{side}: ")).unwrap_or_default(),
            note_heading(note, dirs),
            indent(&excerpt(&note.text, &marks), "  │ ")
        ));
    }
    if finding.notes.len() > NOTES_SHOWN {
        blocks.push(format!("… and {}", count(finding.notes.len() - NOTES_SHOWN, "more note")));
    }
    let mut actions = vec!["Actions:".to_owned()];
    for (i, action) in finding.actions.iter().enumerate() {
        actions.push(format!("  {}. {}", i + 1, action.label));
        let text = action.field.as_ref().filter(|field| field.kind == FieldKind::Text);
        actions.extend(text.map(|field| indent(&field.value, "     │ ")));
    }
    actions.extend(finding.worded_by.map(|by| match by {
        WordedBy::Model => "The local model wrote this wording.".to_owned(),
        WordedBy::Agent => "The agent wrote this wording.".to_owned(),
    }));
    blocks.push(actions.join("\n"));
    if matches!(finding.status, Status::Pending | Status::Snoozed) {
        blocks
            .push(format!("`helix-bg approve {} --action N --dry-run` shows the exact change.", finding.id));
    }
    blocks.retain(|block| !block.is_empty());
    blocks.join("\n\n")
}

pub fn note_heading(note: &NoteView, dirs: &Dirs) -> String {
    let file = match &note.place {
        Place::File { path, line } => format!(" · {}:{line}", secrets::mask(&dirs.abbreviate(path))),
        Place::Log { .. } => String::new(),
    };
    format!("{} · {}{file} · note {}", shorten(&note.topic, 255), date(note.created), note.id)
}

/// Ends with a blank line, unless it is empty.
pub fn preview(preview: &Preview, dirs: &Dirs) -> String {
    let place = |place: &String| dirs.abbreviate(place.as_ref());
    let mut text = String::new();
    for change in &preview.changes {
        let what = match (&change.from, &change.to) {
            (None, Some(to)) => format!("Add to {}", place(to)),
            (Some(from), None) => format!("Retire from {}", place(from)),
            (Some(from), Some(to)) if from != to => format!("Move from {} to {}", place(from), place(to)),
            (_, to) => format!("Revise in {}", to.as_ref().map(place).unwrap_or_default()),
        };
        let is_file = [&change.from, &change.to].into_iter().flatten().any(|place| place.starts_with('/'));
        let source = if is_file { String::new() } else { format!(" ({})", dirs.abbreviate(&change.source)) };
        text += &format!("{what}{source}\n{}\n\n", indent(&change.diff, "  "));
    }
    preview.warnings.iter().fold(text, |text, warning| format!("{text}{warning}\n\n"))
}

/// Prints each on standard error.
pub fn problems(problems: &[Problem]) {
    for problem in problems {
        let level = if problem.kind == ProblemKind::DamagedLog { "WARNING" } else { "Problem" };
        output::message(format!("{level}: {problem}"));
    }
}

pub fn date(time: Option<Timestamp>) -> String {
    time.map_or("undated".to_owned(), |time| {
        time.to_zoned(TimeZone::system()).strftime("%-d %b %Y").to_string()
    })
}

pub fn time(time: Timestamp) -> String {
    time.to_zoned(TimeZone::system()).strftime("%Y-%m-%d %H:%M").to_string()
}

pub fn indent(text: &str, prefix: &str) -> String {
    text.lines().map(|line| format!("{prefix}{line}")).collect::<Vec<_>>().join("\n")
}

fn status(finding: &Finding) -> String {
    match finding.status {
        Status::Pending => String::new(),
        Status::Snoozed => format!("  [snoozed until {}]", date(finding.snoozed_until)),
        Status::Approved => "  [approved]".to_owned(),
        Status::Dismissed => "  [dismissed]".to_owned(),
    }
}

fn evidence(evidence: &Evidence) -> Vec<String> {
    match evidence {
        Evidence::Code { hunks } => (hunks.iter())
            .map(|hunk| {
                let (commit, when) = (hunk.commit.get(..8).unwrap_or(&hunk.commit), date(Some(hunk.when)));
                format!("{commit} · {when} · {} · {}\n{}", hunk.path, hunk.subject, indent(&hunk.diff, "  "))
            })
            .collect(),
        Evidence::Pair => Vec::new(),
        Evidence::List { facts } => vec![indent(&facts.join("\n"), "- ")],
        Evidence::Timeline { terms } => {
            let line = |term: &helix_bg_engine::finding::Term| {
                let ends =
                    [term.uses.first(), term.uses.last()].map(|end| date(end.and_then(|end| end.when)));
                format!("- {}: {}, {} to {}", term.term, count(term.uses.len(), "use"), ends[0], ends[1])
            };
            vec![terms.iter().map(line).collect::<Vec<_>>().join("\n")]
        }
        Evidence::Topics { sides } => {
            vec![
                sides
                    .iter()
                    .map(|side| format!("- {}: {}", side.topic, count(side.size, "note")))
                    .collect::<Vec<_>>()
                    .join("\n"),
            ]
        }
    }
}

/// The note with its marked passages in «», cut to the lines around the first of them.
fn excerpt(text: &str, marks: &[&str]) -> String {
    let mut marked = text.to_owned();
    for mark in marks.iter().filter(|mark| !mark.is_empty() && **mark != text.trim()) {
        if !marked.contains(&format!("«{mark}")) {
            marked = marked.replace(mark, &format!("«{mark}»"));
        }
    }
    let mut lines: Vec<&str> = marked.lines().collect();
    let first = lines.iter().position(|line| line.contains('«')).unwrap_or(0);
    let start = if first + 2 < LINES_SHOWN { 0 } else { first - 2 };
    if lines.len() > start + LINES_SHOWN {
        lines.splice(start + LINES_SHOWN.., ["…"]);
    }
    if start > 0 {
        lines.splice(1..start, ["…"]);
    }
    lines.join("\n")
}
