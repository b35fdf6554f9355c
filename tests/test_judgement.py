"""Contradictions, quality and digests, with the real models."""

import hashlib
import json

from world import Note

OVERRULED = [
    ("The request timeout is 30 seconds.", "The request timeout is 2 minutes."),
    ("The project requires Node 18.", "The project now requires Node 22."),
    ("Tests run with Jest.", "We switched from Jest to Vitest for the tests."),
    ("Always squash commits before merging.", "Never squash commits before merging."),
    ("decision: timestamps are stored in local time.", "decision: timestamps are stored in UTC."),
    ("Assets are served from S3.", "Assets are now served from Cloudflare R2."),
]
BOTH_TRUE = [
    ("Access tokens expire after 15 minutes.", "Refresh tokens expire after 30 days."),
    ("The cache is enabled in production.", "The cache is disabled in tests."),
    ("The gateway handles authentication.", "The gateway handles rate limiting."),
    ("The queue is durable.", "The queue is ordered."),
    ("Secrets are stored in Vault.", "Secrets are never stored in git."),
]


def test_changed_facts_are_raised_and_neighbouring_ones_are_not(bg):
    notes = []
    for project, (older, newer) in enumerate(OVERRULED + BOTH_TRUE):
        notes += [Note(f"p{project}/facts", newer, "2026-04-01T09:00"), Note(f"p{project}/facts", older)]
    bg.kb(*notes)
    raised = [tuple(note["text"] for note in finding["notes"]) for finding in bg.find("contradiction")]
    assert sorted(raised) == sorted(OVERRULED)


def test_one_overruled_line_of_a_markdown_file_is_corrected_and_undone(bg):
    folder = bg.home / "notes"
    folder.mkdir()
    runbook = (
        "---\nmodified: 2026-01-05\n---\n# Runbook\n\nPage the owner first. Then look at the disk.\n\n"
        "- Database backups are kept for 30 days.\n- Restores need two people.\n"
    )
    (folder / "runbook.md").write_text(runbook)
    (folder / "costs.md").write_text(
        "---\nmodified: 2026-03-01\n---\nDatabase backups are kept for 7 days.\n"
    )
    (finding,) = bg.find("contradiction", "--notes", folder)
    assert finding["detail"]["older"] == "Database backups are kept for 30 days."
    bg.run("approve", finding["id"])
    assert (folder / "runbook.md").read_text() == runbook.replace("30 days", "7 days")
    assert bg.find("contradiction", "--notes", folder) == []
    bg.run("undo", finding["id"])
    assert (folder / "runbook.md").read_text() == runbook


def test_a_secret_is_never_shown_and_is_redacted_from_text_and_source_line(bg):
    token = "gh" + "p_" + hashlib.sha256(b"test").hexdigest()[:36]
    log = bg.kb(Note("mill/ci", f"[source: https://host/feed?t={token}]\nLog in with {token} first."))
    (finding,) = bg.find("quality")
    shown = [
        bg.run("notes"),
        bg.run("show", finding["id"]),
        bg.run("approve", finding["id"]),
        bg.run("history"),
    ]
    assert token[4:20] not in json.dumps(finding) + "".join(shown)
    (note,) = log.live()
    assert "Log in with [redacted] first." in note.body and token not in note.body
    assert bg.find("quality") == []


def test_only_a_session_after_the_first_scan_is_digested_and_only_once(bg):
    def session(day, *texts):
        return [Note("mill/pdf", text, f"2026-03-{day}T10:{minute}0") for minute, text in enumerate(texts)]

    log = bg.kb(*session(10, "Margins are in points.", "Links need an annotation.", "Tables never split."))
    assert bg.find("digest") == []
    log.store(
        *session(11, "Fonts are embedded as subsets.", "Pages count from one.", "Images keep their DPI.")
    )
    (finding,) = bg.find("digest")
    bg.run("approve", finding["id"])
    assert "digest: a session on mill/pdf learned:\n- Fonts are embedded as subsets." in log.live()[-1].body
    assert bg.find("digest") == []
