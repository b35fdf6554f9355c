//! Puts the agent's own words in the user's inbox.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use helix_bg_engine::api::{Api, Status, WordedBy};
use helix_bg_engine::finding::{Action, Draft, Entry, Evidence, Key, Kind};
use helix_bg_engine::recall::quote::is_hidden;
use helix_bg_engine::source::{Source, SourceKind};
use helix_bg_engine::{hash, text};

use super::memory::Memory;

const LONGEST_TEXT: usize = 4000;
const LONGEST_TOPIC_BYTES: usize = 120;
/// Not measured: high enough to be seen among the detectors' findings, and below what sends a notification.
const PRECISION: f32 = 0.7;

pub fn propose(
    memory: &mut Memory,
    text: &str,
    project: Option<&str>,
    topic: Option<&str>,
) -> Result<String> {
    let text = checked(text)?;
    let project = memory.project(project)?;
    let source = Arc::new(home(memory, &project)?);
    let mut entry = Entry::insight(&source, text.as_str());
    entry.topic = full_topic(project.as_deref(), topic)?.unwrap_or(entry.topic);
    let key = Key::Natural(hash::hex([project.as_deref().unwrap_or_default(), &text]));
    let place = format!("It would go to {} in {}.", entry.topic, memory.api.dirs.abbreviate(&source.path));
    let draft = Draft::new(Kind::Proposal, key, text::headline(&text, 100), PRECISION, &[])
        .summary("Your agent proposes this note. helix-bg has not checked that it is true.")
        .evidence(Evidence::List { facts: vec![place] })
        .action(Action::record("Add the note", [entry]));
    let finding = memory.api.propose(Draft { project, ..draft })?;
    Ok(match finding.status {
        Status::Approved => format!("The user has already approved this note, as finding {}.", finding.id),
        Status::Dismissed => {
            format!("The user has already turned this note down, as finding {}.", finding.id)
        }
        _ => format!(
            "It is in the user's inbox as finding {}, and is written only if they approve.",
            finding.id
        ),
    })
}

pub fn reword(api: &Api, id: &str, text: &str) -> Result<String> {
    api.reword(id, &checked(text)?, WordedBy::Agent)?;
    Ok(format!("Finding {id} now shows your wording, which is written only if the user approves."))
}

fn checked(text: &str) -> Result<String> {
    let text = text.trim().replace("\r\n", "\n");
    ensure!(!text.is_empty(), "The text is empty.");
    ensure!(
        text.chars().count() <= LONGEST_TEXT,
        "The text is longer than the limit of {LONGEST_TEXT} characters."
    );
    // The user approves what they can read, so nothing may be hidden in it.
    ensure!(!text.contains(is_hidden), "The text holds invisible characters.");
    Ok(text)
}

/// The writable source with most of the project's notes. A repository's own files are the last resort.
fn home(memory: &mut Memory, project: &Option<String>) -> Result<Source> {
    let views = memory.api.sources()?;
    let mut sources = memory.sources()?;
    sources.retain(|source| !views.iter().any(|view| view.read_only && view.path == source.path));
    let mut sizes: BTreeMap<&Source, usize> = BTreeMap::new();
    for note in memory.index()?.notes().iter().filter(|note| note.project == *project) {
        *sizes.entry(&note.source).or_default() += 1;
    }
    let size = |source: &Source| sizes.get(source).copied().unwrap_or(0);
    // Another project's memory folder or instructions would give the note to the wrong agent.
    sources.retain(|s| size(s) > 0 || matches!(s.kind, SourceKind::Helix | SourceKind::Markdown));
    let best = sources.into_iter().min_by_key(|s| (s.kind == SourceKind::Instructions, Reverse(size(s))));
    best.context(
        "There is no writable source for this note. Name its project, or ask the user to add a source.",
    )
}

fn full_topic(project: Option<&str>, topic: Option<&str>) -> Result<Option<String>> {
    let mut parts: Vec<String> = topic.unwrap_or_default().split('/').map(text::slug).collect();
    parts.retain(|part| !part.is_empty());
    if let Some(project) = project {
        if parts.first() == Some(&text::slug(project)) {
            parts.remove(0);
        }
        if parts.is_empty() {
            parts.push("notes".to_owned());
        }
        parts.insert(0, project.to_owned());
    }
    let topic = parts.join("/");
    ensure!(
        topic.len() <= LONGEST_TOPIC_BYTES,
        "The topic is longer than the limit of {LONGEST_TOPIC_BYTES} bytes."
    );
    Ok(Some(topic).filter(|topic| !topic.is_empty()))
}
