use helix_bg_core::finding::Revision;
use helix_bg_fixture::time;
use jiff::ToSpan;

use super::*;
use crate::fixture::{World, check, describe};

/// The fixture's vectors know no synonyms, so these names are alike by sharing a word.
const TWO_NAMES: &str = "
    kiln/auth  2026-03-01T10:00  Every permission change is appended to the audit log.
    kiln/auth  2026-03-01T10:20  An audit log keeps permission changes for seven years; see `audit log`.
    kiln/admin  2026-03-08T15:00  Admins can export the log book to see who changed a permission.
    kiln/admin  2026-03-08T15:30  Permission changes made by scripts are missing from the log book.";

fn apply(world: &mut World, action: &Action) {
    for edit in &action.edits {
        let Edit::Revise { target, revisions } = edit else { panic!("a rewrite only revises") };
        let note = world.notes.iter_mut().find(|note| note.id == target.note).unwrap();
        for revision in revisions.iter().rev() {
            let Revision::Replace { range, with } = revision else { panic!("a rewrite only replaces") };
            note.text.replace_range(range.clone(), with);
        }
    }
}

/// Four hundred notes, two a day. Every eighth is about the thing that `name` names on that day.
fn long_history(name: impl Fn(usize) -> &'static str) -> String {
    const DOES: [&str; 7] = ["heartbeat", "registers", "drains", "quota", "reconnects", "hostname", "lease"];
    const WITH: [&str; 5] = ["idle", "remote", "spare", "busy", "paused"];
    let line = |i: usize| {
        let word = |k: usize| format!("w{}x", (i * i * 31 + k * k * 17 + i * k * 7) % 211 % 90);
        let text = match i % 8 {
            0 => format!("{} the {} {} {} {}.", word(1), name(i), DOES[i / 8 % 7], WITH[i / 8 % 5], word(2)),
            _ => format!("The {} of a {} is in the {} for each {}.", word(1), word(2), word(3), word(4)),
        };
        format!("kiln/core  {}  {text}\n", (time("2025-01-01") + (12 * i as i64).hours()).strftime("%FT%R"))
    };
    (0..400).map(line).collect()
}

#[test]
fn a_handful_of_notes_get_a_timeline_rewrites_and_a_glossary() {
    let drafts = World::new(TWO_NAMES).run(detect);
    assert_eq!(describe(&drafts), "0 1 2 3: One idea has two names: “audit log” and “log book”");
    let draft = &drafts[0];
    assert!(draft.summary.starts_with("4 notes over 3 sessions"), "{}", draft.summary);
    assert_eq!(draft.detail["terms"], serde_json::json!(["audit log", "log book"]));
    let Evidence::Timeline { terms } = &draft.evidence else { panic!("it has a timeline") };
    assert_eq!(terms[0].uses[0].quote, "Every permission change is appended to the audit log.");
    let labels: Vec<&str> = draft.actions.iter().map(|action| action.label.as_str()).collect();
    assert_eq!(labels, ["Say “log book” in 2 notes", "Say “audit log” in 2 notes", "Add to the glossary"]);
    let [Edit::Add { entry }] = &draft.actions[2].edits[..] else { panic!("it adds one entry") };
    assert_eq!(entry.text.lines().next(), Some("glossary: audit log = log book"));
    assert_eq!(entry.tags, ["glossary"]);
}

#[test]
fn either_rewrite_ends_the_finding_and_spares_code() {
    for (choice, want) in [(0, "A log book keeps"), (1, "An audit log keeps")] {
        let mut world = World::new(TWO_NAMES);
        let drafts = world.run(detect);
        apply(&mut world, &drafts[0].actions[choice]);
        let text = &world.notes[1].text;
        assert!(text.starts_with(want) && text.ends_with("`audit log`."), "{text}");
        assert_eq!(describe(&world.run(detect)), "no findings");
    }
}

#[test]
fn names_that_a_note_contrasts_are_siblings() {
    let contrast = "kiln/auth  2026-04-01  The audit log is smaller than the log book.";
    check(detect, &format!("{TWO_NAMES}\n{contrast}"), "no findings");
}

#[test]
fn names_from_one_session_or_two_projects_are_no_drift() {
    check(detect, &TWO_NAMES.replace("2026-03-08T15:00", "2026-03-01T10:49"), "no findings");
    check(detect, &TWO_NAMES.replace("kiln/admin", "loom/admin"), "no findings");
}

#[test]
fn inflections_and_spellings_of_one_name_are_no_drift() {
    for spelling in ["audit logs", "Audit Log", "audit-log", "audit_log"] {
        check(detect, &TWO_NAMES.replace("log book", spelling), "no findings");
    }
}

#[test]
fn a_rename_that_spreads_is_found_and_mended() {
    let mut world = World::new(&long_history(|i| if i < 220 { "minion" } else { "agent" }));
    let drafts = world.run(detect);
    let titles: Vec<&str> = drafts.iter().map(|draft| draft.title.as_str()).collect();
    assert_eq!(titles, ["Older notes say “minion” where newer ones say “agent”"]);
    assert_eq!(drafts[0].actions[0].label, "Say “agent” in 28 notes");
    apply(&mut world, &drafts[0].actions[0]);
    assert_eq!(describe(&world.run(detect)), "no findings");
}

#[test]
fn phrases_and_identifiers_are_renamed_too() {
    for names in [["build box", "test agent"], ["buildBox", "test_agent"]] {
        let drafts = World::new(&long_history(|i| names[usize::from(i >= 220)])).run(detect);
        let terms: Vec<_> = drafts.iter().map(|draft| draft.detail["terms"].clone()).collect();
        assert_eq!(terms, [serde_json::json!(names)]);
    }
}

#[test]
fn terms_in_use_side_by_side_are_no_rename() {
    check(detect, &long_history(|i| if i % 16 == 0 { "client" } else { "server" }), "no findings");
}

#[test]
fn odd_text_does_no_harm() {
    for name in ["é", "ǅungla İx", "提交", "a_", "__x__", "ßẞ", "x\u{301}y"] {
        let drafts = World::new(&TWO_NAMES.replace("book", name).replace("audit", "İİ")).run(detect);
        assert!(drafts.len() <= 1);
    }
}

#[test]
fn a_handful_of_longer_notes_proves_nothing() {
    let mut world = World::new(TWO_NAMES);
    world.notes.iter_mut().for_each(|note| note.text += " It was so. It is so. It stays so.");
    assert_eq!(describe(&world.run(detect)), "no findings");
}
