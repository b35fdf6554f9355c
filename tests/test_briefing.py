"""`helix-bg briefing`: the week, and how each project stands."""

import sqlite3
from datetime import UTC, datetime, timedelta

from test_markdown import memory_of, write
from world import Note, commit

TWIN = "The staging database is rebuilt from the nightly snapshot, so nothing stored there lasts a day."


def ago(days):
    return (datetime.now(UTC) - timedelta(days=days)).strftime("%Y-%m-%dT%H:%M")


def said(briefing):
    return {part: [line["text"] for line in lines] for part, lines in briefing.items()}


def projects(bg):
    return {project["name"]: project for project in bg.json("briefing")["projects"]}


def let_days_pass(bg, days):
    with sqlite3.connect(bg.state / "state.db") as state:
        state.execute("UPDATE trend SET time = time - ?", [days * 86400])


def test_every_sentence_of_the_week_cites_what_it_rests_on(bg):
    assert "No notes have been checked" in bg.run("briefing")
    old = Note("ferry/net", "Lookups time out after two seconds on the office network.", ago(40))
    log = bg.kb(
        old,
        Note("ferry/data", TWIN, ago(30)),
        Note("ferry/data", TWIN, ago(2)),
        Note("ferry/net", "# Tickets\nSession tickets are cached for an hour. Then they go.", ago(3)),
        Note("tern/search", "Search ignores accents in the name of a stop.", ago(1)),
    )
    (duplicate,) = bg.scan()["findings"]
    report = bg.json("briefing")
    assert said(report["briefing"]) == {
        "changed": [
            "3 notes were written or revised: 2 in ferry and 1 in tern.",
            "1 new fault is still open in ferry.",
        ],
        "learned": [
            "tern: “Search ignores accents in the name of a stop.”",
            "ferry: “Session tickets are cached for an hour.”",
        ],
        "matters": [f"ferry: {duplicate['title']}"],
    }
    known = {note["id"] for note in bg.json("notes")["notes"]} | {duplicate["id"]}
    text = bg.run("briefing")
    for line in (line for lines in report["briefing"].values() for line in lines):
        assert line["evidence"] and {cited["id"] for cited in line["evidence"]} <= known
        assert line["text"] in text and line["evidence"][0]["id"] in text

    bg.run("snooze", duplicate["id"])
    assert projects(bg)["ferry"]["faults"] == [duplicate["id"]]
    bg.run("approve", duplicate["id"])
    log.edit(old, None)
    bg.scan()
    ferry = bg.json("briefing", "--project", "Ferry")
    assert said(ferry["briefing"])["changed"][1:] == ["2 notes were removed.", "You approved 1 change."]
    assert old.body in [cited["label"] for cited in ferry["briefing"]["changed"][1]["evidence"]]
    bg.run("forget", "tern")
    assert "ignores accents" not in bg.run("briefing", "--json")
    assert "no project wren" in bg.refused("briefing", "--project", "wren")


def test_a_secret_is_in_no_briefing(bg):
    key = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
    bg.kb(Note("ferry/ci", f"The release job signs in with {key} every night.", ago(1)))
    bg.scan()
    assert "1 note was written" in bg.run("briefing") and key[4:20] not in bg.run("briefing", "--json")


def test_loads_stand_against_their_limits_and_their_growth_is_news(bg):
    rules = "".join(f"- Shelf {i} takes the pots of batch {i * 3} only.\n" for i in range(10))
    commit(repo := bg.home / "code/kiln", ago(30), {"AGENTS.md": rules, "CLAUDE.md": "@AGENTS.md\n"})
    index = "".join(f"- [Cone {i}](cones.md)\n" for i in range(150))
    memory = write(memory_of(repo, bg.home / ".claude"), {"MEMORY.md": index, "cones.md": "Cone six.\n"})
    bg.scan()
    before = projects(bg)["kiln"]["loads"][0]["tokens"]
    text = bg.run("briefing")
    assert "(MEMORY.md has 150 of 200 lines)" in text and "of 8,192 tokens)" in text

    let_days_pass(bg, 10)
    bg.scan()
    # An index line is no note, so this pass ends early.
    write(memory, {"MEMORY.md": index + index[: len(index) // 5].rpartition("\n")[0] + "\n"})
    bg.scan()
    kiln = projects(bg)["kiln"]
    after = kiln["loads"][0]["tokens"]
    assert [point["tokens"] for point in kiln["trend"]] == [before, after]
    grown = f"Claude Code starts each conversation with about {after:,} tokens, up from {before:,}."
    assert grown in said(kiln["briefing"])["changed"]
    bg.run("forget", "kiln")
    assert len(projects(bg)["kiln"]["trend"]) == 1


def test_with_discovery_off_only_the_named_files_count_as_loaded(bg):
    commit(bg.home / "code/kiln", ago(30), {"CLAUDE.md": "Vent first.\n", "AGENTS.md": "Vent.\n"})
    write(bg.home / ".claude", {"CLAUDE.md": "Be brief.\n"})
    bg.configure('[sources]\ndiscover = false\nmarkdown = ["~/code/kiln/CLAUDE.md"]\n')
    bg.scan()
    (load,) = projects(bg)["kiln"]["loads"]
    assert [file["path"] for file in load["files"]] == [str(bg.home / "code/kiln/CLAUDE.md")]


def test_it_says_what_was_not_checked_and_why(bg):
    bg.kb(Note("ferry/net", "Lookups time out after two seconds."))
    commit(bg.home / "code/kiln", ago(30), {"CLAUDE.md": "Vent first.\n", "AGENTS.md": "\0\1\0\2\3"})
    bg.configure('[projects.kiln]\nprivate = true\nmuted = ["link"]\n')
    bg.env["HELIX_BG_MODELS"] = str(bg.home / "no-models")
    bg.scan()
    why = {name: [it["what"] for it in project["unchecked"]] for name, project in projects(bg).items()}
    assert why == {"ferry": ["Code"], "kiln": ["~/code/kiln/AGENTS.md", "Other projects", "Related notes"]}
    assert {"Meaning", "Conversations"} <= {it["what"] for it in bg.json("briefing")["unchecked"]}
    bg.configure("[projects.kiln]\nignore = true\n")
    assert list(projects(bg)) == ["ferry"]


def test_a_plain_folder_is_checked_against_the_repository_that_it_is_given(bg):
    commit(repo := bg.home / "elsewhere/ferry", "2026-01-01T10:00", {"cfg.py": "def load_cfg():\n    pass\n"})
    commit(repo, "2026-03-01T10:00", {"cfg.py": "def read_settings():\n    pass\n"})
    write(bg.home / "notes", {"start.md": "---\ndate: 2026-02-01\n---\nCall `load_cfg()` first.\n"})
    added = '[sources]\nmarkdown = ["~/notes"]\n'
    bg.configure(added)
    assert bg.scan()["findings"] == [] and "Code: ~/notes has no repository." in bg.run("briefing")
    bg.configure(added + '[projects.ferry]\nrepository = "~/elsewhere/ferry"\nnotes = ["~/notes"]\n')
    (finding,) = bg.scan()["findings"]
    assert (finding["kind"], finding["project"]) == ("decay", "ferry")
    assert list(projects(bg)) == ["ferry"] and projects(bg)["ferry"]["unchecked"] == []
    bg.run("approve", finding["id"])
    assert "read_settings" in (bg.home / "notes/start.md").read_text()
