"""The first run, and the download of the models."""

import http.server
import shutil
import threading

import pytest
from page import Page
from twins import twins
from world import MODELS, Note, commit, wait_for


@pytest.fixture
def hub(bg):
    """An empty models folder, and a hub that has nothing until `stocked` and is silent while `stalled`."""

    class Handler(http.server.SimpleHTTPRequestHandler):
        def translate_path(self, path):
            self.server.asked.append(path)
            if self.server.stalled:
                self.server.ended.wait()
            _, _, model, *_, name = path.split("/")
            return str((MODELS if self.server.stocked else bg.home) / model / name)

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.stocked, server.stalled, server.ended = [], False, False, threading.Event()
        threading.Thread(target=server.serve_forever).start()
        bg.env |= {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "NO_PROXY": "127.0.0.1"}
        bg.env |= {"HELIX_BG_MODELS": str(bg.home / "models"), "PIP_NO_INDEX": "1"}
        yield server
        server.ended.set()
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
    assert "90 seconds" in page.text(".evidence")
    page.until(lambda: not page.texts(".hint"))


def test_it_names_what_it_reads_and_skips_and_finds_a_fault_while_the_download_stalls(bg, app, hub):
    files = {"AGENTS.md": "- Call `load_cfg()` first.\n", "cfg.py": "def load_cfg():\n    pass\n"}
    commit(repo := bg.home / "code/ferry", "2026-01-01T10:00", files)
    commit(repo, "2026-03-01T10:00", {"cfg.py": "def read_settings():\n    pass\n"})
    commit(bg.home / "code/plain", "2026-01-01T10:00", {"main.py": "X = 1\n"})
    shutil.copytree(MODELS / "onnxruntime", bg.home / "models/onnxruntime")
    # A silence that outlasts the test, so that only Stop can end the download.
    hub.stalled, bg.env["HF_HUB_DOWNLOAD_TIMEOUT"] = True, "3600"
    app.start()
    page = Page(app.session)
    page.wait_for_text("~/code/ferry", ".found")
    page.wait_for_text("~/code/plain", ".skipped")
    assert "Nothing there is for an agent" in page.text(".skipped")
    page.click_element(page.wait_for_element(".primary"))
    page.wait_for_preview()
    assert "read_settings" in page.text(".claim")

    wait_for(lambda: hub.asked)
    page.click("Stop")
    page.wait_for_text("Download the models", ".hint")
    assert len(hub.asked) == 1


def test_the_first_finding_does_not_wait_for_the_last_repository(bg, app, hub):
    for name in ("ferry", "tern"):
        commit(bg.home / "code" / name, "2026-01-01T10:00", {"cfg.py": "def load_cfg():\n    pass\n"}, name)
        commit(bg.home / "code" / name, "2026-03-01T10:00", {"cfg.py": "def read_settings():\n    pass\n"})
    bg.kb(Note("ferry/config", "Call `load_cfg()` first."), Note("tern/start", "It needs `load_cfg()`."))
    app.configure("".join(f'[projects.{name}]\nrepository = "~/code/{name}"\n' for name in ("ferry", "tern")))
    # A git that is slow in the first repository, and in the second waits to be let through.
    (git := bg.home / "bin/git").parent.mkdir()
    git.write_text(f"""#!/bin/sh
        case "$*" in
        *code/ferry*) [ -e ~/slept ] || {{ touch ~/slept; sleep 3; }};;
        *code/tern*) while [ ! -e ~/go ] && kill -0 $PPID; do sleep 0.1; done;;
        esac
        exec {shutil.which("git")} "$@"
    """)
    git.chmod(0o700)
    bg.env["PATH"] = f"{git.parent}:{bg.env['PATH']}"
    app.start()
    page = Page(app.session)
    page.click("Check without downloading")
    page.wait_for_text("read_settings", ".claim")
    assert "ferry" in page.text(".claim") and page.text("#tab-inbox .count") == "1"
    (bg.home / "go").touch()
    page.wait_for_text("2", "#tab-inbox .count")


def test_a_download_that_fails_behind_the_findings_is_said_in_the_inbox(bg, app, hub):
    bg.kb(*twins(1))
    app.start()
    page = Page(app.session)
    page.click_element(page.wait_for_element(".primary"))
    page.wait_for_preview()
    page.wait_for_text("The download failed", ".hint")
    page.click_element(page.wait_for_element(".hint"))
    page.wait_for_element(".warning[role=alert]")
