"""Settings: config.toml, sources, repositories, agents, the judge and consent."""

import json
import shutil
import sys
import threading
import tomllib

import judges
from test_judges import NOTES, Chat
from test_markdown import write
from test_models import GGUF
from twins import FACTS, twins
from world import Note, commit, wait_for


def config(bg):
    return tomllib.loads((bg.state / "config.toml").read_text())


def test_settings_and_the_file_follow_each_other(bg, app):
    bg.kb(*twins(1))
    app.configure("# Mine.\n")
    page = app.open("Settings")
    page.click("Read-only")
    wait_for(lambda: config(bg).get("sources", {}).get("read_only") == ["~/.helix-kb"])
    page.click("Notifications")
    page.click("Hide note text")
    wait_for(lambda: config(bg).get("notifications", {}).get("hide_note_text"))
    page.click("At most (a day)")
    page.press("Ctrl+a", "3", "Tab")
    wait_for(lambda: config(bg)["notifications"].get("per_day") == 3)
    assert "# Mine." in (bg.state / "config.toml").read_text()

    app.configure("[notifications]\nper_day = 'many'\n")
    page.wait_for_text("config.toml: line")
    app.configure("[notifications]\nper_day = 5\n")
    page.until(lambda: page.run("return document.querySelector('[type=number]')?.value") == "5")


def test_comments_in_a_list_outlive_a_tick(bg, app):
    bg.kb(*twins(1))
    lists = '[sources]\nread_only = [\n  # Theirs.\n  "~/work",\n]\n'
    lists += '[findings]\ndisabled = [\n  "link", # Noisy.\n]\n'
    app.configure(lists)
    page = app.open("Settings")
    for tick in ("Read-only", "Findings", "Digest"):
        page.click(tick)
    wait_for(lambda: config(bg)["findings"]["disabled"] == ["link", "digest"])
    ticked = lists.replace('work",', 'work",\n  "~/.helix-kb",').replace("Noisy.", 'Noisy.\n  "digest",')
    assert ticked in (bg.state / "config.toml").read_text()


def test_a_number_field_keeps_the_focus_and_drops_its_complaint_once_it_is_right(bg, app):
    page = app.open("Settings")
    page.click("Notifications")
    page.click("At most (a day)")
    for wanted in (2, 3, 4):
        page.press("\ue013")
        wait_for(lambda wanted=wanted: config(bg).get("notifications", {}).get("per_day") == wanted)
    assert page.run("return document.activeElement.value") == "4" and page.text("h1") == "Notifications"

    page.press("Ctrl+a", "7", "7", "7", "Tab")
    page.wait_for_text("from 0 to 100", "[role=alert]")
    page.click("At most (a day)")
    page.press("Ctrl+a", "4", "Tab")
    page.until(lambda: "from 0 to 100" not in page.text())
    assert config(bg)["notifications"]["per_day"] == 4


def test_a_plain_folder_is_picked_says_that_no_code_was_checked_and_gets_a_repository(bg, app):
    commit(repo := bg.home / "elsewhere/ferry", "2026-01-01T10:00", {"cfg.py": "def load_cfg():\n    pass\n"})
    commit(repo, "2026-03-01T10:00", {"cfg.py": "def read_settings():\n    pass\n"})
    notes = write(bg.home / "notes", {"start.md": "---\ndate: 2026-02-01\n---\nCall `load_cfg()` first.\n"})
    page = app.open("Open")
    page.click("Add a folder…")
    app.session.pick(notes)
    page.wait_for_text("No code was checked for ~/notes.")
    assert config(bg)["sources"]["markdown"] == ["~/notes"]
    page.click("Choose a repository…")
    app.session.pick(repo)
    page.wait_for_text("read_settings", ".claim")
    assert config(bg)["projects"]["ferry"]["notes"] == ["~/notes"]


def test_notes_with_no_repository_are_sent_to_the_settings_and_to_no_flag(bg, app):
    bg.kb(Note("ferry/config", "Call `load_cfg()` first."), Note("ferry/net", "It needs `open_port()`."))
    assert "--repo" in bg.scan()["problems"][0]["message"]
    page = app.open("Settings")
    page.wait_for_text("Choose one under Repositories", ".warning")
    assert "--repo" not in page.text()


def test_a_forgotten_repository_is_not_said_to_have_been_found(bg, app):
    bg.kb(*twins(1))
    commit(bg.home / "elsewhere/boat", "2026-01-01T10:00", {"main.py": "X = 1\n"})
    app.configure('[projects.ferry]\nrepository = "~/elsewhere/boat"\n')
    page = app.review()
    # No pass may come to put it right.
    app.tray.choose("Until resumed")
    page.wait_for_text("Resume", ".status")
    page.click("Settings")
    page.click("Repositories")
    page.click("Forget the repository of ferry")
    page.wait_for_text("No repository chosen")
    assert "Found by" not in page.text()


def test_the_findings_of_a_removed_source_go_at_once(bg, app):
    for name, fact in zip(("kept", "gone", "last"), FACTS, strict=False):
        write(bg.home / name, {"one.md": fact, "two.md": fact})
    app.configure('[sources]\nmarkdown = ["~/kept", "~/gone", "~/last"]\n')
    page = app.review()
    app.tray.choose("Until resumed")
    page.wait_for_text("Resume", ".status")
    shutil.rmtree(bg.home / "gone")
    page.click("Settings")
    for left in ("2", "1", ""):
        page.click("Remove")
        page.until(lambda left=left: page.text("#tab-inbox .count") == left)
    page.click("Projects")
    page.wait_for_text("No notes found")
    assert bg.json("list")["findings"] == [] and len(list(bg.home.glob("*/two.md"))) == 2


def test_connecting_and_disconnecting_an_agent_that_is_not_installed_leaves_nothing(bg, app):
    page = app.open("Settings")
    page.click("Agents")
    for label in ("Claude Code", "Zed"):
        for verb in ("Connect", "Disconnect"):
            page.click(f"{verb} {label}")
            page.click(verb)
            page.wait_for_message(f"{verb}ed. Restart {label}")
    page.until(lambda: "Disconnect…" not in page.text(".pane"))
    assert "Installed" not in page.text()
    assert [name for name in (".claude", ".claude.json", ".config/zed") if (bg.home / name).exists()] == []


def test_an_agent_is_connected_after_its_change_is_shown(bg, app):
    settings = bg.home / ".cursor/mcp.json"
    settings.parent.mkdir()
    settings.write_text('{"mcpServers": {}}\n')
    page = app.open("Settings")
    page.click("Agents")
    page.click("Connect Cursor")
    page.wait_for_text("helix-bg", "dialog .added")
    assert "helix-bg" not in settings.read_text()
    page.click("Connect")
    page.wait_for_message("Connected")
    assert json.loads(settings.read_text())["mcpServers"]["helix-bg"]["args"] == ["mcp"]

    page.click("Disconnect Cursor")
    page.click("Disconnect")
    page.wait_for_message("Disconnected")
    assert settings.read_text() == '{"mcpServers": {}}\n'


def choose_judge(page, name):
    page.click("Judge")
    page.wait_for_element("select")
    page.run("document.querySelector('select').focus()")
    page.press(*["Down"] * page.texts("option").index(name))


def test_a_model_file_is_picked_as_the_judge_and_another_file_is_refused(bg, app):
    (wrong := bg.home / "wrong.gguf").write_text("Not found")
    page = app.open("Settings")
    choose_judge(page, "A model file")
    page.click("Choose…")
    app.session.pick(wrong)
    page.wait_for_message("not a GGUF file")
    assert "judge" not in config(bg)
    page.click("Choose…")
    app.session.pick(GGUF)
    page.wait_for_text(f"The judge is {GGUF.stem}", ".pane")


def test_a_judge_that_takes_notes_away_is_off_until_the_user_agrees_and_keeps_to_its_cap(bg, app, one_day):
    bg.kb(*twins(1))
    (bg.home / "stand-in").write_text(f"#!/bin/sh\nexec {sys.executable} -S {judges.__file__}\n")
    (bg.home / "stand-in").chmod(0o700)
    app.configure("[judge]\nquestions_per_day = 2\n")
    page = app.open("Settings")
    choose_judge(page, "Claude Code, while idle")
    page.click("Program")
    page.type("~/stand")
    page.press("Enter")
    page.wait_for_text("~/stand", ".warning")
    page.type("-in")
    assert not page.texts(".warning")
    page.click("Use Claude Code")
    page.click("What is sent…")
    page.wait_for_text("Anthropic", "dialog")
    assert "may_send_notes_to" not in config(bg)["judge"] and not (bg.home / "calls").exists()
    page.click("Agree and send")
    page.click("Sit it now")
    page.wait_for_text("2 questions · 200 tokens · $0.02")
    page.wait_for_text("It has had its questions for today.")
    page.click("Stop sending")
    page.wait_for_text("Off until you agree")
    assert "may_send_notes_to" not in config(bg)["judge"]
    assert len((bg.home / "calls").read_text().splitlines()) == 2


def test_a_judge_is_chosen_is_watched_at_its_exam_and_answers_what_waits(bg, app):
    bg.kb(*NOTES)
    bg.scan()
    page, seen = app.open("Settings"), threading.Event()
    with Chat() as chat:
        threading.Thread(target=chat.serve_forever, daemon=True).start()
        chat.says = lambda prompt: (len(chat.prompts) < 4 or seen.wait(120)) and judges.answer(prompt)
        choose_judge(page, "A model server")
        page.click("Show the next")
        page.wait_for_text("Search was rebuilt", ".question")
        page.click("Address")
        page.type(chat.address)
        page.click("Use this server")
        page.click("Sit it now")
        page.wait_for_text("The judge is at exam question 4 of", ".pane")
        seen.set()
        page.wait_for_text("None is waiting")
        assert "Passed" in page.text(".pane") and page.accessibility_faults() == []
        page.wait_for_text(f"{len(chat.prompts)} questions", ".pane")
        chat.shutdown()
    page.wait_for_element("#tab-inbox .count")


def test_conversations_are_read_only_while_the_user_agrees(bg, app):
    bg.kb(*twins(1))
    turn = {"type": "user", "uuid": "t1", "sessionId": "s1", "timestamp": "2026-02-01T10:00:00Z"}
    turn |= {"cwd": str(bg.home), "message": {"role": "user", "content": "Never push to main."}}
    write(bg.home / ".claude/projects/-ferry", {"s1.jsonl": json.dumps(turn) + "\n"})
    page = app.open("Settings")
    assert "Switching this off deletes it all" in page.text() and bg.json("conversations")["turns"] == []
    page.click("Read my conversations")
    wait_for(lambda: bg.json("conversations")["turns"])
    page.click("Read my conversations")
    wait_for(lambda: not config(bg)["conversations"]["enabled"])
    wait_for(lambda: not any(b"Never push" in file.read_bytes() for file in bg.state.glob("state.db*")))
