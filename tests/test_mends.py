"""The default action changes the faulty words of a Markdown file, and no others."""

import hashlib
import os

import pytest
from world import commit

MARCH = 1772359200
STEPS = (
    "## Release\n\n1. Pull.\n2. Call `add_vat` first.\n3. Push.\n   - Tags too.\n\n"
    "## Style\n\n- Use tabs.\n- Call `pay_cash` last.\n- Be brief.\n"
)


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


def raised_in(bg, text):
    repo, style = bg.home / "till", bg.home / "notes/style.md"
    commit(repo, "2026-02-01T12:00", {"a.py": "def add_vat(): pass\n", "b.py": "def pay_cash(): pass\n"})
    commit(repo, "2026-03-10T12:00", {"a.py": None, "c.py": "def main(): pass\n"})
    commit(repo, "2026-03-11T12:00", {"b.py": None})
    style.parent.mkdir()
    style.write_text(text)
    os.utime(style, (MARCH, MARCH))
    return style, [finding["id"] for finding in found(bg, "decay", "--notes", style.parent, "--repo", repo)]


def two_mends(bg):
    style, ids = raised_in(bg, STEPS)
    bg.run("approve", *ids)
    assert "`" not in style.read_text() and "2. Push." in style.read_text()
    return style, ids


def test_a_renumbered_list_comes_back_beside_an_edit(bg):
    style, ids = two_mends(bg)
    style.write_text(style.read_text() + "- Be kind.\n")
    for finding in ids:
        bg.run("undo", finding)
    assert style.read_text() == STEPS + "- Be kind.\n"


def test_mends_that_were_discarded_together_are_undone_with_no_write(bg):
    style, ids = two_mends(bg)
    style.write_text(STEPS)
    for finding in reversed(ids):
        bg.run("undo", finding)
    assert style.read_text() == STEPS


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


def test_a_finding_about_a_retired_note_leaves_the_inbox_and_returns_with_the_undo(bg):
    repo, notes = bg.home / "till", bg.home / "notes"
    commit(repo, "2026-02-01T12:00", {"a.py": "def add_vat(): pass\n"})
    commit(repo, "2026-03-10T12:00", {"a.py": None, "c.py": "def main(): pass\n"})
    notes.mkdir()
    for name in ("prices.md", "totals.md"):
        (notes / name).write_text("Every price on a receipt must go through `add_vat` before it is shown.\n")
        os.utime(notes / name, (MARCH, MARCH))
    raised = bg.json("scan", "--no-llm", "--notes", notes, "--repo", repo)["findings"]
    ids = {finding["kind"]: finding["id"] for finding in raised}

    def waiting():
        return {finding["kind"]: finding["id"] for finding in bg.json("list")["findings"]}

    bg.run("approve", ids["duplicate"])
    assert waiting() == {}
    bg.run("undo", ids["duplicate"])
    assert waiting() == ids
    bg.run("approve", ids["duplicate"])
    (decay,) = found(bg, "decay", "--notes", notes, "--repo", repo)
    assert len(decay["notes"]) == 1
    bg.run("approve", decay["id"])


def test_files_with_the_same_dead_link_are_one_finding(bg):
    memory = bg.home / "notes"
    memory.mkdir()
    texts = {
        "kiln.md": "# Kiln\n\nFire slowly.\n\n- [Cones](cones.md)\n- [Clay](clay.md)\n",
        "clay.md": "# Clay\n\nWedge it twice.\n\n- [Cones](cones.md)\n- [Kiln](kiln.md)\n",
        "shop.md": "# Shop\n\nIt opens at seven.\n\n- [Till](till.md)\n- [Kiln](kiln.md)\n",
    }
    for name, text in texts.items():
        (memory / name).write_text(text)
    ids = {finding["title"]: finding["id"] for finding in found(bg, "quality", "--notes", memory)}
    both = "2 files link to cones.md, which is not there"
    assert ids.keys() == {both, "shop.md links to till.md, which is not there"}
    bg.run("approve", ids[both])
    for name, text in texts.items():
        assert (memory / name).read_text() == text.replace("- [Cones](cones.md)\n", "")


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("first", ["", "Pull.\n"])
def test_two_steps_of_one_list_go_in_either_order(bg, first, order):
    def numbered(steps):
        return "# Release\n\n" + "".join(f"{n}. {step}\n" for n, step in enumerate(steps.splitlines(), 1))

    steps = numbered(first + "Call `add_vat`.\nTest it.\nCall `pay_cash`.\nPush.")
    style, ids = raised_in(bg, steps)
    bg.run("approve", *ids[::order])
    assert style.read_text() == numbered(first + "Test it.\nPush.")
    for finding in ids[::-order]:
        bg.run("undo", finding)
    assert style.read_text() == steps


@pytest.mark.parametrize(
    ("line", "action"), [("Dates go through Luxon.", "Remove"), ("Dates: Luxon + Temporal", "Rewrite")]
)
def test_a_dropped_dependency_takes_no_other_name_with_it(bg, line, action):
    repo, manifest = bg.home / "till", '{"dependencies": {%s}}'
    rules = {"AGENTS.md": f"# Rules\n\n- {line}\n- Be brief.\n"}
    commit(repo, "2026-02-01T12:00", {"package.json": manifest % '"luxon": "3.0.0"', **rules})
    commit(repo, "2026-03-10T12:00", {"package.json": manifest % ""})
    (finding,) = found(bg, "decay", "--notes", repo)
    assert finding["actions"][0]["label"].startswith(action)
