"""Times the window with 50 projects, 10,000 notes and 500 findings, from a key to the frame that answers it.

Usage: PYTHONPATH=tests python3 tests/desktop/smoothness.py
"""

import os
import random
import statistics
import string
import tempfile

from app import App
from footprint import cpu_seconds, family
from page import Page
from world import Note, Product

PROJECTS, NOTES, COPIES = 50, 10_000, 500

# Presses a key, and gives the milliseconds until a frame in which `ready` matches and `changing` has changed.
TIMED = """
const [key, ready, changing] = arguments;
const shown = () => document.querySelector(changing)?.textContent;
const [before, start] = [shown(), performance.now()];
const press = { key: key.at(-1), code: "Key", ctrlKey: key.length > 1, bubbles: true, cancelable: true };
document.body.dispatchEvent(new KeyboardEvent("keydown", press));
return new Promise(function look(done) {
  const isThere = document.querySelector(ready) && shown() !== before;
  requestAnimationFrame(() => (isThere ? done(performance.now() - start) : look(done)));
});
"""
SET = "main:not(:has(.prose[aria-busy=true]))"


def made_up() -> list[Note]:
    chance = random.Random(0)
    words = ["".join(chance.choices(string.ascii_lowercase, k=chance.randint(3, 9))) for _ in range(20_000)]

    def note(index: int) -> Note:
        lines = (f"- {' '.join(chance.sample(words, 12))}." for _ in range(chance.choice((1, 2, 4, 12))))
        return Note(f"project{index % PROJECTS}/{words[index % 400]}", "\n".join(lines))

    notes = [note(index) for index in range(NOTES - COPIES)]
    return notes + [note._replace(when="2026-03-01T09:00") for note in notes[:COPIES]]


def report(page: Page, what: str, key: str, ready: str, changing: str, times: int) -> None:
    """The CPU time is that of the tray, WebKit and the X server, and says more on a busy machine."""
    before = {pid: cpu_seconds(pid) for pid in family(os.getpid())}
    taken = [page.run(TIMED, key, ready, changing) for _ in range(times)]
    cpu = sum(cpu_seconds(pid) - before[pid] for pid in before.keys() & family(os.getpid())) * 1000 / times
    print(f"{what:<28} median {statistics.median(taken):5.0f}, longest {max(taken):5.0f}, CPU {cpu:5.0f} ms")


def measure(app: App) -> None:
    page = app.review()
    print(f"{page.text('#tab-inbox .count')} findings, {page.text('.status')}")
    report(page, "Next finding", "j", f"{SET} .evidence", ".claim h1", 30)
    report(page, "Next finding and its change", "j", f"{SET} .change[aria-busy=false]", ".claim h1", 15)
    report(page, "Dismiss", "d", ".change[aria-busy=false]", ".claim h1", 8)
    report(page, "Apply", "a", ".change[aria-busy=false]", ".claim h1", 8)
    report(page, "Open Notes", "Ctrl+2", "[aria-label=Notes] [role=option]", "main", 1)
    report(page, "Next note", "j", f"{SET} .note", ".note", 30)
    report(page, "Open Projects", "Ctrl+4", ".project", "main", 1)
    report(page, "Next project", "j", "#loaded", ".pane h1", 30)


def main() -> None:
    with tempfile.TemporaryDirectory() as home:
        bg = Product(home)
        # With no models, a pass over so many notes is quick, and finds the same copies.
        bg.env["HELIX_BG_MODELS"] = f"{home}/no-models"
        bg.kb(*made_up())
        app = App(bg)
        app.configure()
        try:
            measure(app)
        finally:
            app.end()


if __name__ == "__main__":
    main()
