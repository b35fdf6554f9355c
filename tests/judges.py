"""A made-up model for the tests of the transports. It looks up the exam's answers.

Run as a program, it stands in for `claude -p`.
"""

import functools
import json
import os
import subprocess
import sys
import time
import tomllib
from pathlib import Path

EXAM = Path(__file__).resolve().parent.parent / "src-tauri/crates/engine/src/exam"
OLDER = "Search matches a stop when its name contains the query as a substring, so 'ton' finds Brighton."
NEWER = "Search was rebuilt: the query must share a whole word with the stop's name, and 'ton' finds nothing."


@functools.cache
def labels():
    """Each question's answer, by its texts."""
    known = {(OLDER, NEWER): {"relation": "overrules"}}
    for subject in tomllib.loads((EXAM / "pairs.toml").read_text())["subject"]:
        for *pair, relation in subject["pairs"]:
            known[tuple(subject["note"][n - 1]["text"] for n in pair)] = {"relation": relation}
    for question in tomllib.loads((EXAM / "others.toml").read_text())["question"]:
        words = question["subject"][0].split() if "without" in question else []
        text = " ".join(word for word in words if question["without"] not in word).replace("`", "")
        answer = {"relation": question["relation"], "turns": ["t1", "t3"], "text": text}
        known[tuple(question["texts"])] = answer
    return known


def texts(prompt):
    """Those of one question's notes or turns."""
    material = prompt[prompt.rindex("Question ") :].splitlines()
    objects = [json.loads(line) for line in material if line.startswith("{")]
    return tuple(line["text"] for line in objects if "text" in line)


def is_exam(prompt):
    return texts(prompt) in labels() and texts(prompt) != (OLDER, NEWER)


def answer(prompt):
    return {"sure": True} | labels().get(texts(prompt), {"relation": "distinct"})


def main():
    home, prompt = Path(os.environ["HOME"]), sys.stdin.read()
    with (home / "calls").open("a") as calls:
        print(json.dumps({"args": sys.argv[1:], "input": prompt, "folder": os.listdir()}), file=calls)
    if (home / "hang").exists():
        child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
        (home / "hanging").write_text(f"{os.getpid()} {child.pid}")
        time.sleep(600)
    if (home / "logged-out").exists():
        print(json.dumps({"type": "result", "is_error": True, "result": "Not logged in"}))
        sys.exit(1)
    result = f"Here is my answer:\n```json\n{json.dumps(answer(prompt))}\n```"
    usage = {"input_tokens": 90, "output_tokens": 10}
    print(json.dumps({"is_error": False, "result": result, "usage": usage, "total_cost_usd": 0.01}))


if __name__ == "__main__":
    main()
