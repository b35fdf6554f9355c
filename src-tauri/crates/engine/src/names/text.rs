//! A name's story as plain text, for a terminal or an agent.

use std::collections::BTreeSet;
use std::fmt::{Display, Formatter, Result};

use helix_bg_core::phrase::{count, day};

use super::{About, Event, EventKind, Remark};
use crate::recall::quote::{inline, quoted};

const LONGEST_NAME: usize = 80;
const LONGEST_LINE: usize = 300;

impl Display for About {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let name = inline(&self.name, LONGEST_NAME);
        if self.story.is_empty() && self.untold == 0 {
            return write!(f, "No note mentions {name}.");
        }
        let projects: BTreeSet<_> = self.notes.iter().filter_map(|note| note.project.as_deref()).collect();
        write!(f, "{name}: {}", count(self.notes.len() + self.untold, "note"))?;
        if self.untold > 0 {
            write!(f, ", of which {} follow", self.notes.len())?;
        } else if !projects.is_empty() {
            write!(f, " in {}", inline(&Vec::from_iter(projects).join(", "), LONGEST_LINE))?;
        }
        let others: Vec<String> = self.other_names.iter().map(|it| inline(&it.name, LONGEST_NAME)).collect();
        let related: Vec<String> = self.related.iter().map(|it| inline(&it.name, LONGEST_NAME)).collect();
        for (lead, names) in [("Also called", others), ("Goes with", related)] {
            if !names.is_empty() {
                write!(f, "\n{lead}: {}", names.join(", "))?;
            }
        }
        self.story.iter().try_for_each(|event| write!(f, "\n\n{event}"))
    }
}

impl Display for Event {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let day = self.when.map_or("undated".into(), |when| day(when).to_string());
        let (place, text) = (inline(&self.place, 100), inline(&self.text, LONGEST_LINE));
        if self.kind == EventKind::Commit {
            let project = self.project.as_ref().map(|it| format!("{}, ", inline(it, LONGEST_NAME)));
            return write!(
                f,
                "{day}  {}commit {}\n  {text}",
                project.unwrap_or_default(),
                quoted(&place, 100)
            );
        }
        write!(f, "{day}  {place} [{}]", self.note.as_deref().unwrap_or_default())?;
        self.title.iter().try_for_each(|title| write!(f, "\n  > # {}", inline(title, LONGEST_LINE)))?;
        write!(f, "\n  > {text}")?;
        self.remarks.iter().try_for_each(|remark| write!(f, "\n  {remark}"))
    }
}

impl Display for Remark {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let note = self.note.as_ref().map(|id| format!(" [{id}]")).unwrap_or_default();
        let end = self.quote.as_ref().map_or(".".to_owned(), |it| format!(": {}", quoted(it, LONGEST_LINE)));
        write!(f, "{}{note}{end}", inline(&self.text, LONGEST_LINE))
    }
}
