//! Words proposals as `incoming` findings, and keeps the stored ones in step with them.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use anyhow::Result;
use helix_bg_core::finding::{
    Action, Address, Draft, Edit, Evidence, FieldKind, Key, Kind, Mark, Put, Status, Whole,
};
use helix_bg_core::hash;
use helix_bg_core::note::{NoteView, Origin, Place};
use helix_bg_core::phrase::{count, headline, shorten};
use helix_bg_core::secrets::mask;
use helix_bg_core::source::files;
use helix_bg_sources::discovery::carried::Holds;
use jiff::Timestamp;
use serde_json::json;

use super::bundle;
use super::change::Change;
use super::machines::Machine;
use super::review::Proposal;
use super::state::{Offer, State};
use crate::store::{Store, Stored};
use crate::{masking, scan};

/// A choice, not a measurement: only what a known machine sends is over the default bar for notifications.
const PRECISION_KNOWN: f32 = 0.9;
const PRECISION_UNKNOWN: f32 = 0.7;
/// More additions or deletions than this in one project, as on a first sync, are one finding.
const MOST_APART: usize = 10;
const MOST_TOGETHER: usize = 200;
const MOST_MARKS: usize = 20;

pub struct Incoming {
    pub draft: Draft,
    notes: Vec<NoteView>,
    /// By the id under which each note is shown.
    offers: Vec<(String, Offer)>,
}

pub fn word(proposals: &[Proposal], state: &State) -> Result<Vec<Incoming>> {
    let mut alike: BTreeMap<_, Vec<&Proposal>> = BTreeMap::new();
    for proposal in proposals {
        let Offer { row, arrival, .. } = &proposal.offer;
        let may_join = is_plain_addition(proposal) || proposal.change == Change::Deleted;
        let apart = (!may_join).then_some(&row.1);
        alike
            .entry((arrival.place(), &proposal.project, proposal.ours.is_some(), apart))
            .or_default()
            .push(proposal);
    }
    let mut all = Vec::new();
    for ((key, ..), group) in alike {
        let (Some(machine), Some(place)) = (state.machines.get(&key.0), state.places.get(&key)) else {
            continue;
        };
        for part in group.chunks(if group.len() > MOST_APART { MOST_TOGETHER } else { 1 }) {
            let Incoming { draft, notes, offers } = finding(part, machine, place.project.as_deref());
            all.push(Incoming { draft: masking::draft(draft)?, notes, offers });
        }
    }
    Ok(all)
}

/// Stores the findings, withdraws the other undecided ones, and records what each stands for.
pub fn raise(all: Vec<Incoming>, stored: &[Stored], state: &mut State, store: &Store) -> Result<()> {
    let mut ids: HashSet<String> = stored.iter().map(|old| old.id.clone()).collect();
    let open = stored
        .iter()
        .filter(|old| old.draft.kind == Kind::Incoming && (old.is_undecided() || old.status.is_none()));
    let open_ids: HashSet<&String> = open.clone().map(|old| &old.id).collect();
    let mut open: HashMap<&Key, &Stored> = open.map(|old| (&old.draft.key, old)).collect();
    state.offers.retain(|(finding, _), _| !open_ids.contains(finding));
    for (rank, Incoming { draft, notes, offers }) in (0..).zip(all) {
        let old = open.remove(&draft.key);
        let new = match old {
            Some(old) => {
                Stored { draft, notes, rank, status: old.status.or(Some(Status::Pending)), ..old.clone() }
            }
            None => {
                Stored { rank, ..Stored::new(scan::new_id(&draft, &mut ids), draft, notes, Timestamp::now()) }
            }
        };
        state.offers.extend(offers.into_iter().map(|(note, offer)| ((new.id.clone(), note), offer)));
        if old != Some(&new) {
            store.save_finding(&new)?;
        }
    }
    open.into_values().filter(|old| old.status.is_some()).try_for_each(|old| {
        let draft = Draft { actions: Vec::new(), marks: Vec::new(), ..old.draft.clone() };
        store.save_finding(&Stored { status: None, draft, notes: Vec::new(), ..old.clone() })
    })
}

/// A new rule bears on every conversation, so it is read by itself.
fn is_plain_addition(proposal: &Proposal) -> bool {
    matches!(proposal.change, Change::Added(_))
        && !files::is_instructions(&proposal.folder.path.join(&proposal.offer.row.1))
}

fn finding(part: &[&Proposal], machine: &Machine, their_project: Option<&str>) -> Incoming {
    let (first, name) = (part[0], &machine.name);

    let subject = if part.len() > 1 { count(part.len(), "note") } else { subject(first) };
    let (change, did, why, actions) = choices(part, name, &subject);
    let place = match (their_project, &first.project) {
        (Some(there), Some(here)) if there != here => {
            format!("What {name} calls {} is {here} here.", shorten(there, 40))
        }
        _ => String::new(),
    };
    let id = &machine.id;
    let signer = match machine.known {
        true => format!("Signed by {name}, which you trust."),
        false => format!(
            "The signer is unknown. If your other machine's id is {id}, trust it in Settings or with `helix-bg bundle trust {id}`."
        ),
    };
    let summary: Vec<String> = [why, place, signer].into_iter().filter(|it| !it.is_empty()).collect();

    let versions = part.iter().flat_map(|it| {
        let Offer { row, arrival, .. } = &it.offer;
        [
            format!("{row:?} {:?}", it.ours.as_ref().map(Whole::digest)),
            arrival.item.versions.latest().concat(),
        ]
    });
    let precision = if machine.known { PRECISION_KNOWN } else { PRECISION_UNKNOWN };
    let title = format!("{} {did} {subject}", machine.title());
    let mut draft = Draft::new(Kind::Incoming, Key::Natural(hash::hex(versions)), title, precision, &[])
        .summary(summary.join(" "))
        .with(&json!({"change": change, "machine": name, "signer": id, "known": machine.known}));
    (draft.project, draft.actions, draft.bulk) = (first.project.clone(), actions, is_plain_addition(first));

    let mut notes = Vec::new();
    if let Some((ours, theirs)) = first.ours.as_ref().zip(first.offer.arrival.item.now.as_ref()) {
        (notes, draft.marks) = sides(first, ours, theirs);
        draft =
            draft.evidence(Evidence::Pair).detail("sides", json!(["On this machine", format!("On {name}")]));
    } else {
        let only =
            |it: &&Proposal| it.change.result().or(it.ours.as_ref()).map(|one| view(it, one, body(it, one)));
        notes.extend(part.iter().filter_map(only));
    }
    Incoming { draft, notes, offers: part.iter().map(|it| (note_id(it), it.offer.clone())).collect() }
}

/// The change's name in the detail, its verb in the title, why it needs a decision, and the actions.
fn choices(
    part: &[&Proposal],
    name: &str,
    subject: &str,
) -> (&'static str, &'static str, String, Vec<Action>) {
    let (first, ours) = (part[0], part[0].ours.as_ref());
    let action = |label: &str, whole: Option<&Whole>| Action::new(label, [put(first, whole)]);
    let each = |verb: &str| {
        let label = if part.len() > 1 { format!("{verb} {subject}") } else { format!("{verb} it") };
        Action::new(label, part.iter().map(|it| put(it, it.change.result())))
    };
    match &first.change {
        Change::Added(_) => ("added", "added", String::new(), vec![each("Add")]),
        Change::Deleted => {
            ("deleted", "deleted", "Nothing has changed here since.".into(), vec![each("Retire")])
        }
        Change::Changed(_) => ("changed", "changed", String::new(), vec![each("Update")]),
        Change::Revived(_) => {
            let why = format!(
                "It was deleted here, but {name} has changed it or brought it back. Dismiss this, and it stays deleted."
            );
            ("conflict", "still has", why, vec![action("Add it again", first.change.result())])
        }
        Change::Outlived => {
            let why = format!("It has been changed here, which {name} did not know.");
            ("conflict", "deleted", why, vec![action("Keep it", ours), action("Retire it", None)])
        }
        Change::Merged(new) => {
            let why =
                "It has been changed here too, in other lines, and the merge keeps both changes.".into();
            ("merged", "changed", why, vec![action("Merge the changes", Some(new))])
        }
        Change::Conflict { both, ours, theirs } => {
            let mut actions = vec![
                action(&format!("Take {name}'s"), Some(theirs)),
                action("Keep this machine's", Some(ours)),
            ];
            // The first action loses no line. Where one side has all the other's lines, that is its own.
            if both == ours {
                actions.reverse();
            } else if both != theirs {
                actions.insert(0, action("Keep both", Some(both)).editable(FieldKind::Text, &both.text));
            }
            let why = "They differ in the same place, so neither can simply follow the other.".into();
            ("conflict", "and this machine disagree on", why, actions)
        }
    }
}

/// Both machines' notes, with the lines that only one of them has.
fn sides(proposal: &Proposal, ours: &Whole, theirs: &Whole) -> (Vec<NoteView>, Vec<Mark>) {
    let [here, mut there] =
        [ours, theirs].map(|it| view(proposal, it, &shown(proposal, it, ours.label != theirs.label)));
    there.id = hash::hex([&here.id])[..12].to_owned();
    let mut marks = Vec::new();
    for (note, other) in [(&here, &there), (&there, &here)] {
        let known: HashSet<&str> = other.text.lines().collect();
        let is_own = |line: &&str| !known.contains(line) && line.contains(char::is_alphanumeric);
        let own = note.text.lines().filter(is_own).take(MOST_MARKS);
        marks.extend(own.map(|line| Mark { note: note.id.clone(), text: line.trim().to_owned() }));
    }
    (vec![here, there], marks)
}

fn minute(proposal: &Proposal) -> Option<i32> {
    bundle::minute(&proposal.offer.row.1).filter(|_| proposal.folder.holds == Holds::HelixLog)
}

fn put(proposal: &Proposal, whole: Option<&Whole>) -> Edit {
    Edit::Put(Put {
        source: Arc::new(proposal.folder.source()),
        note: note_id(proposal),
        address: minute(proposal)
            .map_or_else(|| Address::File(proposal.offer.row.1.clone().into()), Address::Minute),
        was: proposal.ours.as_ref().map(Whole::digest),
        whole: whole.cloned(),
    })
}

fn note_id(proposal: &Proposal) -> String {
    hash::hex([&proposal.offer.row.0, &proposal.offer.row.1])[..12].to_owned()
}

fn subject(proposal: &Proposal) -> String {
    let whole = proposal.ours.as_ref().or(proposal.change.result());
    let text = whole.map(|it| body(proposal, it)).unwrap_or_default();
    let prose = text.lines().find(|line| !line.starts_with('#') && line.contains(char::is_alphanumeric));
    let gist = headline(prose.unwrap_or(text), 70);
    match minute(proposal) {
        Some(_) => format!("“{gist}”"),
        None if proposal.ours.is_some() && proposal.offer.arrival.item.now.is_some() => {
            proposal.offer.row.1.clone()
        }
        None => format!("{}: {gist}", proposal.offer.row.1),
    }
}

/// Without the front matter or the lines of metadata that it opens with.
fn body<'a>(proposal: &Proposal, whole: &'a Whole) -> &'a str {
    let mut text = whole.text.as_str();
    if minute(proposal).is_none() {
        let rest = text.strip_prefix("---\n").and_then(|rest| Some(rest.split_once("\n---\n")?.1));
        return rest.filter(|rest| !rest.trim().is_empty()).unwrap_or(text).trim();
    }
    while let Some((_, rest)) =
        text.split_once('\n').filter(|(it, _)| it.starts_with('[') && it.ends_with(']'))
    {
        text = rest;
    }
    text
}

/// All of a note, as any of it may be what differs.
fn shown(proposal: &Proposal, whole: &Whole, with_label: bool) -> String {
    let place = if minute(proposal).is_some() { "Topic" } else { files::INDEX };
    let label = (with_label && !whole.label.is_empty()).then(|| format!("\n\n{place}: {}", whole.label));
    format!("{}{}", whole.text.trim_end(), label.unwrap_or_default())
}

fn view(proposal: &Proposal, whole: &Whole, text: &str) -> NoteView {
    let (folder, name) = (proposal.folder, &proposal.offer.row.1);
    let (topic, place) = match minute(proposal) {
        Some(_) => (whole.label.clone(), Place::Log { offset: 0 }),
        None => (name.clone(), Place::File { path: folder.path.join(name), line: 1 }),
    };
    NoteView {
        id: note_id(proposal),
        topic: mask(&topic).into_owned(),
        project: proposal.project.clone(),
        created: minute(proposal).and_then(helix_bg_sources::helix::whole::time),
        text: mask(text).into_owned(),
        place,
        source: folder.path.clone(),
        tags: Vec::new(),
        cites: Vec::new(),
        origin: Origin::Written,
    }
}
