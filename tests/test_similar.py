"""Relatedness, duplicates, overlaps, links and themes, with the real models."""

from world import Note

OTHERS = [
    Note("orchard/sensors", "Soil probes report moisture every ten minutes.", "2026-01-04T09:00"),
    Note("orchard/sensors", "A probe's battery lasts about two winters.", "2026-01-08T09:00"),
    Note("orchard/billing", "Invoices are numbered per calendar year.", "2026-01-11T09:00"),
    Note("orchard/billing", "Refunds go back to the card that paid.", "2026-01-15T09:00"),
    Note("orchard/site", "The logo is an SVG with the text turned into paths.", "2026-01-19T09:00"),
]


def texts(finding):
    return {note["text"] for note in finding["notes"]}


def test_the_end_of_a_long_note_counts(bg):
    filler = "".join(f"Row {row} was pruned, mulched and tied to its wire. " for row in range(70))
    frost, bees = filler + "Wrap the young trunks before a frost.", filler + "Hives arrive in April."
    query = "Saplings need fleece when freezing weather is forecast."
    bg.kb(*(Note("orchard/log", text) for text in (bees, frost, query)))
    notes = {note["text"]: note for note in bg.json("notes", "--related", 1)["notes"]}
    assert notes[query]["related"] == [notes[frost]["id"]]


def test_only_new_words_are_embedded(bg):
    log = bg.kb(*OTHERS)
    assert bg.scan()["stats"]["embedded"] == len(OTHERS)
    log.edit(OTHERS[0], OTHERS[0]._replace(body="Soil probes report **moisture** every ten minutes."))
    log.store(Note("orchard/site", "Photos are served as WebP."))
    assert bg.scan()["stats"]["embedded"] == 1


def test_another_language_goes_by_characters_and_says_so(bg):
    twins = ["浇水之前检查阀门", "浇水之前请检查阀门。"]
    bg.kb(*OTHERS, *(Note("orchard/water", text) for text in [*twins, "浇水之后检查阀门"]))
    scan = bg.scan("--kind", "duplicate")
    assert [texts(finding) for finding in scan["findings"]] == [set(twins)]
    assert any("only English" in problem["message"] for problem in scan["problems"])


def test_a_paraphrase_is_a_duplicate_and_a_different_fact_is_not(bg):
    twins = ["The pump must be switched off before cleaning.", "Switch the pump off before you clean it."]
    different = [
        "The north field is watered at dawn.",
        "The south field is watered at dawn.",
        "Valves close when the tank is empty.",
        "Valves open when the tank is empty.",
        "Copy the readings from the gateway to the laptop.",
        "Copy the readings from the laptop to the gateway.",
    ]
    bg.kb(*OTHERS, *(Note("orchard/water", text) for text in twins + different))
    assert [texts(finding) for finding in bg.find("duplicate")] == [set(twins)]


FLUSHING = """# Flushing the drip lines

Silt settles in the drip lines over winter and blocks the emitters, so flush every line in spring.

Open the end cap of each line, run the pump until the water comes out clear, and close the cap again.

Walk the rows afterwards and replace any emitter that stays dry. Spares are in the pump house.
Silt collects in the lowest line.
"""
FLUSHING_AGAIN = """# How to flush drip lines

Blocked emitters in spring are mostly silt that settled in the lines. Flushing each drip line clears it.

With the end cap off, let the pump push water through the line until it runs clear. Then put the cap back.

Do the rows on the slope last, because the silt from the other lines collects there.
"""


def test_a_subject_written_up_twice_is_merged_and_its_sibling_is_not(bg):
    sibling = FLUSHING_AGAIN.replace("How to flush drip lines", "Draining the drip lines for winter")
    files = {"flushing.md": FLUSHING, "how-to-flush.md": FLUSHING_AGAIN}
    files |= {f"{i}.md": note.body for i, note in enumerate(OTHERS)}
    folder = bg.home / "notes"
    folder.mkdir()
    for name, text in files.items():
        (folder / name).write_text(text)
    (finding,) = bg.find("duplicate", "--notes", folder)
    bg.run("approve", finding["id"])
    assert not (folder / "how-to-flush.md").exists()
    assert (folder / "flushing.md").read_text() == FLUSHING + FLUSHING_AGAIN.split("\n", 1)[1]
    assert bg.find("duplicate", "--notes", folder) == []
    bg.run("undo", finding["id"])
    assert {path.name: path.read_text() for path in folder.iterdir()} == files
    (folder / "how-to-flush.md").write_text(sibling)
    assert bg.find("duplicate", "--notes", folder) == []


def test_one_subject_under_two_topics_is_merged(bg):
    watering = [
        "Drip irrigation runs for an hour at dawn.",
        "Irrigation stops when the rain gauge passes 5 mm.",
        "Flush the drip irrigation lines every spring.",
        "The irrigation pump feeds two drip lines at a time.",
        "Irrigation is skipped at dawn after heavy rain.",
        "Drain the irrigation pump and lines before winter.",
    ]
    topics = ["orchard/water", "orchard/pipes"]
    log = bg.kb(*OTHERS, *(Note(topics[i % 2], text) for i, text in enumerate(watering)))
    (finding,) = bg.find("overlap")
    assert set(finding["detail"]["topics"]) == set(topics)
    bg.run("approve", finding["id"])
    assert len({note.topic for note in log.entries().values() if note.body in watering}) == 1
    assert bg.find("overlap") == []


def test_a_link_is_neither_a_duplicate_nor_a_contradiction(bg):
    related = [
        Note("orchard/gateway", "The gateway's SIM card has a data cap of 50 MB a month."),
        Note(
            "orchard/firmware", "Firmware updates go over Wi-Fi, as one would use up the SIM card's data cap."
        ),
    ]
    bg.kb(
        *OTHERS,
        *related,
        Note("orchard/export", "Harvest reports are exported as CSV."),
        Note("orchard/office", "Harvest reports are exported as PDF now."),
        Note("orchard/tools", "Disinfect the shears between trees."),
        Note("orchard/pruning", "Between trees, the shears must be disinfected."),
    )
    (finding,) = bg.find("link")
    assert texts(finding) == {note.body for note in related}
    bg.run("approve", finding["id"])
    assert bg.find("link") == []


def test_a_theme_is_named_and_gone_once_filed(bg):
    frost = [
        Note("orchard/sensors", "Probes raise a frost alarm below two degrees.", "2026-04-01T09:00"),
        Note(
            "orchard/water",
            "Sprinklers run all night in a frost, to coat the buds in ice.",
            "2026-04-02T09:00",
        ),
        Note(
            "orchard/billing", "Insurance pays for frost damage only after the buds open.", "2026-04-03T09:00"
        ),
        Note(
            "orchard/site", "The home page shows a banner on nights with a frost warning.", "2026-04-04T09:00"
        ),
        Note("orchard/staff", "Two people are on call on frost nights in spring.", "2026-04-05T09:00"),
    ]
    bg.kb(*OTHERS, *frost)
    (finding,) = bg.find("theme")
    assert finding["detail"]["name"] == "frost"
    assert texts(finding) == {note.body for note in frost}
    bg.run("approve", finding["id"])
    assert bg.find("theme") == []
