use helix_bg_core::finding::Mark;
use helix_bg_core::finding::detail::{self, ChangeKind, Decay, Reference};

use super::super::samples::{cards, contradiction, decayed, renamed};
use super::*;

/// Each note's warnings, as `id reason: message`.
fn check(world: &str, finding: Finding, status: Status, expected: &[&str]) {
    let cards = cards(world);
    let look_up = |id: &str| cards.iter().find(|card| card.id == id).cloned();
    let mut found = warnings(&[Finding { status, ..finding }], look_up);
    let mut lines = Vec::new();
    for card in &cards {
        let own = with_own_marks(card, found.remove(&card.id).unwrap_or_default());
        lines.extend(own.iter().map(|warning| format!("{} {warning}", card.id)));
    }
    assert_eq!(lines, expected);
}

const STALE: &str = "0 Warning, stale: `open_db` is now `open_db_pool` (commit 1234567).";
const OLD_NAME: &str = "kiln/db  2026-03-01  Call open_db once.";
const TWO_PORTS: &str = "kiln/net  2026-03-01  The port is 80.\nkiln/net  2026-04-01  The port is 81.";

#[test]
fn an_open_finding_warns_and_a_dismissed_one_does_not() {
    check(OLD_NAME, renamed(OLD_NAME), Status::Pending, &[STALE]);
    check(OLD_NAME, renamed(OLD_NAME), Status::Snoozed, &[STALE]);
    check(OLD_NAME, renamed(OLD_NAME), Status::Dismissed, &[]);
}

#[test]
fn an_approval_warns_only_where_the_old_name_is_left() {
    check(OLD_NAME, renamed(OLD_NAME), Status::Approved, &[STALE]);
    check("kiln/db  2026-03-01  Call open_db_pool once.", renamed(OLD_NAME), Status::Approved, &[]);
}

#[test]
fn an_unsettled_contradiction_shows_each_note_the_other() {
    let expected = [
        "0 Disputed: another note disagrees: the newer note [1] says \"The port is 81.\".",
        "1 Disputed: this note is newer, and another disagrees: the older note [0] says \"The port is 80.\".",
    ];
    check(TWO_PORTS, contradiction(TWO_PORTS), Status::Pending, &expected);
    let settled = "0 Warning, superseded: the newer note [1] says \"The port is 81.\".";
    check(TWO_PORTS, contradiction(TWO_PORTS), Status::Approved, &[settled]);
}

#[test]
fn a_contradiction_ends_with_either_sentence() {
    for (old, new) in [("is 80", "is open"), ("is 81", "is open")] {
        for status in [Status::Pending, Status::Approved] {
            check(&TWO_PORTS.replace(old, new), contradiction(TWO_PORTS), status, &[]);
        }
    }
}

#[test]
fn a_warning_names_each_stale_statement() {
    let world = "kiln/db  2026-03-01  Use WAL. Call open_db once.⏎```⏎open_db(path)⏎```";
    let at = |statement: &str| STALE.replace("stale:", &format!("stale at \"{statement}\":"));
    check(world, renamed(world), Status::Pending, &[&at("Call open_db once."), &at("open_db(path)")]);
}

#[test]
fn a_version_is_found_by_its_number_and_a_missing_file_waits_for_the_user() {
    let world = "kiln/db  2026-03-01  We are on SQLite v3.40.1, pinned at 3.40.1.⏎Seeds are in db/seed.sql.";
    let mut finding = decayed(world, "SQLite 3.40.1", ChangeKind::Version, Some("3.46.0"));
    finding.marks = vec![Mark { note: "0".into(), text: "3.40.1".into() }];
    let expected = "0 Warning, stale at \"We are on SQLite v3.40.1, pinned at 3.40.1.\": `SQLite 3.40.1` is not \
                    the version that the repository uses, which is `3.46.0` (commit 1234567).";
    check(world, finding.clone(), Status::Pending, &[expected]);
    let references = vec![Reference { commit: String::new(), ..finding.references().remove(0) }];
    detail::write(&mut finding.detail, &Decay { references });
    let expected = "0 Disputed at \"We are on SQLite v3.40.1, pinned at 3.40.1.\": `SQLite 3.40.1` disagrees \
                    with another note, which says `3.46.0`.";
    check(world, finding, Status::Pending, &[expected]);
    let expected =
        "0 Warning, stale at \"Seeds are in db/seed.sql.\": `db/seed.sql` is not in the repository.";
    let missing = decayed(world, "db/seed.sql", ChangeKind::Missing, None);
    check(world, missing.clone(), Status::Pending, &[]);
    check(world, missing, Status::Approved, &[expected]);
}

#[test]
fn other_parameters_warn_only_where_arguments_are_shown() {
    let warned = |text: &str| {
        let world = format!("kiln/db  2026-03-01  {text}");
        let finding = decayed(&world, "save_all", ChangeKind::Signature, Some("(rows, to)"));
        let card = cards(&world).remove(0);
        !decay::warnings(&finding, &finding.references(), &card).is_empty()
    };
    assert_eq!(["Call `save_all(rows)`.", "`save_all()` is atomic."].map(warned), [true, false]);
}

#[test]
fn the_user_may_keep_the_older_note() {
    let marked = TWO_PORTS.replace("The port is 81", "SUPERSEDED by another⏎The port is 81");
    let expected =
        "1 Warning, superseded at \"The port is 81.\": the older note [0] says \"The port is 80.\".";
    let own = "1 Warning, superseded: its first line says \"SUPERSEDED by another\".";
    check(&marked, contradiction(TWO_PORTS), Status::Approved, &[own, expected]);
    check(TWO_PORTS.lines().next().unwrap(), contradiction(TWO_PORTS), Status::Approved, &[]);
}

#[test]
fn a_mark_warns_with_no_finding() {
    let world = "kiln/db  2026-03-01  ## Pool⏎**Outdated:** see the wiki⏎Call it once.
                 kiln/db  2026-03-01  Outdated rows are dropped.
                 kiln/db  2026-03-01  SUPERSEDED_DAYS is 30.";
    let expected = "0 Warning, stale: its first line says \"Outdated:** see the wiki\".";
    check(world, renamed(OLD_NAME), Status::Dismissed, &[expected]);
}
