"""The first run, Notes, Settings, and the accessibility of every view."""

import http.server
import json
import shutil
import threading
import tomllib

import pytest
from page import Page
from tour import tour
from twins import FACTS, twins
from world import MODELS, Note, wait_for


def config(bg):
    return tomllib.loads((bg.state / "config.toml").read_text())


@pytest.fixture
def hub(bg):
    """A model hub that has nothing until it is `stocked`, and an empty models folder."""

    class Handler(http.server.SimpleHTTPRequestHandler):
        def translate_path(self, path):
            self.server.asked.append(path)
            _, _, model, *_, name = path.split("/")
            return str((MODELS if self.server.stocked else bg.home) / model / name)

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.stocked = [], False
        threading.Thread(target=server.serve_forever).start()
        bg.env |= {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "NO_PROXY": "127.0.0.1"}
        bg.env |= {"HELIX_BG_MODELS": str(bg.home / "models"), "PIP_NO_INDEX": "1"}
        yield server
        server.shutdown()


def test_the_first_run_asks_before_downloading_and_ends_on_a_finding(bg, app, hub):
    bg.kb(*twins(1))
    app.start()
    page = Page(app.session)
    page.wait_for_text("~/.helix-kb")
    assert "MB" in page.text(".primary") and page.accessibility_faults() == []
    page.click("Start at login, hidden in the tray")
    page.click("Check without downloading")
    page.wait_for_preview()
    wait_for((bg.home / ".config/autostart/helix-bg.desktop").exists)
    assert hub.asked == []

    page.click_element(page.wait_for_element(".hint"))
    page.click_element(page.wait_for_element(".primary"))
    page.wait_for_element(".warning[role=alert]")
    assert hub.asked


def test_a_download_in_the_window_ends_on_a_finding_that_needs_the_models(bg, app, hub):
    rule = "The upload timeout is {} seconds."
    bg.kb(Note("ferry/net", rule.format(30), "2026-01-10T09:00"), Note("ferry/net", rule.format(90)))
    shutil.copytree(MODELS / "onnxruntime", bg.home / "models/onnxruntime")
    hub.stocked = True
    app.start()
    page = Page(app.session)
    page.click_element(page.wait_for_element(".primary"))
    page.wait_for_preview()
    assert "90 seconds" in page.text(".evidence") and not page.texts(".hint")


def test_notes_are_found_by_meaning_with_their_findings_and_on_the_map(bg, app):
    bg.kb(*twins(4))
    page = app.review()
    page.click("Notes")
    page.wait_for_text("8 notes by", ".until")
    page.run("const slider = document.querySelector('[type=range]'); slider.focus()")
    page.press("Down")
    page.wait_for_text("4 notes by", ".until")

    page.press("/")
    page.type("small preview pictures")
    page.wait_for_text("Thumbnails", "[aria-posinset='1']")
    page.press("Enter")
    page.wait_for_text(FACTS[2], ".note .text")
    page.until(lambda: any("Thumbnails" in text and "ferry/images" in text for text in page.texts(".jump")))
    page.click_element(page.wait_for_element(".jump"))
    page.wait_for_text(FACTS[2], ".evidence")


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


def corner(app, window):
    """The place of a GTK dialog's default button."""
    size = app.session.output("xdotool", "getwindowgeometry", window).split()[-1]
    return [str(int(side) - inset) for side, inset in zip(size.split("x"), (45, 22), strict=True)]


def test_a_folder_picked_in_the_systems_dialog_is_read(bg, app):
    for name in ("one", "two"):
        (bg.home / f"{name}.md").write_text(FACTS[0])
    page = app.open("Open")
    page.click("Add a folder…")
    search = ["xdotool", "search", "--onlyvisible", "--name", "Choose a folder"]
    dialog = wait_for(lambda: app.session.output(*search))
    # It starts in the home folder.
    click_open = ["xdotool", "mousemove", "--window", dialog, *corner(app, dialog), "click", "1"]
    wait_for(lambda: not app.session.output(*click_open) and not app.session.output(*search))
    page.wait_for_preview()
    assert config(bg)["sources"]["markdown"] == ["~/"]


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
    page.wait_for_text("Connected", ".toast")
    assert json.loads(settings.read_text())["mcpServers"]["helix-bg"]["args"] == ["mcp"]

    page.click("Disconnect Cursor")
    page.click("Disconnect")
    page.wait_for_text("Disconnected", ".toast")
    assert settings.read_text() == '{"mcpServers": {}}\n'


def test_a_judge_that_takes_notes_away_is_off_until_the_user_agrees(bg, app):
    bg.kb(*twins(1))
    (bg.home / "stand-in").touch(0o700)
    app.configure('[judge]\nkind = "headless"\ncommand = "~/stand-in"\n')
    page = app.open("Settings")
    page.click("Judge")
    page.click("What is sent…")
    page.wait_for_text("Anthropic", "dialog")
    assert "may_send_notes_to" not in config(bg)["judge"]
    page.click("Agree and send")
    wait_for(lambda: config(bg)["judge"].get("may_send_notes_to") == "claude-code")
    page.click("Stop sending")
    page.wait_for_text("Off until you agree")
    assert "may_send_notes_to" not in config(bg)["judge"]


@pytest.mark.parametrize("theme", ["Adwaita", "Adwaita:dark"])
def test_every_view_of_the_demo_is_accessible_at_the_smallest_size(bg, app, theme):
    bg.env["GTK_THEME"] = theme
    app.start("demo")
    page = Page(app.session)
    app.session.resize(720, 480)
    assert page.run("return matchMedia('(prefers-color-scheme: dark)').matches") == theme.endswith("dark")
    spills = """return [...document.querySelectorAll('.pane, .decision, nav, .toolbar')]
        .filter((box) => box.scrollWidth > box.clientWidth).map((box) => `${box.className} is too wide`)"""
    faults = {view: page.accessibility_faults() + page.run(spills) for view in tour(page)}
    assert {view: found for view, found in faults.items() if found} == {}
    assert {f"evidence-{view}" for view in ("code", "pair", "list", "timeline", "topics")} <= faults.keys()
