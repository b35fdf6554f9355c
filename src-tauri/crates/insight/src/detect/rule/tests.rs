use std::sync::Arc;

use helix_bg_core::cache::Cache;
use helix_bg_core::question::{Answer, JudgedBy, Turn};
use helix_bg_core::source::{Source, SourceKind};
use helix_bg_fixture::notes;

use super::*;
use crate::fixture::{HashedWords, World};
use crate::questions;

const MOCKING: &str = "kiln/1  2026-03-01  Commit and push it. No, don't mock the database in tests.
    kiln/2  2026-03-02  Commit and push it. Why are you mocking the database in tests?
    kiln/3  2026-03-03  Commit and push it. Fix the vent, and please stop mocking the database in tests.";
const TESTS: &str = "kiln/1  2026-03-01  Can we add a test for the vent?
    kiln/2  2026-03-02  Could we add a test for this?";

/// A turn is written as a note is, with its project and conversation for a topic.
fn world(turns: &str, loaded: &str) -> World {
    let turn = |note: Note| Turn {
        text: Masked::new(&note.text),
        before: Masked::default(),
        id: note.id,
        session: note.topic,
        time: note.created,
        project: note.project,
    };
    let source = |path: &str| Arc::new(Source { kind: SourceKind::Markdown, path: path.into() });
    let mut talk =
        Conversations { turns: notes(turns).into_iter().map(turn).collect(), ..Default::default() };
    talk.rule_files.insert("kiln".into(), (source("/kiln"), "/kiln/AGENTS.md".into()));
    talk.private.insert("vault".into());
    talk.compare(Some(&mut HashedWords), &Cache::in_memory(), &|_| {});
    let mut world =
        World { conversations: Some(talk), own_rules: Some(source("/CLAUDE.md")), ..World::new(loaded) };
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
fn allowing_a_thing_does_not_repeat_a_ban_on_it() {
    let turns = "kiln/1  2026-03-01  Don't commit to main directly.
        kiln/2  2026-03-02  Yes, commit to main directly.
        kiln/3  2026-03-03  Commit this to main directly.";
    assert_eq!(offers(&world(turns, "")), [""; 0]);
}

#[test]
fn only_a_note_that_is_loaded_there_silences_it() {
    let note = "/rules  2026-02-01  Don't mock the database in unit tests.";
    assert_eq!(offers(&world(MOCKING, &format!("kiln{note}"))).len(), 0);
    assert_eq!(offers(&world(MOCKING, &format!("wheel{note}"))).len(), 1);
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
