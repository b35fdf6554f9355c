"""Every version of a note and every decision is kept, masked, and a pass costs what has changed."""

import json
import shutil
import sqlite3

from samples import TWINS, UNRELATED
from world import Note, Product, commit, git

PASSWORD = "Xk9" + "mP2qvL8qZ7"


def rows(bg, select):
    return sqlite3.connect(bg.state / "state.db").execute(select).fetchall()


def texts(bg):
    return [text for (text,) in rows(bg, "SELECT content ->> 'text' FROM note_versions ORDER BY id")]


def stored_bytes(bg):
    return b"".join(file.read_bytes() for file in bg.state.glob("state.db*"))


def test_each_version_and_each_deletion_is_appended_once(bg):
    first, second = (Note("kiln/firing", f"Bisque firing peaks at {n} degrees.") for n in (950, 980))
    log = bg.kb(first)
    for change in (
        lambda: None,
        log.compact,
        lambda: log.edit(first, second),
        lambda: log.edit(second, None),
    ):
        change()
        bg.scan("--kind", "quality")
    assert texts(bg) == [first.body, second.body, None]
    assert len(rows(bg, "SELECT DISTINCT source, note FROM note_versions")) == 1


def test_an_unreadable_file_is_not_recorded_as_deleted(bg):
    (folder := bg.home / "notes").mkdir()
    for name in "ab":
        (folder / f"{name}.md").write_text(f"Shelf {name} is cracked.\n")
    bg.scan("--kind", "quality", "--notes", folder)
    (folder / "a.md").write_bytes(b"x" * (5 << 20))
    assert bg.scan("--kind", "quality", "--notes", folder)["problems"]
    assert None not in texts(bg)


def test_every_decision_is_appended(bg):
    bg.kb(*TWINS, *UNRELATED)
    (finding,) = bg.find("duplicate")
    for command in ("dismiss", "undo", "snooze", "approve", "undo"):
        bg.run(command, finding["id"])
    logged = rows(bg, "SELECT status, notes FROM decisions ORDER BY id")
    assert [status for status, _ in logged] == ["dismissed", "pending", "snoozed", "approved", "pending"]
    assert json.loads(logged[0][1]) == [note["id"] for note in finding["notes"]]


def test_ids_do_not_depend_on_paths_and_tell_a_template_from_its_copy(bg, tmp_path_factory):
    other = Product(tmp_path_factory.mktemp("other"))
    commit(repo := bg.home / "a/kiln", "2026-01-01T10:00", {"CLAUDE.md": "- Wedge the clay.\n"})
    git(other.home, "clone", "-q", str(repo), str(clone := other.home / "elsewhere/oven"))
    bg.scan("--kind", "quality", "--notes", repo)
    other.scan("--kind", "quality", "--notes", clone)
    select = "SELECT source, note, content ->> 'path' FROM note_versions"
    assert rows(bg, select) == rows(other, select) != []
    assert str(bg.home) not in str(rows(bg, "SELECT * FROM note_versions"))

    shutil.copytree(repo, copy := bg.home / "a/loom")
    own = commit(copy, "2026-01-02T10:00", {"main.py": "WARP = 1\n"})
    bg.scan("--kind", "quality", "--notes", copy)
    assert rows(bg, select)[-1][0] == f"markdown:{own}"


def test_a_secret_that_is_found_later_is_purged(bg):
    bare = Note("kiln/db", f"Log in to the booking database with {PASSWORD} as usual.")
    log = bg.kb(bare, copy := bare._replace(when="2026-03-05T08:00"))
    bg.run("dismiss", bg.find("duplicate")[0]["id"])
    assert PASSWORD.encode() in stored_bytes(bg)
    log.edit(copy, None)
    log.edit(bare, bare._replace(body=f"Log in to the booking database with password: {PASSWORD} as usual."))
    bg.scan("--kind", "quality")
    assert len(texts(bg)) >= 3 and PASSWORD.encode() not in stored_bytes(bg)


def test_a_project_is_forgotten_and_no_other(bg):
    old, kept = (
        Note("kiln/staff", "Night firings are watched in shifts."),
        Note("loom/warp", "Warps are linen."),
    )
    log = bg.kb(old, kept)
    bg.scan("--kind", "quality")
    log.edit(old, None)
    bg.scan("--kind", "quality")
    assert "no project's name" in bg.refused("forget", ".")
    assert bg.json("forget", "Kiln")["versions"] == 2
    assert texts(bg) == [kept.body] and b"Night firings" not in stored_bytes(bg)
    assert "no history" in bg.refused("forget", "kiln")


def test_a_pass_with_nothing_new_runs_no_detector(bg, one_day):
    log = bg.kb(*TWINS, *UNRELATED, UNRELATED[0]._replace(body="Резервные копии хранятся неделю."))

    def detects():
        scan = bg.attempt("scan", "--no-llm", "--json", env=bg.env | {"HELIX_BG_LOG": "debug"})
        return "duplicate took" in scan.stderr, len(json.loads(scan.stdout)["findings"])

    assert [detects(), detects()] == [(True, 1), (False, 1)]
    log.store(UNRELATED[0]._replace(when="2026-03-03T08:00"))
    assert [detects(), detects()] == [(True, 2), (False, 2)]
    shutil.rmtree(bg.home / "cache")
    assert detects() == (True, 2)


def test_a_removed_source_loses_its_findings_at_once(bg):
    (folder := bg.home / "notes").mkdir()
    for name in "ab":
        (folder / f"{name}.md").write_text(TWINS[0].body)
    bg.configure('[sources]\nmarkdown = ["~/notes"]\n')
    (finding,) = bg.find("duplicate")
    bg.configure("")
    assert "no longer applies" in bg.refused("approve", finding["id"])
    assert bg.json("list")["findings"] == [] and len(list(folder.iterdir())) == 2
