"""Measures what the waiting tray costs: private memory and CPU, at rest, after a pass and after the window.

Usage: PYTHONPATH=tests python3 tests/desktop/footprint.py [HELIX_FOLDER]
It works on a copy of the folder's log, or on a few sample notes.
"""

import os
import shutil
import sys
import tempfile
import time
from pathlib import Path

from app import App
from page import Page
from twins import twins
from world import Product, wait_for

SETTLE_SECONDS = 8
SAMPLE_SECONDS = 60


def family(pid: int) -> list[int]:
    lists = Path(f"/proc/{pid}/task").glob("*/children")
    return [
        pid,
        *(member for path in lists for child in path.read_text().split() for member in family(int(child))),
    ]


def megabytes(pid: int, field: str) -> float:
    lines = Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines()
    return sum(int(line.split()[1]) for line in lines if line.startswith(field)) * 1024 / 1e6


def cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def report(when: str, pid: int, seconds: int = SAMPLE_SECONDS) -> None:
    time.sleep(SETTLE_SECONDS)
    before = {member: cpu_seconds(member) for member in family(pid)}
    time.sleep(seconds)
    print(when)
    for member in before.keys() & family(pid):
        name = Path(f"/proc/{member}/comm").read_text().strip()
        # Clean pages are the program's and libraries' own files, which the system can drop at any time.
        dirty, clean = megabytes(member, "Private_Dirty"), megabytes(member, "Private_Clean")
        share = (cpu_seconds(member) - before[member]) / seconds
        print(f"  {name:<16} {dirty:6.1f} MB private ({clean:.1f} MB in clean pages), {share:.2%} of a core")


def measure(app: App) -> None:
    app.configure(quiet_minutes=0.5)
    tray = app.session.host_tray()
    pid = app.start("--hidden").pid
    report("Waiting for the agent", pid, 15)
    wait_for(lambda: any(label.startswith("Review") for label in tray.menu()) and len(family(pid)) == 1, 3600)
    report("After a pass", pid)

    tray.choose(next(iter(tray.menu())))
    page = Page(app.session)
    page.wait_for_preview()
    page.click("Notes")
    page.wait_for_element("canvas")
    page.press("j")
    page.wait_for_element(".jump")
    report("With the window open", pid, 5)
    app.session.press("ctrl+w")
    wait_for(lambda: not app.session.windows())
    report("After the window has closed", pid)


def main() -> None:
    with tempfile.TemporaryDirectory() as home:
        bg = Product(home)
        bg.env["HELIX_BG_CACHE"] = os.environ.get("HELIX_BG_CACHE", bg.env["HELIX_BG_CACHE"])
        log = bg.kb(*twins(4))
        if sys.argv[1:]:
            shutil.copyfile(Path(sys.argv[1], "data.log"), log.path)
        app = App(bg)
        try:
            measure(app)
        finally:
            app.end()


if __name__ == "__main__":
    main()
