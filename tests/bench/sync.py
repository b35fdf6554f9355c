"""What sync costs between two machines that have the same notes, half in a helix log and half in files."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path

import notes
from measure import Cost, Run
from notes import Note

FILES_IN_A_PROJECT = 100


def measure(scratch: Path, sample: list[Note], show: Callable[[str, Cost], None]) -> tuple[Cost, list[Path]]:
    """Returns the cost of a sync with nothing new, and the files that it wrote."""
    first, second, shared = (scratch / name for name in ("first", "second", "shared"))
    shared.mkdir(parents=True)
    notes.store(first / ".helix-kb", sample[::2])
    for number, note in enumerate(sample[1::2]):
        folder = first / f".claude/projects/-project{number // FILES_IN_A_PROJECT}/memory"
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"note{number}.md").write_text(f"{note.body}\n")
        with (folder / "MEMORY.md").open("a") as index:
            index.write(f"- [Note {number}](note{number}.md)\n")
    shutil.copytree(first, second)

    def sync(home: Path) -> Cost:
        private = ("CLAUDE", "CODEX", "GEMINI")
        env = {name: value for name, value in os.environ.items() if not name.startswith(private)}
        env |= {"HOME": str(home), "HELIX_BG_HOME": f"{home}/state", "HELIX_BG_CACHE": f"{home}/cache"}
        env |= {"HELIX_BG_PASSPHRASE": "a long made-up phrase"}
        return Run([os.environ["HELIX_BG"], "sync", shared], env).result().cost

    def times() -> dict[Path, int]:
        return {path: path.stat().st_ctime_ns for path in scratch.rglob("*") if path.is_file()}

    show("first sync", sync(first))
    show("the other machine's first", sync(second))
    notes.store(first / ".helix-kb", [sample[0]._replace(body="One more note.")])
    show("one new note, one new bundle", sync(first))
    before, idle = times(), sync(first)
    show("nothing new", idle)
    return idle, [path for path, time in times().items() if before.get(path) != time]
