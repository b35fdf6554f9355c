//! Raises what keeps the agent from loading its Markdown memory.
//!
//! The reader finds these faults, as it takes the file system to see them. Each kind of fault in one
//! file is one finding.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use helix_bg_core::fault::{DeadLink, Fault, FaultKind};
use helix_bg_core::finding::{Action, Draft, Edit, Entry, Evidence, FieldKind, Key, Kind, Revision};
use helix_bg_core::note::Note;
use helix_bg_core::phrase::{self, count};
use helix_bg_core::source::files::{LOADED_BYTES, LOADED_LINES};
use serde::Serialize;

use crate::corpus::Corpus;

/// These are facts about files and not guesses, so they are graded by how much the agent loses.
const TOO_LONG: f32 = 0.92;
const BROKEN_IMPORT: f32 = 0.9;
const DEAD_INDEX_LINE: f32 = 0.85;
/// A memory may have been left out on purpose.
const UNLISTED: f32 = 0.78;

/// The detail of a finding about one file.
#[derive(Default, Serialize)]
pub(super) struct Detail {
    pub reason: String,
    pub path: String,
    /// The other files that it is about.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lines: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bytes: Option<usize>,
}

impl Detail {
    pub fn of(reason: &str, note: &Note) -> Self {
        Self { reason: reason.to_owned(), path: path(note).to_string_lossy().into_owned(), ..Self::default() }
    }
}

pub fn detect(corpus: &Corpus) -> Vec<Draft> {
    let mut groups: BTreeMap<(&Path, &str), Vec<&Fault>> = BTreeMap::new();
    for fault in corpus.faults {
        let reason = match fault.kind {
            FaultKind::TooLong { .. } => "index-too-long",
            FaultKind::DeadIndexLine(_) => "dead-index-line",
            FaultKind::Unlisted { .. } => "not-in-index",
            FaultKind::BrokenImport(_) => "broken-import",
            _ => continue,
        };
        groups.entry((path(&fault.lines), reason)).or_default().push(fault);
    }
    let finding = |((file, reason), faults): ((&Path, &str), Vec<&Fault>)| {
        let first = &faults[0].lines;
        let detail = Detail::of(reason, first);
        let key = format!("{reason}\n{}", file.display());
        let draft = match faults[0].kind {
            FaultKind::TooLong { lines, bytes, lost_lines } => {
                too_long(key, detail, first, lines, bytes, lost_lines)
            }
            FaultKind::Unlisted { .. } => unlisted(key, detail, &faults, corpus),
            _ => dead_links(key, detail, &faults),
        };
        let entry = Entry::insight(&first.source, format!("gotcha: {}.", draft.title)).tagged("gotcha");
        draft.action(Action::record("Leave a note for the agent", [entry]))
    };
    groups.into_iter().map(finding).collect()
}

fn too_long(key: String, detail: Detail, end: &Note, lines: usize, bytes: usize, lost: usize) -> Draft {
    let title = format!("The agent never sees the last {} of MEMORY.md", count(lost, "line"));
    let topic = end.project.iter().map(String::as_str).chain(["more-memories"]).collect::<Vec<_>>().join("/");
    let mend = Action::new("Move the end to a file that the index lists", [Edit::move_to(end, &topic)]);
    Draft::new(Kind::Quality, Key::Natural(key), title, TOO_LONG, &[end])
        .summary(format!("Claude Code loads only its first {LOADED_LINES} lines or {LOADED_BYTES} bytes."))
        .evidence(Evidence::List { facts: vec![format!("MEMORY.md has {lines} lines and {bytes} bytes")] })
        .with(&Detail { lines: Some(lines), bytes: Some(bytes), ..detail })
        .action(mend.editable(FieldKind::Topic, topic))
}

fn unlisted(key: String, detail: Detail, faults: &[&Fault], corpus: &Corpus) -> Draft {
    let last = &faults[0].lines;
    let own = corpus.notes.iter().rev().filter(|note| note.source == last.source);
    let first_notes: HashMap<&Path, &Note> = own.map(|note| (path(note), note)).collect();
    let (mut notes, mut names, mut added) = (Vec::new(), Vec::new(), String::new());
    for fault in faults {
        if let FaultKind::Unlisted { file, line } = &fault.kind {
            notes.extend(first_notes.get(file.as_path()));
            names.push(file.file_name().unwrap_or_default().to_string_lossy().into_owned());
            added.push_str(&format!("\n{line}"));
        }
    }
    notes.push(last);
    let title = match &names[..] {
        [only] => format!("MEMORY.md does not list {only}"),
        _ => format!("MEMORY.md does not list {} memories", names.len()),
    };
    let insertion = Revision::Replace { range: last.text.len()..last.text.len(), with: added };
    let label = format!("Add {} to MEMORY.md", count(names.len(), "line"));
    Draft::new(Kind::Quality, key_of(key, &names), title, UNLISTED, &notes)
        .summary("The agent starts each session from the index, so it does not know of what that omits.")
        .evidence(Evidence::List {
            facts: names.iter().map(|name| format!("{name} is not listed")).collect(),
        })
        .with(&Detail { files: names, ..detail })
        .action(Action::new(label, [Edit::revise(last, [insertion])]))
}

fn dead_links(key: String, detail: Detail, faults: &[&Fault]) -> Draft {
    let file = file_name(&faults[0].lines);
    let is_import = matches!(faults[0].kind, FaultKind::BrokenImport(_));
    // One line may hold several imports, and takes one edit.
    let mut lines: Vec<(&Note, Vec<&DeadLink>)> = Vec::new();
    for fault in faults {
        if let FaultKind::DeadIndexLine(link) | FaultKind::BrokenImport(link) = &fault.kind {
            match lines.last_mut().filter(|(note, _)| note.id == fault.lines.id) {
                Some((_, links)) => links.push(link),
                None => lines.push((&fault.lines, vec![link])),
            }
        }
    }
    let all = || lines.iter().flat_map(|(note, links)| links.iter().map(move |link| (*note, *link)));
    let names: Vec<String> = all().map(|(_, link)| link.written.clone()).collect();
    let verb = if is_import { "imports" } else { "lists" };
    let title = match &names[..] {
        [only] => format!("{file} {verb} {}, which is not there", phrase::shorten(only, 60)),
        _ => format!("{file} {verb} {} files that are not there", names.len()),
    };
    let what = count(names.len(), if is_import { "import" } else { "index line" });
    let stays = all().any(|(_, link)| link.now.is_some() || !(is_import || link.is_alone));
    let label = format!("{} {what}", if stays { "Mend" } else { "Remove" });
    let (precision, summary) = match is_import {
        true => (BROKEN_IMPORT, "The agent skips an import that it cannot find, and says nothing."),
        false => (DEAD_INDEX_LINE, "The agent reads the line in every session and cannot open the file."),
    };
    let notes: Vec<&Note> = lines.iter().map(|(note, _)| *note).collect();
    let draft = Draft::new(Kind::Quality, key_of(key, &names), title, precision, &notes)
        .summary(summary)
        .evidence(Evidence::List { facts: all().map(|(_, link)| link.to_string()).collect() })
        .with(&Detail { files: names, ..detail })
        .action(Action::new(label, lines.iter().map(|(note, links)| mend(note, links))));
    all().fold(draft, |draft, (note, link)| draft.mark(note, &link.written))
}

fn mend(line: &Note, links: &[&DeadLink]) -> Edit {
    if let [DeadLink { now: None, is_alone: true, .. }] = links {
        return Edit::retire(line, None);
    }
    let revision = |link: &&DeadLink| match &link.now {
        Some(now) => Revision::Replace { range: link.range.clone(), with: now.clone() },
        // The rest of the line may matter, so the link becomes plain words.
        None => Revision::Replace { range: link.whole.clone(), with: format!("`{}`", link.written) },
    };
    Edit::revise(line, links.iter().map(revision))
}

/// A dismissal covers the files that it was about, and no later ones.
fn key_of(key: String, names: &[String]) -> Key {
    Key::unordered(names.iter().map(String::as_str).chain([key.as_str()]))
}

pub(super) fn file_name(note: &Note) -> String {
    path(note).file_name().unwrap_or_default().to_string_lossy().into_owned()
}

pub(super) fn path(note: &Note) -> &Path {
    note.file().unwrap_or(&note.source.path)
}
