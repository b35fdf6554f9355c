//! The entries that sum up several notes. What they are made of is kept with the finding, so that they can be
//! worded again without the notes that the user unticks.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use helix_bg_core::finding::{Action, Draft, Edit, detail};
use helix_bg_core::note::{Note, NoteId};
use helix_bg_core::phrase::{count, shorten};
use helix_bg_core::secrets::mask;
use serde::{Deserialize, Serialize};

/// Keeps an entry to what an agent reads at a glance.
const MOST_POINTS: usize = 6;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Summary {
    /// The most telling first.
    pub points: Vec<Point>,
    pub form: Form,
}

/// What one note adds.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Point {
    note: NoteId,
    topic: String,
    project: Option<String>,
    text: String,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Form {
    /// Each remark comes with the notes that it is about.
    Digest {
        remarks: Vec<(Vec<NoteId>, String)>,
    },
    /// With no `rule` from a judge, the first point is the rule.
    Pattern {
        rule: Option<String>,
    },
    Theme {
        name: String,
    },
}

#[derive(Serialize, Deserialize)]
struct Detail {
    sums_up: Summary,
}

/// The text of an action's entry without some notes, if the action records a summary.
pub fn summary_without(draft: &Draft, action: &Action, left_out: &[NoteId]) -> Option<String> {
    let [Edit::Add { entry }] = &action.edits[..] else { return None };
    let mut summary = detail::read::<Detail>(&draft.detail)?.sums_up;
    summary.points.retain(|point| !left_out.contains(&point.note));
    match &mut summary.form {
        Form::Digest { remarks } => {
            remarks.retain(|(about, _)| !about.iter().any(|id| left_out.contains(id)))
        }
        Form::Pattern { .. } if entry.file.is_some() => return Some(summary.rule().to_owned()),
        Form::Pattern { .. } => {}
        // It may have been named anew since.
        Form::Theme { name } => *name = detail::read::<detail::Theme>(&draft.detail)?.name,
    }
    Some(summary.text())
}

impl Point {
    pub fn new(note: &Note, text: String) -> Self {
        let topic = mask(&note.topic).into_owned();
        Self { note: note.id.clone(), topic, project: note.project.clone(), text }
    }
}

impl Summary {
    pub fn keep_in(self, draft: Draft) -> Draft {
        draft.with(&Detail { sums_up: self })
    }

    pub fn text(&self) -> String {
        match &self.form {
            Form::Digest { remarks } => {
                let mut seen = BTreeSet::new();
                let points = self.points.iter().map(|point| &point.text).filter(|&text| seen.insert(text));
                let points: String = points.take(MOST_POINTS).map(|text| format!("\n- {text}")).collect();
                let remarks: String = remarks.iter().map(|(_, remark)| format!("\n{remark}")).collect();
                format!("digest: a session on {} learned:{points}{remarks}", self.subject())
            }
            Form::Pattern { .. } => {
                let projects = BTreeSet::from_iter(self.points.iter().filter_map(|it| it.project.as_ref()));
                let quote = |point: &Point| format!("\n- {}: {}", point.topic, shorten(&point.text, 160));
                let quotes: String = self.points.iter().take(MOST_POINTS).map(quote).collect();
                format!("pattern: {}\nLearned in {}:{quotes}", self.rule(), count(projects.len(), "project"))
            }
            Form::Theme { name } => {
                let topics = BTreeSet::from_iter(self.points.iter().map(|point| point.topic.as_str()));
                let (size, filed) = (count(self.points.len(), "note"), Vec::from_iter(topics).join(", "));
                format!("Theme “{name}”: {size}, filed under {filed}.")
            }
        }
    }

    pub fn rule(&self) -> &str {
        match &self.form {
            Form::Pattern { rule: Some(rule) } => rule,
            _ => self.points.first().map_or("", |point| &point.text),
        }
    }

    /// The main topics.
    pub fn subject(&self) -> String {
        let mut topics: Vec<&str> = self.points.iter().map(|point| point.topic.as_str()).collect();
        topics.sort_unstable();
        let mut sized: Vec<&[&str]> = topics.chunk_by(|a, b| a == b).collect();
        sized.sort_by_key(|same| Reverse(same.len()));
        match &Vec::from_iter(sized.iter().map(|same| shorten(same[0], 40)))[..] {
            [first, _, _, ..] => format!("{first} and {} other topics", sized.len() - 1),
            few => few.join(" and "),
        }
    }
}
