"""`recall` and the MCP server, with the real embedding model and the official MCP client."""

import asyncio
import json
import re
import subprocess

import pytest
from mcp import Client, StdioServerParameters
from world import BINARY, Note, commit

NOTES = [
    Note("kiln/net", "Uploads that time out are retried five times, with a doubling delay."),
    Note("kiln/db", "Schema migrations run at start-up, inside one transaction."),
    Note("loom/ui", "The sidebar collapses on windows narrower than 700 pixels."),
]
RETRY_QUESTION = "what happens when sending a file fails with a timeout?"


def test_it_finds_a_paraphrase_and_would_rather_miss_than_guess(bg):
    folder = bg.kb(*NOTES).folder
    answer = bg.json("recall", RETRY_QUESTION, "--kb", folder)
    assert (answer["verdict"], [note["text"] for note in answer["notes"]]) == ("know", [NOTES[0].body])
    assert "kiln/net in ~/.helix-kb, 2026-02-10\n> Uploads" in bg.run("recall", RETRY_QUESTION)
    for question in ["which font does the logo use?", "how are releases signed?", "?"]:
        assert bg.json("recall", question) == {"verdict": "miss", "reason": "nothing-relevant", "notes": []}
    assert bg.json("recall", RETRY_QUESTION, "--project", "loom")["verdict"] == "miss"


def test_with_no_model_it_says_so_and_goes_by_words(bg):
    bg.kb(*NOTES)
    bg.env["HELIX_BG_MODELS"] = str(bg.home / "nowhere")
    result = bg.attempt("recall", "schema migration")
    assert result.stdout.startswith("know") and "models fetch" in result.stderr


def test_ids_use_only_the_vectors_that_a_pass_has_cached(bg):
    bg.kb(*NOTES)
    assert bg.json("recall", "--ids", "navigation panel on small screens")["ids"] == []
    bg.scan()
    [sidebar] = [note["id"] for note in bg.json("notes")["notes"] if note["topic"] == "loom/ui"]
    assert bg.json("recall", "--ids", "navigation panel on small screens")["ids"][0] == sidebar


def test_the_budget_keeps_the_passage_that_matters_and_secrets_are_masked(bg):
    filler = "The weekly meeting covered nothing new.\n" * 60
    token = "ghp_" + "a1B2c3D4e5F6" * 3
    bg.kb(Note("kiln/ops", f"Operations\n{filler}The mirror needs the token {token} to sync.\n{filler}"))
    text = bg.run("recall", "mirror token", "--tokens", "100")
    assert len(text.encode()) <= 301 and "The mirror needs the token" in text
    assert token not in text + bg.run("recall", "mirror token", "--json")


def converse(bg, talk, mode="auto", cwd=None):
    """Runs `talk(call, client)` against a server. `call` returns a tool's text, and checks `fails`."""

    async def main():
        server = StdioServerParameters(command=str(BINARY), args=["mcp"], env=bg.env, cwd=cwd or bg.home)
        async with Client(server, mode=mode) as client:

            async def call(tool, fails=False, **arguments):
                result = await client.call_tool(tool, arguments)
                assert bool(result.is_error) == fails, result
                return result.content[0].text

            await talk(call, client)

    asyncio.run(main())


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_a_note_is_delivered_once_and_changes_are_noticed(bg, mode):
    log = bg.kb(*NOTES)

    async def talk(call, client):
        tools = {tool.name for tool in (await client.list_tools()).tools}
        assert tools - {"get_questions", "answer_questions"} == {
            "recall",
            "brief",
            "about",
            "list_findings",
            "explain_finding",
            "propose",
        }
        assert "five times" in await call("recall", query=RETRY_QUESTION)
        again = await call("recall", query="upload retries")
        assert again.startswith("know") and "kiln/net" in again and "five times" not in again
        assert "five times" in await call("recall", query="upload retries", repeat=True)
        log.edit(NOTES[0], NOTES[0]._replace(body=NOTES[0].body.replace("five", "nine")))
        assert "nine times" in await call("recall", query=RETRY_QUESTION)
        brief = await call("brief", project="kiln")
        assert "2 notes" in brief and "Schema migrations" in brief and "nine times" not in brief
        assert "kiln, loom" in await call("brief", fails=True, project="oven")

    converse(bg, talk, mode)


def test_findings_are_listed_explained_and_reworded_but_never_applied(bg):
    repo = bg.home / "code/kiln"
    commit(repo, "2026-01-05T09:00", {"src/db.py": "def open_pool(size):\n    return size\n"})
    bg.configure('[projects.kiln]\nrepository = "~/code/kiln"\n')
    log = bg.kb(*NOTES, Note("kiln/db", "Call `open_pool` with at most eight connections."))
    before = log.path.read_bytes()

    async def talk(call, client):
        assert await call("list_findings") == "No findings are pending."
        commit(repo, "2026-03-01T09:00", {"src/db.py": "def connect_all(size):\n    return size\n"})
        [finding] = bg.find("decay")
        assert finding["id"] in await call("list_findings", project="kiln", kind="decay")
        explained = await call("explain_finding", id=finding["id"])
        assert "> +def connect_all" in explained and "eight connections" in explained
        stale = await call("recall", query="open_pool")
        assert stale.startswith("miss: only stale") and "`connect_all`" in stale and "eight" not in stale
        assert "`connect_all`" in await call("brief")
        await call("propose", finding=finding["id"], text="The pool is opened by connect_all now.")
        shown = bg.json("list")["findings"][0]
        assert (shown["status"], shown["worded_by"]) == ("pending", "agent")
        assert "the kinds are" in await call("list_findings", fails=True, kind="rot")
        await call("explain_finding", fails=True, id="none")

    converse(bg, talk, cwd=repo)
    assert log.path.read_bytes() == before


def test_a_proposal_waits_for_the_user(bg):
    log = bg.kb(*NOTES)
    text = "Thumbnails are rendered lazily, on first view."

    async def talk(call, client):
        proposal = {"text": text, "project": "loom", "topic": "Image Cache"}
        [finding] = re.findall(r"finding (\w+)", await call("propose", **proposal))
        assert finding in await call("propose", **proposal)
        assert finding in await call("list_findings", kind="proposal")
        assert text in await call("explain_finding", id=finding)
        bg.scan()
        assert log.live() == NOTES and (await call("recall", query="thumbnails")).startswith("miss")
        bg.run("approve", finding)
        assert log.live()[-1].topic == "loom/image-cache"
        assert text in await call("recall", query="thumbnails")
        for bad in [" ", "x" * 5000, "seen\u202eunseen"]:
            await call("propose", fails=True, text=bad)

    converse(bg, talk)


def test_the_server_outlives_having_no_notes_and_ends_with_its_input(bg):
    async def talk(call, client):
        assert "no notes" in await call("recall", fails=True, query="uploads")
        bg.kb(*NOTES)
        assert "five times" in await call("recall", query="uploads")

    converse(bg, talk)
    assert bg.run("mcp") == ""


def test_a_note_is_superseded_only_once_the_user_agrees(bg):
    bg.kb(
        Note("kiln/net", "The upload timeout is 30 seconds.", "2026-01-10T09:00"),
        Note("kiln/net", "The upload timeout is 90 seconds.", "2026-03-10T09:00"),
    )
    [finding] = bg.find("contradiction")

    def served():
        notes = bg.json("recall", "is the upload timeout 30 or 90 seconds?")["notes"]
        return [(note["text"][-11:-9], [w["reason"] for w in note["warnings"]]) for note in notes]

    assert served() == [("90", ["disputed"]), ("30", ["disputed"])]
    bg.run("approve", finding["id"], "--action", len(finding["actions"]))
    assert [note for note in served() if note[1]] == [("30", ["superseded"])]


def test_the_server_takes_up_vectors_from_a_pass_that_it_did_not_see(bg):
    filler = [Note("kiln/log", f"Batch {n} left the yard on pallet {n * 7}.") for n in range(70)]
    bg.kb(*filler, *NOTES)

    async def talk(call, client):
        assert (await call("recall", query=RETRY_QUESTION)).startswith("miss")
        bg.scan()
        bg.scan()
        assert "five times" in await call("recall", query=RETRY_QUESTION)

    converse(bg, talk)


def test_a_warning_names_its_line_and_the_other_lines_still_answer(bg):
    repo = bg.home / "code/kiln"
    rules = "# Style\n\n- Indent source files with tabs.\n- Call `sync_all()` at night.\n"
    commit(repo, "2026-01-05T09:00", {"a.rs": "pub fn sync_all() {}\n", "style.md": rules})
    commit(repo, "2026-03-01T09:00", {"a.rs": "fn main() {}\n"})
    bg.find("decay", "--notes", repo)
    assert bg.json("recall", "do we indent with tabs?", "--notes", repo)["verdict"] == "know"
    answer = bg.json("recall", "sync_all", "--notes", repo)
    [warning] = answer["notes"][0]["warnings"]
    assert (answer["verdict"], warning["line"]) == ("miss", 4)
    assert warning["statement"] == "Call `sync_all()` at night."


def test_a_call_with_half_an_emoji_is_answered(bg):
    bg.kb(*NOTES)
    server = bg.start("mcp", stdin=subprocess.PIPE)
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}
    call = {"name": "recall", "arguments": {"query": "uploads \ud83d"}}
    for number, (method, params) in enumerate([("initialize", hello), ("tools/call", call)]):
        message = {"jsonrpc": "2.0", "id": number, "method": method, "params": params}
        print(json.dumps(message), file=server.stdin, flush=True)
        reply = server.stdout.readline()
    assert "five times" in reply
