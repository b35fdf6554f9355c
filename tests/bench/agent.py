"""Times the hook against starting `cat`, and `recall` in a running MCP server, on generated notes.

    python3 tests/bench/agent.py [--notes 2000]

HELIX_BG and HELIX_BG_MODELS are honoured. Every figure is a median, unless it says otherwise.
"""

import argparse
import asyncio
import itertools
import json
import os
import random
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

from mcp import Client, StdioServerParameters

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from world import BINARY, Note, Product

RUNS = 300
QUERIES = 100
NOUNS = """cache queue index socket worker parser schema token session bucket cursor journal lease manifest
    mirror packet replica router shard snapshot stream ticket timer upload vault window""".split()
VERBS = (
    "rebuilds drains retries validates compresses rotates locks evicts signs splits merges throttles".split()
)
OCCASIONS = ["at start-up", "after a crash", "on a timeout", "before each release", "when the disk is full"]


def sentence(rng: random.Random) -> str:
    subject, thing = " ".join(rng.sample(NOUNS, 2)), "_".join(rng.sample(NOUNS, 3))
    return f"The {subject} {rng.choice(VERBS)} `{thing}` {rng.choice(OCCASIONS)}."


def generate(count: int, rng: random.Random) -> list[Note]:
    def note(area: str) -> Note:
        text = " ".join(sentence(rng) for _ in range(rng.randint(2, 10)))
        return Note(f"kiln/{area}", f"{text} See src/{area}/{rng.choice(NOUNS[:6])}.rs.")

    return [note(rng.choice(NOUNS)) for _ in range(count)]


def run(program: str, event: Path, env: dict[str, str]) -> tuple[float, float]:
    """Wall and CPU milliseconds of one process, which reads `event` and writes `answer` beside it."""
    files = [
        (os.POSIX_SPAWN_OPEN, 0, str(event), os.O_RDONLY, 0),
        (os.POSIX_SPAWN_OPEN, 1, str(event.with_name("answer")), os.O_WRONLY | os.O_APPEND, 0),
    ]
    event.with_name("answer").unlink(missing_ok=True)
    event.with_name("answer").touch()
    start = time.perf_counter()
    usage = os.wait4(os.posix_spawn(program, [program], env, file_actions=files), 0)[2]
    return (time.perf_counter() - start) * 1000, (usage.ru_utime + usage.ru_stime) * 1000


def time_hooks(product: Product, notes: list[Note]) -> None:
    repo, path = product.home / "code/kiln", product.home / "event"
    read = {"tool_name": "Read", "tool_input": {"file_path": str(repo / "src/queue/cache.rs")}}
    build = {"tool_name": "Bash", "tool_input": {"command": "cargo test"}}
    error = f"Exit code 101\nerror: cannot find `{notes[0].body.split('`')[1]}` in this scope\n"
    events: list[tuple[str, str, dict[str, object], bool]] = [
        ("session start", "SessionStart", {}, True),
        ("prompt", "UserPromptSubmit", {"prompt": f"Why is {notes[1].body.split('`')[1]} so slow?"}, True),
        ("file read", "PostToolUse", {**read, "tool_response": {"content": "let x = 1;\n" * 1000}}, True),
        ("failed build", "PostToolUseFailure", {**build, "error": error}, True),
        ("good build", "PostToolUse", {**build, "tool_response": {"stdout": "ok\n" * 200}}, False),
    ]
    hook, cat = str(BINARY.with_name("helix-bg-hook")), shutil.which("cat") or "/bin/cat"
    sessions = itertools.count()
    print(f"{'hook':<16}{'wall ms':>8}{'cat':>7}{'ratio':>7}{'CPU ms':>10}{'cat':>7}{'ratio':>7}")
    for label, name, fields, speaks in events:
        samples = []
        for _ in range(RUNS):
            # A new session each time, as a note that was shown already would cost nothing.
            shutil.rmtree(product.state / "hooks/sessions", ignore_errors=True)
            event = {"session_id": str(next(sessions)), "cwd": str(repo), "hook_event_name": name, **fields}
            (product.state / "hooks/sessions").mkdir(parents=True)
            path.write_text(json.dumps(event))
            samples.append(run(cat, path, product.env) + run(hook, path, product.env))
            assert bool(path.with_name("answer").read_text()) == speaks, label
        cat_wall, cat_cpu, wall, cpu = map(statistics.median, zip(*samples, strict=True))
        walls = f"{wall:>8.2f}{cat_wall:>7.2f}{wall / cat_wall:>7.2f}"
        print(f"{label:<16}{walls}{cpu:>10.2f}{cat_cpu:>7.2f}{cpu / cat_cpu:>7.2f}")


async def time_recall(product: Product, rng: random.Random) -> None:
    times = []
    async with Client(StdioServerParameters(command=str(BINARY), args=["mcp"], env=product.env)) as client:
        for _ in range(QUERIES + 1):
            question = (
                f"what {rng.choice(VERBS)} the {' '.join(rng.sample(NOUNS, 2))} {rng.choice(OCCASIONS)}?"
            )
            start = time.perf_counter()
            result = await client.call_tool("recall", {"query": question, "repeat": True})
            times.append((time.perf_counter() - start) * 1000)
            assert not result.is_error, result
    first, *later = times
    slow = statistics.quantiles(later, n=20)[-1]
    print(
        f"recall, wall ms at the client: {statistics.median(later):.1f}, 95th percentile {slow:.1f}", end=""
    )
    print(f"; the first call, which reads the notes and loads the model, {first:.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--notes", type=int, default=2000)
    rng = random.Random(1)
    notes = generate(parser.parse_args().notes, rng)
    with tempfile.TemporaryDirectory() as home:
        product = Product(home)
        product.env["HELIX_BG_CACHE"] = os.environ.get("HELIX_BG_CACHE", product.env["HELIX_BG_CACHE"])
        (product.home / "code/kiln/src/queue").mkdir(parents=True)
        (product.home / "code/kiln/.git").mkdir()
        product.kb(*notes)
        product.configure('[findings]\ndisabled = ["contradiction", "duplicate", "pattern", "cross-project"]')
        product.scan()
        time_hooks(product, notes)
        asyncio.run(time_recall(product, rng))


if __name__ == "__main__":
    main()
