"""Scores `helix-bg recall` on agents' own memory, with memory-questions.jsonl.

    python3 tests/recall/memory.py DATA [--half tune|held-out] [--failures]

DATA has a folder for each set below, with a `notes.jsonl` of `id`, `topic` and `body`. Each set is searched
by itself. A language model wrote and labelled the questions, and only those marked `tune` may be used to
choose constants. HELIX_BG, HELIX_BG_MODELS and HELIX_BG_CACHE are honoured.

    journal-mulch      tune      github.com/jayminwest/mulch at 35249cd, .mulch/expertise
    lessons-abhimehro  tune      the .jules journals of six repositories of github.com/abhimehro
    journal-editless   held-out  github.com/cirvine-MSFT/editless at da189ea, the Squad agents' decisions
    journal-deeplens   held-out  github.com/AhmmedSamier/DeepLens at 799e2c4, the .jules journals
    lessons-4444j99    held-out  github.com/4444J99/domus-semper-palingenesis at d50125e, Claude Code's memory
"""

import argparse
import json
import statistics
from pathlib import Path

from measure import FIRST, Question, Reply, ask_product, is_right


def share(rights: list[bool]) -> str:
    return f"{sum(rights)} of {len(rights)} ({sum(rights) / max(len(rights), 1):.0%})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--half", choices=["tune", "held-out"], default="held-out")
    parser.add_argument("--failures", action="store_true", help="list the questions that failed")
    args = parser.parse_args()
    sets: dict[str, list[Question]] = {}
    for row in map(json.loads, Path(__file__).with_name("memory-questions.jsonl").read_text().splitlines()):
        if row["half"] == args.half:
            sets.setdefault(row.pop("set"), []).append(Question(**row))

    results: list[tuple[Question, Reply]] = []
    times: list[float] = []
    for name, questions in sets.items():
        notes = [json.loads(line) for line in (args.data / name / "notes.jsonl").read_bytes().splitlines()]
        replies = ask_product(notes, questions)
        results += zip(questions, replies, strict=True)
        # A server's first call reads the notes and loads the model.
        times += [reply.milliseconds for reply in replies[1:]]
    answerable = [(is_right(q, reply.notes), reply.knows) for q, reply in results if q.answers]
    print("Right note in the first three:", share([is_found for is_found, _ in answerable]))
    print("  and the verdict is `know`:", share([is_found and knows for is_found, knows in answerable]))
    print("Unanswerable ones missed:", share([not reply.knows for q, reply in results if not q.answers]))
    print("Wrong among `know`:", share([not is_right(q, reply.notes) for q, reply in results if reply.knows]))
    print(f"Wall ms at the client: median {statistics.median(times):.0f}, most {max(times):.0f}")
    for question, reply in results:
        if args.failures and not is_right(question, reply.notes):
            verdict = "know" if reply.knows else "miss"
            print(
                f"{question.question}: wanted {question.answers[:FIRST]}, got {verdict} {reply.notes[:FIRST]}"
            )


if __name__ == "__main__":
    main()
