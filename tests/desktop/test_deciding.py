"""One gesture decides one finding, and what is written is what the user chose."""

import pytest
from twins import FACTS, statuses, twins
from world import Note, commit

LESSONS = [
    Note("kiln/git", "Never force-push a shared release branch, as teammates lose commits."),
    Note(
        "loom/git", "Teammates lost commits when somebody force-pushed the shared release branch on Friday."
    ),
    Note("mill/git", "A shared release branch was force-pushed in haste, so that teammates lose commits."),
]


def untick(page, topic):
    page.click(f"Include this note from {topic}")
    page.wait_for_text(" of ", ".decision .primary")


def only(app, kind, more=""):
    """Configures one kind of finding, of those that these notes could raise."""
    others = {"digest", "pattern", "cross-project", "duplicate", "link", "gap", "theme", "overlap"} - {kind}
    app.configure(f"[findings]\ndisabled = {sorted(others)}\n{more}")


@pytest.mark.parametrize(
    ("button", "status"), [("[aria-keyshortcuts=D]", "dismissed"), (".decision .primary", "approved")]
)
def test_a_double_click_decides_one_finding(bg, app, button, status):
    bg.kb(*twins(3))
    page = app.review()
    # Both are made at once, and the second lands when the next finding is ready for it.
    page.run("window.clicks = [0, 1].map(() => new MouseEvent('click', { bubbles: true }))")
    for _ in range(2):
        page.run("document.querySelector(arguments[0]).dispatchEvent(clicks.shift())", button)
        page.wait_for_decision()
        page.wait_for_preview()
    page.press("h")
    page.wait_for_message("Snoozed")
    assert statuses(bg) == [status, "pending", "snoozed"]


def test_z_retries_a_refused_undo_and_reaches_no_earlier_decision(bg, app):
    log = bg.kb(*twins(2))
    page = app.review()
    page.press("d")
    page.wait_for_message("Dismissed")
    page.wait_for_preview()
    title = page.text(".claim h1")
    page.press("a")
    page.wait_for_message("Written")
    log.folder.rename(away := bg.home / "away")
    page.press("z")
    page.wait_for_element(".toast.failed")
    away.rename(log.folder)
    page.press("z")
    page.wait_for_message(f"Undone: {title}")
    assert statuses(bg) == ["dismissed", "pending"]


def test_an_edit_survives_moving_away_and_only_the_chosen_action_is_edited(bg, app):
    bg.kb(*twins(2))
    page = app.review()
    page.press("e")
    assert not page.texts("textarea")
    page.press(str(len(page.texts(".actions button"))), "e")
    page.wait_for_element("textarea:focus")
    page.press("Ctrl+a")
    page.type("kept")
    page.press("Esc", "j", "k", "/", "Ctrl+Enter")
    page.wait_for_text("kept", ".change[aria-busy=false] .added")
    assert statuses(bg) == ["pending", "pending"]


def test_an_unticked_note_is_left_out_of_a_digest_even_after_an_edit_and_of_its_count(bg, app):
    only(app, "digest")
    log = bg.kb(Note("ferry/old", "The harbour opened in spring.", "2026-01-01T09:00"))
    bg.scan()
    log.store(*twins(3)[::2])
    page = app.review()
    page.press("e")
    page.wait_for_element("textarea:focus")
    page.type(" Mine.")
    page.press("Esc")
    untick(page, "ferry/release")
    page.click_element(page.wait_for_element(".quote .link"))
    page.wait_for_element(".note")
    page.press("Ctrl+1")
    page.wait_for_preview()
    page.press("a")
    page.wait_for_message("Written")

    entry = log.live()[-1].body
    assert "staging database" in entry and "Mine." in entry
    assert "Release builds" not in entry and "ferry/release" not in entry and "other topics" not in entry
    page.click("History")
    page.wait_for_text("Record the digest (2 of 3 notes)", ".change")


def test_an_unticked_note_is_left_out_of_every_action_of_a_pattern(bg, app):
    only(app, "pattern")
    (bg.home / ".claude").mkdir()
    bg.kb(*LESSONS)
    page = app.review()
    assert "Never force-push" in page.text(".added")
    untick(page, "kiln/git")
    assert "force-pushed" in page.text(".added") and "Never" not in page.text(".added")
    page.press("2")
    page.wait_for_text("Learned in 2 projects", ".added")
    assert "kiln" not in page.text(".added")


def test_a_refusal_names_the_note_and_goes_when_the_note_is_left_out_or_back(bg, app):
    copies = [*twins(1), Note("ferry/database", FACTS[0], "2026-02-14T09:00")]
    log = bg.kb(*copies)
    page = app.review()
    page.click_element(page.wait_for_element(".evidence [type=checkbox]"))
    page.wait_for_text(" of ", ".decision .primary")
    before = log.path.read_bytes()
    for copy in copies:
        log.edit(copy, None)
    page.press("a")
    page.wait_for_text("the note “The staging database is rebuilt", ".refusal")
    assert "ferry/database" in page.text(".refusal") and not page.texts(".toast")

    log.path.write_bytes(before)
    page.click("Check again")
    page.until(lambda: not page.texts(".refusal"))


def test_a_read_only_source_is_not_offered_another_check(bg, app):
    bg.kb(*twins(1))
    app.configure('[sources]\nread_only = ["~/.helix-kb"]\n')
    bg.scan()
    page = app.open("Review")
    page.wait_for_text("read-only", ".refusal")
    assert not page.texts(".refusal button")


def test_approving_down_one_file_follows_its_own_writes(bg, app):
    (folder := bg.home / "notes").mkdir()
    (rules := folder / "AGENTS.md").write_text("".join(f"- {fact}\n" for fact in FACTS + FACTS[:2]))
    app.configure('[sources]\nmarkdown = ["~/notes"]\n')
    page = app.review()
    for left in (1, 0):
        page.wait_for_preview()
        page.press("a")
        page.until(lambda left=left: len(page.texts("[role=option]")) == left)
    assert sorted(rules.read_text().splitlines()) == sorted(f"- {fact}" for fact in FACTS)


def test_approving_down_copies_that_link_to_each_other_follows_its_own_writes(bg, app):
    (folder := bg.home / "notes").mkdir()
    for at, fact in enumerate(FACTS[:2]):
        for name in "ab":
            links = "".join(f"- [Other {to}]({to}{1 - at}.md)\n" for to in "ab")
            (folder / f"{name}{at}.md").write_text(f"# Harbour {at}\n\n{fact}\n\n## Related\n\n{links}")
    only(app, "duplicate", '[sources]\nmarkdown = ["~/notes"]\n')
    page = app.review()
    for left in (1, 0):
        page.wait_for_preview()
        page.press("a")
        page.until(lambda left=left: len(page.texts("[role=option]")) == left)
    assert sorted(path.stem[1] for path in folder.iterdir()) == ["0", "1"]


def test_two_notes_of_one_minute_keep_their_order_through_an_undo(bg, app):
    bg.kb(*[Note("ferry/net", f"The upload timeout is {seconds} seconds.") for seconds in (30, 90)])
    page = app.review()
    assert page.texts(".fate") == ["Changes", "Stays"] and page.texts("mark.differs") == ["30", "90"]
    page.press("a")
    page.wait_for_message("Written")
    page.press("z")
    page.wait_for_message("Undone")
    (finding,) = bg.find("contradiction")
    assert "30" in finding["detail"]["older"]


def test_a_on_a_line_that_only_the_user_can_reword_opens_its_text(bg, app):
    repo = bg.home / "code/ferry"
    rules = "# Ferry\n\nCall `load_harbour(path, strict)` before anything else starts.\n"
    commit(repo, "2026-01-01T09:00", {"AGENTS.md": rules, "a.py": "def load_harbour(path, strict): ...\n"})
    commit(repo, "2026-02-01T09:00", {"a.py": "def load_harbour(path): ...\n"})
    bg.scan()
    page = app.open("Review")
    page.wait_for_element(".change[aria-busy=false]")
    page.click("Rewrite line 3")
    page.wait_for_text("Nothing changes until you edit the text", ".change[aria-busy=false]")
    page.press("a")
    page.wait_for_element("textarea:focus")
    page.press("Ctrl+a", *"Load it first.", "Ctrl+Enter")
    page.wait_for_message("Written")
    assert (repo / "AGENTS.md").read_text() == "# Ferry\n\nLoad it first.\n"


@pytest.mark.parametrize("key", ["d", "h"])
def test_a_finding_of_a_muted_kind_is_not_said_to_be_back(bg, app, key):
    bg.kb(*twins(2))
    page = app.review()
    page.press(key)
    page.press("Shift+D")
    page.wait_for_text("Nothing to review")
    page.click("History")
    page.click("Set aside")
    page.click("Bring back")
    page.wait_for_message("stays hidden while its kind is muted")


def test_what_is_typed_is_applied_before_its_preview_has_come_and_the_keys_move_on(bg, app):
    log = bg.kb(*twins(2))
    page = app.review()
    page.press(str(len(page.texts(".actions button"))), "e")
    page.wait_for_element("textarea:focus")
    page.press("Ctrl+a", *"in haste", "Ctrl+Enter")
    page.wait_for_message("Written")
    assert "in haste" in log.live()[-1].body
    page.press("d")
    page.wait_for_message("Dismissed")
    assert statuses(bg) == ["approved", "dismissed"]


def test_a_reopened_finding_says_so_once(bg, app):
    log = bg.kb(*twins(1))
    bg.run("dismiss", bg.find("duplicate")[0]["id"])
    log.store(*[Note("ferry/database", FACTS[0], f"2026-02-{day}T09:00") for day in (14, 16)])
    assert app.review().text(".claim").count("You dismissed this") == 1
