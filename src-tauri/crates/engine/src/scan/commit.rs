//! Stores what the detectors raised, and withdraws what they no longer raise.

use std::collections::HashMap;

use anyhow::Result;
use helix_bg_core::finding::{Draft, Kind};
use helix_bg_core::note::{Note, Place};
use helix_bg_core::secrets::mask;
use jiff::Timestamp;
use serde_json::Value;

use super::reconcile::reconcile;
use crate::library::Library;
use crate::store::{Store, Stored};

/// What one round of detectors found, and how far its silence can be trusted.
#[derive(Default)]
pub struct Outcome {
    pub drafts: Vec<Draft>,
    /// Each kind that ran, and whether it had all that it needs.
    pub ran: HashMap<Kind, bool>,
    /// Projects whose code could not be checked.
    pub unchecked: Vec<Option<String>>,
}

pub fn commit(store: &Store, library: &Library, outcome: Outcome, now: Timestamp) -> Result<()> {
    let in_faults = library.faults.iter().filter_map(|fault| fault.note());
    let notes: HashMap<&str, &Note> = in_faults
        .chain(&library.insights)
        .chain(&library.notes)
        .map(|note| (note.id.as_str(), note))
        .collect();
    let mut drafts = Vec::new();
    for draft in &outcome.drafts {
        let cited = draft.notes.iter().filter_map(|target| notes.get(target.note.as_str()));
        drafts.push((masked(draft)?, cited.map(|note| note.view()).collect()));
    }
    let withdraws = |old: &Stored| {
        let draft = &old.draft;
        let Some(&in_full) = outcome.ran.get(&draft.kind) else { return false };
        let unread = |place: &Place| matches!(place, Place::File { path, .. } if library.unread.iter().any(|u| path.starts_with(u)));
        if draft.sources().any(|source| !library.sources.contains(source))
            || draft.notes.iter().any(|t| unread(&t.place))
        {
            return false;
        }
        let code_unchecked =
            matches!(draft.kind, Kind::Decay | Kind::Gap) && outcome.unchecked.contains(&draft.project);
        let outdated = draft
            .notes
            .iter()
            .any(|t| notes.get(t.note.as_str()).is_none_or(|note| note.version != t.version));
        outdated || (in_full && !code_unchecked)
    };
    store.transaction(|| {
        reconcile(&store.all_findings()?, drafts, withdraws, now)
            .iter()
            .try_for_each(|new| store.save_finding(new))
    })
}

/// Masks secrets in every text of a draft, so that no detector can repeat one by quoting it.
pub fn masked(draft: &Draft) -> Result<Draft> {
    fn walk(value: &mut Value) {
        /// These say where to write and what to find there, and are never shown.
        const EXACT: [&str; 7] = ["source", "file", "target", "to", "links", "successor", "old"];
        match value {
            Value::String(text) => *text = mask(text).into_owned(),
            Value::Array(items) => items.iter_mut().for_each(walk),
            Value::Object(fields) if fields.contains_key("version") && fields.contains_key("place") => {}
            Value::Object(fields) => {
                fields
                    .iter_mut()
                    .filter(|(name, _)| !EXACT.contains(&name.as_str()))
                    .for_each(|(_, value)| walk(value));
            }
            _ => {}
        }
    }
    let mut value = serde_json::to_value(draft)?;
    walk(&mut value);
    Ok(serde_json::from_value(value)?)
}
