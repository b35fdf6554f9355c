//! The parts of a finding's `detail` that one module writes and another reads. Their JSON is released.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::note::NoteId;
use crate::question::Turn;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Decay {
    pub references: Vec<Reference>,
}

/// What became of one name that notes cite.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reference {
    pub name: String,
    pub change: ChangeKind,
    pub now: Option<String>,
    pub commit: String,
    #[serde(default)]
    pub notes: Vec<NoteId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ChangeKind {
    Removed,
    Renamed,
    Moved,
    Signature,
    /// A manifest, or another instruction file, gives another version.
    Version,
    /// It did not exist when the line was written.
    Missing,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Theme {
    pub name: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Rule {
    pub turns: Vec<Turn>,
}

/// Sets the keys that `detail` has, and keeps the others.
pub fn write(into: &mut Map<String, Value>, detail: &impl Serialize) {
    let Ok(Value::Object(fields)) = serde_json::to_value(detail) else {
        unreachable!("a finding's detail is a struct of plain data")
    };
    into.extend(fields);
}

/// `None` if it is the detail of another kind of finding.
pub fn read<T: DeserializeOwned>(from: &Map<String, Value>) -> Option<T> {
    T::deserialize(from).ok()
}
