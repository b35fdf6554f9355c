//! The journalled form of a write to the log, and how much of one a log holds.

use std::collections::{HashMap, HashSet};

use helix_bg_core::hash;
use serde::{Deserialize, Serialize};

use super::body::Body;
use super::log::{Entry, Record, encode_delete};
use super::rewrite::{Link, Rewrite};
use crate::write::{self, Change, Side};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Plan {
    pub(super) steps: Vec<Step>,
    /// The length and hash of the log that it was planned on, which a compaction changes.
    base: (usize, String),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Step {
    pub before: Option<Version>,
    pub after: Option<Version>,
    /// The offset of `before`.
    offset: Option<u32>,
    /// Only its links change.
    pub carried: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Version {
    pub record: Record,
    /// The notes that its `[links:]` line means, as positions do not last.
    pub links: Vec<Anchor>,
    /// How many notes of this time, topic and text are live after the write. Exact twins occur.
    pub twins_after: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub(super) enum Anchor {
    Note(Identity),
    Loose(String),
}

/// What a note keeps through compaction, retagging and a change of its links.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct Identity {
    pub minute: i32,
    pub topic: String,
    pub text: String,
}

impl Identity {
    pub fn new(minute: i32, topic: &[u8], body: &[u8]) -> Self {
        Self {
            minute,
            topic: String::from_utf8_lossy(topic).into_owned(),
            text: hash::hex([Body::parse(body).text()]),
        }
    }

    pub fn of(record: &Record) -> Self {
        Self::new(record.minute, &record.topic, &record.body)
    }

    pub fn is(&self, entry: &Entry) -> bool {
        self.minute == entry.minute
            && self.topic == String::from_utf8_lossy(entry.topic)
            && *self == Self::new(entry.minute, entry.topic, entry.body)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Landed {
    Nothing,
    Part,
    All,
}

impl Plan {
    pub(super) fn new(mut rewrite: Rewrite, log: &[u8]) -> Self {
        rewrite.settle_links();
        let old = |slot: usize| rewrite.live.get(slot).map(|entry| entry.to_record());
        let new = |slot: usize| rewrite.changed.get(&slot).cloned().unwrap_or_else(|| old(slot));
        let mut twins: HashMap<Identity, usize> = HashMap::new();
        for record in rewrite.changed.keys().flat_map(|&slot| [old(slot), new(slot)]).flatten() {
            twins.insert(Identity::of(&record), 0);
        }
        let minutes: rustc_hash::FxHashSet<i32> = twins.keys().map(|identity| identity.minute).collect();
        let near = (0..rewrite.live.len()).filter(|slot| minutes.contains(&rewrite.live[*slot].minute));
        for slot in
            near.filter(|slot| !rewrite.changed.contains_key(slot)).chain(rewrite.changed.keys().copied())
        {
            if let Some(count) = new(slot).and_then(|record| twins.get_mut(&Identity::of(&record))) {
                *count += 1;
            }
        }
        let version = |slot: usize, links: Option<&Vec<Link>>, at: &dyn Fn(usize) -> Option<Record>| {
            let anchor = |link: &Link| match link {
                Link::To(slot) => at(*slot).map(|record| Anchor::Note(Identity::of(&record))),
                Link::Loose(text) => Some(Anchor::Loose(text.clone())),
            };
            let (record, links) = (at(slot)?, links.into_iter().flatten().filter_map(anchor).collect());
            Some(Version { twins_after: twins[&Identity::of(&record)], record, links })
        };
        let step = |&slot: &usize| Step {
            before: version(slot, rewrite.old_links.get(&slot), &old),
            after: version(slot, rewrite.links.get(&slot), &new),
            offset: rewrite.live.get(slot).map(|entry| entry.offset),
            carried: rewrite.carried.contains(&slot),
        };
        Self { steps: rewrite.changed.keys().map(step).collect(), base: (log.len(), hash::hex([log])) }
    }

    /// What to append to the log that it was planned on: new entries first, so that no cut loses a note.
    pub(super) fn bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.steps
            .iter()
            .filter_map(|step| step.after.as_ref())
            .for_each(|after| after.record.encode(&mut bytes));
        self.steps.iter().filter_map(|step| step.offset).for_each(|offset| encode_delete(offset, &mut bytes));
        bytes
    }

    /// What `log` holds beyond the log that this was planned on, unless it has been compacted since.
    pub(super) fn tail<'a>(&self, log: &'a [u8]) -> Option<&'a [u8]> {
        log.split_at_checked(self.base.0)
            .filter(|(base, _)| hash::hex([base]) == self.base.1)
            .map(|(_, tail)| tail)
    }

    /// Judges by content, for when offsets no longer tell. Also gives what to append to finish the write.
    pub(super) fn compare(&self, live: &[Entry]) -> (Landed, Vec<u8>) {
        let mut by_minute: HashMap<i32, Vec<&Entry>> = HashMap::new();
        live.iter().for_each(|entry| by_minute.entry(entry.minute).or_default().push(entry));
        let (mut entries, mut deletes, mut deleted, mut begun) =
            (Vec::new(), Vec::new(), HashSet::new(), false);
        for step in &self.steps {
            let present = |version: &Version| {
                let identity = Identity::of(&version.record);
                let near = by_minute.get(&identity.minute).into_iter().flatten().copied();
                near.filter(|entry| !deleted.contains(&entry.offset) && identity.is(entry))
                    .collect::<Vec<_>>()
            };
            let exact =
                |version: &Version| present(version).into_iter().rfind(|entry| entry.is(&version.record));
            let same_note = step.before.as_ref().zip(step.after.as_ref());
            let same_note =
                same_note.is_some_and(|(b, a)| Identity::of(&b.record) == Identity::of(&a.record));
            let lingering = step.before.as_ref().and_then(|before| {
                exact(before).filter(|_| same_note || present(before).len() > before.twins_after)
            });
            let lacking = step.after.as_ref().filter(|after| {
                if same_note { exact(after).is_none() } else { present(after).len() < after.twins_after }
            });
            begun |= if step.after.is_some() { lacking.is_none() } else { lingering.is_none() };
            // If the old version has gone too, the agent has edited the note since, and its version stands.
            if let Some(after) = lacking.filter(|_| step.before.is_none() || lingering.is_some()) {
                after.record.encode(&mut entries);
            }
            if let Some(offset) = lingering.map(|entry| entry.offset) {
                encode_delete(offset, &mut deletes);
                deleted.insert(offset);
            }
        }
        let rest = [entries, deletes].concat();
        let landed = match (rest.is_empty(), begun) {
            (true, _) => Landed::All,
            (false, true) => Landed::Part,
            (false, false) => Landed::Nothing,
        };
        (landed, rest)
    }

    /// Whether the write still stands where it was appended, as it does until a compaction.
    pub(super) fn is_in_place(&self, log: &[u8]) -> bool {
        log.get(self.base.0..).is_some_and(|tail| tail.starts_with(&self.bytes()))
    }

    /// The time and text hash of each note that it touches.
    pub fn notes(&self) -> impl Iterator<Item = (i32, String)> {
        let versions = self.steps.iter().flat_map(|step| [&step.before, &step.after]).flatten();
        versions.map(|version| Identity::of(&version.record)).map(|note| (note.minute, note.text))
    }
}

impl write::Plan for Plan {
    fn changes(&self) -> Vec<Change> {
        let side = |version: &Option<Version>| {
            version.as_ref().map(|Version { record, .. }| Side {
                place: String::from_utf8_lossy(&record.topic).into_owned(),
                text: String::from_utf8_lossy(&record.body).into_owned(),
            })
        };
        let mut steps: Vec<&Step> = self.steps.iter().collect();
        steps.sort_by_key(|step| step.carried);
        steps.iter().map(|step| Change { before: side(&step.before), after: side(&step.after) }).collect()
    }

    fn warnings(&self) -> Vec<String> {
        let renumbered = |step: &&Step| {
            let links = |version: &Option<Version>| version.as_ref().map(|version| version.links.len());
            step.carried && links(&step.before) == links(&step.after)
        };
        match self.steps.iter().filter(renumbered).count() {
            0 => Vec::new(),
            n => vec![format!(
                "Links in {} are renumbered, so that they keep pointing at the same notes.",
                helix_bg_core::phrase::count(n, "other note")
            )],
        }
    }
}
