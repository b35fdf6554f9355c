"""Runs helix-bg beside its peer on the same notes, and measures how a scan scales. Start it with ./run."""

import argparse
import collections
import itertools
import json
import os
import platform
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import notes
import sync
import transcripts
from measure import Cost, Result, Run
from notes import Note

HERE = Path(__file__).resolve().parent
PEER_MODEL = HERE.parents[1] / "target/bench/peer-model"
PARTS = ("peer", "repeat", "first-findings", "tenfold", "projects", "transcripts", "about", "sync")

# MiniLM's multiply-adds: on bytes for each token, and on floats for each pair of tokens in a passage.
PER_TOKEN = 6 * (4 * 384 * 384 + 2 * 384 * 1536)
PER_PAIR = 6 * 2 * 384


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="tests/bench/run", description="Benchmark helix-bg beside its peer."
    )
    parser.add_argument(
        "--notes", type=Path, help="JSON lines with topic, body and ts (default: made-up notes)"
    )
    parser.add_argument("--size", type=int, default=1178, help="how many notes (default: %(default)s)")
    parser.add_argument("--only", nargs="*", choices=PARTS, default=PARTS, help="the parts to run")
    parser.add_argument(
        "--huge",
        type=int,
        nargs="?",
        const=100_000,
        metavar="N",
        help="also interrupt and resume 100,000 notes",
    )
    args = parser.parse_args()
    if args.size < 2 or (args.notes and not args.notes.is_file()):
        parser.error("--size is at least 2, and --notes names a file")
    tokenizer = Path(os.environ["HELIX_BG_MODELS"], "all-MiniLM-L6-v2/tokenizer.json")
    sample = notes.read(args.notes)[: args.size] if args.notes else notes.made_up(args.size, tokenizer)

    def first(count: int) -> Iterable[Note]:
        return itertools.islice(notes.multiplied(sample), count)

    say(f"{args.size:,} notes ({args.notes or 'made up'}), {processor()}, {os.cpu_count()} cores")
    with tempfile.TemporaryDirectory() as scratch:
        product = Product(Path(scratch, "base"), first(args.size))
        base = product.scan()
        say("\nScans, with no generative model. Memory is that of the largest process.")
        show_scan("first scan", base)
        if "repeat" in args.only:
            repeat(product, base, list(first(args.size + 3))[args.size :])
        if "first-findings" in args.only:
            first_findings(Product(Path(scratch, "early"), first(args.size)))
        if "tenfold" in args.only:
            *most, last = first(args.size * 10 + 1)
            tenfold(Product(Path(scratch, "tenfold"), most), base, last)
        if "projects" in args.only:
            projects(Path(scratch, "projects"), sample)
        if args.huge:
            huge(Product(Path(scratch, "huge"), first(args.huge)), base.cost.wall * args.huge / args.size)
        if "transcripts" in args.only:
            conversations(Product(Path(scratch, "talk"), []))
        if "about" in args.only:
            about(Path(scratch, "about"), list(first(10_000)))
        if "sync" in args.only:
            syncing(Path(scratch, "sync"), list(first(10_000)))
        if "peer" in args.only:
            beside_peer(Product(Path(scratch, "peer"), first(args.size)), base)


class Scan(NamedTuple):
    cost: Cost
    stats: dict[str, Any]
    loaded_a_model: bool

    @classmethod
    def of(cls, result: Result) -> "Scan":
        report = json.loads(result.output)
        if faults := [problem for problem in report["problems"] if problem["kind"] != "notice"]:
            sys.exit(f"the scan was not a whole one: {faults}")
        return cls(result.cost, report["stats"], "loading " in result.messages)

    @property
    def cpu_less_judging(self) -> float:
        return self.cost.cpu - float(self.stats["judging_cpu_seconds"])


class Product:
    """helix-bg with a knowledge base, and an empty state and cache."""

    def __init__(self, home: Path, content: Iterable[Note]) -> None:
        self.home, self.kb = home, home / "kb"
        notes.store(self.kb, content)
        moved = {"HOME": home, "HELIX_BG_HOME": home / "state", "HELIX_BG_CACHE": home / "cache"}
        self.env = os.environ | {name: str(path) for name, path in moved.items()} | {"HELIX_BG_LOG": "info"}

    def start(self, *args: object) -> Run:
        return Run([os.environ["HELIX_BG"], *args], self.env)

    def start_scan(self) -> Run:
        return self.start("scan", "--no-llm", "--json", "--kb", self.kb)

    def scan(self) -> Scan:
        return Scan.of(self.start_scan().result())

    def inbox(self) -> Result:
        return self.start("list", "--json").result()


def repeat(product: Product, base: Scan, new: list[Note]) -> None:
    idle = product.scan()
    show_scan("nothing new", idle)
    scans = []
    for note in new:
        notes.store(product.kb, [note._replace(topic=note.topic.removeprefix("t1-"))])
        scans.append(product.scan())
    scan = sorted(scans, key=lambda scan: scan.cpu_less_judging)[len(scans) // 2]
    show_scan(f"one new note (median of {len(scans)})", scan)
    share = scan.cpu_less_judging / base.cpu_less_judging
    verdict(share <= 0.05, f"one new note costs {share:.1%} of the first scan's CPU time (at most 5%)")
    verdict(base.loaded_a_model and not idle.loaded_a_model, "with nothing new, no model is loaded")


def first_findings(product: Product) -> None:
    started, run = time.monotonic(), product.start_scan()
    while run.running() and not json.loads(product.inbox().output)["findings"]:
        time.sleep(0.1)
    seconds, early = time.monotonic() - started, run.running()
    run.interrupt()
    if early:
        verdict(seconds <= 5, f"first findings after {seconds:.1f} s, while the scan goes on (within 5 s)")
    else:
        verdict(False, f"no finding appeared before the scan ended, after {seconds:.1f} s")


def tenfold(product: Product, base: Scan, new: Note) -> None:
    scan = product.scan()
    show_scan("ten times the notes", scan)
    show_scan("  and again, nothing new", product.scan())
    notes.store(product.kb, [new])
    again = product.scan()
    show_scan("  and after one more note", again)
    share = again.cost.cpu / scan.cost.cpu
    verdict(share <= 0.01, f"one more note costs {share:.1%} of that first scan's CPU time (at most 1%)")
    growth = scan.cpu_less_judging / base.cpu_less_judging
    verdict(growth <= 12, f"ten times the notes cost {growth:.1f} times the CPU time (at most 12)")
    verdict(scan.cost.megabytes <= 700, f"and {scan.cost.megabytes:.0f} MB (at most 700)")


def projects(scratch: Path, sample: list[Note]) -> None:
    """Each project is a repository with an instruction file, found unasked. Only what needs no model runs."""

    def cost(count: int) -> Cost:
        product = Product(scratch / str(count), [])
        for number, note in zip(range(count), itertools.cycle(sample)):
            (repository := product.home / f"code/project{number}").mkdir(parents=True)
            (repository / "CLAUDE.md").write_text(f"{note.body}\n\nStart at `src/part{number}.rs`.\n")
            git = [
                "git",
                "-C",
                str(repository),
                "-c",
                "user.name=Test",
                "-c",
                "user.email=test@example.invalid",
            ]
            for command in ("init -q", "add -A", f"commit -qm {number}"):
                subprocess.run([*git, *command.split()], env=product.env, check=True)
        spent = product.start("scan", "--no-llm", "--kind=decay", "--kind=quality").result().cost
        show_cost(f"{count} projects", spent)
        return spent

    few, many = cost(50), cost(500)
    verdict(
        many.cpu <= 12 * few.cpu, f"ten times the projects cost {many.cpu / few.cpu:.1f} times (at most 12)"
    )


def about(home: Path, content: list[Note]) -> None:
    """Asks for words from the commonest to the rare, each in a new process. Only what needs no model runs."""
    product = Product(home, content)
    kinds = ("--kind=decay", "--kind=quality")
    product.start("scan", "--no-llm", *kinds, "--kb", product.kb).result()
    spread = collections.Counter(word for note in content for word in set(notes.LONG_WORD.findall(note.body)))
    ranked = [word for word, _ in spread.most_common()]
    say(f"\n`about` among {len(content):,} notes, with start-up (median of 5).")
    slowest = 0.0
    for word in (ranked[0], ranked[len(ranked) // 100], ranked[len(ranked) // 2]):
        results = [product.start("about", "--json", word).result() for _ in range(5)]
        cost, answer = (
            sorted((it.cost for it in results), key=lambda it: it.wall)[2],
            json.loads(results[0].output),
        )
        show_cost(f"a name in {len(answer['notes']) + answer['untold']:,} notes", cost)
        slowest = max(slowest, cost.wall)
    verdict(slowest <= 0.1, f"the slowest takes {slowest * 1000:.0f} ms (at most 100)")
    notes.store(product.kb, content[:1])
    show_cost("after a new note, with no pass", product.start("about", ranked[0]).result().cost)


def huge(product: Product, expected_seconds: float) -> None:
    run, pause = product.start_scan(), max(expected_seconds / 8, 5)
    time.sleep(pause)
    interrupted = run.running()
    run.interrupt()
    run, waits = product.start_scan(), []
    while run.running():
        waits.append(product.inbox().cost.wall)
        time.sleep(pause / 20)
    scan = Scan.of(run.result())
    total, kept = scan.stats["notes"], scan.stats["notes"] - scan.stats["embedded"]
    show_scan(f"{total:,} notes, resumed", scan)
    verdict(
        interrupted and kept > 0, f"interrupted after {pause:.0f} s, it kept the vectors of {kept:,} notes"
    )
    verdict(scan.cost.megabytes <= 1500, f"it finished within {scan.cost.megabytes:.0f} MB (at most 1,500)")
    say(f"  meanwhile `list` took {statistics.median(waits):.2f} s (median), {max(waits):.2f} s (most)")
    show_scan("  and again, nothing new", product.scan())


def conversations(product: Product, total_bytes: int = 2 * 10**9) -> None:
    prompts = transcripts.store(product.home, total_bytes)
    (product.home / "state").mkdir(mode=0o700)
    (product.home / "state/config.toml").write_text("[conversations]\nenabled = true\n")
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME"):
        product.env.pop(name, None)
    say(f"\nReading {total_bytes / 10**9:g} GB of transcripts, before embedding.")
    first, again = (product.start("conversations", "--json").result() for _ in range(2))
    show_cost("first reading", first.cost)
    show_cost("nothing new", again.cost)
    turns = len(json.loads(first.output)["turns"])
    verdict(turns == prompts, f"it found {turns:,} of {prompts:,} prompts")
    verdict(first.cost.cpu <= 60, f"in {first.cost.cpu:.1f} CPU seconds (at most 60)")
    verdict(first.cost.megabytes <= 300, f"and {first.cost.megabytes:.0f} MB (at most 300)")


def syncing(scratch: Path, sample: list[Note]) -> None:
    say(f"\nSyncing {len(sample):,} notes, half of them files.")
    idle, written = sync.measure(scratch, sample, show_cost)
    verdict(idle.cpu < 1, f"with nothing new it costs {idle.cpu:.2f} CPU seconds (under 1)")
    verdict(not written, f"and rewrites {len(written)} files (none)")


def beside_peer(product: Product, base: Scan) -> None:
    subprocess.run([sys.executable, HERE / "peer.py", "fetch", PEER_MODEL], check=True)
    passages = product.home / "passages"

    def peer(mode: str) -> Any:
        command = [sys.executable, HERE / "peer.py", mode, PEER_MODEL, passages]
        return json.loads(Run(command, os.environ).result().output)

    def both() -> tuple[Result, Any]:
        ours = product.start("models", "embed", "--kb", product.kb).result()
        passages.write_text(ours.output)
        return ours, peer("defaults")

    # One run's ratio can be off by a tenth.
    runs = sorted(
        (both() for _ in range(3)), key=lambda run: Cost(*run[1]["embedding"]).cpu / run[0].cost.cpu
    )
    (ours, defaults), tuned = runs[1], peer("tuned")
    tokens, theirs = defaults["tokens"], Cost(*defaults["embedding"])
    say(
        f"\nEmbedding the same {len(tokens):,} passages ({sum(tokens):,} tokens), with start-up; median of 3."
    )
    show_cost("helix-bg", ours.cost)
    show_ratios("fastembed at its defaults", theirs, ours.cost)
    show_ratios("fastembed tuned", Cost(*tuned["embedding"]), ours.cost)
    say(f"  the two give vectors with a mean cosine of {defaults['cosine']:.3f}")
    rate, memory = theirs.cpu / ours.cost.cpu, ours.cost.megabytes / theirs.megabytes
    verdict(rate >= 1.8, f"{rate:.2f} times the peer's rate per CPU second (at least 1.8)")
    verdict(memory <= 0.5, f"{memory:.0%} of its memory (at most half)")

    say("\nA first scan with every detector, beside embedding and the similarity of all pairs.")
    show_cost("helix-bg", base.cost)
    show_ratios("fastembed and NumPy", Cost(*defaults["whole"]), base.cost)
    judging = base.stats["judging_cpu_seconds"]
    rest = base.cpu_less_judging - ours.cost.cpu
    say(
        f"  CPU time: {ours.cost.cpu:.1f} s on passages, {judging:.1f} s judging, about {rest:.0f} s the rest"
    )
    arithmetic_limit(tokens, ours.cost.cpu, product.home / "peak")


def arithmetic_limit(tokens: list[int], cpu: float, program: Path) -> None:
    native = "-march=native" if platform.machine() == "x86_64" else "-march=armv8.2-a+dotprod"
    if subprocess.run(["cc", "-O2", native, HERE / "peak.c", "-o", program], check=False).returncode:
        say("\nThis processor's arithmetic limit could not be measured.")
        return
    on_bytes, on_floats = map(float, subprocess.check_output([program]).split())
    least = sum(count * PER_TOKEN / on_bytes + count**2 * PER_PAIR / on_floats for count in tokens)
    say(
        f"\nA core's limit: {on_bytes / 1e9:.0f} G multiply-adds/s on bytes, {on_floats / 1e9:.0f} on floats."
    )
    say(f"  The model's products need {least:.1f} s, so embedding runs at {least / cpu:.0%} of the limit.")


def processor() -> str:
    if sys.platform == "darwin":
        return subprocess.check_output(["sysctl", "-n", "machdep.cpu.brand_string"], text=True).strip()
    names = [line for line in Path("/proc/cpuinfo").read_text().splitlines() if line.startswith("model name")]
    return names[0].split(": ")[1] if names else platform.machine()


def show_scan(name: str, scan: Scan) -> None:
    judged, seconds = scan.stats["judged"], scan.stats["judging_cpu_seconds"]
    show_cost(name, scan.cost, f"of which {seconds:.2f} s judging {judged:,} pairs")


def show_ratios(name: str, theirs: Cost, ours: Cost) -> None:
    cpu, wall, memory = (their / our for their, our in zip(theirs, ours, strict=True))
    show_cost(name, theirs, f"{cpu:.2f}x the CPU time, {wall:.2f}x the wall time, {memory:.1f}x the memory")


def show_cost(name: str, cost: Cost, remark: str = "") -> None:
    figures = f"{cost.megabytes:6.0f} MB {cost.wall:8.2f} s wall {cost.cpu:8.2f} s CPU"
    say(f"  {name:<28}{figures}   {remark}".rstrip())


def verdict(met: bool, claim: str) -> None:
    say(f"  {'met   ' if met else 'MISSED'}  {claim}")


def say(line: str) -> None:
    print(line, flush=True)


if __name__ == "__main__":
    main()
