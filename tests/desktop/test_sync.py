"""Sync in the window: its settings, a conflict, and additions that are approved together."""

from samples import UNRELATED
from test_carry import PASSPHRASE, named
from world import Product, wait_for


def test_what_another_machine_sends_is_reviewed_in_the_window(bg, app, tmp_path_factory):
    desk, shared = named(Product(tmp_path_factory.mktemp("desk")), "desk"), tmp_path_factory.mktemp("shared")
    desk.kb(*UNRELATED[:4])
    log = bg.kb(UNRELATED[0])
    for machine, seconds in ((desk, 60), (bg, 90)):
        (machine.home / ".claude").mkdir()
        (machine.home / ".claude/CLAUDE.md").write_text(f"- Be brief.\n- Wait {seconds} s for the tests.\n")
    desk.run("sync", shared)
    bg.env["HELIX_BG_PASSPHRASE"] = PASSPHRASE
    app.configure(f'[sync]\nfolder = "{shared}"\n')

    page = app.open("Settings")
    page.click("Sync")
    page.click("Sync now")
    page.click("desk is my machine")
    wait_for(lambda: bg.json("bundle", "trust")["others"][0]["known"])
    assert page.accessibility_faults() == []

    page.click_element(page.wait_for_element("nav button"))
    page.wait_for_preview()
    page.click("Review 3 additions at once")
    page.click("Apply 3 changes")
    wait_for(lambda: sorted(log.live()) == sorted(UNRELATED[:4]))
    page.wait_for_text("On desk", ".sides")
    page.wait_for_preview()
    here, there = page.texts(".sides .quote")
    assert "On this machine" in here and "90 s" in here and "60 s" in there
    page.press("3")
    page.wait_for_text("Will change nothing here")
    page.press("a")
    wait_for(lambda: not bg.json("list", "--kind", "incoming")["findings"])
    assert "60 s" not in (bg.home / ".claude/CLAUDE.md").read_text()


def test_the_passphrase_form_says_beside_itself_why_nothing_was_kept(bg, app):
    app.configure(f'[sync]\nfolder = "{bg.home}"\n')
    page = app.open("Settings")
    page.click("Sync")
    # The session has no key store.
    for first, second, why in (
        ("a", "b", "differ"),
        ("a", "a", "12 characters"),
        ("a" * 12, "a" * 12, "key store did not"),
    ):
        page.click("Passphrase")
        page.press("Ctrl+a", *first, "Tab", "Ctrl+a", *second, "Enter")
        page.wait_for_text(why, ".setting [role=alert]")
