use helix_bg_core::finding::{Edit, Revision};
use helix_bg_core::model::Verdict;
use helix_bg_core::note::Place;
use helix_bg_core::source::Source;

use super::*;
use crate::fixture::{World, check, describe};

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

#[test]
fn a_note_goes_only_if_its_readers_lose_nothing() {
    let goes = |change: fn(&mut [Note])| -> String {
        let rule = "Run the linter on all changed files before you push them.";
        let mut world = pair(rule, rule);
        change(&mut world.notes);
        world.run(detect).iter().flat_map(retired).collect()
    };
    assert_eq!(goes(|_| {}), "0");
    assert_eq!(goes(|notes| notes[0].place = Place::File { path: "AGENTS.md".into(), line: 1 }), "1");
    assert_eq!(goes(|notes| notes[1].scope.folder = Some("web".into())), "1");
    assert_eq!(goes(|notes| notes[0].properties.push(("owner".into(), "ops".into()))), "1");
    assert_eq!(goes(|notes| notes[0].role = Role::Record), "");
    assert_eq!(
        goes(|notes| notes[0].source = Source { path: "/old".into(), ..(*notes[0].source).clone() }.into()),
        ""
    );
}

#[test]
fn a_rule_under_two_headings_is_raised_with_doubt() {
    let rule = "Run the linter on all changed files before you push them.";
    let mut world = pair(rule, rule);
    (world.notes[0].headings, world.notes[1].headings) = (vec!["API".into()], vec!["App".into()]);
    let draft = world.run(detect).remove(0);
    assert!(!draft.bulk && draft.precision < 0.7 && draft.summary.contains("each heading"));
}

#[test]
fn a_copied_file_is_one_finding_and_one_file_stays_whole() {
    let mut world = World::new(
        "kiln/a  2026-03-01  Vent the kiln before loading it.
         kiln/a  2026-03-09  Brush the shelves with wash.
         kiln/a  2026-03-01  Wear gloves near the spyhole.
         kiln/b  2026-03-05  Vent the kiln before loading it.
         kiln/b  2026-03-05  Brush the shelves with wash.",
    );
    for note in &mut world.notes {
        note.place = Place::File { path: format!("/{}.md", note.topic).into(), line: 1 };
    }
    let drafts = world.run(detect);
    assert_eq!(describe(&drafts), "0 3 1 4: b.md is a copy of a.md");
    assert_eq!(retired(&drafts[0]), ["3", "4"]);
}

#[test]
fn a_repeat_with_a_fact_of_its_own_is_merged() {
    let first = |other: &str| {
        let drafts = pair("Vent the kiln before you load it.", other)
            .run(|corpus| group(corpus, 0, &[1], 0.7).into_iter().collect());
        drafts[0].actions[0].label.clone()
    };
    assert_eq!(first("Air it out, then load."), "Retire the repeat");
    assert_eq!(first("Air it out for 10 minutes, then load."), "Merge into one note");
}

const SOAKING: &str = "# Soaking the kiln⏎⏎Hold the kiln at top temperature so that the glaze melts evenly and \
    its bubbles heal. A soak also lets heat reach the bottom shelf, where bowls often come out dry.⏎⏎Set the \
    controller to hold for 20 minutes at top temperature.⏎⏎Watch the cones through the spyhole, as a soak adds \
    heat work and can overfire the glaze on the top shelf.";
const SOAKING_AGAIN: &str = "# Soaking the kiln⏎⏎A soak at top temperature gives bubbles in the glaze time to \
    heal, and heat time to reach bowls on the bottom shelf, so that all of it melts evenly.⏎⏎Set the controller to \
    hold for 20 minutes at top temperature.⏎⏎A soak adds heat work, so watch the cones or the top shelf may overfire. \
    Thin glaze is first to run.";

#[test]
fn a_subject_written_up_twice_is_merged_with_nothing_lost() {
    let world = pair(SOAKING, SOAKING_AGAIN);
    let drafts = world.run(detect);
    assert_eq!(describe(&drafts), "0 1: 2 notes cover the same ground: Soaking the kiln");
    let paragraphs: Vec<&str> = SOAKING_AGAIN.split("⏎⏎").collect();
    let (end, with) = (world.notes[0].text.len(), format!("\n\n{}\n\n{}", paragraphs[1], paragraphs[3]));
    let merged = Edit::revise(&world.notes[0], [Revision::Replace { range: end..end, with }]);
    assert_eq!(drafts[0].actions[0].edits, [Edit::retire(&world.notes[1], Some(&world.notes[0])), merged]);
    assert!(!drafts[0].bulk);
}

#[test]
fn write_ups_that_disagree_are_not_merged() {
    for (old, new) in [
        ("20 minutes", "45 minutes"),
        ("Set the controller", "Never set the controller"),
        ("Set the controller", "Set the timer"),
        ("A soak adds", "The token is ghp_a1b2c3d4e5f6g7h8i9j0k1l2m3n4o5p6q7r8. A soak adds"),
    ] {
        let longer = format!("{SOAKING} Keep the room aired all the while, and stay within earshot of it.");
        assert_eq!(
            describe(&pair(&longer, &SOAKING_AGAIN.replace(old, new)).run(detect)),
            "no findings",
            "{new}"
        );
    }
}

#[test]
fn other_titles_must_name_the_same_subject() {
    let retitled = SOAKING_AGAIN.replace("Soaking the kiln", "Soaking the kiln evenly");
    let mut world = pair(SOAKING, &retitled);
    world.judge = |_, _| Some(AGREED);
    assert_eq!(world.run(detect).len(), 1);
    world.judge = |_, _| Some(Verdict { contradiction: 1.0, entailment: 0.0, neutral: 0.0 });
    assert!(world.run(detect).is_empty());
    let mut sequel = pair(SOAKING, &format!("{retitled} See [Soaking the kiln](soak.md)."));
    sequel.judge = |_, _| Some(AGREED);
    assert!(sequel.run(detect).is_empty());
}

#[test]
fn a_text_pasted_twice_is_one_finding_and_the_first_stays() {
    let lines = "kiln/a  2026-03-01  Vent the kiln before loading it.
         kiln/a  2026-03-01  Brush the shelves with wash.
         kiln/a  2026-03-01  Wear gloves near the spyhole.\n";
    let mut world = World::new(&lines.repeat(2));
    for (line, note) in (1..).zip(&mut world.notes) {
        note.place = Place::File { path: "/a.md".into(), line };
    }
    let drafts = world.run(detect);
    assert_eq!(describe(&drafts), "0 3 1 4 2 5: a.md repeats 3 notes of its own");
    assert_eq!(retired(&drafts[0]), ["3", "4", "5"]);
}
