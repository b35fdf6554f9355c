use helix_bg_core::finding::{Action, Edit, Revision};
use helix_bg_core::note::Place;
use helix_bg_fixture::Sample;
use serde_json::json;

use super::*;
use crate::fixture::{World, describe};

const BODY: &str = "(sum: u32) -> u32 { sum + sum * table().lookup(Region::Home) / 100 }\n";

fn refactored() -> Sample {
    Sample::changing(
        &[
            ("src/tax.rs", &format!("fn add_vat{BODY}fn void_sale() {{}}\nfn pay_cash() {{}}\n")),
            ("src/tip.rs", "// tip"),
        ],
        &[
            ("src/tax.rs", &format!("fn with_tax{BODY}fn pay_cash(sum: u32) {{}}\n")),
            ("src/tip.rs", ""),
            ("src/extra.rs", "// tip"),
        ],
    )
}

/// The note's `[source:]` lines and text after an action.
fn after(note: &Note, action: &Action) -> String {
    let edit = action.edits.iter().find(|edit| edit.target().is_some_and(|target| target.note == note.id));
    let Some(Edit::Revise { revisions, .. }) = edit else { panic!("{edit:?}") };
    let (mut text, mut first) = (note.text.clone(), String::new());
    for revision in revisions.iter().rev() {
        match revision {
            Revision::Replace { range, with } => text.replace_range(range.clone(), with),
            Revision::Prepend { line } | Revision::Cite { new: line, .. } => {
                first = format!("{line}\n{first}")
            }
            other => panic!("{other:?}"),
        }
    }
    first + &text
}

#[test]
fn one_refactor_is_one_finding() {
    let world = World::about(
        &refactored(),
        &["add_vat rounds.", "Call `add_vat`.", "`void_sale` is slow.", "add_vat became with_tax."],
    );
    let drafts = world.run(detect);
    assert_eq!(describe(&drafts), "0 1 2: 3 notes mention add_vat and other code that one commit changed");
    let labels: Vec<&str> = drafts[0].actions.iter().map(|action| action.label.as_str()).collect();
    assert_eq!(labels, ["Update 3 notes", "Mark 3 notes outdated", "Retire 3 notes", "Record the change"]);
    let first = &drafts[0].detail["references"][0];
    assert_eq!(
        [&first["change"], &first["now"], &first["notes"]],
        [&json!("renamed"), &json!("with_tax"), &json!(["0", "1"])]
    );
}

#[test]
fn an_update_changes_only_the_stale_names() {
    let sample = refactored();
    let mut world = World::about(
        &sample,
        &["add_vat(sum), not add_vat_twice: see ./src/tip.rs, src/{tax,tip}.rs and tip.rs."],
    );
    world.notes[0].cites = vec!["src/tip.rs:7".to_owned()];
    let world = world.checked_in(&sample);
    assert_eq!(
        after(&world.notes[0], &world.run(detect)[0].actions[0]),
        "src/extra.rs:7\nwith_tax(sum), not add_vat_twice: see ./src/extra.rs, src/{tax,extra}.rs and extra.rs."
    );
}

#[test]
fn a_note_marked_outdated_is_not_raised_again() {
    let sample = refactored();
    let mut world = World::about(&sample, &["`void_sale` is slow."]);
    world.notes[0].text = after(&world.notes[0], &world.run(detect)[0].actions[1]);
    assert!(world.notes[0].text.starts_with("Outdated: `void_sale` was removed (commit "));
    assert_eq!(describe(&world.checked_in(&sample).run(detect)), "no findings");
}

#[test]
fn new_parameters_rank_low_unless_the_note_shows_the_old() {
    let sample =
        Sample::changing(&[("a.rs", "fn pay(sum: u32) {}")], &[("a.rs", "fn pay(sum: u32, tip: u32) {}")]);
    let precision = |note| World::about(&sample, &[note]).run(detect)[0].precision;
    assert!(precision("`pay` beeps.") < 0.8 && precision("`pay(5)` beeps.") > 0.8);
}

#[test]
fn a_statement_is_in_one_finding_under_its_latest_change() {
    let sample = refactored();
    let latest = sample.commit("2026-04-01", &[("src/tax.rs", &format!("fn with_tax{BODY}"))]);
    let drafts = World::about(&sample, &["add_vat, then pay_cash."]).run(detect);
    assert_eq!(describe(&drafts), "0: 1 note mentions pay_cash, which was removed");
    assert_eq!(drafts[0].key, Key::Natural(latest));
    assert_eq!(drafts[0].detail["references"].as_array().unwrap().len(), 2);
}

/// A note that starts on line 3 of `CLAUDE.md`.
fn loaded(sample: &Sample, text: &str) -> World {
    let mut world = World::about(sample, &[text]);
    (world.notes[0].place, world.notes[0].role) =
        (Place::File { path: "CLAUDE.md".into(), line: 3 }, Role::Loaded);
    world
}

#[test]
fn each_cause_in_a_note_is_a_finding_that_points_at_its_line_and_takes_out_no_other() {
    let sample = refactored();
    sample.commit("2026-04-01", &[("src/tax.rs", &format!("fn with_tax{BODY}"))]);
    let world = loaded(&sample, "- Use tabs.⏎- Call `pay_cash` last.⏎- `add_vat` rounds.");
    let drafts = world.run(detect);
    assert_eq!(
        describe(&drafts),
        "0: CLAUDE.md:5 mentions add_vat, which is now with_tax\n0: CLAUDE.md:4 mentions pay_cash, which was removed"
    );
    assert_eq!(after(&world.notes[0], &drafts[1].actions[0]), "- Use tabs.\n- `add_vat` rounds.");
    assert_eq!(drafts[1].detail["lines"], json!([{"note": "0", "line": 4, "name": "pay_cash"}]));
}

#[test]
fn a_loaded_line_that_needs_a_person_is_offered_to_reword_and_ranks_first() {
    let sample = refactored();
    let draft = loaded(&sample, "Pass `Till` to `void_sale` before `close`.").run(detect).remove(0);
    let labels: Vec<&str> = draft.actions.iter().map(|action| action.label.as_str()).collect();
    assert_eq!(labels, ["Rewrite line 3", "Mark 1 note outdated", "Retire 1 note", "Record the change"]);
    assert!(draft.precision > World::about(&sample, &["`add_vat` rounds."]).run(detect)[0].precision);
}

#[test]
fn a_ticked_item_is_a_record() {
    let world = World::about(&refactored(), &["- [x] `add_vat` 属性削除", "[x] Port `void_sale`"]);
    assert_eq!(describe(&world.run(detect)), "no findings");
}
