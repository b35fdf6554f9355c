"""The benchmark's notes: read or made up, multiplied to any number, and written as a helix log."""

import collections
import itertools
import json
import random
import re
import struct
import sys
from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

LONG_WORD = re.compile(r"[A-Za-z]{5,}")
# 2025-01-01, in the log's unit.
FIRST_MINUTE = 28_928_160
SENTENCES = (
    "The {} {} is written to the {} before any {} reads it.",
    "When the {} fails, check that the {} and the {} use the same {}.",
    "We chose the {} over the {} because its {} is easier to {}.",
    "Run `{}_{}` after each {}, or the {} keeps its old value.",
    "A {} without a {} falls back on the {} of its {}.",
    "It turned out that {} only matters for a {} {} with no {}.",
    "Keep the {} in src/{}/{}.rs, next to the {} that it serves.",
    "Most of the {} goes into {}, so the {} was moved out of the {}.",
)


class Note(NamedTuple):
    topic: str
    body: str
    minute: int


def read(path: Path) -> list[Note]:
    """One JSON object a line, with `topic`, `body` and, if it has a time, `ts` in ISO 8601."""
    notes = []
    for number, line in enumerate(path.read_text(encoding="utf-8-sig").split("\n"), 1):
        try:
            if line.strip():
                note = json.loads(line)
                when = note.get("ts") and datetime.fromisoformat(note["ts"].replace("Z", "+00:00"))
                notes.append(Note(note["topic"], note["body"], int(when.timestamp()) // 60 if when else 0))
        except (ValueError, KeyError, AttributeError) as error:
            sys.exit(f"{path}, line {number}: not a note ({error!r})")
    return notes or sys.exit(f"{path}: it holds no notes")


def made_up(count: int, tokenizer: Path) -> list[Note]:
    """Nonsense with the grammar, topics and spread of lengths of real notes. One in 200 is a copy."""
    vocabulary = json.loads(tokenizer.read_bytes())["model"]["vocab"]
    words = [word for word in vocabulary if LONG_WORD.fullmatch(word)]
    chance = random.Random(0)
    subjects = [chance.sample(words, 150) for _ in range(count // 25 + 1)]
    notes: list[Note] = []
    for index in range(count):
        subject = chance.randrange(len(subjects))
        own = chance.sample(subjects[subject], 12) + chance.sample(words, 12)
        sentences = chance.choices(SENTENCES, k=1 + int(chance.lognormvariate(1.9, 0.7)))
        body = " ".join(sentence.format(*chance.sample(own, 4)) for sentence in sentences)
        note = Note(f"project{subject % 4}/{subjects[subject][0]}", body, FIRST_MINUTE + index * 200)
        notes.append(notes[-1] if index % 200 == 199 else note)
    return notes


def multiplied(notes: list[Note]) -> Iterator[Note]:
    """The notes, and then endless retellings of them.

    A plain copy would cost nothing, as vectors are cached by content. A retelling swaps each longer word for
    another that is about as common, so it keeps the notes' lengths and their likeness to each other.
    """
    yield from notes
    uses = collections.Counter(word.lower() for note in notes for word in LONG_WORD.findall(note.body))
    ranked = [word for word, _ in uses.most_common()]
    for telling in itertools.count(1):
        chance, swaps = random.Random(telling), dict[str, str]()
        for start in range(0, len(ranked), 500):
            band = ranked[start : start + 500]
            swaps.update(zip(band, chance.sample(band, len(band)), strict=True))
        for note in notes:
            yield note._replace(topic=f"t{telling}-{note.topic}", body=retold(note.body, swaps))


def retold(text: str, swaps: dict[str, str]) -> str:
    return LONG_WORD.sub(lambda word: swaps[word[0].lower()], text)


def store(folder: Path, notes: Iterable[Note]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "data.log").open("ab") as log:
        if not log.tell():
            log.write(b"AMRL\x01\0\0\0")
        for note in notes:
            topic, body = note.topic.encode()[:255], note.body.encode(errors="replace")
            log.write(
                b"\x01" + struct.pack("<BIi", len(topic), len(body), note.minute) + b"\0\0" + topic + body
            )
