"""Repeats one round of the field trial, and scores it against labels.tsv and colleague.tsv.

It clones the round's repositories into a scratch home, scans with no configuration, and approves and undoes
the first action of each of the first 100 findings. WORK/review.md then holds each of them with its diff, and
what the agent is told. A finding or a diff that has no label is counted apart: read it there, and add its
line to labels.tsv.

All is model-labelled. `worth` is yes, no or false, and `commit` is yes, no or loses (something true).
colleague.tsv holds what a reader of a few projects remarked before any scan, and the findings that say it.

With --answers, a judge's answers are given before the findings are read. The questions still open are left
in WORK/questions.jsonl.
"""

import argparse
import csv
import hashlib
import json
import shutil
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from home import Home, Json, git

HERE = Path(__file__).parent
MOST_READ = 100
# As the inbox has them.
FIRST_PAGE, MOST_OF_A_KIND, WORTH_PROMOTING = 10, 3, 0.7


@dataclass
class Read:
    """A finding, with what its first action does. Neither name holds any text of a note."""

    finding: Json
    name: str
    diff: str
    mend: str


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("round")
    parser.add_argument("work", type=Path, help="a scratch folder, which keeps the clones between runs")
    parser.add_argument("--clones", default="https://github.com", help="or a folder that holds OWNER/NAME")
    parser.add_argument("--answers", type=Path, help="a judge's answers, one JSON object a line")
    args = parser.parse_args()

    home = Home(args.work / "home")
    listed = [row for row in table("repositories.tsv") if row["round"] == args.round]
    if not listed:
        parser.error(f"repositories.tsv has no round {args.round}")
    folders = [home.check_out(f"{args.clones}/{row['repository']}", row["commit"]) for row in listed]
    shutil.rmtree(home.state, ignore_errors=True)
    scan = home.ask("scan", "--no-llm")
    while args.answers and answer(home, args.answers):
        scan = home.ask("scan", "--no-llm")
    asked = ({"id": it["id"], "task": it["task"], "prompt": it["prompt"]} for it in questions(home))
    (args.work / "questions.jsonl").write_text("".join(json.dumps(it) + "\n" for it in asked))

    briefs = "".join(f"\n## The agent's brief in {it.name}\n\n{home.brief(it)}\n" for it in folders)
    paths = [Path(note["path"]) for note in home.ask("notes")["notes"]]
    findings = as_in_the_inbox(scan["findings"])
    read = [try_out(home, finding) for finding in findings[:MOST_READ]]
    (args.work / "review.md").write_text("".join(page(home, it) for it in read) + briefs)

    found = sum(any(path.is_relative_to(folder) for path in paths) for folder in folders)
    print(f"Projects read: {found} of {len(folders)}, with {len(paths)} notes and {len(findings)} findings")
    score(read)
    remarks = [row for row in table("colleague.tsv") if row["round"] == args.round]
    score_remarks(remarks, {name(home, finding) for finding in findings})


def table(file: str) -> list[dict[str, str]]:
    with open(HERE / file, newline="") as rows:
        return list(csv.DictReader(rows, delimiter="\t", quoting=csv.QUOTE_NONE))


def questions(home: Home) -> list[Json]:
    return list(home.ask("questions", "--limit", "100000")["questions"])


def answer(home: Home, file: Path) -> bool:
    """Gives the answers to the open questions, and tells whether any was taken."""
    waiting = {question["id"] for question in questions(home)}
    lines = [line for line in file.read_text().splitlines() if line and json.loads(line)["id"] in waiting]
    print(home.attempt("answer", stdin="\n".join(lines)).stderr if lines else "", end="")
    return len(questions(home)) < len(waiting)


def as_in_the_inbox(best_first: list[Json]) -> list[Json]:
    first: list[Json] = []
    for finding in best_first:
        has_room = sum(other["kind"] == finding["kind"] for other in first) < MOST_OF_A_KIND
        if has_room and len(first) < FIRST_PAGE and finding["confidence"] >= WORTH_PROMOTING:
            first.append(finding)
    return first + [finding for finding in best_first if finding not in first]


def sort_of(finding: Json) -> str:
    detail = finding["detail"]
    judged = "judged" if "judged" in detail else None
    parts = [finding["kind"], detail.get("reason") or detail.get("likeness"), judged]
    return "/".join(filter(None, parts))


def places(home: Home, finding: Json) -> list[str]:
    lines = finding["detail"].get("lines", []) if finding["kind"] == "decay" else []

    def place(note: Json) -> list[str]:
        own = [it["line"] for it in lines if it["note"] == note["id"]]
        file = Path(note["path"]).relative_to(home.code)
        return [f"{file}:{line}" for line in own or [note["line"]]]

    return sorted({it for note in finding["notes"] for it in place(note)})


def name(home: Home, finding: Json) -> str:
    cited = places(home, finding) or [finding["title"]]
    reason = finding["detail"].get("reason", "")
    return f"{finding['kind']}-{digest(' '.join([reason, *cited]))}"


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:6]


def try_out(home: Home, finding: Json) -> Read:
    """An action that only records the finding, or that waits for the user's own words, is no mend."""
    done = home.attempt("approve", finding["id"])
    said = (done.stdout + done.stderr).replace(str(home.folder), "~")
    repositories = {
        home.code / Path(note["path"]).relative_to(home.code).parts[0] for note in finding["notes"]
    }
    diff = "".join(git(it, "diff", "--unified=1") for it in sorted(repositories))
    # Git shows no new file, and none outside a repository.
    diff = said if "Add to" in said or not diff else diff
    if done.returncode == 0:
        home.ask("undo", finding["id"])
    if any(git(it, "status", "--porcelain") for it in repositories):
        raise SystemExit(f"Undoing “{finding['title']}” left a change behind")
    changed = "".join(line for line in said.splitlines() if line.startswith(("  +", "  -")))
    is_mend = done.returncode == 0 and not finding["actions"][0]["label"].startswith("Record")
    return Read(finding, name(home, finding), diff, digest(changed) if is_mend else "")


def page(home: Home, read: Read) -> str:
    finding = read.finding
    lines = [f"## {read.name} {read.mend} {sort_of(finding)} {finding['confidence']}: {finding['title']}"]
    lines += [finding["summary"], " ".join(places(home, finding))]
    if finding["kind"] != "decay":
        lines += [f"> {' '.join(note['text'].split())}" for note in finding["notes"]]
    lines += [" | ".join(action["label"] for action in finding["actions"]), f"````diff\n{read.diff}````"]
    return "\n\n".join(lines) + "\n\n"


def score(read: list[Read]) -> None:
    labels = table("labels.tsv")
    worth = {row["finding"]: row["worth"] for row in labels}
    mends = {(row["finding"], row["mend"]): row["commit"] for row in labels}

    def show(what: str, verdicts: list[str | None]) -> None:
        counts = Counter(verdicts)
        others = [f", {counts['loses']} lose something true"] if counts["loses"] else []
        others += [f", {counts[None]} with no label"] if counts[None] else []
        print(f"{what}: {counts['yes']} of {len(verdicts)}{''.join(others)}")

    show("Worth acting on, of the first ten", [worth.get(it.name) for it in read[:FIRST_PAGE]])
    show("Worth acting on, of all that were read", [worth.get(it.name) for it in read])
    for sort in sorted({sort_of(it.finding) for it in read}):
        show(f"  {sort}", [worth.get(it.name) for it in read if sort_of(it.finding) == sort])
    true = [it for it in read if worth.get(it.name) == "yes"]
    show("Their mends, fit to commit", [mends.get((it.name, it.mend)) for it in true if it.mend])
    false = [it for it in read if reaches_the_agent(it.finding) and worth.get(it.name) == "false"]
    print(f"False warnings for the agent: {len(false)}")
    print(f"With no mend of their own: {sum(not it.mend for it in true)}")


def reaches_the_agent(finding: Json) -> bool:
    """The agent hears of decay before anyone has approved it, unless the name only never existed."""
    references = finding["detail"]["references"] if finding["kind"] == "decay" else []
    return any(it["change"] != "missing" or it.get("now") for it in references)


def score_remarks(remarks: list[dict[str, str]], raised: set[str]) -> None:
    for evidence in ["repository", "reading"]:
        own = [row["findings"].split() for row in remarks if row["evidence"] == evidence]
        found = sum(not raised.isdisjoint(findings) for findings in own)
        print(f"The colleague's remarks that rest on {evidence}: {found} of {len(own)} found")


if __name__ == "__main__":
    main()
