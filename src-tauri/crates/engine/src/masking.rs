//! Masks a whole draft, so that no detector can repeat a secret by quoting it.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use anyhow::Result;
use helix_bg_core::finding::{Draft, Edit, Key, Revision};
use helix_bg_core::note::Note;
use helix_bg_core::question::{Question, Turn};
use helix_bg_core::secrets::{self, Masked, REDACTED};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

/// Only what says where to write, and what to find there, stays exact. That is never shown.
pub fn draft(mut draft: Draft) -> Result<Draft> {
    let (Key::Natural(key) | Key::Cluster(key)) = &mut draft.key;
    [key, &mut draft.title, &mut draft.summary].into_iter().for_each(mask);
    (draft.marks, draft.evidence) = (whole(&draft.marks)?, whole(&draft.evidence)?);
    draft.detail.values_mut().for_each(|value| each_text(value, &mask));
    for action in &mut draft.actions {
        mask(&mut action.label);
        action.field = whole(&action.field)?;
        action.edits.iter_mut().flat_map(written).for_each(mask);
    }
    Ok(draft)
}

/// A value that one note shows to be a secret is one wherever else it stands, though no rule masks it there.
#[derive(Default)]
pub struct Secrets(Vec<String>);

impl Secrets {
    pub fn of<'a>(notes: impl Iterator<Item = &'a Note>) -> Self {
        let texts = notes.flat_map(|note| [&note.text].into_iter().chain(&note.cites));
        let found = texts.flat_map(|text| secrets::find(text).into_iter().map(|secret| &text[secret.range]));
        let mut values = Vec::from_iter(BTreeSet::from_iter(found).into_iter().map(str::to_owned));
        // One may be part of another.
        values.sort_by_key(|value| Reverse(value.len()));
        Self(values)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn are_in(&self, text: &str) -> bool {
        self.0.iter().any(|value| text.contains(value))
    }

    pub fn hide(&self, text: &mut String) {
        for value in &self.0 {
            if text.contains(value) {
                *text = text.replace(value, REDACTED);
            }
        }
    }

    /// Returns whether it held any.
    pub fn hide_in_turn(&self, turn: &mut Turn) -> bool {
        self.hide_in_masked(&mut turn.text) | self.hide_in_masked(&mut turn.before)
    }

    /// Its turns have been through [`Self::hide_in_turn`], before they were cut.
    pub fn hide_in_question(&self, question: &mut Question) {
        question.subject.iter_mut().for_each(|text| _ = self.hide_in_masked(text));
        for shown in &mut question.notes {
            shown.headings.iter_mut().for_each(|text| _ = self.hide_in_masked(text));
            let note = &mut shown.note;
            let texts =
                [&mut note.topic, &mut note.text].into_iter().chain(&mut note.tags).chain(&mut note.cites);
            texts.for_each(|text| self.hide(text));
        }
    }

    fn hide_in_masked(&self, text: &mut Masked) -> bool {
        let has_one = self.are_in(text);
        if has_one {
            let mut own = text.to_string();
            self.hide(&mut own);
            *text = Masked::new(&own);
        }
        has_one
    }
}

pub fn each_text(value: &mut Value, change: &impl Fn(&mut String)) {
    match value {
        Value::String(text) => change(text),
        Value::Array(items) => items.iter_mut().for_each(|item| each_text(item, change)),
        Value::Object(fields) => fields.values_mut().for_each(|field| each_text(field, change)),
        _ => {}
    }
}

/// The texts that an edit would write.
fn written(edit: &mut Edit) -> Vec<&mut String> {
    match edit {
        Edit::Add { entry } => {
            [&mut entry.topic, &mut entry.text].into_iter().chain(&mut entry.tags).collect()
        }
        Edit::Move { topic, .. } => vec![topic],
        Edit::Revive { note } => {
            let lists = [&mut note.headings, &mut note.tags, &mut note.cites].into_iter().flatten();
            [&mut note.topic, &mut note.text].into_iter().chain(lists).collect()
        }
        Edit::Put(put) => put.whole.iter_mut().flat_map(|it| [&mut it.label, &mut it.text]).collect(),
        Edit::Retire { .. } | Edit::Carry { .. } => Vec::new(),
        Edit::Revise { revisions, .. } => (revisions.iter_mut())
            .flat_map(|revision| match revision {
                Revision::Replace { with: text, .. }
                | Revision::FrontMatter { with: text }
                | Revision::Prepend { line: text }
                | Revision::Cite { new: text, .. }
                | Revision::Tag { tag: text } => vec![text],
                Revision::Link { topic, title, .. } => vec![topic, title],
            })
            .collect(),
    }
}

fn whole<T: Serialize + DeserializeOwned>(shown: &T) -> Result<T> {
    let mut value = serde_json::to_value(shown)?;
    each_text(&mut value, &mask);
    Ok(serde_json::from_value(value)?)
}

fn mask(text: &mut String) {
    *text = Masked::new(text).into();
}

#[cfg(test)]
mod tests {
    use helix_bg_core::finding::{Action, Entry, Kind};

    use super::*;

    #[test]
    fn no_name_of_a_detail_lets_a_secret_through() {
        let (notes, token) = (helix_bg_fixture::notes("a  2026-03-01  One."), helix_bg_fixture::random(36));
        let secret = format!("gh{}_{token}", 'p');
        let raw = Draft::new(Kind::Gap, Key::Natural(secret.clone()), &secret, 0.5, &[&notes[0]])
            .with(&serde_json::json!({"old": secret, "source": [secret]}))
            .mark(&notes[0], &secret)
            .action(Action::record(&secret, [Entry::beside(&notes[0], &secret)]));
        assert!(!format!("{:?}", draft(raw).unwrap()).contains(&token));
    }
}
