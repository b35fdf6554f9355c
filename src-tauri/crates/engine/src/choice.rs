//! Fits an action to what the user chose: an edited value, unticked members, other wording.

use std::collections::HashSet;

use anyhow::{Context, Result, ensure};
use helix_bg_core::finding::detail::{self, Theme};
use helix_bg_core::finding::{Action, ActionView, Draft, Edit, FieldKind, Kind, Revision};
use helix_bg_core::note::NoteId;
use helix_bg_core::phrase::{capitalised, one_line, slug};
use helix_bg_insight::detect::summary_without;

use crate::views::Choice;

pub fn chosen(draft: &Draft, choice: &Choice) -> Result<Action> {
    ensure!(
        !draft.actions.is_empty(),
        "there is nothing to write: its notes are read-only, or only you can put it right"
    );
    let action = choice.action.checked_sub(1).and_then(|i| draft.actions.get(i));
    let offered = draft.actions.len();
    let mut action = action
        .with_context(|| format!("there is no action {}: choose from 1 to {offered}", choice.action))?
        .clone();
    let offered = action.field.as_ref().map(|field| field.value.clone());
    let mut value = choice.value.clone().filter(|value| Some(value) != offered.as_ref());
    if !choice.skip.is_empty() {
        let retold = summary_without(draft, &action, &choice.skip);
        leave_out(draft, &mut action, &choice.skip)?;
        if let Some((offered, retold)) = offered.zip(retold) {
            value = Some(value.map(|edited| follow(&edited, &offered, &retold)).unwrap_or(retold));
        }
    }
    if let Some(value) = value {
        set_field(&mut action, &value)?;
    }
    Ok(action)
}

/// A note that is unticked in one action is left out of whichever is chosen.
fn leave_out(draft: &Draft, action: &mut Action, skip: &[NoteId]) -> Result<()> {
    let known: HashSet<NoteId> = draft.actions.iter().flat_map(|action| members(draft, action)).collect();
    if let Some(stranger) = skip.iter().find(|id| !known.contains(*id)) {
        anyhow::bail!("note {stranger} is not one that this action can leave out");
    }
    ensure!(
        !successors(action).any(|id| skip.contains(id)),
        "the note that stays in this action is left out, so nothing can pass to it"
    );
    let members = members(draft, action);
    let (all, kept) = (members.len(), members.iter().filter(|id| !skip.contains(id)).count());
    action.edits.retain(|edit| edit.note().is_none_or(|note| !skip.contains(note)));
    for edit in &mut action.edits {
        if let Edit::Add { entry } = edit {
            entry.links.retain(|target| !skip.contains(&target.note));
        }
    }
    ensure!(
        !action.edits.is_empty() && (kept > 0 || all == 0),
        "every note is left out, so there is nothing to write"
    );
    if kept < all {
        action.label = match action.label.split_once(&format!(" {all} ")) {
            Some((verb, rest)) => format!("{verb} {kept} of {all} {rest}"),
            None => format!("{} ({kept} of {all} notes)", action.label),
        };
    }
    Ok(())
}

/// Carries the change from `offered` to `retold` into the lines that the user has left as they were.
fn follow(edited: &str, offered: &str, retold: &str) -> String {
    let [offered, retold] = [offered, retold].map(|text| Vec::from_iter(text.lines()));
    let kept = edited.lines().filter_map(|line| match offered.iter().position(|&it| it == line) {
        Some(at) if !retold.contains(&line) => retold.get(at).copied().filter(|new| !offered.contains(new)),
        _ => Some(line),
    });
    Vec::from_iter(kept).join("\n")
}

pub fn view(draft: &Draft, action: &Action) -> ActionView {
    ActionView { label: action.label.clone(), field: action.field.clone(), members: members(draft, action) }
}

/// Takes a better name for a theme, or for any other kind a better text for the recorded entry.
pub fn reword(draft: &mut Draft, text: &str) -> Result<()> {
    if draft.kind != Kind::Theme {
        return set_field(draft.actions.last_mut().context("the finding has no entry to word")?, text);
    }
    let (old, new) = (detail::read::<Theme>(&draft.detail).unwrap_or_default().name, text.trim());
    ensure!(!slug(new).is_empty() && new.len() <= 60 && !new.contains('\n'), "a theme's name is a few words");
    let rename =
        |text: &str| match text.rfind(&slug(&old)).filter(|_| !old.is_empty() && !text.contains(&old)) {
            Some(at) => format!("{}{}{}", &text[..at], slug(new), &text[at + slug(&old).len()..]),
            None if old.is_empty() => text.to_owned(),
            None => text.replacen(&old, new, 1),
        };
    for action in &mut draft.actions {
        let Some(field) = action.field.clone() else { continue };
        let value = match field.kind {
            // What stands before the name says whose topic it is, as in `ferry/` or `ferry-`.
            FieldKind::Topic => {
                let project = draft.project.as_ref().map(|project| format!("{project}-"));
                let lead = match field.value.rfind('/') {
                    Some(at) => &field.value[..=at],
                    None => {
                        project.as_deref().filter(|lead| field.value.starts_with(lead)).unwrap_or_default()
                    }
                };
                format!("{lead}{}", slug(new))
            }
            FieldKind::Tag => slug(new),
            FieldKind::Text | FieldKind::Name => rename(&field.value),
        };
        action.label = action.label.replace(&field.value, &value);
        set_field(action, &value)?;
    }
    draft.title = rename(&draft.title);
    detail::write(&mut draft.detail, &Theme { name: new.to_owned() });
    Ok(())
}

/// The notes that may be left out: those that it edits, or else links to or sums up, if there are several.
fn members(draft: &Draft, action: &Action) -> Vec<NoteId> {
    // Without the edit to a successor, what it inherits from the retired notes would be lost.
    let mut seen: HashSet<NoteId> = successors(action).cloned().collect();
    let mut members: Vec<NoteId> = action.edits.iter().filter_map(Edit::note).cloned().collect();
    // With two linked notes, the entry is about exactly that pair.
    let fewest = if members.is_empty() { 3 } else { 2 };
    if let (true, Some(Edit::Add { entry })) = (members.is_empty(), action.edits.first()) {
        let is_summary = entry.links.is_empty() && summary_without(draft, action, &[]).is_some();
        let about = if is_summary { &draft.notes } else { &entry.links };
        members.extend(about.iter().map(|target| target.note.clone()));
    }
    members.retain(|id| seen.insert(id.clone()));
    if members.len() < fewest { Vec::new() } else { members }
}

fn successors(action: &Action) -> impl Iterator<Item = &NoteId> {
    action.edits.iter().filter_map(|edit| match edit {
        Edit::Retire { successor, .. } => successor.as_ref().map(|target| &target.note),
        _ => None,
    })
}

/// The notes whose words an action corrects or takes out.
pub fn mended(action: &Action) -> Vec<NoteId> {
    let rewords = |revision: &Revision| !matches!(revision, Revision::Tag { .. } | Revision::Link { .. });
    let mends = |edit: &&Edit| match edit {
        Edit::Revise { revisions, .. } => revisions.iter().any(rewords),
        other => matches!(other, Edit::Retire { .. } | Edit::Put(_)),
    };
    action.edits.iter().filter(mends).filter_map(Edit::note).cloned().collect()
}

fn set_field(action: &mut Action, value: &str) -> Result<()> {
    let field = action.field.as_mut().context("this action has nothing to edit")?;
    if value == field.value {
        return Ok(());
    }
    let value = match field.kind {
        FieldKind::Text => value.trim().to_owned(),
        FieldKind::Name => one_line(value),
        FieldKind::Tag => slug(value),
        FieldKind::Topic => clean_topic(value, &field.value),
    };
    ensure!(!value.is_empty(), "the edited value is empty");
    for edit in &mut action.edits {
        match (field.kind, edit) {
            (FieldKind::Text, Edit::Add { entry }) => entry.text.clone_from(&value),
            (FieldKind::Text, Edit::Put(put)) => put.reword(&value),
            (FieldKind::Topic, Edit::Move { topic, .. }) => topic.clone_from(&value),
            (kind, Edit::Revise { revisions, .. }) => {
                for revision in revisions {
                    match (kind, revision) {
                        (FieldKind::Text, Revision::Prepend { line }) => line.clone_from(&value),
                        (FieldKind::Text, Revision::Replace { with, .. }) if *with == field.value => {
                            with.clone_from(&value)
                        }
                        (FieldKind::Tag, Revision::Tag { tag }) => tag.clone_from(&value),
                        (
                            FieldKind::Name,
                            Revision::Replace { with: new, .. } | Revision::Cite { new, .. },
                        ) => {
                            *new = rename_within(new, &field.value, &value);
                        }
                        _ => {}
                    }
                }
            }
            _ => {}
        }
    }
    field.value = value;
    Ok(())
}

/// Cleans each segment, but for the leading ones that the offered topic already has.
fn clean_topic(typed: &str, offered: &str) -> String {
    let mut offered = offered.split('/');
    let segment = |typed: &str| if offered.next() == Some(typed) { typed.to_owned() } else { slug(typed) };
    typed.trim().split('/').map(segment).filter(|segment| !segment.is_empty()).collect::<Vec<_>>().join("/")
}

/// Replaces a name, also where it starts a sentence.
fn rename_within(text: &str, old: &str, new: &str) -> String {
    if text.contains(old) {
        text.replace(old, new)
    } else {
        text.replace(&capitalised(old), &capitalised(new))
    }
}

#[cfg(test)]
mod tests {
    use helix_bg_core::finding::Key;

    use super::*;

    fn theme() -> Draft {
        let notes = helix_bg_fixture::notes("Ferry/a  2026-03-01  One.\nFerry/b  2026-03-02  Two.");
        let moves = notes.iter().map(|note| Edit::move_to(note, "Ferry/utc-time"));
        Draft::new(
            Kind::Theme,
            Key::Cluster(String::new()),
            "2 notes on utc time have no topic",
            0.5,
            &[&notes[0], &notes[1]],
        )
        .with(&Theme { name: "utc time".into() })
        .action(Action::new("Move to Ferry/utc-time", moves).editable(FieldKind::Topic, "Ferry/utc-time"))
    }

    #[test]
    fn a_renamed_theme_stays_in_its_project() {
        let mut draft = Draft { project: Some("ferry".into()), ..theme() };
        draft.actions[0].field.as_mut().unwrap().value = "ferry-utc-time".into();
        reword(&mut draft, "time zones").unwrap();
        assert!(
            matches!(&draft.actions[0].edits[0], Edit::Move { topic, .. } if topic == "ferry-time-zones")
        );
    }

    #[test]
    fn an_edited_topic_is_cleaned_and_unticked_notes_stay() {
        let choice = Choice { action: 1, value: Some("Ferry/Time Zones!".into()), skip: vec!["0".into()] };
        let edits = chosen(&theme(), &choice).unwrap().edits;
        assert!(
            matches!(&edits[..], [Edit::Move { target, topic }] if target.note == "1" && topic == "Ferry/time-zones")
        );
    }

    #[test]
    fn the_label_counts_only_the_notes_that_are_left() {
        let (mut draft, choice) = (theme(), Choice { skip: vec!["0".into()], ..Choice::default() });
        assert_eq!(chosen(&draft, &choice).unwrap().label, "Move to Ferry/utc-time (1 of 2 notes)");
        draft.actions[0].label = "Move 2 notes".into();
        assert_eq!(chosen(&draft, &choice).unwrap().label, "Move 1 of 2 notes");
    }

    #[test]
    fn an_edited_summary_keeps_the_edit_and_loses_what_was_unticked() {
        let (offered, retold) = ("In 3:\n- a\n- b\n- c", "In 2:\n- a\n- c");
        assert_eq!(follow("In 3:\n- mine\n- b\n- c", offered, retold), "In 2:\n- mine\n- c");
    }

    #[test]
    fn the_note_that_inherits_cannot_be_left_out() {
        let notes = helix_bg_fixture::notes("a  2026-03-01  One.\na  2026-03-02  One.\na  2026-03-03  One.");
        let retired = notes[1..].iter().map(|note| Edit::retire(note, Some(&notes[0])));
        let inherits = Edit::revise(&notes[0], [Revision::Tag { tag: "gotcha".into() }]);
        assert_eq!(members(&theme(), &Action::new("Retire", retired.chain([inherits]))), ["1", "2"]);
    }

    #[test]
    fn an_impossible_choice_is_refused() {
        for choice in [
            Choice { action: 0, ..Choice::default() },
            Choice { action: 2, ..Choice::default() },
            Choice { value: Some(" / ".into()), ..Choice::default() },
            Choice { skip: vec!["0".into(), "1".into()], ..Choice::default() },
            Choice { skip: vec!["9".into()], ..Choice::default() },
        ] {
            assert!(chosen(&theme(), &choice).is_err(), "{choice:?}");
        }
    }

    #[test]
    fn a_new_name_reaches_the_title_and_the_topic() {
        let mut draft = theme();
        reword(&mut draft, "time zones").unwrap();
        assert_eq!(draft.title, "2 notes on time zones have no topic");
        assert_eq!(draft.actions[0].label, "Move to Ferry/time-zones");
    }
}
