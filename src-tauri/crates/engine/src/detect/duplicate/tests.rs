use super::*;
use crate::finding::{Edit, Revision};
use crate::fixture::{World, check, describe};
use crate::model::Verdict;

const AGREED: Verdict = Verdict { contradiction: 0.0, entailment: 1.0, neutral: 0.0 };

fn pair(a: &str, b: &str) -> World {
    World::new(&format!("kiln/heat  2026-03-01  {a}\nkiln/heat  2026-03-02  {b}"))
}

fn retired(draft: &Draft) -> Vec<&str> {
    let edits = draft.actions[0].edits.iter().filter(|edit| matches!(edit, Edit::Retire { .. }));
    edits.filter_map(Edit::target).map(|target| target.note.as_str()).collect()
}

#[test]
fn many_copies_are_one_finding_that_keeps_the_newest() {
    let lines =
        (1..=28).map(|day| format!("kiln/heat  2026-02-{day:02}  Vent the kiln before loading it.\n"));
    let drafts = World::new(&lines.collect::<String>()).run(detect);
    assert_eq!(drafts.len(), 1);
    assert_eq!(drafts[0].title, "28 notes are identical: Vent the kiln before loading it.");
    assert!(drafts[0].bulk && retired(&drafts[0]).len() == 27 && !retired(&drafts[0]).contains(&"27"));
}

#[test]
fn small_words_and_markup_make_no_difference() {
    for (a, b) in [
        ("Bowls are fired on weekdays only.", "Bowls are only fired on weekdays"),
        ("Let bowls dry for thirty hours.", "Let bowls dry for 30 hours."),
        ("Don't open the lid while hot!", "- **Do not** open the lid while hot."),
        ("Sweep the shelves after every firing.", "Sweep shelves after⏎each firing."),
        ("开窑之前先戴上手套", "开窑之前请先戴上手套。"),
    ] {
        let drafts = pair(a, b).run(detect);
        assert_eq!(drafts.len(), 1, "{a}");
        assert!(!drafts[0].bulk);
    }
}

#[test]
fn a_different_fact_is_no_duplicate_whatever_the_model_says() {
    let shared = "When the glaze firing ends and the kiln room has cooled overnight,";
    for (a, b) in [
        ("wait 12 hours.", "wait 14 hours."),
        ("wait two hours.", "wait three hours."),
        ("open the vent.", "never open the vent."),
        ("call Ingrid.", "call Marta."),
        ("read the `bowl` table.", "read the `bowls` table."),
        ("run vent -v.", "run vent -V."),
        ("check that load < limit.", "check that load > limit."),
        ("move ware from shelf to cart.", "move ware to shelf from cart."),
        ("the fan drives the pump.", "the pump drives the fan."),
        ("use 3 shelves and 5 posts.", "use 5 shelves and then 3 posts."),
    ] {
        let mut world = pair(&format!("{shared} {a}"), &format!("{shared} {b}"));
        world.judge = |_, _| Some(AGREED);
        assert_eq!(describe(&world.run(detect)), "no findings", "{a}");
    }
    assert!(pair("开窑之前先戴上手套", "开窑之前先别戴上手套").run(detect).is_empty());
    assert!(pair("Only staff can load kilns.", "Staff can only load kilns.").run(detect).is_empty());
}

#[test]
fn a_paraphrase_needs_entailment_both_ways() {
    let mut world =
        pair("Load the kiln from the bottom shelf.", "The kiln gets loaded from its bottom shelf.");
    assert!(world.run(detect).is_empty());
    world.judge = |premise, _| premise.starts_with("Load").then_some(AGREED);
    assert!(world.run(detect).is_empty());
    world.judge = |_, _| Some(AGREED);
    assert_eq!(retired(&world.run(detect)[0]), ["0"]);
}

#[test]
fn shared_sentences_are_kept_from_the_model() {
    let shared = "Its belt wears quickly under heavy load. Spares hang by the door.";
    let mut world = pair(&format!("Oil the wheel. {shared}"), &format!("Oil the pugmill. {shared}"));
    world.judge = |premise, _| premise.contains("Spares").then_some(AGREED);
    assert!(world.run(detect).is_empty());
}

#[test]
fn the_note_that_says_more_stays() {
    let text = "Vent the kiln before loading it. Brush the shelves with wash.";
    let drafts = pair(&format!("{text} Wear gloves."), text).run(detect);
    assert_eq!(retired(&drafts[0]), ["1"]);
    assert_eq!(drafts[0].actions.len(), 2);
    assert!(pair(&format!("{text} Wear gloves."), &format!("{text} Wear a mask.")).run(detect).is_empty());
}

#[test]
fn a_document_filed_twice_keeps_the_links_of_both() {
    let steps = "Stack the greenware loosely, rim to rim, leaving room around each element. Hold low heat \
        overnight with its lid propped open. Close up next morning, then climb slowly until cone four bends.";
    let first = format!("# Bisque firing⏎## Steps:⏎Wait.⏎## Method⏎{steps}⏎## Related⏎- [Cones](cones.md)");
    let second =
        format!("# Guide 7: bisque firing steps⏎Wait.⏎⏎**Method**:⏎{steps}⏎⏎Rated: useful⏎- [Wash](wash.md)");
    let world = pair(&first, &second);
    let drafts = world.run(detect);
    let end = world.notes[1].text.len();
    let added = Revision::Replace { range: end..end, with: "\n- [Cones](cones.md)".to_owned() };
    assert_eq!(retired(&drafts[0]), ["0"]);
    assert_eq!(drafts[0].actions[0].edits[1], Edit::revise(&world.notes[1], [added]));
    assert!(pair(&first.replace("Bisque", "Raku"), &second).run(detect).is_empty());
}

#[test]
fn tags_and_cited_files_are_not_lost() {
    let mut world = pair("The timer is not thread-safe.", "The timer is not thread-safe.");
    world.notes[0].tags = vec!["gotcha".to_owned()];
    let carried = Edit::revise(&world.notes[1], [Revision::Tag { tag: "gotcha".to_owned() }]);
    assert_eq!(world.run(detect)[0].actions[0].edits[1], carried);
    world.notes[0].cites = vec!["src/heat.rs:4".to_owned()];
    assert_eq!(retired(&world.run(detect)[0]), ["1"]);
    world.notes[1].cites = vec!["src/fan.rs:4".to_owned()];
    assert!(world.run(detect).is_empty());
}

#[test]
fn each_project_heading_and_instruction_file_keeps_its_own() {
    check(
        detect,
        "kiln/ci  2026-03-01  Run the linter first.
         oven/ci  2026-03-02  Run the linter first.
         build-errors  2026-03-03  linker failed
         build-errors  2026-03-03  linker failed",
        "no findings",
    );
    let mut world = pair("Run the linter first.", "Run the linter first.");
    for (note, heading) in world.notes.iter_mut().zip(["Server", "Client"]) {
        note.headings = vec![heading.to_owned()];
    }
    assert!(world.run(detect).is_empty());
    let mut world = pair("Run the linter first.", "Run the linter first.");
    for (note, file) in world.notes.iter_mut().zip(["CLAUDE.md", "AGENTS.md"]) {
        note.place = Place::File { path: file.into(), line: 1 };
    }
    assert!(world.run(detect).is_empty());
}
