"""Finding every agent's notes unasked, and what the agents really load."""

import json
import os

from test_markdown import contents, memory_of, notes, write
from world import commit

DAY = "2026-02-01T10:00"


def reasons(bg):
    return {finding["detail"]["reason"]: finding for finding in bg.find("quality")}


def test_doctor_and_the_first_scan_name_what_is_read_and_skipped(bg):
    commit(bg.home / "code/kiln", DAY, {"GEMINI.md": "Vent first.\n"})
    commit(bg.home / "code/plain", DAY, {"main.py": "X = 1\n"})
    commit(bg.home / "code/secret", DAY, {"AGENTS.md": "Say nothing.\n"})
    bg.configure("[projects.secret]\nignore = true\n")
    for said in (bg.attempt("doctor").stdout, bg.attempt("scan", "--no-llm", "--kind", "quality").stderr):
        assert "~/code/kiln" in said and "~/code/plain: nothing there" in said
        assert "~/code/secret: left out" in said
    assert "~/code" not in bg.attempt("scan", "--no-llm", "--kind", "quality").stderr
    assert list(notes(bg)) == ["Vent first."]


def test_the_memory_that_codex_rewrites_is_read_only(bg):
    write(bg.home / ".codex", {"AGENTS.md": "Be brief.\n", "memories/MEMORY.md": "- Cone six.\n" * 300})
    assert [source["read_only"] for source in bg.json("status")["sources"]] == [False, True]
    assert "index-too-long" not in reasons(bg)


def test_status_says_what_each_agent_loads_and_loses(bg):
    rules = "".join(f"- Kiln {i:04} is fired to cone six and left to cool for a day.\n" for i in range(600))
    files = {
        "AGENTS.md": rules,
        "CLAUDE.md": "@docs/more.md\n",
        "docs/more.md": "x" * 399 + "\n",
        ".claude/rules/web.md": "---\npaths: web/**\n---\nTabs.\n",
    }
    commit(repo := bg.home / "code/kiln", DAY, files)
    write(memory_of(repo, bg.home / ".claude"), {"MEMORY.md": "- A fact.\n" * 203})
    loaded = {
        load["agent"]: {os.path.basename(file["path"]): file["lost_lines"] for file in load["files"]}
        for load in bg.json("status")["loads"]
    }
    lost = 600 - 32 * 1024 // (len(rules) // 600)
    assert loaded == {
        "Claude Code": {"CLAUDE.md": 0, "more.md": 0, "MEMORY.md": 3},
        "Codex": {"AGENTS.md": lost},
    }
    assert f"AGENTS.md less its last {lost} lines" in bg.run("status")
    assert reasons(bg)["cut-off"]["title"] == f"Codex never sees the last {lost} lines of AGENTS.md"
    write(bg.home / ".codex", {"config.toml": "project_doc_max_bytes = 65536\n"})
    write(repo, {"AGENTS.md": rules + "- One more.\n"})
    assert {"cut-off", "overlong"} & reasons(bg).keys() == {"overlong"}


def test_stranded_memory_is_brought_along_and_back(bg):
    before, after = bg.home / "code/kiln", bg.home / "code/kiln-app"
    commit(after, DAY, {"src/heat.py": "def ramp():\n    pass\n"})
    index = "# Memory\n- [Ramp](ramp.md)\n"
    write(
        memory_of(before, bg.home / ".claude"), {"MEMORY.md": index, "ramp.md": "It ramps in src/heat.py.\n"}
    )
    new = {"MEMORY.md": "# Memory\n- [Cones](cones.md)\n", "cones.md": "Cone six.\n"}
    new = write(memory_of(after, bg.home / ".claude"), new)
    was, finding = contents(bg.home / ".claude"), reasons(bg)["stranded"]
    bg.run("approve", finding["id"])
    assert (new / "MEMORY.md").read_text() == "# Memory\n- [Cones](cones.md)\n- [Ramp](ramp.md)\n"
    assert {note["project"] for note in notes(bg).values()} == {"kiln-app"} and reasons(bg) == {}
    bg.run("undo", finding["id"])
    assert contents(bg.home / ".claude") == was


def test_a_moved_folder_gets_a_memory_folder_and_a_deleted_one_a_notice(bg):
    commit(moved := bg.home / "work/kiln", DAY, {"main.py": "X = 1\n"})
    for name in ("kiln", "wheel"):
        write(memory_of(bg.home / name, bg.home / ".claude"), {"a.md": f"The {name} is in the shed.\n"})
    scan = bg.scan("--kind", "quality")
    assert "the folder of wheel is no longer" in json.dumps(scan["problems"])
    (finding,) = scan["findings"]
    bg.run("approve", finding["id"])
    assert list(contents(memory_of(moved, bg.home / ".claude"))) == ["a.md"]


def test_dead_links_are_mended_and_examples_left_alone(bg):
    text = (
        "Fire slowly, as [[ramps]] says.\n\nSee [the chart](chart.md).\n\n"
        "Write links like [[name]], for example.\n\n"
        "Avoid “see [[this]]”.\n\nThe [shelves](shelves.md) crack.\n"
    )
    files = {
        "MEMORY.md": "Notes.\n",
        "a.md": text,
        "project_ramps.md": "Ramp slowly.\n",
        "shelves.md": "Wash them.\n",
    }
    folder = write(bg.home / "memory", files)
    (finding,) = bg.find("quality", "--notes", folder)
    assert finding["detail"]["files"] == ["ramps", "chart.md"]
    bg.run("approve", finding["id"])
    mended = (folder / "a.md").read_text()
    assert "[[project_ramps]]" in mended and "chart.md" not in mended


def test_the_index_mend_leaves_out_what_the_index_names_in_another_way(bg):
    index = "- [Cones](cones.md)\n\nDo not re-open: new-fan, `vent`, plan_*.md and all of old/.\n"
    names = ["cones", "new_fan", "vent", "plan_door", "old/lid", "2026-01-05-audit", "shelves"]
    folder = write(
        bg.home / "memory", {"MEMORY.md": index, **{f"{n}.md": f"All about the {n}.\n" for n in names}}
    )
    assert [f["detail"].get("files") for f in bg.find("quality", "--notes", folder)] == [["shelves.md"]]


def test_a_copy_that_was_left_behind_is_brought_up_to_date(bg):
    rules = "".join(f"- Shelf {i} takes the pots of batch {i * 3} only.\n" for i in range(9))
    rules += "- Fire the bisque kiln to {} degrees overnight.\n"
    copy = ".github/copilot-instructions.md"
    commit(repo := bg.home / "code/kiln", DAY, dict.fromkeys(["AGENTS.md", copy], rules.format(950)))
    assert reasons(bg) == {}
    commit(repo, "2026-03-01T10:00", {"AGENTS.md": rules.format(980)})
    bg.run("approve", reasons(bg)["stale-copy"]["id"])
    assert (repo / copy).read_text() == rules.format(980) and reasons(bg) == {}
