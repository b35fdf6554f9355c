"""Drift, cross-project and pattern findings, with the real embedding model."""

import pytest
from world import Note


def over_sessions(*texts, project="kiln"):
    """Two notes a session, a week apart."""
    return [
        Note(f"{project}/part{i // 2}", text, f"2026-03-{1 + 7 * (i // 2):02}T10:{10 * (i % 2):02}")
        for i, text in enumerate(texts)
    ]


def in_topics(*texts):
    return [
        Note(topic, text) for topic, text in zip(["kiln/jobs", "loom/api", "kiln/store"], texts, strict=False)
    ]


HEARTBEAT = over_sessions(
    "Each sensor sends a heartbeat to the gateway every ten seconds.",
    "The gateway marks a sensor offline after three missed heartbeats; see `heartbeat`.",
    "A sensor on battery sends its keepalive less often.",
    "The gateway logs the signal strength of each keepalive from a sensor.",
)
DISK = in_topics(
    "Log files filled up the disk. They are now rotated daily and kept for a week.",
    "The disk ran full of logs; we ship them to a collector and keep nothing locally.",
)
BACKOFF = in_topics(
    "Failed webhook calls are retried with exponential backoff and jitter, as the receiver may be down.",
    "Retry failed calls with exponential backoff and jitter.",
    "The mailer retries a failed call with exponential backoff and jitter when the server is busy.",
)


def added(log, before):
    return [note for note in log.live() if note not in before]


def test_drift_is_mended_in_prose_only_and_can_be_undone(bg):
    log = bg.kb(*HEARTBEAT)
    (finding,) = bg.find("drift")
    assert finding["detail"]["terms"] == ["heartbeat", "keepalive"]
    bg.run("approve", finding["id"])
    text = "\n".join(note.body for note in log.live())
    assert "sends a keepalive to" in text and "three missed keepalives; see `heartbeat`." in text
    assert bg.find("drift") == []
    bg.run("undo", finding["id"])
    assert sorted(log.live()) == sorted(HEARTBEAT)


def test_drift_can_be_recorded_as_a_glossary_entry(bg):
    log = bg.kb(*HEARTBEAT)
    (finding,) = bg.find("drift")
    bg.run("approve", finding["id"], "--action", len(finding["actions"]))
    (entry,) = added(log, HEARTBEAT)
    assert "glossary: heartbeat = keepalive" in entry.body.splitlines()
    assert bg.find("drift") == []


@pytest.mark.parametrize(
    "texts",
    [
        (
            "The parser turns config files into a tree.",
            "The parser reports the line of an error in config files.",
            "The formatter rewrites config files with two-space indents.",
            "The formatter keeps comments in config files.",
        ),
        (
            "The memory cache holds decoded sprites for the visible area.",
            "The memory cache drops decoded sprites on a low-memory warning.",
            "The disk cache holds sprites for a month.",
            "The disk cache drops the oldest sprites first.",
        ),
        (
            "An invoice is emailed to the customer as a PDF.",
            "The invoice shows the customer's VAT number.",
            "A refund is sent to the customer's original card.",
            "The refund needs the customer's order number.",
        ),
    ],
    ids=["two stages", "two kinds", "two things"],
)
def test_different_things_with_one_subject_are_no_drift(bg, texts):
    bg.kb(*over_sessions(*texts))
    assert bg.find("drift") == []


def test_one_problem_with_two_answers_is_recorded_in_both_projects(bg):
    log = bg.kb(*DISK)
    (finding,) = bg.find("cross-project")
    bg.run("approve", finding["id"])
    entries = added(log, DISK)
    assert sorted(entry.topic for entry in entries) == ["kiln/jobs", "loom/api"]
    assert all("rotated daily" in entry.body and "collector" in entry.body for entry in entries)
    assert bg.find("cross-project") == []


@pytest.mark.parametrize(
    "texts",
    [
        (
            "The build fails when OpenSSL is missing. Install libssl-dev.",
            "The build fails when the disk is full. Prune the Docker cache.",
        ),
        (
            "Importing a large CSV file runs out of memory. We stream it row by row.",
            "Big CSV uploads exhaust the server's memory, so we stream the rows.",
        ),
        (
            "The app is written in Swift. We target phones only.",
            "The app is written in Kotlin. We use Compose for the screens.",
        ),
    ],
    ids=["two problems", "one answer", "no problem"],
)
def test_other_pairs_across_projects_are_not_solved_twice(bg, texts):
    bg.kb(*in_topics(*texts))
    assert bg.find("cross-project") == []


def test_a_lesson_of_two_projects_becomes_one_linked_entry(bg):
    log = bg.kb(*BACKOFF)
    (finding,) = bg.find("pattern")
    bg.run("approve", finding["id"])
    (entry,) = added(log, BACKOFF)
    assert f"pattern: {BACKOFF[1].body}" in entry.body.splitlines()
    (links,) = [links for _, body, _, links in log.meaning() if "pattern:" in body]
    assert links == sorted(note.body for note in BACKOFF)
    assert bg.find("pattern") == []


def test_three_notes_on_one_subject_are_no_pattern(bg):
    bg.kb(
        *in_topics(
            "The sync worker uploads photos in batches of ten.",
            "The sync worker uploads photos only on wifi.",
            "When the sync worker uploads photos, a spinner shows in the toolbar.",
        )
    )
    assert bg.find("pattern") == []
