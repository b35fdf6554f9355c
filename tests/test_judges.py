"""The four judges, each through its real transport, and the exam."""

import http.server
import json
import os
import re
import shutil
import socket
import subprocess
import sys
import threading
import time

import judges
import pytest
from judges import NEWER, OLDER
from test_daemon import EAGER, activity, backdate
from test_models import GGUF
from test_recall import converse
from world import ROOT, Note, is_running, wait_for

LLAMA_SERVER = os.environ.get("HELIX_BG_TEST_LLAMA_SERVER", ROOT / "target/llama.cpp/bin/llama-server")
NOTES = [
    Note("tern/search", OLDER, "2026-01-05T09:00"),
    Note("tern/search", NEWER, "2026-02-05T09:00"),
    Note("tern/search", "Search results list the stops with the most departures first.", "2026-02-06T09:00"),
    Note("tern/search", "Search for a stop's name ignores accents in the query.", "2026-02-07T09:00"),
]


@pytest.fixture
def bg(bg):
    """Notes of which one overrules another, and a PATH on which there is no agent."""
    (bg.home / "bin").mkdir()
    (bg.home / "bin/git").symlink_to(shutil.which("git"))
    moved = ("HF_", "LLAMA_", "OLLAMA_")
    bg.env = {name: value for name, value in bg.env.items() if not name.startswith(moved)}
    bg.env["PATH"] = str(bg.home / "bin")
    bg.log = bg.kb(*NOTES)
    return bg


def overruled(scan):
    return [f for f in scan["findings"] if f["kind"] == "contradiction"]


def trouble(scan):
    return " ".join(p["message"] for p in scan["problems"] if p["source"] == "judge")


def answered_nothing(bg):
    judge, open_before = bg.json("judge"), bg.json("questions")["open"]
    return judge["open"] == open_before > 0 and OLDER in bg.run("questions", "--json")


def test_with_no_judge_it_says_what_waits_and_what_one_would_add(bg):
    assert "No judge is set" in bg.run("doctor") and not bg.state.exists()
    assert not overruled(bg.json("scan"))
    for said in bg.run("judge"), bg.run("doctor"):
        assert re.search(r"[1-9]\d* questions are open.*overrules", said)
    assert "no judge is set" in bg.refused("judge", "exam")


# A GGUF file


def test_smollm2_in_a_gguf_file_fails_the_exam_and_is_shown_no_note(bg):
    bg.run("judge", "use", "gguf", GGUF)
    assert "SmolLM2-135M-Instruct" in (said := trouble(bg.json("scan"))) and "failed the exam" in said
    judge = bg.json("judge")
    (score,) = judge["scores"]
    assert judge["total"]["questions"] == score["asked"] < 40 and judge["total"]["tokens"] > 0
    assert answered_nothing(bg) and "failed the exam" in bg.attempt("doctor").stdout
    bg.run("scan")
    assert bg.json("judge")["total"] == judge["total"], "it sat the exam twice"


def test_models_that_other_programs_keep_are_offered_if_they_fit(bg):
    def keep(name, size=100, content=b"GGUF"):
        (path := bg.home / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        os.truncate(path, size or len(content))
        return path

    layers = [{"mediaType": "application/vnd.ollama.image.model", "digest": "sha256:ab12"}]
    keep(".ollama/models/manifests/host/library/wren/8b", 0, json.dumps({"layers": layers}).encode())
    keep(".ollama/models/blobs/sha256-ab12", 400)
    for part in 1, 2:
        keep(f".lmstudio/models/maker/heron/heron-0000{part}-of-00002.gguf", 150)
    keep(".lmstudio/models/maker/heron/mmproj-heron.gguf")
    keep(".cache/llama.cpp/stork.gguf", 200)
    keep(".cache/llama.cpp/enormous.gguf", 1 << 40)
    snapshot = keep(".cache/huggingface/hub/models--maker--rook/snapshots/1/README.md").parent
    (snapshot / "rook.gguf").symlink_to(keep(".cache/huggingface/hub/models--maker--rook/blobs/cd34"))
    found = [(m["name"], m["keeper"]) for m in bg.json("judge", "models")["found"] if m["bytes"] < 1000]
    assert found == [
        ("wren:8b", "Ollama"),
        ("heron", "LM Studio"),
        ("stork", "llama.cpp"),
        ("rook", "Hugging Face"),
    ]
    assert "too large" in bg.refused("judge", "use", "gguf", ".cache/llama.cpp/enormous.gguf")
    assert "is missing" in bg.refused("judge", "use", "gguf", "nowhere.gguf")
    assert bg.json("judge", "use", "gguf", "wren:8b")["name"] == "wren:8b"
    assert "llama.cpp cannot load it" in trouble(bg.json("scan")) and answered_nothing(bg)


# A server


def test_a_real_llama_server_names_its_model_and_sits_the_exam_until_the_time_is_up(bg):
    """conda-forge's build is too slow for a whole exam, as it uses no vector instructions."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = ["-m", GGUF, "--host", "127.0.0.1", "--port", str(port), "-c", "4096", "-np", "1", "-t", "1"]
    with (bg.home / "server.log").open("w") as log:
        bg.started.append(subprocess.Popen([LLAMA_SERVER, *options], env=bg.env, stdout=log, stderr=log))
    wait_for(lambda: bg.json("judge", "use", "server", f"127.0.0.1:{port}")["name"])
    config = (bg.state / "config.toml").read_text()
    bg.configure(config.replace("seconds_per_pass = 300", "seconds_per_pass = 1"))
    bg.run("scan")
    judge = bg.json("judge")
    assert (judge["name"], judge["trouble"]) == ("SmolLM2-135M-Instruct", None)
    (score,) = judge["scores"]
    assert judge["total"]["questions"] == score["asked"] > 0 and judge["total"]["tokens"] > 500
    assert judge["exam"] != "passed" and answered_nothing(bg)


class Chat(http.server.ThreadingHTTPServer):
    """A chat API on loopback. `replies` are given first, each as (status, headers, body)."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), ChatHandler)
        self.address = f"http://127.0.0.1:{self.server_port}"
        self.models, self.replies, self.prompts, self.says = ["wren:latest"], [], [], judges.answer

    def on_notes(self):
        return [prompt for prompt in self.prompts if not judges.is_exam(prompt)]


class ChatHandler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.reply(200, {}, {"data": [{"id": model} for model in self.server.models]})

    def do_POST(self):
        chat, request = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        chat.prompts.append(prompt := request["messages"][0]["content"])
        if chat.replies:
            return self.reply(*chat.replies.pop(0))
        self.reply(200, {}, {"choices": [{"message": {"content": json.dumps(chat.says(prompt))}}]})

    def reply(self, status, headers, body):
        self.send_response(status)
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def chat(bg):
    with Chat() as chat:
        chat.handle_error = lambda *_: None
        threading.Thread(target=chat.serve_forever, args=[0.02], daemon=True).start()
        bg.run("judge", "use", "server", chat.address)
        yield chat
        chat.shutdown()


def test_a_server_that_is_loading_and_limited_passes_and_its_answers_become_findings(bg, chat):
    log = bg.log.path.read_bytes()
    assert not overruled(bg.scan()) and not chat.prompts
    chat.replies = [(503, {}, {"error": {"message": "Loading model"}}), (429, {"Retry-After": "1"}, {})]
    (finding,) = overruled(bg.json("scan"))
    judge = bg.json("judge")
    assert (judge["exam"], judge["open"], judge["trouble"]) == ("passed", 0, None)
    assert "wren" in json.dumps(finding) and bg.log.path.read_bytes() == log
    asked = len(chat.prompts)
    shutil.rmtree(bg.home / "cache")
    assert overruled(bg.json("scan")) and len(chat.prompts) == asked
    chat.models, chat.says = ["other"], lambda _: {"relation": "overrules", "sure": True}
    assert "other" in (said := trouble(bg.json("scan"))) and "failed the exam" in said


def test_a_model_passes_each_task_by_itself(bg, chat):
    says_all_are_one = {"relation": "same", "sure": True}
    chat.says = lambda prompt: says_all_are_one if '{"terms":' in prompt else judges.answer(prompt)
    results = {score["task"]: score["result"] for score in bg.json("judge", "exam")["scores"]}
    assert results.pop("terms") == "failed" and set(results.values()) == {"passed"} and len(results) == 7


@pytest.mark.parametrize(
    "reply, cause",
    [
        ((200, {}, "<html>"), "not a chat API"),
        ((429, {"Retry-After": "3600"}, {"error": "slow down"}), "slow down"),
        ((500, {}, {"error": "out of memory"}), "out of memory"),
        ((307, {"Location": "/elsewhere"}, {}), "307"),
    ],
)
def test_a_server_that_fails_has_neither_answered_nor_failed_the_exam(bg, chat, reply, cause):
    chat.replies = [reply]
    assert cause in trouble(bg.json("scan")) and len(chat.prompts) == 1
    assert bg.json("judge")["scores"] == [] and answered_nothing(bg)


def test_a_server_that_turns_slow_talks_nonsense_or_goes_down_has_answered_nothing(bg, chat):
    bg.run("judge", "exam")
    chat.says = lambda _: {"relation": "overrules", "sure": True, "quotes": ["never written", ""]}
    assert "quote 1 is not in note 1" in trouble(bg.json("scan")) and len(chat.on_notes()) == 3
    bg.configure(f'[judge]\nkind = "server"\naddress = "{chat.address}"\nseconds_per_question = 1\n')
    chat.says = lambda _: time.sleep(5)
    assert "no answer came in 1 s" in trouble(bg.json("scan"))
    chat.shutdown()
    chat.server_close()
    assert "cannot be reached" in trouble(scan := bg.json("scan")) and not overruled(scan)
    assert answered_nothing(bg) and "cannot be reached" in bg.attempt("doctor").stdout


def test_a_server_with_several_models_needs_one_named_and_a_cloud_model_needs_consent(bg, chat):
    chat.models = ["wren:latest", "heron:cloud"]
    assert "wren:latest, heron:cloud" in trouble(bg.json("scan"))
    assert bg.json("judge", "use", "server", chat.address, "--model", "wren")["name"] == "wren:latest"
    bg.run("judge", "use", "server", chat.address, "--model", "heron:cloud")
    assert "agree to send notes to ollama.com" in trouble(bg.json("scan")) and not chat.prompts


def test_the_daemon_goes_on_after_each_rest_although_no_note_changes(bg, chat):
    judge = f'[judge]\nkind = "server"\naddress = "{chat.address}"\nseconds_per_pass = 1\n'
    bg.configure(f"{EAGER}quiet_minutes = 0\n{judge}")
    chat.says = lambda prompt: time.sleep(1.1 * (len(chat.prompts) < 3)) or judges.answer(prompt)
    bg.start("daemon")
    wait_for(lambda: bg.json("judge")["resumes"], 300)
    wait_for(lambda: overruled(bg.json("list")), 300)
    assert len(set(chat.prompts)) == len(chat.prompts)


# The agent at work


def test_the_agent_sits_a_short_exam_over_mcp_and_its_answers_become_findings(bg):
    bg.scan()
    log, (question, *_) = bg.log.path.read_bytes(), bg.json("questions")["questions"]

    async def talk(call, client):
        async def review(model, says):
            given = await call("get_questions", model=model)
            materials = re.findall(r"^(Question (\w+)\..*?^That was all)", given, re.M | re.S)
            answers = [{"id": id, **says(material)} for material, id in materials]
            return answers and await call("answer_questions", model=model, answers=answers) and given

        assert "get_questions" in (await client.get_prompt("review-my-memory")).messages[0].content.text
        early = [{"id": question["id"], "relation": "repeats", "sure": True}, {"id": "0"}]
        refused = await call("answer_questions", model="wren", answers=early)
        assert "has not passed the exam" in refused and "Answer 2 was refused" in refused
        assert OLDER not in await review("weak", lambda _: {"relation": "overrules", "sure": True})
        assert "failed the exam" in await call("get_questions", model="weak", fails=True)
        batches = []
        while given := await review("wren", judges.answer):
            batches.append(given.split()[0])
        assert batches == ["Exam", "Exam", "Questions"]

    converse(bg, talk)
    (finding,) = overruled(bg.scan())
    assert finding["status"] == "pending" and bg.log.path.read_bytes() == log
    assert re.search("wren.*passed the exam", bg.run("judge", "use", "mcp"))


# The agent while idle


@pytest.fixture
def claude(bg):
    """A stand-in for the command. Returns a function that lists its calls."""
    (bg.home / "bin/claude").write_text(f'#!/bin/sh\nexec "{sys.executable}" -S "{judges.__file__}" "$@"\n')
    (bg.home / "bin/claude").chmod(0o755)
    (bg.home / "calls").touch()
    # A line that is still being written has no end yet.
    return lambda: [json.loads(line) for line in (bg.home / "calls").read_text().split("\n")[:-1]]


def test_the_headless_agent_needs_consent_keeps_its_cap_and_says_what_it_used(bg, claude, one_day):
    assert "Anthropic" in bg.run("judge", "use", "headless")
    assert "off until you agree" in trouble(bg.json("scan")) + bg.refused("judge", "exam")
    assert "--yes" in bg.refused("judge", "agree") and not claude()
    bg.run("judge", "agree", "--yes")
    config = (bg.state / "config.toml").read_text()
    bg.configure(config.replace("questions_per_day = 200", "questions_per_day = 5"))
    for _ in range(2):
        bg.run("scan")
    assert len(claude()) == 5 and "5 questions, 500 tokens, $0.05" in bg.run("judge")
    bg.configure(config)
    assert overruled(bg.json("scan")) and len({call["input"] for call in claude()}) == len(claude())
    for call in claude():
        assert call["args"][:5] == ["-p", "--safe-mode", "--tools", "", "--no-session-persistence"]
        assert call["folder"] == [] and OLDER not in "".join(call["args"])
    (bg.home / "logged-out").touch()
    assert "Not logged in" in bg.attempt("judge", "exam").stdout
    bg.run("judge", "use", "none")
    assert not bg.json("judge", "use", "headless")["consent"]["given"]


def test_the_headless_agent_ends_with_a_pass_that_yields_and_is_asked_again(bg, claude):
    backdate(bg.log.path)
    (bg.home / "hang").touch()
    (hanging := bg.home / "hanging").touch()
    judge = '[judge]\nkind = "headless"\nmay_send_notes_to = "claude-code"\n'
    bg.configure(f"{EAGER}{judge}")
    bg.start("daemon")
    pids = wait_for(lambda: hanging.read_text().split(), 300)
    wait_for(lambda: "exam question 1 of" in activity(bg))
    (bg.home / "hang").unlink()
    (bg.state / "agent-active").touch()
    wait_for(lambda: not any(map(is_running, pids)))
    assert bg.json("judge")["scores"] == []
    backdate(bg.state / "agent-active")
    wait_for(lambda: len(claude()) > 1, 300)
    assert claude()[0]["input"] == claude()[1]["input"]
