"""Walks through every view of the demo."""

from collections.abc import Iterator

from page import Page


def settle(page: Page) -> None:
    """Waits for the demo's pass to end, and takes in all its findings."""
    page.wait_for_text("checked", ".status")
    page.run("return import('./inbox/queue.js').then(({ refresh }) => refresh())")
    if page.texts(".fresh"):
        page.press("n")
    page.wait_for_preview()


def tour(page: Page) -> Iterator[str]:
    """Yields a name at each stop."""
    settle(page)
    page.click("Notes")
    page.wait_for_element("canvas")
    yield "map"

    page.click_element(page.wait_for_element("#tab-inbox"))
    rows = int(page.text("#tab-inbox .count"))
    page.press(*"k" * min(rows, 10))
    seen = set()
    for _ in range(rows):
        view = page.run("return document.querySelector('.evidence').dataset.view")
        if view not in seen:
            seen.add(view)
            page.wait_for_preview()
            yield f"evidence-{view}"
        page.press("j")

    page.press(str(max(len(page.texts(".actions button")), 1)), "e")
    page.wait_for_preview()
    yield "editing"
    page.press("Esc", "a")
    page.wait_for_message("Written")
    page.press("d")
    page.wait_for_message("Dismissed")
    page.press("/")
    yield "filter"
    page.press("Esc", "Shift+?")
    page.wait_for_element("dialog[open]")
    yield "keys"
    page.click("Close")

    page.click("Notes")
    page.wait_for_element("canvas")
    page.press("/", *"HEVC", "Enter")
    page.wait_for_element(".jump")
    yield "note"

    page.click("History")
    for shelf, shown in (("Written", ".diff"), ("Set aside", ".evidence"), ("Accepted", ".shares")):
        page.click(shelf)
        page.wait_for_element(shown)
        yield f"history-{shelf.lower().replace(' ', '-')}"

    page.click("Projects")
    page.wait_for_element(".trend")
    yield "projects"
    page.click_element(page.wait_for_element("summary.sentence"))
    page.run("document.querySelector('.project').scrollIntoView()")
    yield "projects-rows"
    page.press("j")
    page.wait_for_element("#loaded")
    yield "project"

    page.click("Settings")
    for section in page.texts("[role=option]"):
        page.click(section.strip())
        page.wait_for_element(".setting")
        yield f"settings-{section.strip().lower()}"
