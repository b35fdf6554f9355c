"""The default action changes the faulty words of a Markdown file, and no others."""

import os

from world import commit

MARCH = 1772359200


def found(bg, kind, *args):
    findings = bg.json("scan", "--no-llm", "--kind", kind, *args)["findings"]
    return [finding for finding in findings if finding["kind"] == kind]


def test_mending_one_line_hides_no_other(bg):
    repo, notes = bg.home / "till", bg.home / "notes"
    commit(repo, "2026-02-01T12:00", {"a.py": "def add_vat(): pass\n", "b.py": "def pay_cash(): pass\n"})
    commit(repo, "2026-03-10T12:00", {"a.py": None, "c.py": "def main(): pass\n"})
    commit(repo, "2026-03-11T12:00", {"b.py": None})
    notes.mkdir()
    style = notes / "style.md"
    style.write_text(
        "# Style\n\n1. Call `add_vat` first.\n2. Use tabs.\n3. Call `pay_cash` last.\n4. Be brief.\n"
    )
    os.utime(style, (MARCH, MARCH))
    for waiting in (2, 1):
        findings = found(bg, "decay", "--notes", notes, "--repo", repo)
        assert len(findings) == waiting
        bg.run("approve", findings[0]["id"])
    assert style.read_text() == "# Style\n\n1. Use tabs.\n2. Be brief.\n"
