"""Whatever goes wrong around a write, no note is lost, doubled or left unreadable to helix."""

import json
import os
import resource
import signal
import sqlite3
from pathlib import Path

import pytest
from samples import COPY, TWINS, UNRELATED, status_of, twins
from world import MODELS, Note, kill_at_every_step, needs_linux, stop_at

# Retiring a twin renumbers this link, so the write has both new entries and deletes.
LINKED = [
    Note("kiln/deploy", "Rollbacks take two minutes."),
    Note("kiln/ops", "[links: kiln/deploy:2]\nSee rollbacks."),
]


@needs_linux
@pytest.mark.parametrize("command", ["approve", "undo"])
def test_killed_at_every_step(bg, command):
    log, finding = twins(bg, *LINKED)
    states = {"pending": log.meaning()}
    bg.run("approve", finding)
    states["approved"] = log.meaning()
    if command == "approve":
        bg.run("undo", finding)
    seen = set()

    def check(step):
        assert log.meaning() in states.values(), step
        status = status_of(bg, finding)
        assert log.meaning() == states[status], step
        seen.add(status)
        if status == "approved":
            bg.run("undo", finding)
        assert log.meaning() == states["pending"], step

    assert kill_at_every_step(bg, [command, finding], check) > 10
    assert seen == {"pending", "approved"}


@needs_linux
@pytest.mark.parametrize("kept", [1, 12, 30, -16, -11, -8, -1])
def test_a_power_cut_in_the_middle_of_the_append(bg, kept):
    log, finding = twins(bg, *LINKED)
    before, length = log.meaning(), log.path.stat().st_size
    at_sync = ["strace", "-o", os.devnull, "-P", log.path, "-e", "inject=fdatasync:signal=KILL"]
    bg.attempt("approve", finding, under=at_sync)
    os.truncate(log.path, length + kept if kept > 0 else log.path.stat().st_size + kept)
    # The last 16 bytes are two deletes. A cut between records is finished, and one inside taken back.
    assert status_of(bg, finding) == ("approved" if kept in (-16, -8) else "pending")
    if kept in (-16, -8):
        assert len(log.live()) == len(before) - 1
        bg.run("undo", finding)
    assert log.meaning() == before


def test_a_full_disk_leaves_the_log_as_it_was(bg):
    log, finding = twins(bg, *LINKED)
    log.store(Note("kiln/dump", "padding " * 100_000))
    before = log.path.read_bytes()
    room = len(before) + 20

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    assert "data.log: cannot write" in bg.refused("approve", finding, preexec_fn=limit)
    assert log.path.read_bytes() == before and status_of(bg, finding) == "pending"
    bg.run("approve", finding)


def test_a_read_only_folder_is_read_but_not_written(bg):
    log, finding = twins(bg)
    before = log.path.read_bytes()
    log.path.chmod(0o444)
    log.folder.chmod(0o555)
    # Permissions do not bind root until it gives up the capability.
    under = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    bg.run("scan", "--no-llm", under=under)
    assert "Permission denied" in bg.refused("approve", finding, under=under)
    assert log.path.read_bytes() == before and status_of(bg, finding) == "pending"
    log.folder.chmod(0o755)


def test_a_lock_that_is_never_released(bg):
    log, finding = twins(bg)
    with log.locked():
        assert len(bg.scan()["findings"]) == 1
        assert ".lock: another program has held this lock" in bg.refused("approve", finding)
    assert len(log.live()) == len(UNRELATED) + 2


@needs_linux
def test_a_compaction_that_races_with_the_write_is_waited_for(bg):
    log, finding = twins(bg, *LINKED)
    snapshot = log.path.read_bytes()
    approval, stopped = stop_at(bg, "fdatasync", log.path, "approve", finding)
    assert log.path.stat().st_size > len(snapshot)
    (log.folder / "data.log.tmp").write_bytes(snapshot)
    (log.folder / "data.log.tmp").replace(log.path)
    os.kill(stopped, signal.SIGCONT)
    assert approval.wait() == 0
    assert [note.body for note in log.live()].count(COPY.body) == 1


def test_a_write_lost_to_a_late_compaction_is_reported_and_offered_again(bg):
    log, finding = twins(bg)
    before = log.live()
    log.compact(meanwhile=lambda: bg.run("approve", finding))
    scan = bg.scan()
    assert "gone missing" in scan["problems"][0]["message"] and scan["findings"][0]["id"] == finding
    bg.run("approve", finding)
    log.compact(meanwhile=lambda: bg.run("undo", finding))
    bg.run("undo", finding)
    assert sorted(log.live()) == sorted(before)


def scan_until_embedding(bg):
    """A scan and its worker, which has read the notes and is stopped as it loads the model's runtime."""
    (runtime,) = (MODELS / "onnxruntime").glob("libonnxruntime*")
    return stop_at(bg, "mmap", runtime, "scan", "--no-llm", "--kind", "duplicate", "--json")


@needs_linux
@pytest.mark.parametrize("mishap", ["replaced", "cut short", "deleted"])
def test_the_log_changes_under_a_pass(bg, mishap):
    log = bg.kb(*TWINS, *UNRELATED)
    scan, worker = scan_until_embedding(bg)
    if mishap == "deleted":
        log.path.unlink()
    else:
        log.compact() if mishap == "replaced" else os.truncate(log.path, 40)
    os.kill(worker, signal.SIGCONT)
    out, err = scan.communicate()
    assert scan.returncode == 0, err
    (finding,) = [f for f in json.loads(out)["findings"] if f["notes"][0]["text"] == COPY.body]
    assert bg.attempt("approve", finding["id"]).returncode == (0 if mishap == "replaced" else 1)
    assert mishap != "deleted" or not log.path.exists()
    assert mishap != "cut short" or log.path.stat().st_size == 40


@needs_linux
@pytest.mark.parametrize("fate", [signal.SIGKILL, signal.SIGSTOP])
def test_a_worker_that_crashes_or_hangs_is_replaced(bg, fate):
    bg.kb(*TWINS, *UNRELATED)
    bg.configure("[schedule]\nstall_seconds = 8\n")
    scan, worker = scan_until_embedding(bg)
    os.kill(worker, fate)
    out, err = scan.communicate()
    assert scan.returncode == 0, err
    assert any(finding["notes"][0]["text"] == COPY.body for finding in json.loads(out)["findings"])
    assert not Path(f"/proc/{worker}").exists()


def test_a_cache_of_garbage_costs_only_time(bg):
    bg.kb(*TWINS, *UNRELATED)
    findings = bg.scan()["findings"]
    cache = bg.home / "cache/cache.db"
    for garbage in (b"not a database" * 999, cache.read_bytes()[:4096] + b"\xa5" * 50_000):
        cache.write_bytes(garbage)
        assert bg.scan()["findings"] == findings
        bg.scan()
        assert bg.scan()["stats"]["embedded"] == 0


@pytest.mark.parametrize("fault", ["garbage", "torn", "newer"])
def test_an_unusable_state_is_kept_and_no_source_is_touched(bg, fault):
    log, finding = twins(bg)
    state = bg.state / "state.db"
    connection = sqlite3.connect(state)
    connection.execute("PRAGMA user_version = 99" if fault == "newer" else "PRAGMA wal_checkpoint(TRUNCATE)")
    connection.close()
    if fault != "newer":
        state.write_bytes(state.read_bytes()[: 4096 if fault == "torn" else 0] + b"\xa5" * 40_000)
    before = (state.read_bytes(), log.path.read_bytes())
    for command in (["scan"], ["approve", finding], ["list"]):
        message = bg.refused(*command)
        assert "state.db" in message and ("newer helix-bg" if fault == "newer" else "damaged") in message
    doctor = bg.attempt("doctor")
    assert doctor.returncode == 1 and "state.db" in doctor.stdout
    assert (state.read_bytes(), log.path.read_bytes()) == before


@pytest.mark.parametrize("later", [0, 1, 5])
def test_a_torn_log_is_warned_of_never_built_on_and_repaired(bg, later):
    log, finding = twins(bg)
    whole = log.live()
    with log.locked() as file:
        file.write(Note("kiln/torn", "A crash cut this note short. " * 5).record()[:-70])
    log.store(*(lost := [Note("loom/late", f"Stored after the tear, number {i}.") for i in range(later)]))
    damaged = log.path.read_bytes()
    assert "WARNING" in bg.attempt("scan", "--no-llm").stderr
    assert "helix-bg repair" in bg.refused("approve", finding)
    assert bg.attempt("doctor").returncode == 1
    (preview,) = bg.json("repair", "--dry-run")["repairs"]
    assert (len(preview["recovered"]), len(preview["torn"])) == (later, 1)
    assert log.path.read_bytes() == damaged
    (repair,) = bg.json("repair")["repairs"]
    assert log.live() == whole + lost and Path(repair["backup"]).read_bytes() == damaged
    assert "is whole" in bg.run("repair")
    bg.run("approve", finding)
    bg.run("doctor")
