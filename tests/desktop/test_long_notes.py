"""The first screen of a finding is enough to decide on, and a note reads as its author set it."""

from pathlib import Path

from page import Page
from tour import settle
from twins import FACTS, twins
from world import Note, commit, wait_for

STEPS = "\n".join(f"- **Step {n}:** {fact}" for n in range(9) for fact in FACTS)
GUIDE = f"# Harbour guide\n\n{STEPS}\n\n```sh\n# not a heading\nferry sail\n```\n"


def markdown(bg, app, files):
    for name, text in files.items():
        (bg.home / "notes" / name).parent.mkdir(parents=True, exist_ok=True)
        (bg.home / "notes" / name).write_text(text)
    app.configure('[sources]\nmarkdown = ["~/notes"]\n')


def test_the_first_screen_of_long_copies_shows_what_differs_and_which_file_is_deleted(bg, app):
    own = "Moor on the leeward side in a gale."
    index = "- [First](guide-first.md)\n- [Second](guide-second.md)\n"
    files = {"guide-first.md": GUIDE, "guide-second.md": f"{GUIDE}\n{own}\n", "index.md": index}
    markdown(bg, app, files)
    page = app.review()
    page.wait_for_element(".prose mark")

    sides = dict(zip(page.in_sight(".fate"), page.in_sight(".quote .link"), strict=True))
    assert sides == {"Goes": "guide-first.md:1", "Stays": "guide-second.md:1"}
    assert page.in_sight(".prose mark") == [own.rstrip(".")]
    assert "All its words are in the other." in page.in_sight(".quote .byline")
    assert page.in_sight(".diff .heading b") == ["guide-first.md"]
    assert "Delete guide-first.md" in page.text(".decision .primary")
    page.click("Show the links kept up in 1 file")
    page.wait_for_text("index.md", ".diff .heading")


def test_the_first_screen_of_a_merge_shows_how_each_note_starts_and_what_is_added(bg, app):
    own = ["Moor on the leeward side in a gale.", "Sound the horn twice before leaving the quay in fog."]
    markdown(bg, app, {f"guide-{at}.md": f"{GUIDE}\n{line}\n" for at, line in enumerate(own)})
    page = app.review()
    assert page.in_sight(".prose .md-heading") == ["Harbour guide"] * 2
    assert len(page.in_sight(".prose mark")) >= 2
    assert page.in_sight(".change .added") == [f"+{own[0]}"]
    assert "Merge, and delete guide-0.md" in page.text(".decision .primary")


def test_a_rename_shows_the_code_with_both_names_and_not_the_comment_between(bg, app):
    body = "def {}(path):\n    text = open(path).read()\n    return text.splitlines()\n"
    files = {"AGENTS.md": "- Call `load_cfg()` first.\n", "cfg.py": body.format("load_cfg")}
    commit(repo := bg.home / "code/ferry", "2026-01-01T10:00", files)
    comment = "".join(f"# {fact}\n" for fact in FACTS)
    commit(repo, "2026-03-01T10:00", {"cfg.py": comment + body.format("read_settings")})
    page = app.review()
    assert page.in_sight(".evidence .line") == ["-def load_cfg(path):", "+def read_settings(path):"]


def test_markdown_is_set_and_keeps_its_marks(bg, app):
    markdown(bg, app, {"first.md": GUIDE, "second.md": GUIDE})
    page = app.review()
    page.click("Show the whole note")
    page.wait_for_text("# not a heading\nferry sail", ".whole pre")
    assert page.texts(".whole .md-heading") == ["Harbour guide"]
    assert len(page.texts(".whole li strong")) == len(STEPS.splitlines())
    assert not any(sign in page.text(".whole") for sign in ("**", "```", "# Harbour"))


def test_a_stale_path_is_marked_within_a_link_and_opens_in_the_editor_at_its_line(bg, app):
    rules = "# Ferry\n\n🚢 Sailing is described here,\nand in [the **guide**](docs/sailing.md) at length.\n"
    repo = bg.home / "code/ferry"
    commit(repo, "2026-01-01T09:00", {"AGENTS.md": rules, "docs/sailing.md": STEPS})
    commit(repo, "2026-02-01T09:00", {"docs/sailing.md": None, "docs/crossing.md": STEPS})
    editor = "sh -c 'echo $0 $1 > ~/opened' {file} {line}"
    app.configure(f'[app]\neditor = "{editor}"\n')
    page = app.review()
    page.wait_for_text("the guide", ".prose .md-link")
    assert page.in_sight(".prose mark") == ["docs/sailing.md"]
    assert page.in_sight(".quote .link") == ["ferry/AGENTS.md:4"]
    assert page.in_sight(".change .added mark") == ["crossing"]

    page.press("o")
    opened = bg.home / "opened"
    assert wait_for(lambda: opened.exists() and opened.read_text()) == f"{repo}/AGENTS.md 4\n"
    (repo / "AGENTS.md").unlink()
    page.click_element(page.wait_for_element(".open"))
    page.wait_for_message("AGENTS.md: the file is no longer there")


def test_every_finding_of_the_demo_shows_its_ticks_its_judge_and_its_change_at_once(bg, app):
    app.start("demo")
    page = Page(app.session)
    settle(page)
    views, judges = set(), []
    for _ in range(int(page.text("#tab-inbox .count"))):
        page.wait_for_preview()
        title, view = (
            page.text(".claim h1"),
            page.run("return document.querySelector('.evidence').dataset.view"),
        )
        assert page.in_sight(".change .line"), title
        if view == "list":
            assert len(page.in_sight(".evidence .check")) == len(page.texts(".evidence .check")), title
        if view == "turns":
            assert len(page.in_sight(".turn mark")) >= 2, title
        views.add(view)
        judges.append(page.text(".claim").count("Judged by"))
        page.press("j")
    assert "turns" in views and max(judges) == 1


def test_the_demos_rule_shows_what_the_user_said_and_is_written_and_undone(app):
    app.start("demo")
    page = Page(app.session)
    settle(page)
    page.press("/", *"said this in", "Enter")
    page.wait_for_text("Why did you edit a deployed migration?", ".turn")
    page.wait_for_preview()
    assert len(page.in_sight(".turn mark")) == 3 and "Run the tests" not in page.text(".evidence")
    home = page.run("return import('./store.js').then(({ state }) => state.snapshot.user_home)")

    def instructions():
        return {path: path.read_text() for path in Path(home, "code/larder").glob("*.md")}

    before = instructions()
    page.press("a")
    page.wait_for_message("Written to ~/code/larder")
    assert "- Never edit a migration that has been deployed." in "".join(instructions().values())
    page.press("z")
    page.wait_for_message("Undone")
    page.wait_for_element(".turn")
    assert instructions() == before


def test_notes_keeps_its_search_marks_whole_words_and_finds_the_note_on_the_map(bg, app):
    lone = Note("ferry/storage", "Atomicity belongs to *sourdough* starters.", "2026-02-20T09:00")
    bg.kb(*twins(4), lone)
    page = app.review()
    page.click("Notes")
    page.wait_for_element("canvas")
    page.press("/", *"to sourdough", "Enter")
    page.wait_for_text("Atomicity", ".note")
    page.until(lambda: page.texts(".note mark") == ["to", "sourdough"])
    page.wait_for_text("None found.", ".note")

    page.press("m")
    page.wait_for_text("Atomicity", ".tip")
    page.run("document.querySelector('canvas').focus()")
    page.press(*"=" * 12)
    page.until(lambda: not page.texts(".ring"))
    page.press("j")
    page.wait_for_element(".note")
    page.press("m")
    page.wait_for_element(".ring")

    page.press("Ctrl+1", "Ctrl+2")
    page.until(lambda: page.run("return document.querySelector('#search')?.value") == "to sourdough")
