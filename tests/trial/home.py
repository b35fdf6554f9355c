"""A scratch home that holds the repositories of one round, as their owner would have them."""

import json
import os
import subprocess
from pathlib import Path
from typing import Any

Json = dict[str, Any]
ROOT = Path(__file__).resolve().parents[2]
BINARY = Path(os.environ.get("HELIX_BG", ROOT / "target/release/helix-bg")).resolve()
MODELS = Path(os.environ.get("HELIX_BG_MODELS", ROOT / "target/models")).resolve()
PRIVATE = ("XDG_", "CLAUDE", "CODEX", "GEMINI", "HELIX_BG_HOME", "DISPLAY", "WAYLAND_", "DBUS_")


class Home:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self.code, self.state = self.folder / "code", self.folder / "state"
        self.env = {name: value for name, value in os.environ.items() if not name.startswith(PRIVATE)}
        self.env |= {"HOME": str(self.folder), "HELIX_BG_HOME": str(self.state), "TZ": "UTC"}
        self.env |= {"HELIX_BG_MODELS": str(MODELS)}
        (self.folder / ".claude").mkdir(parents=True, exist_ok=True)

    def check_out(self, origin: str, commit: str) -> Path:
        """Leaves the repository clean at `commit`, with no remote that knows of later ones."""
        folder = self.code / origin.rsplit("/", 1)[1]
        if not folder.exists():
            subprocess.run(["git", "clone", "--quiet", "--no-checkout", origin, folder], check=True)
            git(folder, "remote", "remove", "origin")
        git(folder, "reset", "--quiet", "--hard", commit)
        git(folder, "clean", "--quiet", "-fd")
        return folder

    def attempt(self, *args: str, stdin: str = "") -> subprocess.CompletedProcess[str]:
        command = [str(BINARY), *args]
        return subprocess.run(command, env=self.env, input=stdin, capture_output=True, text=True)

    def ask(self, *args: str) -> Json:
        done = self.attempt(*args, "--json")
        if done.returncode:
            raise SystemExit(f"helix-bg {' '.join(args)} failed: {done.stderr}")
        answer: Json = json.loads(done.stdout)
        return answer

    def brief(self, repository: Path) -> str:
        """What the hook tells an agent that starts work there."""
        event = {"session_id": repository.name, "cwd": str(repository), "hook_event_name": "SessionStart"}
        hook, given = BINARY.with_name("helix-bg-hook"), json.dumps(event | {"source": "startup"})
        said = subprocess.run(hook, env=self.env, input=given, capture_output=True, text=True).stdout
        return str(json.loads(said)["hookSpecificOutput"]["additionalContext"]) if said else ""


def git(folder: Path, *args: str) -> str:
    return subprocess.run(["git", "-C", folder, *args], check=True, stdout=subprocess.PIPE, text=True).stdout
