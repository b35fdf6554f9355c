"""The tray, notifications, and how the app starts and ends."""

from page import Page
from twins import FACTS, twins
from world import is_running, wait_for, workers


def test_an_idle_pass_notifies_and_a_click_leads_to_a_write_and_its_undo(bg, app):
    app.configure(quiet_minutes=0.05)
    log = bg.kb(*twins(1))
    before = log.meaning()
    app.session.start_dunst()
    tray = app.session.host_tray()
    app.start("--hidden")

    wait_for(lambda: app.session.output("dunstctl", "count", "displayed") == "1", 240)
    wait_for(lambda: "Review 1 finding" in tray.menu())
    assert not app.session.windows()
    app.session.output("dunstctl", "action", "0")

    page = Page(app.session)
    page.wait_for_preview()
    assert page.text(".claim h1") == bg.json("list")["findings"][0]["title"]
    assert log.meaning() == before

    page.press("a")
    page.wait_for_message("Written to ~/.helix-kb")
    assert [note.body.strip() for note in log.live()] == [FACTS[0]]
    wait_for(lambda: "Open helix-bg" in tray.menu())

    page.press("z")
    page.wait_for_message("Undone")
    assert log.meaning() == before
    wait_for(lambda: "Review 1 finding" in tray.menu())


def test_the_menu_scans_pauses_and_quits_and_the_icon_follows(bg, app):
    bg.kb(*twins(2))
    tray = app.session.host_tray()
    process = app.start("--hidden")
    wait_for(lambda: "quiet" in tray.status())
    assert [label for label in tray.menu() if label != tray.status()] == [
        *("Open helix-bg", "Scan now", "Pause", "For an hour", "Until tomorrow", "Until resumed"),
        *("Start at login", "Settings…", "Quit"),
    ]
    icons = [tray.get("IconPixmap")]

    tray.choose("Until resumed")
    wait_for(lambda: "Resume" in tray.menu() and "Paused" in tray.status())
    icons.append(wait_for(lambda: (icon := tray.get("IconPixmap")) not in icons and icon))
    tray.choose("Resume")
    wait_for(lambda: "Resume" not in tray.menu() and tray.get("IconPixmap") == icons[0])

    with bg.passes_held():
        tray.choose("Scan now")
        wait_for(lambda: not tray.menu()["Scan now"].get("enabled", True))
        icons.append(wait_for(lambda: (icon := tray.get("IconPixmap")) not in icons and icon))
    wait_for(lambda: (menu := tray.menu()).get("Review 2 findings") and menu["Scan now"].get("enabled", True))
    wait_for(lambda: tray.get("IconPixmap") not in icons)

    with bg.passes_held():
        tray.choose("Scan now")
        wait_for(lambda: tray.status() == "Waiting for another pass to finish")
        (worker,) = workers(process)
        assert is_running(worker)
        tray.choose("Quit")
        assert process.wait(60) == 0
        wait_for(lambda: not is_running(worker))


def test_login_start_follows_the_menu_and_a_hand_edit(bg, app):
    entry = bg.home / ".config/autostart/helix-bg.desktop"
    config = bg.state / "config.toml"
    tray = app.session.host_tray()
    app.start("--hidden")

    tray.choose("Start at login")
    wait_for(lambda: entry.exists() and "helix-bg --hidden" in entry.read_text())
    wait_for(lambda: tray.menu()["Start at login"]["toggle-state"] == 1)
    assert "start_at_login = true" in config.read_text()
    tray.choose("Start at login")
    wait_for(lambda: not entry.exists())

    config.write_text(config.read_text().replace("start_at_login = false", "start_at_login = true"))
    wait_for(entry.exists)
    wait_for(lambda: tray.menu()["Start at login"]["toggle-state"] == 1)


def test_one_instance_outlives_its_window(bg, app):
    tray = app.session.host_tray()
    first = app.start("--hidden")
    tray.menu()
    assert app.start("--hidden").wait(60) == 0
    assert not app.session.windows()

    assert app.start().wait(60) == 0
    Page(app.session).wait_for_text("Keep your agent")
    app.session.press("ctrl+w")
    wait_for(lambda: not app.session.windows())
    # The window leaves the screen before the app has let go of it, which it has once the menu answers.
    tray.choose("Until resumed")
    wait_for(lambda: "Resume" in tray.menu())

    tray.click_icon()
    assert len(wait_for(app.session.windows)) == 1
    assert first.poll() is None and len(tray.items) == 1


def test_with_no_tray_host_it_opens_the_window(app):
    app.start()
    Page(app.session).wait_for_text("No notes found yet")


def test_with_no_display_it_points_to_the_daemon(bg, app):
    assert "helix-bg daemon" in bg.refused(env={**bg.env, "DISPLAY": ""})
    app.session.processes[0].terminate()
    app.session.processes[0].wait()
    assert "helix-bg daemon" in bg.refused()
