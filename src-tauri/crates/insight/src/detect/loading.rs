//! Raises what an agent is meant to load and does not, or loads to its cost.
//!
//! The reader finds these faults, as it takes the file system to see them.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

use helix_bg_core::fault::{DeadLink, Fault, FaultKind};
use helix_bg_core::finding::{Action, Draft, Edit, Entry, Evidence, FieldKind, Key, Kind, Revision};
use helix_bg_core::note::Note;
use helix_bg_core::phrase::{count, shorten};
use helix_bg_core::purpose::Role;
use helix_bg_core::source::SourceKind;

use super::caps::Cap;
use super::memory_format::{Detail, file_name, path};
use crate::corpus::Corpus;
use crate::file::is_procedure;
use crate::mend::{self, Flaw};

/// These are facts about files and not guesses, so they are graded by how much the agent loses.
const STRANDED: f32 = 0.92;
const CUT_OFF: f32 = 0.85;
const DEAD_LINK_LOADED: f32 = 0.82;
const DEAD_LINK: f32 = 0.65;
const MOST_DEAD_LINKS: usize = 10;
/// Its author knows that it is long.
const OVERLONG: f32 = 0.6;

pub fn detect(corpus: &Corpus) -> Vec<Draft> {
    let mut by_file: HashMap<&Path, Vec<(usize, &Note)>> = HashMap::new();
    corpus.written().for_each(|(i, note)| by_file.entry(path(note)).or_default().push((i, note)));
    let (mut drafts, mut dead) = (Vec::new(), BTreeMap::<&Path, Vec<_>>::new());
    for Fault { lines, kind } in corpus.faults {
        let own = by_file.get(path(lines)).map_or(&[][..], Vec::as_slice);
        match kind {
            // Nobody starts an agent in a skill's folder.
            FaultKind::CutOff { limit, line, lost_lines } if !is_procedure(lines) => {
                let top = own.first().map(|(_, note)| *note);
                drafts.push(cut_off(lines, top, *limit, *line, *lost_lines));
            }
            FaultKind::Overlong { lines: length, tokens, advised } => {
                drafts.push(overlong(corpus, lines, *length, *tokens, *advised));
            }
            FaultKind::Stranded { project, memory, notes } => {
                drafts.push(stranded(lines, project, memory, *notes))
            }
            FaultKind::DeadLink(link) => {
                dead.entry(path(lines)).or_default().extend(in_note(corpus, own, lines, link))
            }
            _ => {}
        }
    }
    // Files of one source with the same dead links have one cause.
    let mut alike = BTreeMap::<_, Vec<Dead>>::new();
    for links in dead.into_values().filter(|links| !links.is_empty()) {
        let (note, names) = (links[0].note, BTreeSet::from_iter(links.iter().map(|it| &it.link.written)));
        let place = if note.role == Role::Loaded { path(note) } else { &note.source.path };
        alike.entry((place, names)).or_default().extend(links);
    }
    drafts.extend(alike.into_iter().map(|((place, _), links)| dead_links(place, &links)));
    drafts
}

/// One folder that has moved leaves a dead link in every note that pointed into it.
pub fn cap(draft: &Draft, _: usize) -> Option<Cap> {
    let is_dead_link = draft.detail.get("reason").is_some_and(|reason| reason == "dead-link");
    (is_dead_link && draft.precision <= DEAD_LINK)
        .then(|| Cap { sort: "dead-link".to_owned(), most: MOST_DEAD_LINKS })
}

fn quality(reason: &str, title: String, precision: f32, cited: &Note) -> Draft {
    let key = Key::Natural(format!("{reason}\n{}", path(cited).display()));
    Draft::new(Kind::Quality, key, title, precision, &[cited]).with(&Detail::of(reason, cited))
}

fn cut_off(first_lost: &Note, top: Option<&Note>, limit: usize, line: usize, lost: usize) -> Draft {
    let (file, kib) = (file_name(first_lost), limit >> 10);
    let title = format!("Codex never sees the last {} of {file}", count(lost, "line"));
    let summary = format!(
        "It loads {kib} KiB of a repository's AGENTS.md files in all, from the top folder down, and stops at \
         line {line}. Shorten the file, or raise `project_doc_max_bytes` in Codex's config.toml."
    );
    let mut draft = quality("cut-off", title, CUT_OFF, first_lost).summary(summary);
    let pointer =
        format!("Codex loads only {kib} KiB of instructions: read the end of {file} before you start.");
    draft.actions.extend(top.map(|top| {
        let edit = Edit::revise(top, [Revision::Prepend { line: pointer.clone() }]);
        Action::new("Mark the top, so that Codex reads on", [edit]).editable(FieldKind::Text, pointer)
    }));
    draft
}

fn overlong(corpus: &Corpus, first: &Note, lines: usize, tokens: usize, advised: usize) -> Draft {
    let file = file_name(first);
    let title = format!("{file} costs about {} tokens in every conversation", tokens.next_multiple_of(100));
    let size = match lines > advised {
        true => format!("It has {lines} lines, where the agents' makers advise under {advised}"),
        false => format!("Its {lines} lines are very long"),
    };
    let summary = format!(
        "{size}: the longer it is, the less of it is followed. \
         What is needed only for some work can go in a skill, or in a rule with `paths:`."
    );
    let mut draft = quality("overlong", title, OVERLONG, first).summary(summary);
    // In the file itself, the task would add to the fault.
    let is_memory = |note: &&Note| matches!(note.source.kind, SourceKind::Helix | SourceKind::ClaudeMemory);
    let memory = corpus.notes.iter().filter(is_memory).find(|note| note.project == first.project);
    let task =
        format!("{file} has {lines} lines and is always loaded: add nothing to it, and offer to shorten it.");
    draft.actions.extend(
        memory.map(|note| Action::record("Record a task for the agent", [Entry::beside(note, task)])),
    );
    draft
}

fn stranded(first: &Note, project: &str, memory: &Path, notes: usize) -> Draft {
    let (name, notes) = (first.project.as_deref().unwrap_or_default(), count(notes, "note"));
    let title = format!("The agent has lost {notes} on {name}, which seems to be {project} now");
    let facts = vec![
        format!("They are in {}", first.source.path.display()),
        format!("It loads {}", memory.display()),
    ];
    let edit = Edit::Carry { target: first.target(), folder: memory.to_owned() };
    let key = Key::Natural(format!("stranded\n{}", first.source.path.display()));
    Draft { key, ..quality("stranded", title, STRANDED, first) }
        .summary("Claude Code files memory under the path of a project's folder, and that folder is gone.")
        .evidence(Evidence::List { facts })
        .action(Action::new(format!("Move {notes} to the memory of {project}"), [edit]))
}

struct Dead<'a> {
    note: &'a Note,
    link: &'a DeadLink,
    flaw: Flaw,
    /// Where the link starts in the note.
    at: usize,
}

/// A mend needs the whole note. `None` for a link that decay raises, which knows the commit.
fn in_note<'a>(
    corpus: &Corpus,
    own: &[(usize, &'a Note)],
    lines: &'a Note,
    link: &'a DeadLink,
) -> Option<Dead<'a>> {
    let above = own.iter().rfind(|(_, note)| mend::line(note, 0) <= mend::line(lines, 0));
    let written = &lines.text[link.whole.clone()];
    let found = above.and_then(|&(i, note)| Some((Some(i), note, note.text.find(written)?)));
    let (position, note, at) = found.unwrap_or((None, lines, link.whole.start));
    let whole = at..at + written.len();
    let mut stale = corpus.code.stale.iter().filter(|stale| Some(stale.note) == position);
    if note.role == Role::Record || stale.any(|stale| whole.contains(&stale.mention.range.start)) {
        return None;
    }
    let start = at + link.range.start - link.whole.start;
    let flaw = match &link.now {
        Some(now) => Flaw::Wrong { range: start..start + link.range.len(), with: now.clone() },
        None => Flaw::Gone(whole),
    };
    Some(Dead { note, link, flaw, at })
}

fn dead_links(place: &Path, all: &[Dead]) -> Draft {
    let first = all[0].note;
    let of_first = || all.iter().take_while(|dead| path(dead.note) == path(first));
    let names: Vec<String> = of_first().map(|dead| dead.link.written.clone()).collect();
    let (file, files) = (file_name(first), all.chunk_by(|a, b| path(a.note) == path(b.note)).count());
    let title = match (&names[..], files) {
        ([only], 1) => format!("{file} links to {}, which is not there", shorten(only, 60)),
        ([only], _) => format!("{files} files link to {}, which is not there", shorten(only, 60)),
        (_, 1) => format!("{file} has {} links that lead nowhere", names.len()),
        _ => format!("{files} files have the same {} links that lead nowhere", names.len()),
    };
    let (mut notes, mut edits, mut by_hand) = (Vec::new(), Vec::new(), None);
    for own in all.chunk_by(|a, b| a.note.id == b.note.id) {
        let mend = mend::mend(own[0].note, &Vec::from_iter(own.iter().map(|dead| dead.flaw.clone())));
        notes.push(own[0].note);
        edits.extend(mend.edit);
        by_hand = by_hand.or(mend.left.first().map(|&i| &own[i]));
    }
    let precision = if first.role == Role::Loaded { DEAD_LINK_LOADED } else { DEAD_LINK };
    let about = format!("dead-link\n{}", place.display());
    let key = Key::unordered(names.iter().map(String::as_str).chain([about.as_str()]));
    let facts = of_first().map(|dead| dead.link.to_string()).collect();
    let mut draft = Draft::new(Kind::Quality, key, title, precision, &notes)
        .summary("The agent is sent to a file that it cannot open.")
        .evidence(Evidence::List { facts })
        .with(&Detail { files: names, ..Detail::of("dead-link", first) });
    if !edits.is_empty() {
        draft.actions.push(Action::new(format!("Update {}", count(edits.len(), "note")), edits));
    }
    draft
        .actions
        .extend(by_hand.map(|dead| mend::rewrite(dead.note, dead.at..dead.at + dead.link.whole.len())));
    all.iter().fold(draft, |draft, dead| draft.mark(dead.note, &dead.link.written))
}
