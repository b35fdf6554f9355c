//! A finding as the user sees it.

use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use ts_rs::TS;

use super::action::Field;
use super::detail::{self, Decay, Reference};
use super::evidence::{Evidence, Mark};
use super::kind::Kind;
use crate::note::{NoteId, NoteView};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Finding {
    pub id: String,
    pub kind: Kind,
    pub status: Status,
    /// The estimated chance that this user accepts it.
    pub confidence: f64,
    pub title: String,
    pub summary: String,
    pub project: Option<String>,
    pub notes: Vec<NoteView>,
    pub marks: Vec<Mark>,
    pub evidence: Evidence,
    #[ts(type = "Record<string, unknown>")]
    pub detail: Map<String, Value>,
    pub actions: Vec<ActionView>,
    #[ts(type = "string")]
    pub raised: Timestamp,
    #[ts(type = "string | null")]
    pub decided: Option<Timestamp>,
    #[ts(type = "string | null")]
    pub snoozed_until: Option<Timestamp>,
    /// Why it came back after a dismissal.
    pub reopened: Option<String>,
    /// Who wrote a theme's name or the entry's text, if helix-bg did not make it from the notes.
    pub worded_by: Option<WordedBy>,
    pub urgent: bool,
    /// It may be approved in bulk.
    pub bulk: bool,
}

impl Finding {
    /// `None` if its detail is of another kind.
    pub fn detail_as<T: DeserializeOwned>(&self) -> Option<T> {
        detail::read(&self.detail)
    }

    /// What a decay finding says of each name. Other kinds have none.
    pub fn references(&self) -> Vec<Reference> {
        self.detail_as::<Decay>().unwrap_or_default().references
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    Pending,
    Snoozed,
    Approved,
    Dismissed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum WordedBy {
    Model,
    Agent,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct ActionView {
    pub label: String,
    pub field: Option<Field>,
    /// The notes that the user may untick.
    pub members: Vec<NoteId>,
}
