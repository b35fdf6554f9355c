"""Reviewing findings in the real window."""

import socket

import pytest
from twins import FACTS, statuses, twins
from world import Note


def selected(page):
    return page.run("return document.querySelector('[aria-selected=true]').ariaPosInSet")


def test_each_decision_has_a_key_and_is_undone_by_z(bg, app):
    log = bg.kb(*twins(3))
    before = log.path.read_bytes()
    page = app.review()
    page.press("j", "j", "k")
    assert selected(page) == "2"
    page.wait_for_preview()
    second = page.text(".evidence")

    page.press("d")
    page.wait_for_message("Dismissed")
    assert selected(page) == "2" and page.text(".evidence") != second
    page.press("h")
    page.wait_for_message("Snoozed for 7 days")
    assert statuses(bg) == ["dismissed", "pending", "snoozed"]
    page.press("Shift+D")
    page.wait_for_text("Nothing to review")
    assert '"duplicate"' in (bg.state / "config.toml").read_text()

    for rows in (1, 2, 3):
        page.press("z")
        page.until(lambda rows=rows: len(page.texts("[role=option]")) == rows)
    page.wait_for_message("Undone")
    page.until(lambda: selected(page) == "2" and page.text(".evidence") == second)
    assert statuses(bg) == ["pending"] * 3
    assert log.path.read_bytes() == before


def test_another_action_is_edited_and_written_as_shown(bg, app):
    log = bg.kb(*twins(1))
    page = app.review()
    page.press(str(len(page.texts(".actions button"))), "e")
    page.wait_for_element("textarea:focus")
    page.press("Ctrl+a")
    page.type("dash had a look")
    page.wait_for_text("dash had a look", ".change[aria-busy=false] .added")
    assert statuses(bg) == ["pending"]

    page.press("Ctrl+Enter")
    page.wait_for_message("Written")
    assert log.live()[:2] == twins(1)
    assert "dash had a look" in log.live()[2].body


def test_an_unticked_member_is_left_alone(bg, app):
    log = bg.kb(*twins(1), Note("ferry/database", FACTS[0], "2026-02-14T09:00"))
    page = app.review()
    page.click_element(page.wait_for_element(".evidence [type=checkbox]"))
    page.wait_for_text("Will make 1 change", ".change[aria-busy=false]")
    page.click("Retire 1 of 2 copies")
    page.wait_for_message("Written")
    assert len(log.live()) == 2


def test_a_changed_note_is_not_written_and_can_be_checked_again(bg, app):
    log = bg.kb(*twins(1))
    page = app.review()
    log.edit(twins(1)[1], Note("ferry/database", "Queries over five seconds are logged.", "2026-02-12T09:00"))
    before = log.path.read_bytes()

    page.press("a")
    page.wait_for_text("This cannot be applied")
    assert "Written" not in page.text() and page.texts(".decision .primary:disabled")
    assert log.path.read_bytes() == before
    page.click("Check again")
    page.wait_for_text("Nothing to review")


def test_typing_meant_for_a_finding_that_has_gone_decides_no_other(bg, app):
    bg.kb(*twins(2))
    page = app.review()
    listed = bg.json("list")["findings"]
    (edited,) = [finding for finding in listed if finding["title"] == page.text(".claim h1")]
    page.press(str(len(page.texts(".actions button"))), "e")
    page.wait_for_element("textarea:focus")
    page.run("""const type = () => document.querySelector("textarea")
        || document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "d", bubbles: true }));
        const watch = new MutationObserver(() => type() instanceof Element || watch.disconnect());
        watch.observe(document.body, { childList: true, subtree: true })""")

    bg.run("snooze", edited["id"])
    page.wait_for_message("decided elsewhere")
    page.until(lambda: not page.texts(".toast"))
    assert statuses(bg) == ["pending", "snoozed"]


def test_new_findings_wait_and_duplicates_are_filtered_and_approved_in_bulk(bg, app):
    log = bg.kb(*twins(2))
    page = app.review()
    reading = page.text(".evidence")
    log.store(*twins(2, first=2))
    page.click("Scan now")
    page.wait_for_text("2 new", ".fresh")
    assert len(page.texts("[role=option]")) == 2 and page.text(".evidence") == reading

    page.press("n", "/")
    page.type("norway")
    page.until(lambda: len(page.texts("[role=option]")) == 1)
    assert "Norway" in page.text(".evidence")
    page.press("Esc")

    page.click("Review 4 exact duplicates at once")
    page.click("Apply 4 changes")
    page.wait_for_message("Written for 4 findings")
    assert len(log.live()) == 4
    page.press("z")
    page.wait_for_message("Undone")
    assert len(log.live()) == 8


def test_history_undoes_a_write_and_brings_back_a_dismissal(bg, app):
    log = bg.kb(*twins(2))
    before = log.meaning()
    first, second = bg.scan()["findings"]
    page = app.review()
    bg.run("approve", first["id"])
    bg.run("dismiss", second["id"])
    page.wait_for_text("Nothing to review")

    page.click("History")
    page.wait_for_text(first["notes"][0]["text"].strip(), ".removed")
    page.click("Accepted")
    page.wait_for_text("1 of 2", ".shares")
    page.click("Set aside")
    page.click("Bring back")
    page.wait_for_text("Nothing set aside")
    page.click("Written")
    page.click("Undo")
    page.wait_for_text("Undo · written to ~/.helix-kb")
    assert log.meaning() == before and statuses(bg) == ["pending", "pending"]


def test_c_copies_a_prompt_with_the_notes_quoted(bg, app):
    bg.kb(*twins(1))
    page = app.review()
    page.press("c")
    page.wait_for_message("Copied")
    page.press(str(len(page.texts(".actions button"))), "e")
    page.wait_for_element("textarea:focus")
    page.press("Ctrl+a", "Ctrl+v")
    page.until(lambda: f"> {FACTS[0]}" in page.run("return document.querySelector('textarea').value"))


def test_markup_in_a_note_stays_text_and_the_window_makes_no_request(bg, app):
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}"
        markup = (
            f'<img src="{url}/a.png" onerror="window.ran=1"> <script>window.ran=1</script> '
            f'![badge]({url}/b.png) <link rel="stylesheet" href="{url}/c.css"> Vec<T> &amp; '
            f'[run](javascript:window.ran=1) <{url}/d>\n\n<iframe src="{url}/e"></iframe>'
        )
        bg.kb(*[Note("ferry/<u>web</u>", markup, f"2026-02-{day}T09:00") for day in (10, 12)])
        page = app.review()
        made = "return [window.ran, document.body.querySelector('img, script, link, u, a, iframe')]"
        page.click("Show the whole note")
        page.wait_for_text("badge", ".prose")
        assert all(tag in page.text(".evidence") for tag in ("<img src", "<script>", "<link rel", "Vec<T>"))
        assert page.run(made) == [None, None]
        page.click_element(page.wait_for_element(".quote .link"))
        page.wait_for_text("<script>window.ran=1</script>", ".note")
        assert page.run(made) == [None, None]

        # The policy is the second line of defence, should the page's own code ever slip.
        image = "const i = new Image(); i.src = arguments[0]; return i.decode().catch(() => 'refused')"
        assert page.run(image, url) == "refused"
        assert page.run("return fetch(arguments[0]).catch(() => 'refused')", url) == "refused"
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
