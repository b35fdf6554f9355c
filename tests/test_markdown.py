"""Markdown memory through the real binary: finding it, dating it, writing to it and exporting it."""

import json
import os
import re
from pathlib import Path

import pytest
from world import Note, commit, git, kill_at_every_step, needs_linux

FACT = "The kiln controller needs a cold restart after every firmware update."
TWINS = {
    "MEMORY.md": "- [Restart](restart.md) — after updates\n- [Again](again.md)\n- [Shelf](shelf.md)\n",
    "restart.md": f"{FACT}\n",
    "again.md": f"{FACT}\n",
    "shelf.md": "Wash the shelves before a glaze firing; compare [[restart]] and [[again]].\n",
}


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def memory_of(repo, settings):
    return settings / "projects" / re.sub("[^A-Za-z0-9]", "-", str(repo)) / "memory"


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def notes(bg, *args):
    return {note["text"]: note for note in bg.json("notes", *args)["notes"]}


def twins(bg):
    folder = write(bg.home / "memory", TWINS)
    (finding,) = bg.find("duplicate", "--notes", folder)
    return folder, finding["id"]


def test_memory_and_its_repositorys_instructions_are_found_unaided(bg):
    repo = bg.home / "odd place" / "Kiln"
    commit(
        repo,
        "2026-01-05T08:00",
        {"AGENTS.md": "Vent first.\n", "web/AGENTS.md": "Use tabs.\n", "a.md": "No.\n"},
    )
    (repo / "CLAUDE.md").symlink_to("AGENTS.md")
    write(memory_of(repo, bg.home / ".claude"), {"cones.md": "Cone six.\n", "logs/today.md": "Chat.\n"})
    write(bg.home / ".claude", {"CLAUDE.md": "Be brief.\n"})
    bg.kb(Note("kiln/glaze", "Sieve twice."))
    found = bg.json("notes")
    assert found["problems"] == []
    assert sorted((note["text"], note["project"]) for note in found["notes"]) == [
        ("Be brief.", None),
        ("Cone six.", "kiln"),
        ("Sieve twice.", "kiln"),
        ("Use tabs.", "kiln"),
        ("Vent first.", "kiln"),
    ]


def test_moved_settings_and_memory_folders_are_followed(bg):
    repo, settings = bg.home / "kiln", bg.home / "elsewhere"
    commit(repo, "2026-01-05T08:00", {".claude/settings.local.json": '{"autoMemoryDirectory": "~/own"}'})
    write(memory_of(repo, settings), {"a.md": "Usual place.\n"})
    write(settings, {"settings.json": "\ufeff" + json.dumps({"autoMemoryDirectory": str(bg.home / "all")})})
    write(bg.home, {"own/b.md": "Own place.\n", "all/c.md": "Shared place.\n"})
    bg.env["CLAUDE_CONFIG_DIR"] = str(settings)
    projects = {text: note["project"] for text, note in notes(bg).items()}
    assert projects == {"Usual place.": "kiln", "Own place.": "kiln", "Shared place.": None}


def test_no_code_is_checked_until_the_user_picks_among_folders_that_fit(bg):
    body = "(zone):\n    reading = probe(zone)\n    return reading * SCALE + OFFSET\n"
    for name in ("my_kiln", "my kiln"):
        commit(bg.home / name, "2026-01-05T08:00", {"src/heat.py": "def read_heat" + body})
        commit(bg.home / name, "2026-03-05T08:00", {"src/heat.py": "def zone_heat" + body})
    note = "---\nmodified: 2026-02-01\n---\nCall `read_heat` once a second.\n"
    write(
        memory_of(bg.home / "my_kiln", bg.home / ".claude"),
        {"heat.md": note, "b.md": "See `src/heat.py`.\n", "c.md": "Run `src/heat.py`.\n"},
    )
    scan = bg.scan("--kind", "decay")
    assert scan["findings"] == [] and len(scan["problems"]) == 1
    bg.configure('[projects.my-kiln]\nrepository = "~/my_kiln"\n')
    assert len(bg.find("decay")) == 1


@pytest.mark.parametrize("other_files", [0, 45])
def test_dates_come_from_git_then_front_matter_then_the_file(bg, other_files):
    repo = bg.home / "kiln"
    rules = "## Vent\n\nVent first.\n\n## Cool\n\nCool {}.\n"
    dated = "---\nmodified: 2020-02-02\n---\n"
    others = {f"more/{i}.md": f"Pot {i}.\n" for i in range(other_files)}
    commit(
        repo,
        "2026-01-05T08:00",
        {"CLAUDE.md": rules.format("fast"), "old.md": dated + "Tracked.\n", **others},
    )
    git(repo, "mv", "old.md", "né [w].md")
    commit(repo, "2026-02-06T09:00", {"CLAUDE.md": rules.format("slowly")})
    write(repo, {"front.md": dated + "Untracked.\n", "bare.md": "Bare.\n"})
    os.utime(repo / "bare.md", (1e9, 1e9))
    expected = {
        "Vent first.": "2026-01-05",
        "Cool slowly.": "2026-02-06",
        "Tracked.": "2026-01-05",
        "Untracked.": "2020-02-02",
        "Bare.": "2001-09-09",
    }
    for _cached in (False, True):
        read = notes(bg, "--notes", repo)
        assert {text: read[text]["created"][:10] for text in expected} == expected


def test_an_approval_commits_nothing_and_spoils_no_other_finding(bg):
    repo, second = bg.home / "kiln", "Thermocouples drift and must be replaced after two hundred firings."
    rules = "".join(f"## {title}\n\n- {FACT}\n- {second}\n\n" for title in ("Upkeep", "Faults"))
    head = commit(repo, "2026-01-05T08:00", {"CLAUDE.md": rules})
    first, other = (finding["id"] for finding in bg.find("duplicate", "--notes", repo))
    bg.run("approve", first)
    bg.run("approve", other)
    assert [(repo / "CLAUDE.md").read_text().count(text) for text in (FACT, second)] == [1, 1]
    assert (git(repo, "rev-parse", "HEAD"), git(repo, "diff", "--cached")) == (head, "")
    bg.run("undo", other)
    bg.run("undo", first)
    assert (repo / "CLAUDE.md").read_text() == rules


def test_one_finding_spans_helix_and_markdown(bg):
    repo = bg.home / "kiln"
    commit(repo, "2026-01-05T08:00", {"README.md": "A kiln.\n"})
    memory = write(memory_of(repo, bg.home / ".claude"), TWINS)
    log = bg.kb(Note("kiln/controller", FACT), Note("kiln/controller", FACT, "2026-02-11T09:00"))
    before = (contents(memory), log.meaning())
    (finding,) = bg.find("duplicate")
    assert sorted("offset" in note for note in finding["notes"]) == [False, False, True, True]
    bg.run("approve", finding["id"])
    assert len(log.live()) <= 1 and len(contents(memory)) <= 3
    assert FACT in notes(bg) and bg.find("duplicate") == []
    bg.run("undo", finding["id"])
    assert (contents(memory), log.meaning()) == before


def test_a_fault_of_the_index_is_mended_and_restored(bg):
    index = "\ufeff- [Gone](gone.md) — café\r\n- [Here](here.md)\r\n".encode("utf-16-le")
    folder = write(bg.home / "memory", {"MEMORY.md": index, "here.md": FACT})
    (finding,) = bg.find("quality", "--notes", folder)
    assert finding["detail"]["reason"] == "dead-index-line" and finding["notes"][0]["line"] == 1
    bg.run("approve", finding["id"])
    assert (folder / "MEMORY.md").read_bytes() == "\ufeff- [Here](here.md)\r\n".encode("utf-16-le")
    assert bg.find("quality", "--notes", folder) == []
    bg.run("undo", finding["id"])
    assert (folder / "MEMORY.md").read_bytes() == index


def test_a_dead_index_line_keeps_the_items_below_it(bg):
    index = "- [Here](here.md)\n- [Gone](gone.md) — rollbacks\n  - Ask before a rollback.\n"
    folder = write(bg.home / "memory", {"MEMORY.md": index, "here.md": FACT})
    (finding,) = bg.find("quality", "--notes", folder)
    bg.run("approve", finding["id"])
    assert (folder / "MEMORY.md").read_text() == index.replace("[Gone](gone.md)", "`gone.md`")
    assert bg.find("quality", "--notes", folder) == []


def test_a_token_in_the_name_of_a_file_reaches_no_judge_or_agent(bg):
    body = "aZ3kQ9mP2xL7vB4nR8tY1cW6dF5gH0jK3sE9"
    notes = {
        "gh" + f"p_{body}.md": "Deploy the kiln service with the blue pipeline after the tests pass.",
        "green.md": "Deploy the kiln service with the green pipeline before the tests pass.",
    }
    folder = write(bg.home / "memory", notes)
    bg.run("scan", "--notes", folder)
    (question,) = bg.json("questions")["questions"]
    recalled = bg.run("recall", "blue pipeline", "--notes", folder)
    shown = [question["prompt"], recalled, bg.run("notes", "--notes", folder)]
    assert all("blue pipeline" in text and body.lower() not in text.lower() for text in shown)


def test_a_source_marked_read_only_is_not_written(bg):
    folder, finding = twins(bg)
    before = contents(folder)
    bg.configure('[sources]\nread_only = ["~/memory"]\n')
    assert "read-only" in bg.refused("approve", finding)
    assert contents(folder) == before


@needs_linux
@pytest.mark.parametrize("command", ["approve", "undo"])
def test_a_write_killed_at_any_step_is_whole_or_absent(bg, command):
    folder, finding = twins(bg)
    states = {"pending": contents(folder)}
    bg.run("approve", finding)
    states["approved"] = contents(folder)
    assert len(states["pending"].items() - states["approved"].items()) == 3
    if command == "approve":
        bg.run("undo", finding)
    seen = set()

    def check(step):
        assert any(FACT.encode() in text for text in contents(folder).values()), step
        (stored,) = bg.json("list", "--status", "all")["findings"]
        assert contents(folder) == states[stored["status"]], step
        seen.add(stored["status"])

    kill_at_every_step(bg, [command, finding], check)
    assert seen == states.keys()


@needs_linux
@pytest.mark.parametrize(
    ("calls", "error", "cause"),
    [
        ("write", "ENOSPC", "No space left"),
        ("fsync", "ENOSPC", "No space left"),
        ("?rename,?renameat,renameat2", "EACCES", "Permission denied"),
        ("?unlink,unlinkat", "EROFS", "Read-only file system"),
    ],
)
def test_a_failure_of_the_disk_at_any_step_leaves_every_file_as_it_was(bg, calls, error, cause):
    folder, finding = twins(bg)
    before, refusals = contents(folder), []
    for nth in range(1, 16):
        fail = ["strace", "-o", os.devnull, "-e", f"inject={calls}:error={error}:when={nth}"]
        result = bg.attempt("approve", finding, under=fail)
        if bg.json("list")["findings"]:
            assert (result.returncode, contents(folder)) == (1, before)
            refusals.append(result.stderr)
        else:
            bg.run("undo", finding)
    assert any(str(folder) in message and cause in message for message in refusals), refusals


@needs_linux
def test_a_read_only_folder_is_named_and_left_alone(bg):
    folder, finding = twins(bg)
    before = contents(folder)
    folder.chmod(0o555)
    # Permissions bind root only once it has given up the right to override them.
    under = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    message = bg.refused("approve", finding, under=under)
    folder.chmod(0o755)
    assert str(folder) in message and "Permission denied" in message
    assert contents(folder) == before


def test_export_holds_every_note_link_and_insight_and_no_secret(bg):
    folder, finding = twins(bg)
    bg.run("approve", finding, "--action", len(bg.json("list")["findings"][0]["actions"]))
    token = "ghp_" + "k7Qm2Xv9Lp4Rt8Wz1Bn6Cy3Df5Gh0Js2Ua9E"
    log = bg.kb(Note("kiln/access", f"{token} opens the firmware repository."))
    sources, vault = ("--notes", folder, "--kb", log.folder), bg.home / "vault"
    exported = bg.json("export", vault, *sources)
    assert (exported["notes"], exported["insights"]) == (4, 1)
    pages = {name: text.decode() for name, text in contents(vault).items() if name.endswith(".md")}
    assert len(pages) == 5 and token[8:] not in str(contents(vault))
    links = re.findall(r"^- \[\[(.*)\|", "".join(pages.values()), re.M)
    assert len(links) == exported["links"] >= 2 and all(f"{link}.md" in pages for link in links)
    bg.run("export", vault, *sources)
    assert {name for name in contents(vault) if Path(name).suffix == ".md"} == pages.keys()
    assert "holds notes" in bg.refused("export", folder / "vault", *sources)


def test_two_mends_within_one_note_need_no_scan_between_them(bg):
    repo = bg.home / "kiln"
    code = {"a.rs": "pub fn vent_all() {}\n", "b.rs": "pub fn warm_shelf() {}\n", "c.rs": "fn main() {}\n"}
    commit(repo, "2026-01-05T08:00", code)
    commit(repo, "2026-03-05T08:00", {"a.rs": None})
    commit(repo, "2026-03-06T08:00", {"b.rs": None})
    kept = "---\nmodified: 2026-02-01\n---\n# Style\n\n- Indent with tabs.\n"
    text = kept + "- Call `vent_all()` at night.\n- Call `warm_shelf()` at dawn.\n"
    folder = write(bg.home / "notes", {"style.md": text})
    first, second = (finding["id"] for finding in bg.find("decay", "--notes", folder, "--repo", repo))
    bg.run("approve", first)
    bg.run("approve", second)
    assert (folder / "style.md").read_text() == kept
    assert "undo that first" in bg.refused("undo", first)
    bg.run("undo", second)
    bg.run("undo", first)
    assert (folder / "style.md").read_text() == text
