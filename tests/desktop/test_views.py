"""Notes, Projects, and the accessibility of every view."""

import time
from datetime import UTC, datetime, timedelta

import pytest
from page import Page
from tour import tour
from twins import FACTS, twins
from world import Note, commit


def test_notes_are_found_by_meaning_with_their_findings_and_on_the_map(bg, app):
    bg.kb(*twins(4))
    page = app.review()
    page.click("Notes")
    page.wait_for_text("8 notes by", ".until")
    page.run("const slider = document.querySelector('[type=range]'); slider.focus()")
    page.press("Down")
    page.wait_for_text("4 notes by", ".until")

    page.press("/")
    page.type("small preview pictures")
    page.wait_for_text("Thumbnails", "[aria-posinset='1']")
    page.press("Enter")
    page.wait_for_text(FACTS[2], ".note .text")
    page.until(lambda: any("Thumbnails" in text and "ferry/images" in text for text in page.texts(".jump")))
    page.click_element(page.wait_for_element(".jump"))
    page.wait_for_text(FACTS[2], ".evidence")


def test_the_briefing_leads_to_its_evidence_and_is_the_one_that_the_command_prints(bg, app):
    yesterday = (datetime.now(UTC) - timedelta(days=1)).strftime("%Y-%m-%dT%H:%M")
    lessons = [Note("tern/search", fact, yesterday) for fact in FACTS[2:]]
    bg.kb(*twins(1), *lessons)
    commit(bg.home / "code/kiln", "2026-01-01T10:00", {"AGENTS.md": "- Vent the kiln first.\n"})
    page = app.review()
    # A trend keeps one point a second, and the approval must not replace the scan's.
    time.sleep(1)
    page.press("Ctrl+4")
    page.wait_for_element(".briefing")
    printed = bg.run("briefing")
    assert len(page.texts(".sentence")) == 4 and all(line in printed for line in page.texts(".sentence"))
    ferry, tern, kiln = page.texts(".project")
    assert "1 open fault" in ferry and "No repository was found" in tern
    assert "Codex loads 6 tokens" in kiln and "6 of 8,192 tokens" in kiln

    page.click_element(page.wait_for_element("[data-part=changed] summary"))
    page.click(FACTS[3])
    page.wait_for_text(FACTS[3], ".note")
    page.press("Ctrl+4")
    page.click_element(page.wait_for_element("[data-part=matters] .sentence"))
    page.wait_for_preview()
    page.press("a")
    page.wait_for_message("Written")
    page.press("Ctrl+4", "j")
    page.press("k")
    page.wait_for_text("Nothing to review", "[data-part=matters]")
    assert "0 now, and 1 at most" in page.run("return document.querySelector('.faults .steps').ariaLabel")
    page.click("You approved 1 change in ferry.")
    page.wait_for_element("[aria-label=Write] .diff")


@pytest.mark.parametrize("theme", ["Adwaita", "Adwaita:dark"])
def test_every_view_of_the_demo_is_accessible_at_the_smallest_size(bg, app, theme):
    bg.env["GTK_THEME"] = theme
    app.start("demo")
    page = Page(app.session)
    app.session.resize(720, 480)
    assert page.run("return matchMedia('(prefers-color-scheme: dark)').matches") == theme.endswith("dark")
    spills = """return [...document.querySelectorAll('.pane, .decision, nav, .toolbar')]
        .filter((box) => box.scrollWidth > box.clientWidth).map((box) => `${box.className} is too wide`)"""
    faults = {view: page.accessibility_faults() + page.run(spills) for view in tour(page)}
    assert {view: found for view, found in faults.items() if found} == {}
    assert {f"evidence-{view}" for view in ("code", "pair", "list", "timeline", "topics")} <= faults.keys()
