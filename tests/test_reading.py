"""Reading helix's log."""

import pytest
from samples import TWINS, UNRELATED
from world import Log, Note


def by_text(bg, *args):
    return {note["text"]: note for note in bg.json("notes", *args)["notes"]}


@pytest.mark.parametrize("folder", [".helix-kb", ".helix", ".amaranthine"])
def test_the_usual_folders_are_found(bg, folder):
    Log(bg.home / folder, UNRELATED)
    assert len(by_text(bg)) == len(UNRELATED)


def test_metadata_deletes_and_machine_notes(bg):
    log = bg.kb(
        Note("kiln/net", "[tags: dns]\n[source: src/dns.rs:4]\nOne\r\n[type: fact]\r\nTwo \udcff"),
        Note("kiln-net", "Deleted."),
        Note("kiln-store", "Undated.", "1970-01-01T00:00"),
        Note("build-errors", "[tags: auto, build]\n[confidence: 0.3]\nerror: linker failed"),
    )
    log.edit(Note("kiln-net", "Deleted."), None)
    notes = by_text(bg)
    assert list(notes) == ["One\nTwo \ufffd", "Undated.", "error: linker failed"]
    first, undated, machine = notes.values()
    assert (first["tags"], first["cites"], first["offset"]) == (["dns"], ["src/dns.rs:4"], 8)
    assert (undated["project"], undated["created"]) == ("kiln", None)
    assert (machine["project"], machine["origin"]) == (None, "machine")


def test_time_is_the_local_wall_clock_and_ids_survive_a_journey(bg):
    bg.kb(Note("kiln/a", "Summer.", "2026-07-01T12:00"))
    at_home = by_text(bg)["Summer."]
    bg.env["TZ"] = "Asia/Tokyo"
    abroad = by_text(bg)["Summer."]
    assert (at_home["created"], abroad["created"]) == ("2026-07-01T12:00:00Z", "2026-07-01T03:00:00Z")
    assert at_home["id"] == abroad["id"]


def test_ids_survive_edits_moves_and_compaction(bg):
    log = bg.kb(*UNRELATED)
    before = [note["id"] for note in by_text(bg).values()]
    log.edit(
        UNRELATED[0], UNRELATED[0]._replace(body="[modified: 2026-03-01 10:00]\nBisque goes to cone 06.")
    )
    log.edit(UNRELATED[1], UNRELATED[1]._replace(topic="kiln/sensors"))
    log.compact()
    assert [note["id"] for note in by_text(bg).values()] == before[2:] + before[:2]


def test_only_new_text_is_embedded(bg):
    log = bg.kb(*UNRELATED)
    assert bg.scan()["stats"]["embedded"] == len(UNRELATED)
    log.edit(UNRELATED[0], UNRELATED[0]._replace(body="[tags: clay]\n" + UNRELATED[0].body))
    log.compact()
    assert bg.scan()["stats"]["embedded"] == 0
    log.store(TWINS[0])
    assert bg.scan()["stats"]["embedded"] == 1


def test_healthy_and_empty_logs_raise_nothing(bg):
    for notes in (UNRELATED, []):
        bg.kb(*notes)
        scan = bg.scan()
        assert (scan["findings"], scan["problems"]) == ([], [])


@pytest.mark.parametrize(
    "content, cause", [(b"", "empty"), (b"Dear diary", "not a helix log"), (b"AMRL\x09\0\0\0", "version 9")]
)
def test_a_bad_log_gets_one_line_with_its_name_and_the_cause(bg, content, cause):
    log = bg.kb()
    log.path.write_bytes(content)
    (line,) = bg.refused("scan").splitlines()
    assert str(log.path) in line and cause in line


def test_a_bad_path_or_config_is_named(bg):
    assert "nowhere/data.log" in bg.refused("scan", "--kb", "nowhere")
    assert "no notes were found" in bg.refused("scan")
    bg.refused("scan", "--kind", "nonsense", status=2)
    bg.configure("[schedule]\nquiet_minutes = 'five'\n")
    (line,) = bg.refused("scan").splitlines()
    assert "config.toml: line 2" in line
    assert "config.toml" in bg.attempt("doctor").stdout


def test_an_unreadable_source_stops_nothing_else_and_withdraws_nothing(bg):
    log, other = bg.kb(*TWINS), Log(bg.home / "other", UNRELATED)
    flags = ("--kb", log.folder, "--kb", other.folder)
    (finding,) = bg.scan(*flags)["findings"]
    log.path.unlink()
    scan = bg.scan(*flags)
    assert [f["id"] for f in scan["findings"]] == [finding["id"]]
    assert (scan["stats"]["notes"], scan["problems"][0]["source"]) == (len(UNRELATED), str(log.path))


def test_an_oversized_note_is_left_out_by_name_of_the_limit(bg):
    bg.kb(Note("kiln/dump", "x " * 600_000), *UNRELATED)
    scan = bg.scan()
    assert scan["stats"]["notes"] == len(UNRELATED) and "limit of 1 MiB" in scan["problems"][0]["message"]


def test_control_characters_never_reach_the_terminal(bg):
    nasty = Note("kiln/\x1b[2J", "Clear \x1b[2J the \x9b31m screen \u202e now, and ring \x07 the bell.")
    bg.kb(nasty, nasty)
    (finding,) = bg.find("duplicate")
    commands = [["notes"], ["notes", "--json"], ["list"], ["show", finding["id"]], ["approve", finding["id"]]]
    for command in [*commands, ["history", "--diff"]]:
        assert not set(bg.run(*command)) & set("\x1b\x9b\u202e\x07"), command
    assert list(by_text(bg)) == [nasty.body]


def test_a_file_in_conflict_is_named(bg):
    (notes := bg.home / "CLAUDE.md").write_text(
        "<<<<<<< HEAD\n- Use tabs.\n=======\n- Use spaces.\n>>>>>>> side\n"
    )
    (problem,) = bg.json("scan", "--no-llm", "--kind", "quality", "--notes", notes)["problems"]
    assert problem["source"] == str(notes) and "conflict markers" in problem["message"]
