"""Drives the real window through WebKit's WebDriver."""

import json
import socket
import urllib.error
import urllib.request
from typing import Any

from session import Session
from world import ROOT, wait_for

AXE = ROOT / "scripts/ui-tools/node_modules/axe-core/axe.min.js"
KEYS = {
    "Shift": "\ue008",
    "Ctrl": "\ue009",
    "Enter": "\ue007",
    "Esc": "\ue00c",
    "Down": "\ue015",
    "Tab": "\ue004",
}

# The first thing that can be clicked and has this label, or shows this text.
CLICKABLE = """
const within = document.querySelector("dialog[open]") ?? document;
const all = [...within.querySelectorAll("button, label, input, [role=option]")];
const names = (node) => [node.ariaLabel, ...[node, ...node.children].map((part) => part.textContent)];
const found = all.find((node) => !node.disabled && names(node).some((name) => name?.trim() === arguments[0]));
found?.scrollIntoView({ block: "nearest" });
return found ?? null;
"""

# The text of each match whose first line can be seen, with nothing scrolled.
IN_SIGHT = """
return [...document.querySelectorAll(arguments[0])].filter((node) => {
  const [box] = node.getClientRects();
  const isAt = (y) => box && node.contains(document.elementFromPoint(box.left + box.width / 2, y));
  return isAt(box?.top + 2) && isAt(Math.min(box.top + 16, box.bottom - 2));
}).map((node) => node.textContent.trim());
"""

# A message goes after some seconds, which a slow machine may spend between two looks.
KEEP_MESSAGE = """
const keep = () => (window.lastMessage = document.querySelector(".toast")?.textContent ?? window.lastMessage);
new MutationObserver(keep).observe(document.body, { subtree: true, childList: true, characterData: true });
"""


def allow_driving(env: dict[str, str]) -> None:
    """Lets `Page` attach to an app that is started with `env`."""
    env |= {"TAURI_WEBVIEW_AUTOMATION": "true", "WEBKIT_INSPECTOR_SERVER": f"127.0.0.1:{free_port()}"}


def free_port() -> int:
    """Its one closed connection lingers for a minute, in which the system gives the port to nobody else."""
    with socket.create_server(("127.0.0.1", 0)) as probe, socket.create_connection(probe.getsockname()):
        probe.accept()[0].close()
        return int(probe.getsockname()[1])


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Page:
    def __init__(self, session: Session) -> None:
        wait_for(session.windows)
        port = free_port()
        session.start(
            "WebKitWebDriver", f"--port={port}", f"--target={session.env['WEBKIT_INSPECTOR_SERVER']}"
        )
        wait_for(lambda: is_listening(port))
        self.url = f"http://127.0.0.1:{port}/session"
        wanted = {"alwaysMatch": {"timeouts": {"script": 120_000}}}
        self.url += "/" + self.post("", {"capabilities": wanted})["sessionId"]
        self.wait_for_element("main")
        self.run(KEEP_MESSAGE)

    def post(self, path: str, body: dict[str, Any]) -> Any:
        request = urllib.request.Request(self.url + path, json.dumps(body).encode())
        try:
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
                request, timeout=180
            ) as reply:
                return json.load(reply)["value"]
        except urllib.error.HTTPError as error:
            raise AssertionError(f"{path}: {error.read().decode()}") from None

    def run(self, script: str, *arguments: Any) -> Any:
        """Runs a function body in the page, and waits for a promise that it returns."""
        return self.post("/execute/sync", {"script": script, "args": arguments})

    def texts(self, selector: str) -> list[str]:
        return list(
            self.run("return [...document.querySelectorAll(arguments[0])].map((e) => e.innerText)", selector)
        )

    def in_sight(self, selector: str) -> list[str]:
        return list(self.run(IN_SIGHT, selector))

    def text(self, selector: str = "body") -> str:
        return "\n".join(self.texts(selector))

    def wait_for_element(self, selector: str) -> Any:
        return self.until(lambda: self.run("return document.querySelector(arguments[0])", selector), selector)

    def wait_for_text(self, text: str, selector: str = "body") -> None:
        self.until(lambda: text in self.text(selector), text)

    def wait_for_message(self, text: str) -> None:
        self.until(lambda: text in self.run("return window.lastMessage ?? ''"), text)

    def wait_for_preview(self) -> None:
        self.wait_for_element("main:not(:has(.prose[aria-busy=true])) .change[aria-busy=false] .diff")

    def wait_for_decision(self) -> None:
        """The window takes no decision until the last has ended, though its effect may show before that."""
        self.until(lambda: self.run("return import('./store.js').then(({ state }) => !state.busy)"))

    def until(self, condition: Any, what: str = "the condition") -> Any:
        try:
            return wait_for(condition)
        except AssertionError as error:
            raise AssertionError(f"{what}: {error}. The window shows:\n{self.text()}") from None

    def click(self, name: str) -> None:
        def clicked() -> bool:
            try:
                if found := self.run(CLICKABLE, name):
                    self.click_element(found)
            except AssertionError as error:
                # It was drawn anew, or a message lies over it for a moment.
                if "stale element" not in str(error) and "click intercepted" not in str(error):
                    raise
                return False
            return bool(found)

        self.until(clicked, name)

    def click_element(self, element: dict[str, str]) -> None:
        self.wait_for_decision()
        self.post(f"/element/{next(iter(element.values()))}/click", {})

    def press(self, *chords: str) -> None:
        """Presses keys such as "a", "Esc" and "Shift+D"."""
        self.wait_for_decision()
        actions = []
        for chord in chords:
            keys = [KEYS.get(key, key) for key in (chord.split("+") if len(chord) > 1 else chord)]
            actions += [{"type": "keyDown", "value": key} for key in keys]
            actions += [{"type": "keyUp", "value": key} for key in reversed(keys)]
        self.post("/actions", {"actions": [{"type": "key", "id": "keyboard", "actions": actions}]})

    def type(self, text: str) -> None:
        self.press(*text)

    def accessibility_faults(self) -> list[str]:
        if not self.run("return 'axe' in window"):
            assert AXE.exists(), "scripts/check-ui installs axe-core"
            self.run(AXE.read_text())
        describe = "(fault) => fault.nodes.map((node) => `${fault.id}: ${node.html} ${node.failureSummary}`)"
        return list(self.run(f"return axe.run().then((result) => result.violations.flatMap({describe}))"))
