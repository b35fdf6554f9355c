"""What earlier versions stored still opens whole.

Each folder of `fixtures/` is a home as one format version left it, with `@HOME@` for its own path:
`expected.json` holds what that version printed, and `before/` the notes before its approvals.
"""

import json
import shutil
import sqlite3
from pathlib import Path

import pytest
from world import Log

VERSIONS = sorted((Path(__file__).parent / "fixtures").glob("format-*"))


def move_state(folder, old, new):
    state = sqlite3.connect(folder / "state.db", isolation_level=None)
    tables = {name for (name,) in state.execute("SELECT name FROM sqlite_schema")}
    places = "notes.source notes.home findings.draft findings.notes operations.parts memos.value"
    places += " sources.path questions.question"
    for table, column in (place.split(".") for place in places.split() if place.split(".")[0] in tables):
        state.execute(f"UPDATE {table} SET {column} = replace({column}, ?, ?)", [old, new])
    state.execute("VACUUM")
    state.close()


def install(fixture, bg):
    shutil.copytree(fixture / "home", bg.home, dirs_exist_ok=True)
    move_state(bg.state, "@HOME@", str(bg.home))
    return json.loads((fixture / "expected.json").read_text().replace("@HOME@", str(bg.home)))


def test_there_is_a_fixture_for_the_current_format(bg):
    bg.run("list")
    (version,) = sqlite3.connect(bg.state / "state.db").execute("PRAGMA user_version").fetchone()
    assert VERSIONS[-1].name == f"format-{version}"


@pytest.mark.parametrize("fixture", VERSIONS, ids=lambda path: path.name)
def test_decisions_history_and_undo_survive(bg, fixture):
    expected = install(fixture, bg)

    def decisions():
        findings = bg.json("list", "--status", "all")["findings"]
        return {f["id"]: [f["kind"], f["status"]] for f in findings if f["id"] in expected["findings"]}

    assert decisions() == expected["findings"]
    history = bg.json("history")["history"]
    assert [[w["finding"], w["label"], w["changes"]] for w in history] == expected["history"]
    assert [note["id"] for note in bg.json("notes")["notes"]] == expected["notes"]

    logged = sqlite3.connect(bg.state / "state.db").execute(
        "SELECT finding, status FROM decisions ORDER BY id"
    )
    assert {id: status for id, status in dict(logged).items() if status != "pending"} == {
        id: status for id, (_, status) in expected["findings"].items() if status != "pending"
    }

    bg.scan()
    decided = {id: row for id, row in expected["findings"].items() if row[1] in ("approved", "dismissed")}
    assert decided.items() <= decisions().items()

    for write in history:
        if write["can_undo"]:
            bg.run("undo", write["finding"])
    assert Log.existing(bg.home / "kb").meaning() == Log.existing(fixture / "before/kb").meaning()
    for file in (fixture / "before/notes").iterdir():
        assert (bg.home / "notes" / file.name).read_bytes() == file.read_bytes()
