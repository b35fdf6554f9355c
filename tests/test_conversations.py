"""Reading conversations with the user's consent, and the rules that are found in them."""

import json
import subprocess
from datetime import UTC, datetime

from test_markdown import contents, memory_of, write
from world import Note, commit, git

ON = "[conversations]\nenabled = true\n"
TOKEN = "ghp_" + "k7Qm2Xv9Lp4Rt8Wz1Bn6Cy3Df5Gh0Js2Ua9E"
CORRECTIONS = [
    "No, never edit the generated bindings by hand.",
    "Why did you edit the generated bindings by hand?",
    f"Publish with {TOKEN} set. And don't edit the generated bindings by hand!",
]


def say(bg, repo, session, text, uuid=None, when=None):
    path = memory_of(repo, bg.home / ".claude").with_name(f"{session}.jsonl")
    path.parent.mkdir(parents=True, exist_ok=True)
    record = {
        "type": "user",
        "uuid": uuid or f"{repo.name}-{session}-{len(text)}",
        "sessionId": f"{repo.name}-{session}",
        "timestamp": when or f"2026-03-{session:02}T10:00:00Z",
        "cwd": str(repo),
        "message": {"role": "user", "content": text},
    }
    with path.open("a") as transcript:
        transcript.write(json.dumps(record) + "\n")
    return path


def talked(bg, names=("kiln",) * 3):
    for name in set(names):
        commit(
            bg.home / "code" / name,
            "2026-02-01T10:00",
            {"AGENTS.md": "- Vent first.\n", "CLAUDE.md": "@AGENTS.md\n"},
        )
    for session, (name, text) in enumerate(zip(names, CORRECTIONS, strict=True), 1):
        say(bg, bg.home / "code" / name, session, "Commit and push the branch.")
        say(bg, bg.home / "code" / name, session, text)
    bg.configure(ON)
    return bg.home / "code" / names[0]


def texts(bg):
    return [turn["text"] for turn in bg.json("conversations")["turns"]]


def stored(bg):
    return b"".join(b"".join(contents(bg.home / folder).values()) for folder in ("state", "cache"))


def test_turns_are_kept_once_masked_and_only_with_consent(bg):
    repo = bg.home / "kiln"
    first = say(bg, repo, 1, f"Fire it with {TOKEN}", uuid="forked")
    assert texts(bg) == []
    bg.configure(ON)
    say(bg, repo, 2, f"Fire it with {TOKEN}", uuid="forked")
    say(bg, repo, 2, "Vent it")
    assert texts(bg) == ["Fire it with [redacted]", "Vent it"] and TOKEN.encode() not in stored(bg)
    first.unlink()
    say(bg, repo, 2, "Glaze them")
    assert texts(bg) == ["Fire it with [redacted]", "Vent it", "Glaze them"]


def test_a_project_that_is_left_out_is_dropped_until_it_is_let_in_again(bg):
    talked(bg, ("kiln", "kiln", "wheel"))
    assert len(texts(bg)) == 6
    bg.configure(ON + "[projects.kiln]\nignore = true\n")
    assert len(texts(bg)) == 2
    bg.configure(ON)
    assert len(texts(bg)) == 6


def test_a_format_that_gives_no_turn_is_one_problem(bg):
    write(
        bg.home / ".codex/sessions/2026/03/01", dict.fromkeys(["a.jsonl", "b.jsonl"], '{"said": "Fire it"}\n')
    )
    bg.configure(ON)
    (problem,) = bg.json("conversations")["problems"]
    assert "Codex" in problem["message"]


def test_a_rule_is_written_as_edited_and_undone(bg):
    repo = talked(bg)
    (finding,) = bg.find("rule")
    assert finding["actions"][0]["field"]["value"] == "Never edit the generated bindings by hand."
    assert len(finding["detail"]["turns"]) == 3 and "2026-03-02" in bg.run("show", finding["id"])
    bg.run("approve", finding["id"], "--edit", "Run the generator instead.")
    assert "Run the generator instead." in (repo / "AGENTS.md").read_text()
    say(bg, repo, 4, "Don't edit the generated bindings by hand.")
    assert bg.find("rule") == []
    bg.run("undo", finding["id"])
    assert (repo / "AGENTS.md").read_text() == "- Vent first.\n"


def test_a_rule_of_several_projects_begins_the_users_own_file(bg):
    talked(bg, ("kiln", "kiln", "wheel"))
    (finding,) = bg.find("rule")
    bg.run("approve", finding["id"])
    assert "generated bindings" in (bg.home / ".claude/CLAUDE.md").read_text() and bg.find("rule") == []
    bg.run("undo", finding["id"])
    assert not (bg.home / ".claude/CLAUDE.md").exists()


def test_a_private_project_is_in_no_question(bg):
    talked(bg)
    for settings, asked in (
        (ON, True),
        (ON + '[projects.other]\nrepository = "~/code/kiln"\nprivate = true\n', False),
    ):
        bg.configure(settings)
        assert len(bg.find("rule")) == 1
        assert ("bindings" in bg.run("questions", "--json")) == asked


def test_a_private_projects_worktree_stays_private_once_it_is_removed(bg):
    commit(repo := bg.home / "code/kiln", "2026-02-01T10:00", {"CLAUDE.md": "- Vent first.\n"})
    bg.configure(ON + "[projects.kiln]\nprivate = true\n")
    for name, is_read_first in (("early", False), ("late", True)):
        git(repo, "worktree", "add", "-q", worktree := bg.home / "code" / name)
        for session, text in enumerate(CORRECTIONS, 1):
            say(bg, worktree, session, text)
        if is_read_first:
            bg.scan()
        git(repo, "worktree", "remove", worktree)
        bg.scan()
        assert "bindings" not in bg.run("questions", "--json")
    assert {turn["project"] for turn in bg.json("conversations")["turns"]} == {"early", "kiln"}


def test_a_value_that_a_note_shows_to_be_a_secret_is_hidden_where_it_is_bare(bg):
    value, repo = TOKEN[5:25], talked(bg)
    say(bg, repo, 4, f"Never edit the generated bindings by hand, or sign in with {value}.")
    panel = f"The vent panel opens with {value} and closes after"
    bg.kb(
        Note("kiln/vent", f"{panel} a day."),
        Note("kiln/vent", f"{panel} an hour.", "2026-03-10T09:00"),
        Note("wheel/login", f"WHEEL_PASSWORD={value}"),
    )
    (finding,) = (it for it in bg.scan()["findings"] if it["kind"] == "rule")
    asked = bg.run("questions", "--json")
    assert "opens with [redacted]" in asked and "sign in with [redacted]" in asked
    assert value not in f"{asked} {finding} {texts(bg)} {contents(bg.home / 'state/prepared')}"


def test_geminis_later_record_of_a_turn_replaces_the_earlier(bg):
    records = [{"id": "a", "type": "user", "content": text} for text in ("Fire it", "Vent it")]
    chat = "".join(json.dumps(record) + "\n" for record in records)
    write(bg.home / ".gemini/tmp/kiln", {".project_root": str(bg.home), "chats/session-a.jsonl": chat})
    bg.configure(ON)
    assert texts(bg) == ["Vent it"]


def test_settings_that_are_missing_at_two_passes_in_a_row_switch_it_off(bg):
    talked(bg)
    for _ in range(2):
        bg.configure(ON)
        bg.scan()
        (bg.home / "state/config.toml").unlink()
        bg.scan()
        assert b"bindings" in stored(bg) and "bindings" not in bg.run("questions", "--json")
    bg.scan()
    assert b"bindings" not in stored(bg)


def test_switching_off_deletes_every_word_and_keeps_undo(bg):
    repo = talked(bg)
    (finding,) = bg.find("rule")
    bg.run("approve", finding["id"], "--edit", "Run the generator.")
    (bg.home / "state/config.toml").unlink()
    bg.run("status")
    assert b"bindings" in stored(bg)
    bg.configure("")
    bg.run("status")
    assert b"bindings" not in stored(bg) and b"and push" not in stored(bg)
    bg.run("undo", finding["id"])
    assert (repo / "AGENTS.md").read_text() == "- Vent first.\n"


def test_what_the_user_said_today_corrects_a_note_by_a_judges_word_and_is_forgotten(bg):
    old, new = "Releases are tagged on the stable branch.", "Releases are tagged on main."
    commit(repo := bg.home / "code/kiln", "2026-02-01T10:00", {"CLAUDE.md": f"- {old}\n"})
    said = "We no longer tag releases on the stable branch, thank goodness. They are tagged on main."
    say(bg, repo, 1, said, when=datetime.now(UTC).isoformat())
    bg.configure(ON)
    bg.scan()
    (question,) = bg.json("questions")["questions"]
    answer = {"id": question["id"], "relation": "overrules", "sure": True, "text": new}
    answering = bg.start("answer", stdin=subprocess.PIPE)
    # As PowerShell would save it.
    answering.stdin.reconfigure(encoding="utf-16")
    answering.communicate(json.dumps(answer | {"quotes": [old, "thank goodness"]}))
    (finding,) = bg.find("rule")
    bg.run("approve", finding["id"])
    assert (repo / "CLAUDE.md").read_text() == f"- {new}\n" and bg.find("rule") == []
    bg.configure("")
    bg.run("status")
    assert b"goodness" not in stored(bg)
