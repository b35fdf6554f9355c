"""The notes as of a date, each note's versions, and putting one back."""

import re
import shutil
import time
from datetime import UTC, datetime

import pytest
from samples import UNRELATED
from world import Note, commit, git

TOKEN = "ghp" + "_" + "Zq7Lm2Xw9Rt4Vb8Nc1Kd6Hs3Jf5Gy0PaUeWi"
HOURS = "---\nname: hours\ndescription: When the shop opens\ntype: project\n---\n\nThe shop opens at seven.\n"
INDEX = "- [hours](hours.md) — When the shop opens\n"
RULES = """# Kiosk

## Build

- Run the linter before each commit, always.
- Keep the lock file under version control.
- Build the receipts module on its own first.

## Release

### On a Mac

Sign the bundle before it is uploaded.

## Style

- Indent with tabs in every source file.
"""


def look(bg):
    bg.scan("--kind", "quality")


def moment():
    """A time that is a whole second away from whatever comes before and after it."""
    time.sleep(1.05)
    now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    time.sleep(1.05)
    return now


def as_of(bg, when):
    return [note["text"] for note in bg.json("notes", "--as-of", when)["notes"]]


def note_id(bg, words):
    return next(note["id"] for note in bg.json("notes")["notes"] if words in note["text"])


def files(folder):
    return {path.name: path.read_text() for path in folder.glob("*.md")}


@pytest.fixture
def repo(bg):
    commit(repo := bg.home / "code/kiosk", "2026-03-01T10:00", {"CLAUDE.md": RULES})
    return repo


@pytest.fixture
def memory(bg, repo):
    folder = bg.home / ".claude/projects" / re.sub("[^A-Za-z0-9]", "-", str(repo)) / "memory"
    folder.mkdir(parents=True)
    (folder / "hours.md").write_text(HOURS)
    (folder / "MEMORY.md").write_text(INDEX)
    look(bg)
    return folder


def test_the_history_answers_for_any_time_since_it_began(bg):
    first, second = (Note("kiln/firing", f"Bisque firing peaks at {n} degrees.") for n in (950, 980))
    log = bg.kb(first, other := Note("kiln/glaze", "Glazes are sieved twice.", "2026-03-01T09:00"))
    look(bg)
    at_first = moment()
    log.edit(first, second)
    look(bg)
    at_second = moment()
    log.edit(second, None)
    assert as_of(bg, at_first) == [first.body, other.body]
    assert as_of(bg, at_second) == [second.body, other.body]
    assert as_of(bg, "2999-01-01") == [other.body]
    early = bg.json("notes", "--as-of", "2026-02-10")
    assert [note["text"] for note in early["notes"]] == [first.body]
    assert "it begins on" in early["problems"][0]["message"]
    assert "950" in bg.run("recall", "--as-of", at_first, "how hot is a bisque firing")
    assert "950" not in bg.run("recall", "how hot is a bisque firing")
    assert "give a date" in bg.refused("notes", "--as-of", "last week", status=2)


def test_git_answers_for_the_time_before(bg):
    repo, rule = bg.home / "code/kiosk", "- The timeout is {} seconds.\n"
    then = {
        "CLAUDE.md": rule.format(30) + "\n@docs/keys.md\n",
        "docs/keys.md": f"Publish with {TOKEN} set.\n",
    }
    others = {"README.md": "No note.\n", "node_modules/x/AGENTS.md": "Not ours.\n"}
    commit(repo, "2026-03-01T10:00", then | others | {"web/AGENTS.md": "Use tabs.\n"})
    commit(repo, "2026-04-01T10:00", {"CLAUDE.md": rule.format(60), "web/AGENTS.md": None})
    march = ["The timeout is 30 seconds.", "Use tabs.", "Publish with [redacted] set."]
    assert [as_of(bg, day) for day in ("2026-02-28", "2026-03-01", "2026-03-31")] == [[], march, march]
    assert as_of(bg, "2026-04-01") == ["The timeout is 60 seconds."]
    old = bg.json("notes", "--as-of", "2026-03-15")["notes"][0]
    assert (old["id"], old["project"], old["created"]) == (note_id(bg, "60"), "kiosk", "2026-03-01T10:00:00Z")

    git(bg.home, "clone", "-q", "--depth", "1", f"file://{repo}", "shallow")
    cut = bg.json("notes", "--as-of", "2026-03-15", "--notes", bg.home / "shallow")
    assert cut["notes"] == [] and "shallow" in cut["problems"][0]["message"]


def test_a_log_entry_is_restored_whether_overwritten_or_deleted(bg):
    first = Note("kiln/firing", "[tags: heat]\n[source: src/kiln.rs:8]\nBisque firing peaks at 950 degrees.")
    log = bg.kb(first, *UNRELATED)
    look(bg)
    note, whole = note_id(bg, "Bisque"), log.meaning()
    log.edit(first, second := first._replace(body=first.body.replace("950", "980")))
    edited = bg.json("versions", note)["versions"]
    assert [(it["change"], it["can_restore"]) for it in edited] == [("written", True), ("edited", False)]
    assert "-Bisque firing peaks at 950 degrees.\n+Bisque firing peaks at 980" in edited[1]["diff"]
    assert bg.json("restore", note, "--dry-run")["id"] is None and second in log.live()
    write = bg.json("restore", note)["id"]
    assert log.meaning() == whole and bg.json("history")["history"][0]["can_undo"]
    bg.run("undo", write)
    assert second in log.live() and bg.json("list")["findings"] == []

    log.edit(second, None)
    assert [it["id"] for it in bg.json("versions", "--deleted")["notes"]] == [note]
    bg.run("restore", note, "--version", "1")
    assert log.meaning() == whole and note_id(bg, "Bisque") == note
    assert bg.json("versions", "--deleted")["notes"] == []


@pytest.mark.parametrize("loss", ["file", "file and line", "folder", "overwritten"])
def test_a_memory_comes_back_byte_for_byte_and_can_go_again(bg, memory, loss):
    note, whole = note_id(bg, "opens at"), files(memory)
    if loss == "overwritten":
        (memory / "hours.md").write_text(HOURS.replace("opens", "closes") + "\n## Sundays\n\nIt is shut.\n")
    elif loss == "folder":
        shutil.rmtree(memory)
    else:
        (memory / "hours.md").unlink()
        (memory / "MEMORY.md").write_text("" if "line" in loss else INDEX)
    lost = files(memory)
    write = bg.json("restore", note)["id"]
    assert files(memory) == whole
    bg.run("undo", write)
    assert files(memory) == lost


@pytest.mark.parametrize(
    "lines",
    [
        "- Keep the lock file under version control.\n",
        "### On a Mac\n\nSign the bundle before it is uploaded.\n\n",
        "\n## Style\n\n- Indent with tabs in every source file.\n",
    ],
)
def test_a_rule_returns_to_its_place_under_its_headings(bg, repo, lines):
    look(bg)
    (repo / "CLAUDE.md").write_text(RULES.replace(lines, ""))
    (gone,) = bg.json("versions", "--deleted")["notes"]
    bg.run("restore", gone["id"])
    assert (repo / "CLAUDE.md").read_text() == RULES


def test_the_rules_of_a_deleted_instruction_file_can_be_found_and_restored(bg, repo):
    look(bg)
    (repo / "CLAUDE.md").unlink()
    gone = bg.json("versions", "--deleted")["notes"]
    assert len(gone) == 5
    bg.run("restore", next(note["id"] for note in gone if "tabs" in note["text"]))
    assert (
        repo / "CLAUDE.md"
    ).read_text() == "# Kiosk\n\n## Style\n\n- Indent with tabs in every source file.\n"


def test_the_users_own_rules_come_back_as_they_were_written(bg):
    (file := bg.home / ".claude/CLAUDE.md").parent.mkdir()
    rules = RULES.replace("### On a Mac", "#### On a *Mac*, with `Signer<Key>`")
    file.write_text(rules.replace("## Build\n\n", "## Build\n"))
    look(bg)
    file.unlink()
    for note in sorted(bg.json("versions", "--deleted")["notes"], key=lambda note: note["line"]):
        bg.run("restore", note["id"])
    assert file.read_text() == rules


def test_a_file_that_is_only_cut_into_other_notes_has_lost_none(bg, memory):
    more = "".join(f"\n## Part {n}\n\n{f'Shelf {n} holds paper. ' * 30}\n" for n in range(9))
    (memory / "hours.md").write_text(HOURS.replace("The shop", "## Hours\n\nThe shop") + more)
    assert bg.json("versions", "--deleted")["notes"] == []


def test_a_mask_is_never_written_unannounced(bg, memory):
    (file := memory / "publish.md").write_text(first := f"Publish with {TOKEN} set, on Mondays.\n")
    look(bg)
    note = note_id(bg, "Publish")
    file.write_text(first.replace("Mondays", "Fridays"))
    kept = bg.json("restore", note)
    assert file.read_text() == first and kept["masks"] == 0 and TOKEN not in str(kept)

    file.write_text(second := f"Ask first. The mirror takes {TOKEN} too.\n")
    assert "[redacted] in place of 1 secret" in bg.run("restore", note, "--dry-run")
    assert "--allow-masks" in bg.refused("restore", note) and file.read_text() == second
    write = bg.json("restore", note, "--allow-masks")["id"]
    assert file.read_text() == first.replace(TOKEN, "[redacted]")
    bg.run("undo", write)
    assert file.read_text() == second and TOKEN not in bg.run("versions", note)


def test_a_restore_that_cannot_be_made_is_refused_and_writes_nothing(bg, memory):
    note = note_id(bg, "opens at")
    assert "no other version" in bg.refused("restore", note)
    assert "no version of a note" in bg.refused("restore", "nothing")
    (memory / "hours.md").write_text(HOURS.replace("seven", "eight"))
    shown = bg.json("restore", note, "--dry-run")
    (memory / "hours.md").write_text(last := HOURS.replace("seven", "nine"))
    assert "changed since" in bg.refused("restore", note, "--latest", shown["latest"])
    assert "from 1 to 3" in bg.refused("restore", note, "--version", "0")
    bg.configure(f'[sources]\nread_only = ["{memory}"]\n')
    assert "read-only" in bg.refused("restore", note)
    assert files(memory)["hours.md"] == last and bg.json("list", "--status", "all")["findings"] == []
