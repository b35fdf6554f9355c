//! What a search tells the agent.

use std::collections::HashMap;

use helix_bg_core::hash::{self, Hash};
use helix_bg_core::note::{NoteId, NoteView};
use serde::Serialize;

use super::freshness::Warning;
use super::quote::{AS_DATA, Served};

#[derive(Serialize)]
pub struct Answer {
    pub verdict: Verdict,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<Miss>,
    /// In a miss, the notes that match but cannot be trusted, or that only come near.
    pub notes: Vec<Found>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Know,
    Miss,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Miss {
    NothingRelevant,
    /// Every line that matches is stale or superseded.
    OnlyStale,
    /// The nearest notes may be on another subject.
    Unsure,
}

#[derive(Serialize)]
pub struct Found {
    /// Its text is the passage that fits the budget.
    #[serde(flatten)]
    pub note: NoteView,
    pub warnings: Vec<Warning>,
    #[serde(skip)]
    pub(super) served: Served,
}

/// The notes that one agent has been given.
#[derive(Default)]
pub struct Delivered(HashMap<NoteId, Hash>);

impl Delivered {
    /// Takes out the passage of a note that was given before and has not changed. Its warnings stay.
    pub fn abridge(&self, mut note: Served) -> Served {
        if self.0.get(&note.card.id) == Some(&hash::of([&note.card.text])) {
            note.passage = None;
        }
        note
    }

    pub fn record(&mut self, note: &Served) {
        self.0.insert(note.card.id.clone(), hash::of([&note.card.text]));
    }

    pub fn ids(&self) -> Vec<NoteId> {
        self.0.keys().cloned().collect()
    }
}

pub(super) fn opening(reason: Option<Miss>) -> String {
    match reason {
        None => format!("know. {AS_DATA}"),
        Some(Miss::OnlyStale) => format!("miss: only stale or superseded notes match. {AS_DATA}"),
        Some(Miss::Unsure) => format!("miss: these come near, and may not answer. {AS_DATA}"),
        Some(Miss::NothingRelevant) => "miss: nothing relevant.".to_owned(),
    }
}

impl std::fmt::Display for Answer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}", opening(self.reason))?;
        self.notes.iter().try_for_each(|found| write!(f, "\n{}", found.served.render()))
    }
}
