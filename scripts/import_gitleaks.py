#!/usr/bin/env python3
"""Writes the table of token shapes from gitleaks' rules.

usage: import_gitleaks.py CHECKOUT
"""

from __future__ import annotations

import re
import subprocess
import sys
import tomllib
from pathlib import Path

FOLDER = Path(__file__).resolve().parent.parent / "src-tauri/crates/core/src/secrets"
# These need the words around a token, match ordinary text, or are public. named.rs and tokens.rs cover most.
LEFT_OUT = re.compile(
    "airtable|authress|curl|facebook-access|flutterwave-public|jwt|microsoft-teams|private-key|sidekiq"
    "|slack-webhook|sourcegraph|square|stripe|vault-service|.*bedrock-api-key-short"
)
# How gitleaks marks a token's ends. tokens.rs has its own test, which knows Markdown and escapes.
ENDS = [
    r"""(?:[\x60'"\s;]|\\[nr]|$|\b)""",
    r"""(?:[\x60'"\s;]|\\[nr]|$)""",
    r"""(?:^|[\\'"\x60\s>=:(,)])""",
    r"""(?:$|[\\'"\x60\s<),])""",
    r"(?:[^a-zA-Z0-9+/]|\z)",
    r"(?:[^\w-]|\z)",
    r"\b",
]
# How a rule starts that looks for a name beside the value.
BY_NAME = r"(?:[ \t\w.-]{0,20})"


def main(checkout: Path) -> None:
    commit = subprocess.check_output(["git", "-C", checkout, "rev-parse", "--short", "HEAD"], text=True)
    rows = [
        f"# From https://github.com/gitleaks/gitleaks at {commit.strip()}, under LICENSE-gitleaks.",
        "# Written by scripts/import_gitleaks.py. Columns: kind, cues in lower case, pattern.",
    ]
    for rule in tomllib.loads((checkout / "config/gitleaks.toml").read_text())["rules"]:
        if "path" in rule or BY_NAME in rule["regex"] or LEFT_OUT.match(rule["id"]):
            continue
        pattern, maker = rule["regex"], rule["id"].split("-")[0].capitalize()
        for end in ENDS:
            pattern = pattern.replace(end, "")
        kind = f"{'an' if maker[0] in 'AEIOU' else 'a'} {maker} credential"
        rows.append("\t".join([kind, " ".join(rule["keywords"]), pattern]))
    (FOLDER / "gitleaks.tsv").write_text("\n".join(rows) + "\n")
    (FOLDER / "LICENSE-gitleaks").write_text((checkout / "LICENSE").read_text())


if __name__ == "__main__":
    main(Path(sys.argv[1]))
