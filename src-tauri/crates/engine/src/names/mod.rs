//! The graph of names: the notes that mention a name, its other names, and the names that go with it.
//!
//! Nothing is stored for it. The notes come from the table that a pass leaves for the hooks, renames and the
//! judge's relations from the findings, and what the notes used to say from the history.

mod graph;
mod name;
mod reading;
mod related;
mod remarks;
mod story;
mod text;
mod views;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use helix_bg_core::source::Source;

pub use self::graph::{Graph, past_renames};
use self::name::Name;
pub use self::reading::Reading;
pub use self::related::names_in;
pub use self::views::*;
use crate::recall::Card;

const LONGEST_NAME: usize = 200;

pub struct Asked<'a> {
    pub name: &'a str,
    /// Only its notes and those of no project are told.
    pub project: Option<&'a str>,
    /// How many notes are told. Those that open with the name come first, and then the newest.
    pub limit: usize,
    /// Where the asker works. Every private project but the one in that folder is left out. With none, all are told.
    pub folder: Option<PathBuf>,
    /// Also tell what has been deleted or rewritten.
    pub former: bool,
}

impl Asked<'_> {
    pub(crate) fn check(&self) -> Result<()> {
        ensure!(self.name.len() <= LONGEST_NAME, "a name is at most {LONGEST_NAME} bytes long");
        ensure!(self.name.contains(char::is_alphanumeric), "a name needs a letter or a digit");
        Ok(())
    }
}

/// `sources` are those that the graph's notes are from.
pub fn about(graph: &Graph, asked: &Asked, sources: &[Source]) -> Result<About> {
    let mut around = graph.around(Name::new(asked.name))?;
    let mut cards = std::mem::take(&mut around.cards);
    let untold = cards.len().saturating_sub(asked.limit);
    if untold > 0 {
        cards.sort_by_cached_key(|it| (around.names_for(&it.project).are_subject_of(it), it.created()));
    }
    // Notes of one date stay in reading order.
    cards[untold..].sort_by_key(Card::created);
    around.cards = cards;
    let told = &around.cards[untold..];

    let mut story = story::of_notes(graph, &around, told);
    story.extend(story::of_code(graph, &around));
    if asked.former {
        story.extend(story::of_former_notes(graph, &around, sources)?);
    }
    story.sort_by_key(|event| event.when);
    Ok(About {
        name: around.names[0].spelling_in(told.iter().map(|card| card.text.as_str())),
        notes: told.iter().map(|card| card.view()).collect(),
        untold,
        related: related::of(graph, &around, told),
        other_names: around.other_names,
        story,
    })
}
