//! The events in a name's story: notes, commits, and what notes used to say.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use anyhow::Result;
use helix_bg_core::finding::detail::{ChangeKind, Reference};
use helix_bg_core::finding::{Evidence, Finding};
use helix_bg_core::note::Note;
use helix_bg_core::phrase::{day, headline, shorten};
use helix_bg_core::source::Source;
use jiff::Timestamp;

use super::graph::{Around, Graph};
use super::remarks::{self, Remarks};
use super::{Event, EventKind, Remark, RemarkKind};
use crate::history::Version;
use crate::recall::Card;

/// Of notes that have gone or been rewritten, the latest are told.
const MOST_FORMER: usize = 20;
const LONGEST_TITLE: usize = 100;

pub fn of_notes(graph: &Graph, around: &Around, told: &[Card]) -> Vec<Event> {
    let remarks = Remarks::new(graph, around, told);
    let event = |card: &Card| {
        let (names, (doubted, remarks)) = (around.names_for(&card.project), remarks.on(card));
        Event {
            kind: EventKind::Note,
            when: card.created(),
            project: card.project.clone(),
            place: card.topic.clone(),
            title: title(&card.text, card.heading.as_ref()),
            text: doubted.map_or_else(|| names.quote(&card.text), |statement| names.cut(&statement)),
            note: Some(card.id.clone()),
            remarks,
        }
    };
    told.iter().map(event).collect()
}

fn title(text: &str, heading_above: Option<&String>) -> Option<String> {
    let opens_with_one = text.starts_with('#') && text.trim_start_matches('#').starts_with(' ');
    let title = if opens_with_one { text } else { heading_above? };
    Some(headline(title, LONGEST_TITLE))
}

pub fn of_code(graph: &Graph, around: &Around) -> Vec<Event> {
    let mut seen = HashSet::new();
    let findings = around.findings.iter().chain(&around.withdrawn).filter(|it| graph.tells(&it.project));
    let changes = findings.flat_map(|finding| {
        let names = around.names_for(&finding.project);
        let references = finding.references().into_iter();
        let named =
            references.filter(move |it| names.are_in(&it.name) || it.now.iter().any(|now| names.are_in(now)));
        named.filter_map(|reference| commit(finding, &reference))
    });
    changes.filter(|event| seen.insert((event.place.clone(), event.text.clone()))).collect()
}

fn commit(finding: &Finding, Reference { name, change, now, commit, .. }: &Reference) -> Option<Event> {
    let Evidence::Code { hunks } = &finding.evidence else { return None };
    let hunk = hunks.iter().find(|hunk| !commit.is_empty() && hunk.commit == *commit)?;
    let what = match (change, now) {
        (ChangeKind::Missing, _) => return None,
        (ChangeKind::Signature, _) => "got other parameters".to_owned(),
        (ChangeKind::Moved, Some(now)) => format!("was moved to `{now}`"),
        (ChangeKind::Renamed, Some(now)) => format!("was renamed to `{now}`"),
        (ChangeKind::Version, Some(now)) => format!("gave way to `{now}`"),
        _ => "was removed".to_owned(),
    };
    Some(Event {
        kind: EventKind::Commit,
        when: Some(hunk.when),
        project: finding.project.clone(),
        place: format!("{commit:.7} {}", shorten(&hunk.subject, 80)),
        title: None,
        text: format!("`{name}` {what}."),
        note: None,
        remarks: Vec::new(),
    })
}

/// The last version that named it, of each note that no longer does.
pub fn of_former_notes(graph: &Graph, around: &Around, sources: &[Source]) -> Result<Vec<Event>> {
    let known = graph.store.sources()?.into_iter().filter(|(_, source)| sources.contains(source));
    let sources: HashMap<String, Arc<Source>> = known.map(|(id, source)| (id, Arc::new(source))).collect();
    let mut seen: HashSet<String> = around.cards.iter().map(|card| card.id.clone()).collect();
    let mut former: Vec<(Timestamp, Note, Option<Note>)> = Vec::new();
    for name in &around.names {
        for versions in
            graph.store.versions_of_changed::<Version>(name.clue())?.chunk_by(|a, b| a.note == b.note)
        {
            let Some(source) = sources.get(&versions[0].source) else { continue };
            let mut notes: Vec<Option<Note>> = versions.iter().map(|version| version.note(source)).collect();
            let names_it = |note: &Note| name.holds_in(&note.project) && name.find(&note.text).is_some();
            let last = notes.iter().rposition(|note| note.as_ref().is_some_and(names_it));
            if let Some(last) = last.filter(|last| last + 1 < notes.len())
                && let Some(then) = notes[last].take().filter(Note::is_written)
                && notes.iter().flatten().chain([&then]).all(|note| graph.tells(&note.project))
                && seen.insert(then.id.clone())
            {
                former.push((versions[last + 1].seen, then, notes.pop().flatten()));
            }
        }
    }
    former.sort_by_key(|(ended, ..)| std::cmp::Reverse(*ended));
    let events =
        former.iter().filter_map(|(ended, then, now)| former_note(graph, around, *ended, then, now.as_ref()));
    Ok(events.take(MOST_FORMER).collect())
}

fn former_note(
    graph: &Graph,
    around: &Around,
    ended: Timestamp,
    then: &Note,
    now: Option<&Note>,
) -> Option<Event> {
    let names = around.names_for(&then.project);
    // A file that grows is cut into other notes, and a copy is retired, with nothing unsaid.
    let said = names.statements(&then.text).first().copied().unwrap_or(&then.text);
    if around.cards.iter().any(|card| card.project == then.project && card.text.contains(said)) {
        return None;
    }
    let day = day(ended);
    let (kind, how) = now.map_or((EventKind::Deleted, "Deleted"), |_| (EventKind::Rewritten, "Rewritten"));
    let successor = remarks::successor(graph, around, &then.id);
    let (text, quote, note) = match (successor, now.and_then(|now| remarks::new_words(&then.text, &now.text)))
    {
        (Some((id, claim)), _) => {
            (format!("{how} by {day}, as another note overrules it"), Some(claim), Some(id))
        }
        (None, Some(words)) => (format!("{how} by {day}, and now says"), Some(words), Some(then.id.clone())),
        (None, None) => (format!("{how} by {day}"), None, None),
    };
    Some(Event {
        kind,
        when: then.created,
        project: then.project.clone(),
        place: then.topic.clone(),
        title: title(&then.text, then.headings.last()),
        text: names.quote(&then.text),
        note: Some(then.id.clone()),
        remarks: vec![Remark { kind: RemarkKind::Replaced, text, quote, note, finding: None }],
    })
}
