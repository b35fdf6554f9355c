use helix_bg_core::finding::{Edit, Revision};
use helix_bg_core::purpose::Role;
use helix_bg_text::sentences::sentences;

use super::*;
use crate::fixture::{World, describe};

/// Like the real model, it calls any two facts about one subject a contradiction.
fn credulous(_: &str, _: &str) -> Option<Verdict> {
    Some(Verdict { contradiction: 0.99, entailment: 0.0, neutral: 0.01 })
}

fn run(description: &str) -> Vec<Draft> {
    World { judge: credulous, ..World::new(description) }.run(detect)
}

fn cited(description: &str) -> Vec<String> {
    let lines = describe(&run(description));
    lines.lines().filter_map(|line| Some(line.split_once(':')?.0.to_owned())).collect()
}

/// Each line is an older sentence and a newer one, with ` | ` between them.
#[track_caller]
fn each_pair(raised: bool, pairs: &str) {
    let is_wrong = |pair: &&str| {
        let (older, newer) = pair.split_once(" | ").unwrap();
        run(&format!("mill/a  2026-03-01  {older}\nmill/a  2026-04-01  {newer}")).is_empty() == raised
    };
    assert_eq!(pairs.lines().filter(is_wrong).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn changed_numbers_versions_tools_and_rules_are_found() {
    each_pair(
        true,
        "The request timeout is 30 seconds. | The request timeout is 60s.
         The cache TTL is 5 minutes. | Cache TTL was raised to 1 hour.
         The project requires Node 18. | The project requires Node 22.
         Python 3.9 is the minimum supported version. | Python 3.11 is the minimum supported version.
         Max upload size: 10 MB | Max upload size: 25 MB
         A pull request needs two approvals. | A pull request needs one approval.
         Always squash commits before merging. | Never squash commits before merging.
         Commit the lock file. | Don't commit the lock file, it is generated.
         Use `unwrap()` freely in library code. | Avoid `unwrap()` in library code.
         Tests run with Jest. | We switched from Jest to Vitest for the tests.
         Deploys go through Jenkins. | We no longer use Jenkins; deploys go through GitHub Actions.
         We use npm. | We use pnpm.
         Telemetry is enabled by default. | Telemetry is disabled by default.
         Passwords are hashed with bcrypt. | decision: passwords are hashed with argon2id.
         Redis holds the job queue. | Postgres now holds the job queue.",
    );
}

#[test]
fn facts_that_only_share_a_subject_never_reach_the_model() {
    each_pair(
        false,
        "The read timeout is 30 seconds. | The connect timeout is 5 seconds.
         The timeout is 30 seconds on staging. | The timeout is 60 seconds in production.
         The timeout is 60 seconds. | The timeout is 1 minute.
         The limit is 10 MB. | The limit is 2 GB for videos.
         Uploads are limited to 10 MB. | Uploads are limited to 20 files.
         The API supports JSON. | The API supports XML.
         The app uses React. | The app uses Tailwind.
         The server listens on port 80. | The server also listens on port 443.
         Retry timed-out calls. | Do not retry timed-out calls when the body was sent.
         Admins can delete projects. | Guests cannot delete projects.
         Run `make lint` before committing. | Run `make test` before committing.
         Claude Code reads its settings at start. | Claude Code writes logs to disk.
         Fixed 3 flaky tests today. | Fixed 5 flaky tests today.
         Exit code 1 means a failure. | Exit code 2 means a failure.
         Never commit secrets. | Do not commit secrets.
         We moved from Jest to Vitest. | Tests run with Vitest.",
    );
}

#[test]
fn one_line_in_a_long_note_is_found_and_the_log_gives_the_order() {
    let drafts = run(
        "mill/db  2026-05-01  ## 2020-01-01⏎Database backups are kept for 7 days.
         mill/ops  2026-03-01  # Runbook⏎Page the owner. Check the disk.⏎- Database backups are kept for 30 days.⏎- Be calm.",
    );
    let title = "“Database backups are kept for 30 days” or “Database backups are kept for 7 days”?";
    assert_eq!(describe(&drafts), format!("1 0: {title}"));
    assert_eq!(drafts[0].marks[0].text, "Database backups are kept for 30 days.");
    assert!(drafts[0].urgent);
}

/// The note that an action revises, as it leaves it.
fn apply(world: &mut World, action: usize) -> String {
    let Edit::Revise { target, revisions } =
        world.run(detect).remove(0).actions.remove(action).edits.remove(0)
    else {
        return "retired".to_owned();
    };
    let text = &mut world.notes[target.note.parse::<usize>().unwrap()].text;
    for revision in revisions.into_iter().rev() {
        match revision {
            Revision::Replace { range, with } => text.replace_range(range, &with),
            Revision::Prepend { line } => text.insert_str(0, &format!("{line}\n")),
            other => panic!("{other:?}"),
        }
    }
    text.clone()
}

fn pair(older: &str, newer: &str) -> World {
    World {
        judge: credulous,
        ..World::new(&format!("mill/a  2026-03-01  {older}\nmill/a  2026-04-01  {newer}"))
    }
}

#[test]
fn the_first_action_corrects_the_number_or_takes_the_statement_out() {
    for (older, newer, mended) in [
        (
            "The request timeout is **30 seconds**.",
            "The request timeout is 60s.",
            "The request timeout is **60s**.",
        ),
        (
            "A pull request needs two approvals.",
            "A pull request needs one approval.",
            "A pull request needs one approval.",
        ),
        (
            "The project requires Node `18`.",
            "The project now requires Node 22.",
            "The project requires Node `22`.",
        ),
        (
            "- Sign tags.⏎- Always squash commits before merging.",
            "Never squash commits before merging.",
            "- Sign tags.",
        ),
        ("We use npm.", "We use pnpm.", "retired"),
    ] {
        assert_eq!(apply(&mut pair(older, newer), 0).trim_end(), mended);
    }
}

#[test]
fn no_way_of_deciding_is_raised_again() {
    for (action, after) in [
        (0, "The pool holds 50 sockets."),
        (1, "SUPERSEDED. What holds: The pool holds 50 sockets.\nThe pool holds 10 sockets."),
        (2, "The pool holds 10 sockets."),
    ] {
        let mut world = pair("The pool holds 10 sockets.", "The pool holds 50 sockets.");
        assert_eq!(apply(&mut world, action), after);
        assert_eq!(describe(&world.run(detect)), "no findings");
    }
}

#[test]
fn a_mark_on_one_line_leaves_the_others_to_be_checked() {
    let runbook = "Be calm. Database backups are kept for 30 days. The socket pool holds 10 sockets.";
    let mut world = pair(runbook, "Database backups are kept for 7 days.");
    assert!(apply(&mut world, 1).starts_with("SUPERSEDED in part"));
    assert_eq!(describe(&world.run(detect)), "no findings");
    world.notes[1].text += " The socket pool holds 50 sockets.";
    assert_eq!(world.run(detect)[0].marks[0].text, "The socket pool holds 10 sockets.");
}

#[test]
fn a_loaded_note_gets_no_marker_and_a_record_no_edit() {
    let labels = |roles: [Role; 2]| -> Vec<String> {
        let mut world = pair("The pool holds 10 sockets.", "The pool holds 50 sockets.");
        world.notes.iter_mut().zip(roles).for_each(|(note, role)| note.role = role);
        world.run(detect).into_iter().flat_map(|draft| draft.actions).map(|action| action.label).collect()
    };
    assert_eq!(
        labels([Role::Loaded, Role::Record]),
        ["Update the older to 50", "Rewrite the line", "Record the change"]
    );
    assert_eq!(labels([Role::Record, Role::Loaded]), [""; 0]);
}

#[test]
fn rules_for_other_folders_or_cases_do_not_conflict() {
    let mut world = pair("Indent the code with 2 spaces.", "Indent the code with 4 spaces.");
    assert_eq!(world.run(detect).len(), 1);
    (world.notes[0].scope.folder, world.notes[1].scope.folder) = (Some("web".into()), Some("api".into()));
    assert!(world.run(detect).is_empty());
    let raised = |case: &str| {
        pair(
            "In makefiles:⏎- Indent the code with 2 spaces.",
            &format!("{case}:⏎- Indent the code with 4 spaces."),
        )
        .run(detect)
        .len()
    };
    assert_eq!(["In makefiles", "In scripts", "Avoid"].map(raised), [1, 0, 0]);
}

#[test]
fn other_projects_platforms_and_subjects_are_apart() {
    for world in [
        "mill/a  2026-03-01  The pool holds 10 sockets.\nbarn/a  2026-04-01  The pool holds 50 sockets.",
        "mill/linux  2026-03-01  The pool holds 10 sockets.\nmill/macos  2026-04-01  The pool holds 50 sockets.",
        "mill/a  2026-03-01  Build tool: Make\nmill/a  2026-03-01  Build tool: Ninja",
        "mill/a  2026-03-01  Lock the door before you leave.\nmill/b  2026-04-01  Oil it after every lock.",
        "mill/a  2026-03-01  Flour sacks are weighed on the loft scale.\nmill/b  2026-04-01  Flour sacks are weighed on the yard scale.",
        "mill/dns  2026-03-01  The timeout is 5 s.\nmill/upload  2026-04-01  The timeout is 90 s.",
    ] {
        assert_eq!(cited(world), [""; 0], "{world}");
    }
}

#[test]
fn a_value_meets_its_newest_form_and_a_series_is_left_alone() {
    let sizes = |sizes: &[u8]| -> String {
        let line = |(day, size)| format!("mill/a  2026-03-0{}  The pool holds {size} sockets.\n", day + 1);
        sizes.iter().enumerate().map(line).collect()
    };
    assert_eq!(cited(&sizes(&[10, 20, 30])), ["0 2", "1 2"]);
    assert_eq!(cited(&sizes(&[10, 20, 10])), ["1 2"]);
    assert_eq!(cited(&sizes(&[10, 20, 30, 40, 50, 60])), [""; 0]);
}

#[test]
fn the_model_has_the_last_word_and_is_not_asked_in_vain() {
    let mut world =
        World::new("mill/a  2026-03-01  Logs go to syslog.\nmill/a  2026-04-01  Logs go to rsyslog.");
    assert_eq!(describe(&world.run(detect)), "no findings");
    world.judge = |_, _| Some(Verdict { contradiction: 0.2, entailment: 0.1, neutral: 0.7 });
    assert_eq!(describe(&world.run(detect)), "no findings");
    world.judge = credulous;
    assert_eq!(world.run(detect).len(), 1);
    world.notes[1].text = "Logs rotate daily.".to_owned();
    world.judge = |older, newer| panic!("asked about {older} and {newer}");
    assert_eq!(describe(&world.run(detect)), "no findings");
}

proptest::proptest! {
    #![proptest_config(proptest::test_runner::Config {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn any_text_is_split_on_its_own_boundaries(text in "(is|not|use|if|n't|Ünï|字|[ ]|[ ]|[ -@`’—。\\n]|1s){0,30}") {
        let mut lexicon = lexicon::Lexicon::default();
        for range in sentences(&text) {
            let sentence = &text[range];
            proptest::prop_assert_eq!(sentence, sentence.trim());
            for claim in claim::claims(sentence, &mut lexicon) {
                proptest::prop_assert_ne!(conflict::conflict(&claim, &claim), Some(Conflict::Negation));
            }
        }
    }
}

#[test]
fn lines_of_long_notes_that_share_words_by_chance_are_left_alone() {
    let long = |line: &str| format!("Page the owner. Check the disk. Be calm. {line}");
    let raised = |newer: &str| {
        let older = long("Nightly builds require signing keys.").replace("Page", "Wake");
        run(&format!("mill/a  2026-03-01  {older}\nmill/a  2026-04-01  {}", long(newer))).len()
    };
    assert_eq!(raised("Nightly builds do not require signing keys."), 1);
    let remote = "Contractors can preview translated marketing pages locally without requiring signing keys.";
    assert_eq!(raised(remote), 0);
}

#[test]
fn opposite_orders_under_sibling_headings_are_for_two_things() {
    let is_raised = |headings: [&str; 2], later: &str| {
        let orders =
            format!("mill/a  2026-03-01  Never oil the belt.\nmill/a  {later}  Always oil the belt.");
        let mut world = World { judge: credulous, ..World::new(&orders) };
        world.notes.iter_mut().zip(headings).for_each(|(note, heading)| note.headings = vec![heading.into()]);
        !world.run(detect).is_empty()
    };
    assert!(is_raised(["Upkeep", "Lessons"], "2026-04-01"));
    assert!(!is_raised(["Wind mills", "Water mills"], "2026-04-01"));
    assert!(!is_raised(["Grinder", "Hoist"], "2026-03-01"));
}
