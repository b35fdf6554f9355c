"""Listing a part of the findings, and deciding on several at once."""

import json

from samples import TWINS, UNRELATED, status_of
from world import Note

FONTS = Note("loom/export", "Exports are written to a temporary file and then renamed.")


def two_duplicates(bg):
    bg.kb(*TWINS, FONTS, FONTS._replace(when="2026-03-01T08:00"), *UNRELATED)
    ids = {finding["project"]: finding["id"] for finding in bg.find("duplicate")}
    return ids["kiln"], ids["loom"]


def test_list_takes_projects_and_kinds(bg):
    kiln, loom = two_duplicates(bg)

    def listed(*flags):
        return {finding["id"] for finding in bg.json("list", *flags)["findings"]}

    assert listed("--project", "Loom") == {loom}
    assert listed("--kind", "decay", "--kind", "duplicate") == {kiln, loom}
    assert listed("--kind", "decay", "--project", "kiln") == set()
    assert "the kinds are" in bg.refused("list", "--kind", "rot", status=2)


def test_a_refused_id_holds_up_no_other(bg):
    kiln, loom = two_duplicates(bg)
    assert "one id" in bg.refused("approve", kiln, loom, "--edit", "x", status=2)
    result = bg.attempt("approve", kiln, "none", loom, kiln, "--json")
    outcome = json.loads(result.stdout)
    assert [(one["id"], one["written"]) for one in outcome["decided"]] == [(kiln, True), (loom, True)]
    assert (result.returncode, [one["id"] for one in outcome["refused"]]) == (1, ["none"])
    for finding in (kiln, loom):
        bg.run("undo", finding)
    bg.run("dismiss", kiln, loom)
    assert status_of(bg, kiln) == status_of(bg, loom) == "dismissed"
