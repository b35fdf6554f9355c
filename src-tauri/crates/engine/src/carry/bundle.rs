//! What a bundle holds, and the check that one from elsewhere must pass. `docs/carry.md` gives the format.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use anyhow::{Result, ensure};
use helix_bg_core::finding::Whole;
use helix_bg_core::phrase::shorten;
use helix_bg_core::question::{Judgement, Task};
use helix_bg_core::secrets::mask;
use helix_bg_core::source::{LARGEST_NOTE, files};
use helix_bg_sources::discovery::carried::Holds;
use helix_bg_sources::helix::log::LONGEST_TOPIC;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::lineage::Lineage;

/// Ten times the projects that the benchmark covers.
const MOST_PLACES: usize = 5000;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Bundle {
    /// What the machine calls itself.
    pub machine: String,
    /// Only ever shown.
    pub made: Timestamp,
    pub folders: Vec<Packed>,
    /// How often each finding has been dismissed or brought back, so an odd count is a dismissal.
    pub dismissals: BTreeMap<String, u32>,
    pub answers: Vec<Judgement>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Packed {
    /// Tells it from the machine's other folders, and from nothing else.
    pub id: String,
    pub place: Place,
    /// A file by its path from the folder, and an entry of a log by its minute, a space and a hash.
    pub notes: BTreeMap<String, Item>,
}

/// A folder, in words that hold on any machine.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Place {
    pub holds: Holds,
    pub part: String,
    pub project: Option<String>,
    /// The last two parts of the address of the repository's `origin`.
    pub remote: Option<String>,
    /// The repository's first commits, oldest first.
    pub commits: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Item {
    /// `None` once it is deleted.
    pub now: Option<Whole>,
    pub versions: Lineage,
}

impl Bundle {
    pub fn check(&self) -> Result<()> {
        ensure!(self.folders.len() <= MOST_PLACES, "it holds more than the limit of {MOST_PLACES} folders");
        let mut ids = HashSet::new();
        for Packed { id, place, notes } in &self.folders {
            ensure!(ids.insert(id), "it holds one folder twice");
            for (name, item) in notes {
                let (shown, is_log) = (shorten(name, 80), place.holds == Holds::HelixLog);
                ensure!(
                    if is_log { minute(name).is_some() } else { place.holds.admits(name) },
                    "it names {shown:?}, which leaves its source or is not a note"
                );
                let (label, text) = item.now.as_ref().map_or(("", ""), |it| (&it.label, &it.text));
                let fits = match is_log {
                    true => label.len() <= LONGEST_TOPIC && text.len() <= LARGEST_NOTE,
                    false => (label.len() + text.len()) as u64 <= files::LARGEST_FILE_BYTES,
                };
                ensure!(fits, "{shown:?} is over the limit for a note");
                ensure!(is_log || !(label.contains('\0') || text.contains('\0')), "{shown:?} is not text");
                ensure!(item.versions.leads_to(item.now.as_ref()), "the versions of {shown:?} do not add up");
            }
        }
        Ok(())
    }

    pub fn notes(&self) -> usize {
        self.folders.iter().flat_map(|folder| folder.notes.values()).filter(|item| item.now.is_some()).count()
    }

    /// Those that have a folder of their own in it.
    pub fn projects(&self) -> Vec<String> {
        let names = self.folders.iter().filter_map(|folder| folder.place.project.as_deref());
        BTreeSet::from_iter(names.map(|name| shorten(&mask(name), 40))).into_iter().collect()
    }
}

/// The minute in the name of a log's entry.
pub fn minute(name: &str) -> Option<i32> {
    let (minute, _) = name.split_once(' ').filter(|(_, hash)| hash.len() == 16)?;
    minute.parse().ok().filter(|parsed: &i32| parsed.to_string() == minute)
}

/// Whether an answer rests on notes alone, and so holds no word of a conversation.
pub fn is_about_notes(judged: &Judgement) -> bool {
    judged.task != Task::Rule && judged.shown_turns.is_empty() && !judged.notes.is_empty()
}
