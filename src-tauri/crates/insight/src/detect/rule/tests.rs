use helix_bg_core::purpose::Agent;
use helix_bg_core::question::{Answer, JudgedBy};

use super::*;
use crate::fixture::World;
use crate::questions;

const MOCKING: &str = "kiln/1  2026-03-01  Commit and push it. No, don't mock the database in tests.
    kiln/2  2026-03-02  Commit and push it. Why are you mocking the database in tests?
    kiln/3  2026-03-03  Commit and push it. Fix the vent, and please stop mocking the database in tests.";
const TESTS: &str = "kiln/1  2026-03-01  Can we add a test for the vent?
    kiln/2  2026-03-02  Could we add a test for this?";

fn world(turns: &str, loaded: &str) -> World {
    let mut world = World::new(loaded).talking(turns);
    world.notes.iter_mut().for_each(|note| note.role = Role::Loaded);
    world
}

fn offers(world: &World) -> Vec<String> {
    let offer = |draft: &Draft| {
        format!("{}: {}", draft.actions[0].label, draft.actions[0].field.clone().unwrap().value)
    };
    world.run(detect).iter().map(offer).collect()
}

/// Returns how many questions there were.
fn judge(world: &mut World, relation: Relation, text: &str) -> usize {
    let open = world.with_corpus(|corpus| questions::rules(corpus, corpus.conversations.unwrap()));
    for (_, question) in &open {
        let (id, turns) = (question.id.clone(), question.turns.iter().map(|turn| turn.id.clone()).collect());
        let answer =
            Answer { id, relation, sure: true, quotes: vec![], turns, text: text.into(), reason: "".into() };
        world.answers.push(question.check(answer, &JudgedBy::unexamined("a test")).unwrap());
    }
    open.len()
}

#[test]
fn a_repeated_correction_is_a_rule_and_routine_is_not() {
    assert_eq!(offers(&world(MOCKING, "")), ["Record it in AGENTS.md: Don't mock the database in tests."]);
    assert_eq!(offers(&world(&MOCKING.replace("kiln/3", "kiln/2"), "")), [""; 0]);
}

#[test]
fn a_rule_for_several_projects_is_the_users_own_unless_one_is_private() {
    let offered = offers(&world(&MOCKING.replace("kiln/3", "wheel/3"), ""));
    assert_eq!(offered, ["Record it in your own CLAUDE.md: Don't mock the database in tests."]);
    assert_eq!(offers(&world(&MOCKING.replace("kiln/3", "vault/3"), "")), [""; 0]);
    assert_eq!(judge(&mut world(&MOCKING.replace("kiln", "vault"), ""), Relation::Distinct, ""), 0);
}

#[test]
fn a_correction_that_names_nothing_is_no_rule() {
    let turns =
        (1..4).map(|n| format!("kiln/{n}  2026-03-0{n}  No, don't do that again.\n")).collect::<String>();
    assert_eq!(offers(&world(&turns, "")), [""; 0]);
}

#[test]
fn allowing_a_thing_does_not_repeat_a_ban_on_it() {
    let turns = "kiln/1  2026-03-01  Don't commit to main directly.
        kiln/2  2026-03-02  Yes, commit to main directly.
        kiln/3  2026-03-03  Commit this to main directly.";
    assert_eq!(offers(&world(turns, "")), [""; 0]);
}

#[test]
fn orders_of_one_form_about_different_things_are_no_rule() {
    let offered = |orders: [&str; 3]| {
        let turn = |(n, order)| format!("kiln/{n}  2026-03-0{n}  {order}\n");
        offers(&world(&(1..).zip(orders).map(turn).collect::<String>(), "")).len()
    };
    let never = "Never indent source files with tabs.";
    assert_eq!(offered([never, never, "Don't indent the source files with tabs."]), 1);
    assert_eq!(offered([never, never, "Never indent source files with spaces."]), 0);
    assert_eq!(offered([never, never, "Always indent source files with tabs."]), 0);
}

#[test]
fn a_file_that_was_named_in_the_prompt_is_not_imported_by_the_rule() {
    assert_eq!(
        correction::as_rule("always update @docs/kiln.md, too"),
        "Always update `@docs/kiln.md`, too."
    );
}

#[test]
fn only_a_note_that_is_loaded_there_silences_it() {
    let note = "/rules  2026-02-01  Don't mock the database in unit tests.";
    assert_eq!(offers(&world(MOCKING, &format!("kiln{note}"))).len(), 0);
    assert_eq!(offers(&world(MOCKING, &format!("wheel{note}"))).len(), 1);
}

#[test]
fn a_note_for_another_agent_does_not_silence_it() {
    for (agent, raised) in [(Agent::Codex, 0), (Agent::Gemini, 1)] {
        let mut world = world(MOCKING, "kiln/rules  2026-02-01  Don't mock the database in unit tests.");
        world.conversations.as_mut().unwrap().agents.insert("kiln/1".into(), Agent::Codex);
        world.notes[0].scope.agent = Some(agent);
        assert_eq!(offers(&world).len(), raised);
    }
}

#[test]
fn an_older_note_that_says_the_opposite_is_replaced() {
    let said = "Never indent with tabs, use spaces.";
    let turns = (1..4).map(|n| format!("kiln/{n}  2026-03-0{n}  {said}\n")).collect::<String>();
    let offered = |note: &str| offers(&world(&turns, &format!("kiln/rules  {note}")));
    let opposite = "Indent with tabs, never use spaces.";
    assert_eq!(offered(&format!("2026-02-01  {opposite}")), [format!("Put your words in its place: {said}")]);
    assert_eq!(offered(&format!("2026-04-01  {opposite}")), [""; 0]);
    assert_eq!(offered("2026-02-01  Use spaces instead of tabs to indent."), [""; 0]);
    assert_eq!(offered("2026-02-01  To indent with tabs is banned: use spaces."), [""; 0]);
}

#[test]
fn a_judge_finds_a_request_and_is_asked_once() {
    let mut world = world(TESTS, "");
    assert_eq!(offers(&world), [""; 0]);
    assert_eq!(judge(&mut world, Relation::Repeats, "Add a test."), 1);
    assert_eq!(offers(&world), ["Record it in AGENTS.md: Add a test."]);
    assert_eq!(judge(&mut world, Relation::Repeats, ""), 0);
}

#[test]
fn a_judges_no_stands() {
    let mut world = world(MOCKING, "");
    judge(&mut world, Relation::Distinct, "");
    assert_eq!(offers(&world), [""; 0]);
}

#[test]
fn a_written_rule_is_raised_if_it_was_repeated_afterwards() {
    for (written, raised) in [("2026-02-01", 1), ("2026-04-01", 0)] {
        let mut world = world(TESTS, &format!("kiln/rules  {written}  Add a test with every fix."));
        judge(&mut world, Relation::Repeats, "Add a test.");
        assert_eq!(offers(&world).iter().filter(|offer| offer.starts_with("Rewrite")).count(), raised);
    }
}

const RELEASES: &str = "kiln/rules  2026-11-01  Releases are tagged on the stable branch. Sign each tag.";
const ON_MAIN: &str = "kiln/1  2026-11-20  Releases are no longer tagged on the stable branch, but on main.";

fn open_turns(world: &World) -> Vec<helix_bg_core::question::Question> {
    let open = world.with_corpus(|corpus| questions::turns(corpus, corpus.conversations.unwrap()));
    open.into_iter().map(|(_, question)| question).collect()
}

#[test]
fn a_turn_overrules_a_note_until_that_is_mended() {
    let mut world = world(ON_MAIN, RELEASES);
    let [question] = &open_turns(&world)[..] else { panic!("one question") };
    let quotes = ["Releases are tagged on the stable branch.", "no longer tagged on the stable branch"];
    world.settle(question, Relation::Overrules, &quotes, "Releases are tagged on main.");
    assert_eq!(offers(&world), ["Update the older statement: Releases are tagged on main."]);
    assert_eq!(open_turns(&world), []);
    world.notes[0].text = "Releases are tagged on main. Sign each tag.".into();
    assert_eq!(offers(&world), [""; 0]);
}

#[test]
fn a_decision_is_offered_until_a_note_has_it() {
    let mut world = world("kiln/1  2026-11-20  We will stay on SQLite, as it needs no server.", RELEASES);
    let [question] = &open_turns(&world)[..] else { panic!("one question") };
    world.settle(question, Relation::Decides, &[], "Stay on SQLite, as it needs no server.");
    assert_eq!(offers(&world), ["Record it in AGENTS.md: Stay on SQLite, as it needs no server."]);
    world.notes[0].text = "Stay on SQLite: it needs no server.".into();
    assert_eq!(offers(&world), [""; 0]);
}

#[test]
fn no_question_holds_a_turn_that_is_routine_old_private_or_noted_since() {
    for (turn, note) in [
        ("kiln/1  2026-11-20  Tag the release on the stable branch.".into(), RELEASES.into()),
        (ON_MAIN.replace("11-20", "10-20"), RELEASES.replace("11-01", "10-01")),
        (ON_MAIN.replace("kiln", "vault"), RELEASES.replace("kiln", "vault")),
        (ON_MAIN.into(), RELEASES.replace("11-01", "11-21")),
    ] {
        assert_eq!(open_turns(&world(&turn, &note)), [], "{turn} {note}");
    }
}
