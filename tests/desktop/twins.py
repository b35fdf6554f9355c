"""Notes with known findings."""

from world import Note, Product

FACTS = [
    "The staging database is rebuilt from the nightly snapshot, so nothing stored there lasts a day.",
    "Release builds are signed on the second runner because only it can reach the key store.",
    "Thumbnails are rendered lazily and kept in the blob cache until the original image changes.",
    "Customers in Norway are invoiced quarterly, and their tax is worked out by the ledger service.",
]
TOPICS = ["ferry/database", "ferry/release", "ferry/images", "ferry/billing"]


def twins(count: int, first: int = 0) -> list[Note]:
    """Pairs of identical notes. Each pair is one finding."""
    pairs = list(zip(TOPICS, FACTS, strict=True))[first : first + count]
    return [Note(topic, fact, f"2026-02-{day}T09:00") for topic, fact in pairs for day in (10, 12)]


def statuses(bg: Product) -> list[str]:
    return sorted(finding["status"] for finding in bg.json("list", "--status", "all")["findings"])
