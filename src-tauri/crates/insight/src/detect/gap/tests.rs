use helix_bg_core::finding::Edit;
use helix_bg_fixture::Sample;

use super::detect;
use crate::fixture::{World, check, describe};

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (1..=count).map(|i| line(i) + "\n").collect()
}

#[test]
fn a_build_error_that_returns() {
    let error = |when: String, i| {
        format!("build-errors  {when}  error[E0499]: cannot borrow twice in src/f{i}.rs:{i}")
    };
    let returning = lines(3, |i| error(format!("2026-03-0{i}"), i));
    check(detect, &returning, "0 1 2: A build error came back 3 times, and no note says how to fix it");
    check(detect, &lines(9, |i| error(format!("2026-03-01T10:0{i}"), i)), "no findings");
    check(
        detect,
        &format!("{returning}till/rust  2026-03-04  E0499 goes away if the loop takes an index."),
        "no findings",
    );
    check(
        detect,
        &format!("{returning}till/rust  2026-03-04  You cannot borrow the drawer twice: clone it."),
        "no findings",
    );
    check(detect, &format!("{returning}till/rust  2026-09-01  Receipts are numbered."), "no findings");
}

#[test]
fn a_name_that_no_note_explains() {
    let leaning =
        lines(5, |i| format!("till/part{i}  2026-03-0{i}  Step {i} must go through SaleLedger first."));
    check(detect, &leaning, "0 1 2 3 4: 5 notes lean on SaleLedger, and none says what it is");
    for other in [
        "till/a  2026-03-09  The `SaleLedger` records each sale.",
        "shop/a  2026-03-09  We tried SaleLedger too.",
    ] {
        check(detect, &format!("{leaning}{other}"), "no findings");
    }
    let raised = |source| {
        World::new(&leaning).checked_in(&Sample::changing(&[("a.rs", source)], &[])).run(detect).len()
    };
    assert_eq!((raised("struct SaleLedger;"), raised("use books::SaleLedger;")), (1, 0));
}

#[test]
fn busy_code_that_no_note_mentions() {
    let sample = Sample::new();
    for day in 10..20 {
        sample.commit(
            &format!("2026-02-{day}"),
            &[("src/refunds/mod.rs", &format!("fn pay_back() {{ {day} }}"))],
        );
    }
    let raised = |last: &str| World::about(&sample, &["One.", "Two.", "Three.", "Four.", last]).run(detect);
    let drafts = raised("Five.");
    assert_eq!(describe(&drafts), ": src/refunds changed in 9 recent commits, and no note mentions it");
    let [Edit::Add { entry }] = &drafts[0].actions[0].edits[..] else { panic!() };
    assert!(entry.text.starts_with("gap: how does `src/refunds` work") && entry.text.ends_with('?'));
    assert_eq!((raised("A refund needs a receipt.").len(), raised("`pay_back` is slow.").len()), (0, 0));
    assert_eq!(describe(&World::about(&sample, &["One.", "Two."]).run(detect)), "no findings");
}

#[test]
fn a_large_project_without_a_kind_that_others_have() {
    let decisions =
        |project| lines(3, |i| format!("{project}/design  2026-03-01  decision: option {i} it is."));
    let till = |count| lines(count, |i| format!("till/notes  2026-03-01  Fact {i}."));
    let others = decisions("shop") + &decisions("bank");
    check(detect, &(till(20) + &others), ": till has 20 notes and no decisions");
    check(detect, &(till(8) + &others), "no findings");
    check(detect, &(till(20) + &decisions("shop")), "no findings");
    check(detect, &(till(20) + &others + "till/notes  2026-03-02  We chose SQLite."), "no findings");
    let mut world = World::new(&(till(20) + &others));
    world.private.insert("bank".to_owned());
    assert_eq!(describe(&world.run(detect)), "no findings");
}

#[test]
fn a_name_that_the_user_keeps_asking_about() {
    let turns = lines(3, |i| format!("kiln/{i}  2026-03-0{i}  Why does ramp_rate differ on GitHub here?"));
    let raised = |notes: &str, turns: &str| describe(&World::new(notes).talking(turns).run(detect));
    assert_eq!(
        raised("", &turns),
        ": You have asked about ramp_rate in 3 conversations, and no note mentions it"
    );
    assert_eq!(raised("kiln/heat  2026-02-01  ramp_rate is in degrees an hour.", &turns), "no findings");
    assert_eq!(raised("", &turns.replace('?', ".")), "no findings");
}
