//! Changes a set of live entries so that every link still points at the same note.
//!
//! A link is a position within a topic, and a rewritten entry moves to the end of its topic. So one edit
//! shifts its neighbours, the notes that link to those must be rewritten too, and that shifts others.

use std::collections::{BTreeMap, HashMap};

use super::body::Body;
use super::log::{Entry, Record};

/// An index into the live entries or, past their end, an entry being added.
pub type Slot = usize;

#[derive(Clone, Debug, PartialEq)]
pub enum Link {
    To(Slot),
    /// A link that points at nothing, as it is written.
    Loose(String),
}

/// Each topic's live entries, in order.
pub struct Positions<'a>(HashMap<&'a [u8], Vec<Slot>>);

impl<'a> Positions<'a> {
    pub fn of(live: &[Entry<'a>]) -> Self {
        let mut topics: HashMap<&[u8], Vec<Slot>> = HashMap::new();
        live.iter().enumerate().for_each(|(slot, entry)| topics.entry(entry.topic).or_default().push(slot));
        Self(topics)
    }

    pub fn follow(&self, link: &str) -> Option<Slot> {
        let (topic, position) = link.rsplit_once(':')?;
        self.0.get(topic.as_bytes())?.get(position.parse::<usize>().ok()?).copied()
    }
}

pub struct Rewrite<'a> {
    pub live: &'a [Entry<'a>],
    /// The links of each live entry that has any, as read.
    pub old_links: BTreeMap<Slot, Vec<Link>>,
    pub links: BTreeMap<Slot, Vec<Link>>,
    /// What is appended for a slot, or `None` if it is retired. Slot order is the order of appending.
    pub changed: BTreeMap<Slot, Option<Record>>,
    /// The changed slots that were rewritten only to keep their links right.
    pub carried: Vec<Slot>,
    successors: HashMap<Slot, Slot>,
}

impl<'a> Rewrite<'a> {
    pub fn new(live: &'a [Entry<'a>]) -> Self {
        let (positions, finder) = (Positions::of(live), memchr::memmem::Finder::new("[links:"));
        let resolve = |link: String| positions.follow(&link).map_or(Link::Loose(link), Link::To);
        let old_links: BTreeMap<Slot, Vec<Link>> = (live.iter().enumerate())
            .filter(|(_, entry)| finder.find(entry.body).is_some())
            .map(|(slot, entry)| (slot, Body::parse(entry.body).links().into_iter().map(resolve).collect()))
            .collect();
        let (changed, carried, successors) = Default::default();
        Self { live, links: old_links.clone(), old_links, changed, carried, successors }
    }

    pub fn add(&mut self, record: Record) -> Slot {
        let slot = self.changed.last_key_value().map_or(0, |(last, _)| last + 1).max(self.live.len());
        self.changed.insert(slot, Some(record));
        slot
    }

    pub fn replace(&mut self, slot: Slot, record: Record) {
        if !self.live[slot].is(&record) {
            self.changed.insert(slot, Some(record));
        }
    }

    pub fn retire(&mut self, slot: Slot, successor: Option<Slot>) {
        self.changed.insert(slot, None);
        self.successors.extend(successor.map(|successor| (slot, successor)));
    }

    pub fn link(&mut self, from: Slot, to: Slot) {
        let links = self.links.entry(from).or_default();
        if !links.contains(&Link::To(to)) {
            links.push(Link::To(to));
        }
    }

    /// Rewrites every `[links:]` line that the changes have made wrong.
    pub fn settle_links(&mut self) {
        self.redirect_links_to_retired();
        loop {
            let addresses = self.addresses();
            let spell = |link: &Link| match link {
                Link::To(slot) => addresses[slot].clone(),
                Link::Loose(text) => text.clone(),
            };
            let mut moved = false;
            for (&slot, links) in &self.links {
                let mut record = match self.changed.get(&slot) {
                    Some(Some(record)) => record.clone(),
                    Some(None) => continue,
                    None => self.live[slot].to_record(),
                };
                let (body, wanted) = (Body::parse(&record.body), links.iter().map(spell).collect::<Vec<_>>());
                if body.links() != wanted {
                    record.body = body.with("links", &wanted.join(" "));
                    if self.changed.insert(slot, Some(record)).is_none() {
                        self.carried.push(slot);
                        moved = true;
                    }
                }
            }
            if !moved {
                return;
            }
        }
    }

    fn redirect_links_to_retired(&mut self) {
        let retired = |slot: &Slot| matches!(self.changed.get(slot), Some(None));
        for (from, links) in &mut self.links {
            for link in std::mem::take(links) {
                match link {
                    Link::To(to) if retired(&to) => {
                        let heir = self.successors.get(&to).filter(|heir| *heir != from && !retired(heir));
                        let heir = heir.map(|&heir| Link::To(heir)).filter(|heir| !links.contains(heir));
                        links.extend(heir);
                    }
                    link => links.push(link),
                }
            }
        }
    }

    /// How a link to each linked slot is written once the changes are in the log.
    fn addresses(&self) -> HashMap<Slot, String> {
        let target =
            |link: &Link| if let Link::To(slot) = link { Some((*slot, String::new())) } else { None };
        let mut addresses: HashMap<Slot, String> = self.links.values().flatten().filter_map(target).collect();
        let kept = self.live.iter().enumerate().filter(|(slot, _)| !self.changed.contains_key(slot));
        let appended =
            self.changed.iter().filter_map(|(&slot, record)| Some((slot, &record.as_ref()?.topic[..])));
        let mut sizes: HashMap<&[u8], usize> = HashMap::new();
        for (slot, topic) in kept.map(|(slot, entry)| (slot, entry.topic)).chain(appended) {
            let position = sizes.entry(topic).or_default();
            if let Some(address) = addresses.get_mut(&slot) {
                *address = format!("{}:{position}", String::from_utf8_lossy(topic));
            }
            *position += 1;
        }
        addresses
    }
}
