"""Every action of every detector, on the demo: an approval is not offered again, and its undo is exact."""

import shutil

import pytest
from world import Log, Product

KINDS = (
    "decay drift theme cross-project contradiction duplicate overlap link gap pattern quality digest".split()
)


@pytest.fixture(scope="module")
def demo(tmp_path_factory, models):
    bg = Product(tmp_path_factory.mktemp("demo"))
    bg.run("demo", "--keep", bg.home / "demo", "--json")
    bg.env["HELIX_BG_HOME"] = str(bg.home / "demo/state")
    shutil.copytree(bg.home / "demo", bg.home / "saved")
    return bg


def claim(finding):
    return finding["kind"], sorted(note["id"] for note in finding["notes"]) or finding["title"]


@pytest.mark.parametrize("kind", KINDS)
def test_every_action(demo, kind):
    log = Log.existing(demo.home / "demo/.helix-kb")
    findings = [finding for finding in demo.json("list")["findings"] if finding["kind"] == kind]
    assert findings, f"the demo has no {kind}"
    for finding in findings:
        for number, action in enumerate(finding["actions"], 1):
            where, before = (finding["title"], action["label"]), log.meaning()
            edit = ["--edit", "It works another way now."] if action["label"].startswith("Rewrite") else []
            if edit:
                assert "until you edit" in demo.refused("approve", finding["id"], "--action", number)
            demo.run("approve", finding["id"], "--action", number, *edit)
            assert log.meaning() != before, where
            if number == len(finding["actions"]):
                assert any("[source: system2]" in note.body for note in log.live()[-50:]), where
            assert claim(finding) not in map(claim, demo.find(kind)), where
            log.compact()
            demo.run("undo", finding["id"])
            assert log.meaning() == before, where
            for part in (".helix-kb", "state"):
                shutil.rmtree(demo.home / "demo" / part)
                shutil.copytree(demo.home / "saved" / part, demo.home / "demo" / part)
