"""Small knowledge bases that several test files share."""

from world import Note

UNRELATED = [
    Note("kiln/firing", "A bisque firing peaks at cone 04 and takes about nine hours.", "2026-01-04T08:00"),
    Note("kiln/firing", "Thermocouples drift, so calibrate them against witness cones.", "2026-01-11T08:00"),
    Note("kiln/billing", "Invoices go out on the first working day of the month.", "2026-01-13T08:00"),
    Note("kiln/billing", "Refunds are paid to the card that made the booking.", "2026-01-18T08:00"),
    Note("loom/patterns", "A draft has at most 32 shafts.", "2026-01-08T08:00"),
    Note("loom/export", "PDF output embeds its fonts.", "2026-01-15T08:00"),
]
COPY = Note("kiln/deploy", "Migrations run before the new version takes traffic.", "2026-02-02T08:00")
TWINS = [COPY, COPY._replace(when="2026-02-17T08:00")]


def twins(bg, *more):
    """A log with one duplicate, and that finding's id."""
    log = bg.kb(*TWINS, *more, *UNRELATED)
    (finding,) = bg.find("duplicate")
    return log, finding["id"]


def filler(count):
    """Distinct notes that take the embedder a while."""
    words = (
        "anchor basil cobalt dune ember fjord garnet heron ivory juniper kelp lichen marble nectar".split()
    )
    text = lambda i: " ".join(f"{words[(i * 7 + j * j) % 14]} {words[(i // 14 + j) % 14]}" for j in range(60))  # noqa: E731
    return [Note(f"bulk/t{i % 7}", f"Entry {i} is about the {text(i)}.") for i in range(count)]


def status_of(bg, finding):
    return bg.json("show", finding)["status"]
