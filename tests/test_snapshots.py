"""The findings on whole corpora, so that a change of behaviour shows as a diff.

Run with HELIX_BG_UPDATE=1 to store what is found now, and read the diff before committing it.
"""

import os
import re
from pathlib import Path

import pytest
from world import Note, commit

FOLDER = Path(__file__).parent / "snapshots"


def demo(bg):
    return bg.json("demo")


def tram(bg):
    rows = [line.split("  ", 2) for line in (FOLDER / "tram.notes").read_text().splitlines()[1:]]
    bg.kb(*(Note(topic, text.replace("⏎", "\n"), when) for topic, when, text in rows))
    return bg.scan()


def depot(bg):
    for change in (FOLDER / "depot.history").read_text().split("\n@@ ")[1:]:
        when, *files = change.split("\n== ")
        files = (file.partition("\n") for file in files)
        commit(
            bg.home / "depot", when, {name: text.rstrip() + "\n" if text else None for name, _, text in files}
        )
    return bg.scan("--notes", bg.home / "depot")


def describe(finding):
    # The demo's dates follow the clock.
    lines = [re.sub(r"\b\d+ [A-Z][a-z]{2}\b( \d{4})?", "DATE", f"{finding['kind']}: {finding['title']}")]
    lines += sorted(
        f"  {note['topic']}: {' '.join(note['text'].split())[:60]}".rstrip() for note in finding["notes"]
    )
    return "\n".join([*lines, "  > " + " | ".join(action["label"] for action in finding["actions"])]) + "\n"


@pytest.mark.parametrize("corpus", [demo, tram, depot], ids=lambda corpus: corpus.__name__)
def test_the_findings_are_as_stored(bg, corpus):
    found = "\n".join(sorted(map(describe, corpus(bg)["findings"])))
    stored = FOLDER / f"{corpus.__name__}.txt"
    if os.environ.get("HELIX_BG_UPDATE"):
        stored.write_text(found)
    assert found == stored.read_text()
