"""The demo, analysed for real, raises each of its true examples and none of its near misses."""

# The kind of each finding, with words that its title or one of its notes holds.
EXAMPLES = [
    ("decay", "render_thumb"),
    ("decay", "charge_order"),
    ("decay", "sheet_export.py"),
    ("contradiction", "WebP"),
    ("contradiction", "36 hours"),
    ("contradiction", "porter tokenizer"),
    ("drift", "delivery window"),
    ("theme", "rounding"),
    ("cross-project", "database is locked"),
    ("duplicate", "release tag"),
    ("duplicate", "linter"),
    ("duplicate", "time_machine"),
    ("overlap", "larder/deploys"),
    ("link", "EXIF orientation"),
    ("gap", "src/faces"),
    ("gap", "library not found"),
    ("pattern", "temporary file"),
    ("pattern", "commit subject"),
    ("quality", "draw a logo"),
    ("quality", "MAIL_API_KEY=[redacted]"),
    ("quality", "{{title}}"),
    ("quality", "Journal created"),
    ("quality", "perf-data"),
    ("digest", "kiln/video"),
    ("rule", "Never edit a migration"),
]
NEAR_MISSES = [
    ("decay", "walk_library"),  # only reformatted
    ("decay", "tokio::spawn"),  # a third party's name
    ("decay", "import_members"),  # the note says that it is gone
    ("contradiction", "gunicorn workers"),  # staging and production
    ("duplicate", "gunicorn workers"),
    ("drift", "soft limit"),  # contrasted with the hard limit
    ("theme", "cargo build finished"),  # machine-made
    ("cross-project", "Deploys go out"),  # shipping is not a shared problem
    ("overlap", "kiln/storage/cache"),  # a parent and its child
    ("overlap", "kiln/testing"),  # one name in two projects
    ("link", "48 hours"),  # a contradiction is not a link
    ("gap", "larder/billing.py"),  # changed, but it has a note
    ("pattern", "release tag"),  # copies are not a practice
    ("quality", "cargo flamegraph"),  # short, and exact
    ("quality", "your-secret-key-here"),  # a placeholder is no secret
    ("rule", "Run the tests"),  # routine
    ("rule", "rotate the originals"),  # said once
    ("digest", "Django site"),  # a session before the first reading
]


def test_the_demo_raises_its_examples_and_nothing_else(bg):
    scan = bg.json("demo")
    assert scan["problems"] == [] and scan["stats"]["notes"] >= 100

    def matching(kind, words):
        def says(finding):
            return words in " ".join([finding["title"], *(note["text"] for note in finding["notes"])])

        return [finding["id"] for finding in scan["findings"] if finding["kind"] == kind and says(finding)]

    assert [example for example in EXAMPLES if len(matching(*example)) != 1] == []
    assert [miss for miss in NEAR_MISSES if matching(*miss)] == []
    expected = {found for example in EXAMPLES for found in matching(*example)}
    assert [finding["title"] for finding in scan["findings"] if finding["id"] not in expected] == []
    judged = [finding["summary"] for finding in scan["findings"] if "judged" in finding["detail"]]
    assert len(judged) == 4 and all("a recorded answer" in summary for summary in judged)
    assert not (bg.home / ".helix-kb").exists()
