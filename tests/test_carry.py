"""Bundles and sync from the command line. The engine's own tests have the merges and the bad input."""

import os
import pty
from pathlib import Path

import pytest
from samples import TWINS, UNRELATED
from test_conversations import ON, talked
from test_daemon import EAGER
from test_questions import NEWER, OLDER, QUOTES, SEARCH, answer, overrules, question_about
from world import Product, commit, git, wait_for

PASSPHRASE = "a long made-up phrase"
FORMATS = sorted((Path(__file__).parent / "fixtures").glob("bundle-*.bundle"))


def named(product, name, more=""):
    # No test may reach a real key store.
    bus = f"unix:path={product.home}/no-bus"
    product.env |= {"HELIX_BG_PASSPHRASE": PASSPHRASE, "DBUS_SESSION_BUS_ADDRESS": bus}
    product.configure(f'[sync]\nname = "{name}"\n{more}')
    return product


@pytest.fixture
def pair(tmp_path, models):
    machines = []
    for name in ("desk", "laptop"):
        (tmp_path / name).mkdir()
        machines.append(named(Product(tmp_path / name), name))
    yield machines
    for machine in machines:
        machine.stop_all()


def memory_of(bg, repo):
    return bg.home / ".claude/projects" / "".join(c if c.isalnum() else "-" for c in str(repo)) / "memory"


def remember(folder, name, text):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(text)
    with (folder / "MEMORY.md").open("a") as index:
        index.write(f"- [{name}]({name})\n")


def test_notes_wait_for_their_project_and_then_make_its_memory_folder(pair):
    desk, laptop = pair
    commit(repo := desk.home / "code/kiosk", "2026-02-01T10:00", {"main.py": "MAIN = 1\n"})
    remember(memory_of(desk, repo), "paper.md", "Receipt rolls are 80 mm wide.\n")
    signer = desk.json("bundle", "export", bundle := desk.home / "memory.bundle")["signer"]
    laptop.kb(*UNRELATED)
    report = laptop.json("bundle", "import", bundle)
    assert report["bundle"]["signer"] == {**signer, "known": False}
    assert report["findings"] == [] and "kiosk" in report["waiting"][0]

    git(laptop.home, "clone", "-q", repo, clone := laptop.home / "code/till")
    commit(clone, "2026-03-01T10:00", {"main.py": "MAIN = 2\n"})
    assert "+Receipt rolls are 80 mm wide." in laptop.run("bundle", "diff", bundle)
    assert laptop.json("list")["findings"] == []
    (finding,) = laptop.find("incoming")
    assert "What desk calls kiosk is till here" in finding["summary"] and signer["id"] in finding["summary"]
    laptop.run("approve", finding["id"])
    assert (memory_of(laptop, clone) / "MEMORY.md").read_text() == "- [paper.md](paper.md)\n"
    laptop.run("undo", finding["id"])
    assert not (laptop.home / ".claude").exists()


def test_dismissals_and_answers_travel_unless_their_project_is_private(pair, tmp_path):
    desk, laptop = pair
    (shared := tmp_path / "shared").mkdir()
    for machine in pair:
        machine.kb(*TWINS, *SEARCH)
    (twins,) = [f["id"] for f in desk.scan()["findings"] if f["kind"] == "duplicate"]
    assert answer(desk, overrules(question_about(desk, OLDER, NEWER), quotes=QUOTES))[0] == 0
    desk.run("dismiss", twins)
    desk.run("sync", shared)
    assert laptop.json("sync", shared)["answers"] == 1
    found = {finding["kind"]: finding for finding in laptop.scan()["findings"]}
    assert "duplicate" not in found and "on desk (unknown signer)" in found["contradiction"]["summary"]

    (dismissed,) = laptop.json("list", "--status", "dismissed")["findings"]
    laptop.run("undo", dismissed["id"])
    laptop.run("sync", shared)
    assert desk.json("sync", shared)["decisions"] == 1 and desk.json("show", twins)["status"] == "pending"

    named(desk, "desk", "[projects.ferry]\nprivate = true\n")
    exported = desk.json("bundle", "export", tmp_path / "private.bundle")
    assert (exported["notes"], exported["answers"]) == (len(TWINS), 0)


def test_nothing_that_rests_on_a_conversation_travels(pair):
    desk, _ = pair
    talked(desk)
    named(desk, "desk", ON)
    (rule,) = desk.find("rule")
    (question,) = [q for q in desk.json("questions")["questions"] if "bindings" in str(q.get("turns"))]
    turns = [turn["id"] for turn in rule["detail"]["turns"]]
    assert answer(desk, {"id": question["id"], "relation": "repeats", "sure": True, "turns": turns})[0] == 0
    desk.run("dismiss", rule["id"])
    exported = desk.json("bundle", "export", desk.home / "memory.bundle")
    assert (exported["notes"], exported["dismissals"], exported["answers"]) == (0, 0, 0)


def test_the_daemon_syncs_when_idle_and_says_why_it_cannot(pair, tmp_path):
    desk, laptop = pair
    shared = tmp_path / "shared"
    desk.kb(*UNRELATED[:2])
    laptop.kb(UNRELATED[0])
    named(laptop, "laptop", f'folder = "{shared}"\n{EAGER}quiet_minutes = 0\n')
    laptop.start("daemon")
    wait_for(lambda: "cannot read the shared folder" in str(laptop.json("list")["problems"]), 300)
    (ready := tmp_path / "ready").mkdir()
    desk.run("sync", ready)
    ready.rename(shared)
    (finding,) = wait_for(lambda: laptop.json("list", "--kind", "incoming")["findings"], 300)
    assert finding["notes"][0]["text"] == UNRELATED[1].body
    wait_for(lambda: len(list(shared.glob("*.bundle"))) == 2 and not laptop.json("list")["problems"])


def test_with_nothing_new_it_needs_no_passphrase_and_writes_nothing(pair, tmp_path):
    desk, _ = pair
    (shared := tmp_path / "shared").mkdir()
    log = desk.kb(*UNRELATED)
    assert desk.json("sync", shared)["sent"]
    del desk.env["HELIX_BG_PASSPHRASE"]
    files = [*shared.iterdir(), desk.state / "state.db"]
    before = [file.stat().st_mtime_ns for file in files]
    assert not desk.json("sync", shared)["sent"]
    assert [file.stat().st_mtime_ns for file in files] == before
    log.store(TWINS[0])
    assert "HELIX_BG_PASSPHRASE" in desk.refused("sync", shared)


def test_a_new_passphrase_is_typed_twice_and_no_other_file_is_replaced(pair):
    desk, _ = pair
    desk.kb(*UNRELATED)
    (mine := desk.home / "notes.md").write_text("Mine.\n")
    assert "is not a bundle" in desk.refused("bundle", "export", mine) and mine.read_text() == "Mine.\n"
    del desk.env["HELIX_BG_PASSPHRASE"]
    keyboard, terminal = pty.openpty()
    export = desk.start(
        *("bundle", "export", "typed.bundle"),
        stdin=terminal,
        preexec_fn=lambda: (os.setsid(), os.close(os.open(os.ttyname(terminal), os.O_RDWR))),
    )
    for prompt, typed in ((b"Choose a passphrase", PASSPHRASE), (b"And again", PASSPHRASE + "!")):
        shown = b""
        while prompt not in shown:
            shown += os.read(keyboard, 100)
        os.write(keyboard, f"{typed}\n".encode())
    assert "the two differ" in export.communicate(timeout=60)[1]
    assert not (desk.home / "typed.bundle").exists()


@pytest.mark.parametrize("fixture", FORMATS, ids=lambda path: path.stem)
def test_a_bundle_of_each_format_opens_whole(pair, fixture):
    """Each was exported once, from a home with these notes, and is never made again."""
    _, laptop = pair
    log = laptop.kb(*TWINS)
    (memory := laptop.home / ".claude/projects/-ferry/memory").mkdir(parents=True)
    (memory / "old.md").write_text("The ferry leaves from pier 2.\n")
    report = laptop.json("bundle", "import", fixture)
    assert (report["bundle"]["signer"]["name"], report["answers"]) == ("desk", 1)
    laptop.run("approve", *(finding["id"] for finding in report["findings"]))
    assert sorted(log.live()) == sorted(TWINS + SEARCH)
    assert {file.name: file.read_text() for file in memory.iterdir()} == {
        "MEMORY.md": "- [fares.md](fares.md)\n",
        "fares.md": "Fares are whole cents.\n",
    }
    assert (laptop.home / ".claude/CLAUDE.md").read_text() == "- Write plain commit messages.\n"
    assert {finding["kind"] for finding in laptop.scan()["findings"]} == {"contradiction"}
