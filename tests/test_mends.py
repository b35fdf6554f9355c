"""The default action changes the faulty words of a Markdown file, and no others."""

import hashlib
import os

from world import commit

MARCH = 1772359200


def made_up(seed):
    return "gh" + "p_" + hashlib.sha256(seed.encode()).hexdigest()[:36]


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


def test_a_secret_is_redacted_wherever_it_is_in_a_file(bg):
    text = "---\nname: deploy {}\n---\n<!-- {} -->\n\n## Use {}\n\n- Publish with {} set.\n"
    tokens = [made_up(seed) for seed in "abcd"]
    (notes := bg.home / "notes").mkdir()
    (notes / "CLAUDE.md").write_text(text.format(*tokens))
    findings = found(bg, "quality", "--notes", notes)
    shown = str(findings) + bg.run("notes", "--cached", "--json", "--notes", notes)
    for finding in findings:
        shown += bg.run("show", finding["id"]) + bg.run("approve", finding["id"])
    assert [token for token in tokens if token[4:20] in shown] == []
    assert (notes / "CLAUDE.md").read_text() == text.format(*["[redacted]"] * 4)
