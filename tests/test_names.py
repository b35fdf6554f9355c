"""`about` tells a name's story across projects, and recall follows its other names."""

import asyncio
import json

from mcp import Client, StdioServerParameters
from samples import UNRELATED
from world import BINARY, Note, commit

REDIS = [
    Note("ferry/auth", "Sessions are stored in Redis.", "2026-01-10T09:00"),
    Note("atlas/tiles", "Rendered tiles are cached in Redis for a day.", "2026-01-20T09:00"),
    Note("ferry/code", "`SessionStore` wraps the redis client. Always close it.", "2026-02-01T09:00"),
]
TOKEN = "ghp" + "_" + "Zq7Lm2Xw9Rt4Vb8Nc1Kd6Hs3Jf5Gy0PaUeWi"


def told(about):
    return [
        (event["kind"], event["text"], [it["kind"] for it in event["remarks"]]) for event in about["story"]
    ]


def ask_agent(bg, folder, **arguments):
    async def call():
        server = StdioServerParameters(command=str(BINARY), args=["mcp"], env=bg.env, cwd=folder)
        async with Client(server) as client:
            return (await client.call_tool("about", arguments)).content[0].text

    return asyncio.run(call())


def test_a_name_is_told_oldest_first_before_a_pass_after_one_and_between_two(bg):
    log = bg.kb(*reversed(REDIS), Note("ferry/code", "`RedisPool` is not it."), *UNRELATED)
    before = bg.json("about", "REDIS")
    bg.scan("--kind", "quality")
    assert bg.json("about", "REDIS") == before
    listed = {note["id"]: note for note in bg.json("notes")["notes"]}
    assert all(note.items() <= listed[note["id"]].items() for note in before["notes"])
    assert [note["text"] for note in before["notes"]] == [note.body for note in REDIS]
    assert (before["name"], before["related"]) == ("Redis", [{"name": "SessionStore", "notes": 1}])

    log.store(Note("atlas/ops", f"Redis takes the token {TOKEN} now.", "2026-03-01T09:00"))
    newest = bg.json("about", "redis", "--limit", "1")
    assert (told(newest), newest["untold"]) == ([("note", "Redis takes the token [redacted] now.", [])], 3)
    assert len(bg.json("about", "redis", "--project", "Atlas")["notes"]) == 2
    aside = "## Move the fonts\nSeen with: Redis\n\nThe fonts left Redis for the disk."
    log.store(Note("atlas/ops", aside, "2026-04-01T09:00"))
    assert bg.json("about", "redis", "--limit", "1")["story"] == newest["story"]
    last = bg.json("about", "redis")["story"][-1]
    assert (last["title"], last["text"]) == ("Move the fonts", "The fonts left Redis for the disk.")
    assert bg.run("about", "kafka") == "No note mentions kafka.\n"
    assert "needs a letter" in bg.refused("about", "%") and "at most" in bg.refused("about", "x" * 999)


def test_a_rename_joins_two_names_even_once_the_old_note_is_gone(bg):
    body = "(path):\n    with open(path) as file:\n        return parse(file.read(), strict=True)\n"
    commit(repo := bg.home / "code/ferry", "2026-01-01T10:00", {"cfg.py": f"def load_cfg{body}"})
    old = Note("ferry/code", "Call `load_cfg` once, at start.", "2026-01-10T09:00")
    commit(repo, "2026-02-01T10:00", {"cfg.py": f"def read_settings{body}"}, "Say what it reads")
    new = Note("ferry/code", "`read_settings` is slow on a cold disk.", "2026-03-01T09:00")
    log = bg.kb(old, new, Note("atlas/code", "Our `load_cfg` is another thing."), *UNRELATED)
    bg.configure('[projects.ferry]\nrepository = "~/code/ferry"\n')
    assert bg.find("decay")
    about = bg.json("about", "read_settings")
    renamed = ("commit", "`load_cfg` was renamed to `read_settings`.", [])
    assert told(about) == [("note", old.body, ["stale"]), renamed, ("note", new.body, [])]
    assert about["other_names"] == [{"name": "load_cfg", "project": "ferry", "is_rename": True}]

    log.edit(old, None)
    assert not bg.find("decay")
    about = bg.json("about", "load_cfg", "--project", "ferry")
    assert told(about) == [("deleted", old.body, ["replaced"]), renamed, ("note", new.body, [])]
    assert new.body in bg.run("recall", "--project", "ferry", "load_cfg")
    assert old.body not in ask_agent(bg, repo, name="load_cfg")


def test_a_glossary_entry_joins_two_terms(bg):
    entry = Note("ferry/jobs", "[source: system2]\nglossary: backlog = job queue", "2026-03-01T09:00")
    notes = [Note("ferry/jobs", "Job queues drain at shutdown."), Note("atlas/jobs", "The job queue is SQS.")]
    bg.kb(entry, *notes)
    about = bg.json("about", "backlog")
    assert [note["topic"] for note in about["notes"]] == ["ferry/jobs"] * 2
    assert [other["name"] for other in about["other_names"]] == ["job queue"]


def test_the_judges_relations_are_told_until_they_are_dismissed(bg):
    later = Note("ferry/auth", "Sessions are stored in Postgres now.", "2026-03-01T09:00")
    other = Note("atlas/auth", "Sessions are stored in signed cookies, never in Redis.", "2026-02-01T09:00")
    bg.kb(REDIS[0], later, other, *UNRELATED)
    bg.scan()
    relations = {(REDIS[0].body, later.body): "overrules", (REDIS[0].body, other.body): "differs"}
    with open(answers := bg.home / "answers", "w") as file:
        for question in bg.json("questions")["questions"]:
            relation = relations.get(tuple(note["text"] for note in question["notes"]), "distinct")
            print(json.dumps({"id": question["id"], "relation": relation, "sure": True}), file=file)
    bg.run("answer", stdin=answers.open())
    bg.scan()
    about = bg.json("about", "redis")
    assert told(about) == [("note", REDIS[0].body, ["disputed"]), ("note", other.body, ["differs"])]
    dispute, difference = (event["remarks"][0] for event in about["story"])
    assert dispute["quote"] == later.body

    bg.run("dismiss", difference["finding"])
    bg.run("approve", dispute["finding"])
    first, second = bg.json("about", "redis")["story"]
    assert [(it["kind"], it["quote"]) for it in first["remarks"]][-1] == ("replaced", later.body)
    assert second["remarks"] == []


def test_a_private_project_is_told_only_in_its_own_folder(bg):
    secret = Note("vault/keys", "Payroll totals sit in Redis under `PayrollCache`.", "2026-01-05T09:00")
    former = Note("vault/keys", "Payroll exports go through Redis too.", "2026-01-06T09:00")
    entry = Note("vault/keys", "[source: system2]\nglossary: Redis = payroll box")
    log = bg.kb(secret, former, entry, secret._replace(topic="ferry/x", body="Totals sit in Redis."), *REDIS)
    for name in ("vault", "ferry"):
        commit(bg.home / "code" / name, "2026-01-01T10:00", {"main.py": f"{name} = 1\n"})
    bg.scan()
    log.edit(former, None)
    bg.configure("[projects.vault]\nprivate = true\n")
    outside, inside = bg.home / "code/ferry", bg.home / "code/vault"
    answers = [bg.run("about", "redis", "--json", cwd=outside), ask_agent(bg, outside, name="redis")]
    answers.append(ask_agent(bg, outside, name="redis", project="vault"))
    assert "Sessions" in answers[1] and not any(word in str(answers).lower() for word in ("payroll", "vault"))
    assert secret.body in ask_agent(bg, inside, name="redis")
    assert former.body in bg.run("about", "redis", "--private", cwd=outside)
