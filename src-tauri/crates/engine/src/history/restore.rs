//! Drafts the write that puts back a stored version of a note.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use helix_bg_core::finding::{Action, Draft, Edit, Former, Key, Kind, Revision};
use helix_bg_core::note::{Note, NoteView};
use helix_bg_core::phrase::{count, day, headline};
use helix_bg_core::secrets::{REDACTED, mask};

use super::replacement::replacement;
use super::timeline;
use crate::library::Library;
use crate::store::Store;

pub struct Restorable {
    pub draft: Draft,
    /// The note as it was.
    pub then: Note,
    /// The note that it replaces, if there is one.
    pub cited: Vec<NoteView>,
    pub version: usize,
    /// How many versions the note has.
    pub latest: usize,
    /// How many masks it writes where the note had a secret.
    pub masks: usize,
    pub warnings: Vec<String>,
}

/// With no `version`, it is the last that says something else. `today` is a reading that the history holds.
pub fn restorable(store: &Store, today: &Library, id: &str, version: Option<usize>) -> Result<Restorable> {
    let all = timeline::of(store, id)?;
    ensure!(
        !all.is_empty(),
        "no version of a note {id} is kept; `helix-bg versions --deleted` lists deleted notes"
    );
    let now = today.notes.iter().chain(&today.insights).find(|note| note.id == id.trim());
    let is_unread = now.is_none() && all.last().is_some_and(|(_, last)| last.is_some());
    ensure!(!is_unread, "note {id} cannot be read now, so nothing was written");
    let is_other = |then: &Note| now.is_none_or(|now| differs(then, now));
    let version = match version {
        Some(number) => number,
        None => {
            1 + all
                .iter()
                .rposition(|(_, it)| it.as_ref().is_some_and(is_other))
                .context("the note has no other version")?
        }
    };
    let chosen = version.checked_sub(1).and_then(|i| all.get(i));
    let (when, then) =
        chosen.with_context(|| format!("there is no version {version}: choose from 1 to {}", all.len()))?;
    let then = then.as_ref().with_context(|| format!("version {version} is the note's deletion"))?;
    ensure!(is_other(then), "the note already says what version {version} said");

    let mut warnings = Vec::new();
    // A file that has grown or shrunk is cut into other notes, and none of those is this one overwritten.
    let now = now.filter(|now| now.frame.is_whole_file == then.frame.is_whole_file);
    let (edit, masks) = now.map_or_else(|| revival(then), |now| revision(then, now, &mut warnings));
    if masks > 0 {
        warnings.push(format!(
            "The history keeps no secrets, so this writes {REDACTED} in place of {}. You must put the real value back yourself.",
            count(masks, "secret")
        ));
    }
    let day = day(*when);
    let key = Key::Natural(format!("{} {version} {}", then.id, all.len()));
    let summary = [format!("This is the note as it was on {day}.")].into_iter().chain(warnings.clone());
    let draft = Draft::new(Kind::Restore, key, headline(&then.text, 100), 1.0, now.as_slice())
        .summary(summary.collect::<Vec<_>>().join(" "))
        .action(Action::new("Restore the note", [edit]));
    Ok(Restorable {
        draft: Draft { project: then.project.clone(), ..draft },
        then: then.clone(),
        cited: now.map(Note::view).into_iter().collect(),
        version,
        latest: all.len(),
        masks,
        warnings,
    })
}

/// Whether restoring `then`, which is masked, would change `now`. Tags, links and topic stay as they are.
pub(super) fn differs(then: &Note, now: &Note) -> bool {
    mask(&now.text) != then.text
        || other_front_matter(then, now).is_some()
        || other_cites(then, now).next().is_some()
}

fn revival(then: &Note) -> (Edit, usize) {
    let Note { source, topic, created, headings, frame, text, tags, cites, .. } = then.clone();
    let around = cites.iter().chain(&headings).map(String::as_str).chain(frame.front_matter.as_deref());
    let masks = around.chain([text.as_str()]).map(masks_in).sum();
    let file = then.file().map(Path::to_owned);
    let note = Former { source, topic, file, created, headings, frame, text, tags, cites };
    (Edit::Revive { note }, masks)
}

fn revision(then: &Note, now: &Note, warnings: &mut Vec<String>) -> (Edit, usize) {
    let (mut revisions, kept) = replacement(&now.text, &then.text);
    let masks =
        |revision: &Revision| if let Revision::Replace { with, .. } = revision { masks_in(with) } else { 0 };
    let masks = revisions.iter().map(masks).sum();
    if kept > 0 {
        warnings
            .push("The history keeps no secrets, so each one keeps the value that the note has now.".into());
    }
    revisions.extend(other_front_matter(then, now).map(|with| Revision::FrontMatter { with: with.into() }));
    revisions.extend(
        other_cites(then, now).map(|(old, new)| Revision::Cite { old: old.clone(), new: new.clone() }),
    );
    (Edit::revise(now, revisions), masks)
}

/// Here and below, what has a secret on either side stays as it is now.
fn other_front_matter<'a>(then: &'a Note, now: &Note) -> Option<&'a str> {
    let (old, new) = now.frame.front_matter.as_deref().zip(then.frame.front_matter.as_deref())?;
    (now.frame.is_whole_file && is_plain_change(old.trim_end(), new.trim_end())).then_some(new)
}

fn other_cites<'a>(then: &'a Note, now: &'a Note) -> impl Iterator<Item = (&'a String, &'a String)> {
    now.cites
        .iter()
        .zip(&then.cites)
        .filter(|(old, new)| is_plain_change(old, new) && !then.cites.contains(old))
}

fn is_plain_change(old: &str, new: &str) -> bool {
    old != new && masks_in(&mask(old)) + masks_in(new) == 0
}

fn masks_in(text: &str) -> usize {
    text.matches(REDACTED).count()
}
