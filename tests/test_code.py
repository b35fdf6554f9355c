"""`helix-bg check` as a script and as a git hook, and decay from scan to undo."""

import json
import subprocess

import pytest
from world import BINARY, Log, Note, commit, git

BODY = "(total):\n    return total + total * lookup(home, today) / 100\n"
RULES = "# Rules\n\nCall `add_vat` last.\n"


@pytest.fixture
def till(bg):
    repo = bg.home / "code" / "till"
    commit(repo, "2026-01-05T12:00", {"AGENTS.md": RULES, "tax.py": "def add_vat" + BODY})
    return repo


def rename(till):
    return commit(till, "2026-03-01T12:00", {"tax.py": "def with_tax" + BODY})


def failing(bg, *args, **options):
    result = bg.attempt("check", *args, **options)
    assert result.returncode == 1, result
    return result.stdout


def test_check_prints_text_json_and_sarif_and_stores_nothing(bg, till):
    bg.env["HELIX_BG_MODELS"] = str(bg.home / "models")
    bg.run("check", till)
    change = rename(till)
    text = failing(bg, cwd=till)
    assert text == f"AGENTS.md:3: `add_vat` is now with_tax (commit {change[:7]})\n"
    (finding,) = json.loads(failing(bg, till, "--json"))["findings"]
    assert (finding["path"], finding["line"], finding["commit"]) == ("AGENTS.md", 3, change)
    (run,) = json.loads(failing(bg, till, "--sarif"))["runs"]
    assert [result["ruleId"] for result in run["results"]] == ["renamed"]
    assert [path.name for path in bg.home.iterdir()] == ["code"]


def test_a_rule_can_be_skipped_and_a_line_exempted_but_not_marked(bg, till):
    rename(till)
    bg.run("check", till, "--skip", "version,renamed")
    assert bg.attempt("check", till, "--skip", "typo").returncode == 2
    for text, status in [
        (RULES.replace("Call", "Outdated: `add_vat` was removed.\nCall"), 1),
        (RULES.replace("last.", "last. <!-- helix-bg: ignore -->"), 0),
        (RULES.replace("Call", "<!-- helix-bg: ignore -->\nCall"), 0),
    ]:
        (till / "AGENTS.md").write_text(text)
        assert bg.attempt("check", till).returncode == status, text


def test_sarif_has_what_code_scanning_requires(bg, till):
    rename(till)
    (run,) = json.loads(failing(bg, till, "--sarif"))["runs"]
    assert all(
        rule["fullDescription"]["text"] and rule["help"]["text"] for rule in run["tool"]["driver"]["rules"]
    )
    assert run["originalUriBaseIds"]["%SRCROOT%"]["uri"] == till.resolve().as_uri() + "/"
    (result,) = run["results"]
    region = result["locations"][0]["physicalLocation"]["region"]
    assert region == {"startLine": 3, "startColumn": 7, "endLine": 3, "endColumn": 14}
    (till / "AGENTS.md").write_text("Be brief.\n\n" + RULES)
    (moved,) = json.loads(failing(bg, till, "--sarif"))["runs"][0]["results"]
    assert moved["partialFingerprints"] == result["partialFingerprints"]


def test_git_keeps_the_settings_in_the_environment(bg, till):
    (bg.home / "broken").write_text("[unclosed\n")
    bg.env["GIT_CONFIG_GLOBAL"] = str(bg.home / "broken")
    assert "bad config line" in bg.refused("check", till)


def test_check_stops_a_commit_of_all_changes(till):
    hook = till / ".git/hooks/pre-commit"
    hook.parent.mkdir(exist_ok=True)
    hook.write_text(f"#!/bin/sh\nexec '{BINARY}' check\n")
    hook.chmod(0o755)
    (till / "tax.py").write_text("def with_tax" + BODY)
    with pytest.raises(subprocess.CalledProcessError):
        git(till, "commit", "-qam", "Rename")
    (till / "AGENTS.md").write_text(RULES.replace("add_vat", "with_tax"))
    git(till, "commit", "-qam", "Rename")


def test_check_ignores_git_variables_that_point_elsewhere(bg, till):
    rename(till)
    other = bg.home / "other"
    commit(other, "2026-01-05T12:00", {"a.txt": "a"})
    bg.env |= {"GIT_DIR": str(other / ".git"), "GIT_INDEX_FILE": str(other / ".git/index")}
    assert "is now with_tax (commit" in failing(bg, till)


def test_a_shallow_clone_fails_only_a_strict_check(bg, till):
    rename(till)
    git(bg.home, "clone", "-q", "--depth=1", till.as_uri(), "shallow")
    assert "shallow clone" in bg.refused("check", "shallow", "--strict")
    bg.run("check", "shallow")


def test_a_rename_is_found_unaided_mended_and_undone(bg, till):
    rename(till)
    log = Log(bg.home / "kb", [Note("till/tax", "[source: tax.py:1]\nCall add_vat last.")])

    def texts():
        return [note["text"] for note in bg.json("notes", "--kb", log.folder)["notes"]]

    (finding,) = bg.json("scan", "--kb", log.folder, "--kind", "decay")["findings"]
    bg.run("approve", finding["id"])
    assert texts() == ["Call with_tax last."]
    assert bg.json("scan", "--kb", log.folder, "--kind", "decay")["findings"] == []
    bg.run("undo", finding["id"])
    assert texts() == ["Call add_vat last."]


def test_a_mended_note_decays_again(bg, till):
    rename(till)
    log = bg.kb(Note("till/tax", "[source: tax.py:1]\nCall add_vat last."))
    bg.run("approve", bg.find("decay")[0]["id"])
    commit(till, "2026-04-01T12:00", {"tax.py": "def gross_price" + BODY})
    (finding,) = bg.find("decay")
    bg.run("approve", finding["id"])
    assert "Call gross_price last." in log.live()[0].body


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_check_dates_the_lines_of_a_file_that_is_not_utf8(bg, encoding):
    (repo := bg.home / "shop").mkdir()
    (repo / "AGENTS.md").write_text("# Rules\n\nIn the café, call `add_vat` last.\n", encoding=encoding)
    commit(repo, "2026-02-01T12:00", {"tax.py": "def add_vat" + BODY})
    commit(repo, "2026-03-01T12:00", {"tax.py": "def with_tax" + BODY})
    (finding,) = json.loads(bg.attempt("check", repo, "--json").stdout)["findings"]
    assert (finding["path"], finding["line"], finding["name"]) == ("AGENTS.md", 3, "add_vat")


def test_doctor_names_a_repository_that_git_cannot_read(bg):
    commit(repo := bg.home / "code/shop", "2026-02-01T12:00", {"AGENTS.md": RULES})
    (repo / ".git/config").write_text("[core\n")
    said = bg.attempt("doctor")
    assert said.returncode == 1 and f"{repo}: git rev-parse: " in said.stdout
