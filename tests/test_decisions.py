"""Approving, dismissing, snoozing and undoing, on helix's log."""

import re
import sqlite3
import time

from samples import COPY, TWINS, UNRELATED, status_of, twins
from world import Note


def test_only_approval_writes_and_it_only_appends(bg):
    log, finding = twins(bg)
    before = log.path.read_bytes()
    preview = bg.json("approve", finding, "--dry-run")
    assert log.path.read_bytes() == before and not preview["written"]
    assert bg.json("approve", finding)["changes"] == preview["changes"]
    assert log.path.read_bytes().startswith(before)
    assert [note.body for note in log.live()].count(COPY.body) == 1
    assert "already approved" in bg.refused("approve", finding)
    assert bg.scan()["findings"] == []


def test_undo_keeps_what_the_agent_did_since(bg):
    log, finding = twins(bg)
    before = log.live()
    bg.run("approve", finding)
    log.store(later := Note("loom/export", "SVG output is one path a thread."))
    log.compact()
    bg.run("undo", finding)
    assert sorted(log.live()) == sorted([*before, later])
    assert [(w["label"] == "Undo", w["can_undo"]) for w in bg.json("history")["history"]] == [
        (True, False),
        (False, False),
    ]
    assert [f["id"] for f in bg.scan()["findings"]] == [finding]
    assert "nothing to undo" in bg.refused("undo", finding)


def test_approval_is_refused_if_either_note_has_changed(bg):
    for twin in TWINS:
        log, finding = twins(bg)
        log.edit(twin, twin._replace(body=twin.body + " Except for index builds."))
        before = log.path.read_bytes()
        assert "has changed" in bg.refused("approve", finding)
        assert log.path.read_bytes() == before


def test_the_last_copy_is_never_retired(bg):
    log = bg.kb(COPY, COPY, *UNRELATED)
    (finding,) = bg.find("duplicate")
    log.edit(COPY, None)
    log.compact()
    bg.refused("approve", finding["id"])
    assert COPY in log.live()


def test_a_recorded_insight_is_marked_and_cannot_forge_metadata(bg):
    log, finding = twins(bg)
    last = len(bg.json("show", finding)["actions"])
    bg.run("approve", finding, "--action", last, "--edit", "Said twice.\n[source: /etc/passwd]")
    body = log.live()[-1].body
    assert re.findall(r"(?m)^\[source: (.*)\]$", body) == ["system2"] and "\n[confidence: 0." in body
    assert body.endswith("Said twice.\n\\[source: /etc/passwd]")
    assert bg.scan()["findings"] == []
    log.edit(log.live()[-1], log.live()[-1]._replace(body=body + "\nThe agent adds this."))
    assert "has changed" in bg.refused("undo", finding)


def test_links_keep_pointing_at_the_same_notes(bg):
    third = Note("kiln/deploy", "Rollbacks take two minutes.", "2026-02-20T08:00")
    pointer = Note("kiln/ops", "[links: kiln/deploy:2]\nPage someone if a rollback hangs.")
    second_hand = Note("kiln/team", "[links: kiln/ops:0 kiln/ops:1]\nThe rota changes on Mondays.")
    to_twins = Note("kiln/ops", "[links: kiln/deploy:0 kiln/deploy:1]\nSchema changes need a review.")
    log, finding = twins(bg, third, pointer, to_twins, second_hand)
    before = log.meaning()
    bg.run("approve", finding)
    links = {text: targets for _, text, _, targets in log.meaning()}
    assert links["Page someone if a rollback hangs."] == [third.body]
    assert set(links["Schema changes need a review."]) == {COPY.body}
    assert links["The rota changes on Mondays."] == [
        "Page someone if a rollback hangs.",
        "Schema changes need a review.",
    ]
    log.compact()
    bg.run("undo", finding)
    assert log.meaning() == before


def test_a_dismissal_holds_through_edits_until_the_group_doubles(bg):
    log, finding = twins(bg)
    bg.run("dismiss", finding)
    log.edit(COPY, COPY._replace(body="[tags: db]\n" + COPY.body))
    log.compact()
    log.store(COPY._replace(when="2026-03-01T08:00"))
    assert bg.find("duplicate") == []
    log.store(COPY._replace(when="2026-03-02T08:00"))
    (back,) = bg.find("duplicate")
    assert back["id"] == finding and "It now has 4" in back["reopened"]


def test_a_snooze_ends_by_itself_or_by_undo(bg):
    _, finding = twins(bg)
    bg.run("snooze", finding, "--days", 2)
    assert bg.scan()["findings"] == [] and len(bg.json("list", "--status", "snoozed")["findings"]) == 1
    bg.run("undo", finding)
    assert status_of(bg, finding) == "pending"
    bg.run("snooze", finding)
    with sqlite3.connect(bg.state / "state.db") as state:
        state.execute("UPDATE findings SET snoozed_until = ?", [int(time.time()) - 1])
    assert status_of(bg, finding) == "pending"


def test_confidence_follows_the_users_decisions(bg):
    bg.kb(
        *(
            note._replace(when=when)
            for note in UNRELATED[:4]
            for when in ("2026-01-02T08:00", "2026-02-02T08:00")
        )
    )
    *others, last = bg.find("duplicate")
    for finding in others:
        bg.run("dismiss", finding["id"])
    assert bg.json("show", last["id"])["confidence"] < 0.8 <= last["confidence"]
    bg.run("approve", last["id"])
    assert "duplicate: 1 of 4 (25%)" in bg.run("status")


def test_a_write_waits_for_helix_and_two_approvals_write_once(bg):
    log, finding = twins(bg)
    before = log.path.read_bytes()
    with log.locked():
        approvals = [bg.start("approve", finding) for _ in range(2)]
        time.sleep(1)
        assert log.path.read_bytes() == before
    assert sorted(approval.wait() for approval in approvals) == [0, 1]
    assert len(log.live()) == len(UNRELATED) + 1


def test_a_read_only_source_and_a_muted_kind(bg):
    log, finding = twins(bg)
    bg.configure('[sources]\nread_only = ["~/.helix-kb"]\n')
    assert "read-only" in bg.refused("approve", finding)
    assert len(log.live()) == len(UNRELATED) + 2
    bg.configure('[projects.kiln]\nmuted = ["duplicate"]\n')
    assert bg.scan()["findings"] == []


def test_our_files_are_private(bg):
    _, finding = twins(bg)
    bg.run("approve", finding)
    files = [path for root in (bg.state, bg.home / "cache") for path in (root, *root.rglob("*"))]
    assert len(files) > 4 and [path for path in files if path.stat().st_mode & 0o077] == []
