//! Tells which of a log's entries in one minute is which row of the ledger.

use std::collections::{BTreeMap, HashSet};

use helix_bg_core::finding::Whole;
use helix_bg_core::hash;
use helix_bg_sources::helix::whole::Logged;

use super::lineage::{Lineage, fingerprint};
use super::merge::{BLANK, Line};

/// Each row with its entry, if it has one, and each other entry with a new name. `entries` are by digest. An edit
/// that cannot be told for one travels as a deletion and an addition.
pub fn paired<'e>(
    minute: i32,
    known: &[(&String, &Lineage)],
    entries: &'e BTreeMap<String, Logged>,
) -> BTreeMap<String, Option<&'e Logged>> {
    let same = |lineage: &Lineage| lineage.living().find_map(|(digest, _)| entries.get_key_value(digest));
    let mut named: BTreeMap<String, _> = known.iter().map(|(name, it)| ((*name).clone(), same(it))).collect();
    let taken: HashSet<&String> = named.values().flatten().map(|(digest, _)| *digest).collect();
    let mut new: BTreeMap<_, _> = entries.iter().filter(|(digest, _)| !taken.contains(digest)).collect();
    let mut fits = Vec::new();
    for (name, lineage) in known.iter().filter(|(name, _)| named[*name].is_none()) {
        for (_, old) in lineage.living() {
            fits.extend(new.iter().map(|(&digest, entry)| (likeness(old, &entry.whole), *name, digest)));
        }
    }
    fits.sort();
    for (_, name, digest) in fits.into_iter().rev().take_while(|(fit, ..)| *fit > (0, false)) {
        named.entry(name.clone()).and_modify(|it| *it = it.or_else(|| new.remove_entry(digest)));
    }
    for (digest, entry) in new {
        let seeds = std::iter::successors(Some(digest.clone()), |seed| Some(hash::hex([seed])));
        let mut names = seeds.map(|seed| format!("{minute} {seed}"));
        let name = names.find(|name| named.get(name).is_none_or(Option::is_none));
        named.extend(name.map(|name| (name, Some((digest, entry)))));
    }
    named.into_iter().map(|(name, found)| (name, found.map(|(_, entry)| entry))).collect()
}

/// How many lines of text an entry shares with a former one, and whether it has that one's topic.
fn likeness(old: &[Line], entry: &Whole) -> (usize, bool) {
    let new = fingerprint(entry);
    (new[1..].iter().filter(|&line| *line != BLANK && old.contains(line)).count(), old.first() == new.first())
}
