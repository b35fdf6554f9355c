"""Scores `helix-bg recall` on questions.jsonl, beside plain BM25.

    python3 tests/recall/measure.py DATA [--failures]

DATA holds `notes.jsonl`: the notes of github.com/jbranchaud/til (MIT) at 453e9edb, one JSON object a line
with `id` (`<folder>/<file name without .md>`), `topic` and `body`. A language model wrote and labelled the
questions, the answerable ones for a random sample of the notes. Only those marked `tune`
may be used to choose constants. HELIX_BG, HELIX_BG_MODELS and HELIX_BG_CACHE are honoured.
"""

import argparse
import asyncio
import json
import math
import os
import re
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from mcp import Client, StdioServerParameters
from mcp.types import TextContent

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from world import BINARY, Note, Product

FIRST = 3
MISS_TARGET = 0.85


class Question(NamedTuple):
    half: str
    question: str
    answers: list[str]


class Reply(NamedTuple):
    knows: bool
    notes: list[str]
    milliseconds: float


class Bm25:
    def __init__(self, notes: dict[str, str]) -> None:
        self.counts = {name: Counter(words(text)) for name, text in notes.items()}
        self.spread = Counter(word for counts in self.counts.values() for word in counts)
        self.mean_length = sum(counts.total() for counts in self.counts.values()) / len(notes)

    def best(self, query: str) -> list[tuple[float, str]]:
        scores = ((self.score(words(query), counts), name) for name, counts in self.counts.items())
        return sorted(scores, reverse=True)[:FIRST]

    def score(self, query: list[str], counts: Counter[str]) -> float:
        damping = 1.2 * (0.25 + 0.75 * counts.total() / self.mean_length)
        return sum(self.rarity(word) * 2.2 * counts[word] / (counts[word] + damping) for word in set(query))

    def rarity(self, word: str) -> float:
        return math.log(1 + (len(self.counts) - self.spread[word] + 0.5) / (self.spread[word] + 0.5))


def words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def ask_product(notes: list[dict[str, str]], questions: list[Question]) -> list[Reply]:
    with tempfile.TemporaryDirectory() as home:
        product = Product(home)
        product.env["HELIX_BG_CACHE"] = os.environ.get("HELIX_BG_CACHE", product.env["HELIX_BG_CACHE"])
        log = product.kb(*(Note(note["topic"], note["body"]) for note in notes))
        names = dict(zip(log.entries(), (note["id"] for note in notes), strict=True))
        by_id = {note["id"]: names[note["offset"]] for note in product.json("notes")["notes"]}
        # The command embeds every note, which the server leaves to a pass.
        product.run("recall", "anything")
        replies = asyncio.run(ask_server(product.env, questions))
    return [reply._replace(notes=[by_id[id] for id in reply.notes]) for reply in replies]


async def ask_server(env: dict[str, str], questions: list[Question]) -> list[Reply]:
    replies = []
    async with Client(StdioServerParameters(command=str(BINARY), args=["mcp"], env=env)) as client:
        for question in questions:
            start = time.perf_counter()
            result = await client.call_tool("recall", {"query": question.question, "repeat": True})
            milliseconds = (time.perf_counter() - start) * 1000
            assert not result.is_error and isinstance(result.content[0], TextContent), result
            text = result.content[0].text
            replies.append(
                Reply(text.startswith("know"), re.findall(r"^\[(\w+)\]", text, re.M), milliseconds)
            )
    return replies


def is_right(question: Question, found: list[str]) -> bool:
    return bool(set(found[:FIRST]) & set(question.answers)) if question.answers else not found


def report(method: str, questions: list[Question], found: list[list[str]]) -> None:
    for half in ("tune", "held-out", "both"):
        shares = []
        for answerable in (True, False):
            rights = [
                is_right(question, notes)
                for question, notes in zip(questions, found, strict=True)
                if half in (question.half, "both") and bool(question.answers) == answerable
            ]
            shares.append(f"{sum(rights)}/{len(rights)} ({sum(rights) / len(rights):.0%})")
        print(f"{method:<22}{half:<10}{shares[0]:<18}{shares[1]}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument(
        "--failures", action="store_true", help="list the failures among the tuning questions"
    )
    args = parser.parse_args()
    notes = [json.loads(line) for line in (args.data / "notes.jsonl").read_bytes().splitlines()]
    lines = Path(__file__).with_name("questions.jsonl").read_text().splitlines()
    questions = [Question(**json.loads(line)) for line in lines]

    print(f"{'':<32}{'in first three':<18}unanswerable missed")
    replies = ask_product(notes, questions)
    found = [reply.notes if reply.knows else [] for reply in replies]
    report("helix-bg, `know`", questions, found)
    report("helix-bg, or unsure", questions, [reply.notes for reply in replies])
    bm25 = Bm25({note["id"]: note["body"] for note in notes})
    ranked = [bm25.best(question.question) for question in questions]
    report("BM25", questions, [[name for _, name in best] for best in ranked])
    chance = sorted(
        b[0][0] for q, b in zip(questions, ranked, strict=True) if q.half == "tune" and not q.answers
    )
    cut = chance[math.ceil(MISS_TARGET * len(chance)) - 1]
    report("BM25 with a cut-off", questions, [[n for _, n in b] if b[0][0] > cut else [] for b in ranked])
    for question, names in zip(questions, found, strict=True):
        if args.failures and question.half == "tune" and not is_right(question, names):
            print(f"{question.question}: wanted {question.answers}, got {names[:FIRST]}")


if __name__ == "__main__":
    main()
