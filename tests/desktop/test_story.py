"""Names as links, a name's story, and a note's versions, in the real window."""

from world import Note, wait_for

STORED = Note("ferry/auth", "Sessions are stored in Redis, behind `SessionStore`.", "2026-01-10T09:00")
TILES = Note("atlas/tiles", "Rendered <b>tiles</b> are cached in Redis for a day.", "2026-01-20T09:00")
WRAPS = Note("ferry/code", "`SessionStore` retries twice.", "2026-02-01T09:00")
TOKEN = "ghp" + "_" + "Zq7Lm2Xw9Rt4Vb8Nc1Kd6Hs3Jf5Gy0PaUeWi"


def open_notes(bg, app):
    bg.scan("--kind", "quality")
    page = app.open("Open")
    page.click("Notes")
    page.wait_for_element("canvas")
    return page


def test_a_name_in_a_note_leads_to_its_story_and_back(bg, app):
    bg.kb(STORED, TILES, WRAPS)
    bg.configure((bg.state / "config.toml").read_text() + "[projects.atlas]\nprivate = true\n")
    page = open_notes(bg, app)
    page.press("j", "j", "j")
    page.click("Redis")
    page.wait_for_text("2 notes · atlas, ferry", ".story")
    page.wait_for_element(".story:not(:has([aria-busy=true]))")
    first, second = page.texts(".story > ol > li")
    assert "Sessions are stored" in first and "<b>tiles</b>" in second
    assert page.accessibility_faults() == []

    page.click("SessionStore")
    page.click("ferry/code")
    page.wait_for_text("retries twice", "[aria-label=Note]")
    page.press("Esc")
    page.wait_for_text("2 notes · ferry", ".story")
    page.press("Esc")
    page.wait_for_text("Sessions are stored", "[aria-label=Note]")

    page.press("/")
    page.type("tiles")
    page.click("About “tiles”")
    page.wait_for_text("1 note · atlas", ".story")


def test_an_overwritten_note_and_a_deleted_one_are_restored_and_undone(bg, app):
    log = bg.kb(STORED, keyed := Note("ferry/ops", f"Publish with {TOKEN} set."), WRAPS)
    bg.scan("--kind", "quality")
    log.edit(WRAPS, overwritten := WRAPS._replace(body="`SessionStore` never retries."))
    log.edit(keyed, None)
    page = open_notes(bg, app)
    page.press("j")
    page.wait_for_text("retries twice", ".versions .removed")
    assert page.accessibility_faults() == []
    page.click("Restore version 1")
    page.wait_for_text("never retries", "dialog .removed")
    assert overwritten in log.live()
    page.click("Restore")
    page.wait_for_message("Written")
    assert WRAPS in log.live()
    page.until(lambda: len(page.texts(".versions .diff")) == 3)
    page.press("z")
    wait_for(lambda: overwritten in log.live())
    page.wait_for_text("never retries", "[aria-label=Note] > :nth-child(2)")

    page.click("Deleted")
    page.click("Publish with [redacted] set.")
    page.click("Restore…")
    page.wait_for_text("in place of 1 secret", "dialog .warning")
    assert page.accessibility_faults() == [] and TOKEN not in page.text()
    page.click("Restore without the secret")
    page.wait_for_text("Back again", ".versions")
    assert keyed._replace(body="Publish with [redacted] set.") in log.live()
    page.click("History")
    page.wait_for_text("Restore the note", ".change")
