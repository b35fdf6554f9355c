"""The hook, given events in the shape that Claude Code sends."""

import json
import os
import re
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from world import BINARY, Note, commit, needs_linux

HOOK = BINARY.with_name("helix-bg-hook")
CONFIG = (
    '[projects.kiln]\nrepository = "~/code/kiln"\n[findings]\ndisabled = ["contradiction", "duplicate"]\n'
)
LINKER_ERROR = "Exit code 101\n   Compiling kiln v0.1.0\nerror: linker `lld` not found\n"
LINKER_NOTE = Note("kiln/build", "When the linker lld is not found, install it before anything else.")
REMARKS = [
    "holds the lock",
    "is ordered by age",
    "never allocates",
    "logs nothing",
    "is fuzzed",
    "has no clock",
]


def about(name):
    detail = "The reason goes back to the first release, and the tests beside it depend on that. " * 4
    return [Note(f"kiln/{name}", f"The code in src/{name}.rs {remark}. {detail}") for remark in REMARKS]


class Agent:
    """One Claude Code session in the repository of the project kiln."""

    def __init__(self, bg, session="one"):
        self.bg, self.session, self.repo = bg, session, bg.home / "code/kiln"

    def send(self, name, **fields):
        event = {"session_id": self.session, "cwd": str(self.repo), "hook_event_name": name, **fields}
        out = run_hook(self.bg, json.dumps(event).encode())
        if not out:
            return ""
        answer = json.loads(out)["hookSpecificOutput"]
        assert answer["hookEventName"] == name
        return answer["additionalContext"]

    def start(self, source="startup"):
        return self.send("SessionStart", source=source)

    def touch(self, file, tool="Read"):
        return self.send("PostToolUse", tool_name=tool, tool_input={"file_path": str(self.repo / file)})

    def build(self, command="cargo build", error=None, stdout=""):
        call = {"tool_name": "Bash", "tool_input": {"command": command}}
        if error:
            return self.send("PostToolUseFailure", **call, error=error, is_interrupt=False)
        return self.send("PostToolUse", **call, tool_response={"stdout": stdout, "stderr": ""})


def run_hook(bg, event):
    result = subprocess.run([HOOK], input=event, env=bg.env, capture_output=True, timeout=60)
    assert (result.returncode, result.stderr) == (0, b"")
    return result.stdout


def shown(text):
    return re.findall(r"^\[(\w+)\]", text, re.M)


def project(bg, *notes):
    commit(
        bg.home / "code/kiln", "2026-01-05T09:00", {"src/config.rs": "pub fn load_limits(path: &str) {}\n"}
    )
    bg.configure(CONFIG)
    log = bg.kb(*notes)
    bg.scan()
    return log


def rename(bg):
    commit(
        bg.home / "code/kiln", "2026-03-01T09:00", {"src/config.rs": "pub fn read_quotas(path: &str) {}\n"}
    )
    [finding] = [finding for finding in bg.scan()["findings"] if finding["kind"] == "decay"]
    return finding["id"]


def test_a_replayed_session_repeats_nothing_is_silent_after_good_builds_and_halves_while_building(bg):
    project(bg, *about("queue"), *about("timer"), LINKER_NOTE)
    agent = Agent(bg)
    said = [agent.start(), research := agent.touch("src/queue.rs")]
    said += [agent.touch("src/a.rs", "Edit"), agent.touch("src/b.rs", "Write")]
    said += [building := agent.touch("src/timer.rs", "Edit")]
    said += [failed := agent.build(error=LINKER_ERROR), agent.build(error=LINKER_ERROR)]
    good = [agent.build(stdout="Finished src/timer.rs"), agent.build("cargo test", stdout="test result: ok.")]
    said += [agent.touch(file) for file in ["src/queue.rs", "src/timer.rs"] * 3]

    assert len(shown(building)) * 2 == len(shown(research)) == 4
    assert len(building) <= 0.55 * len(research)
    assert "install it before anything else" in failed and len(shown(failed)) == 1
    assert good == ["", ""]
    every = shown("\n".join(said))
    assert len(every) == len(set(every)) == 13
    assert agent.send("Stop") == agent.send("UserPromptSubmit") == agent.send("SessionEnd") == ""


def test_a_renamed_function_is_followed_from_the_commit_to_the_agent_and_back(bg):
    project(bg, Note("kiln/config", "Call `load_limits` once at start, as it reads the file each time."))
    assert "load_limits" not in Agent(bg, "before").start()
    assert bg.json("recall", "load_limits")["verdict"] == "know"
    finding, warning = rename(bg), "`load_limits` is now `read_quotas`"

    def warned(session):
        answer = bg.json("recall", "how often should load_limits be called?")
        assert answer["notes"]
        agent = Agent(bg, session)
        texts = [json.dumps(answer), agent.start(), agent.touch("src/config.rs")]
        assert (answer["verdict"] == "miss") == (warning in texts[0])
        return [warning in text for text in texts]

    assert warned("pending") == [True] * 3
    bg.run("approve", finding)
    assert warned("mended") == [False] * 3
    bg.run("undo", finding)
    assert warned("undone") == [True] * 3
    bg.run("snooze", finding)
    assert warned("snoozed") == [True] * 3
    bg.run("dismiss", finding)
    assert warned("dismissed") == [False] * 3
    bg.run("undo", finding)
    bg.run("approve", finding, "--action", "2")
    bg.scan()
    assert warned("marked outdated") == [True] * 3


def test_the_next_session_hears_what_changed_and_how_the_last_one_ended(bg):
    log = project(bg, *about("queue"))
    first = Agent(bg)
    assert "6 notes" in first.start() and first.start("resume") == "" and first.start("compact")
    first.touch("src/queue.rs")
    first.build(error=LINKER_ERROR)
    first.send("SessionEnd")
    log.store(Note("kiln/timer", "Ticks are coalesced.", "2026-02-11T09:00"))
    bg.scan()
    text = Agent(bg, "two").start()
    assert "worked on kiln/queue; the last build failed" in text and "Ticks are coalesced." in text
    assert "Ticks" not in Agent(bg, "three").start()


def test_only_a_failed_build_brings_up_an_error_even_behind_a_pipe(bg):
    project(bg, LINKER_NOTE, *about("queue"))
    agent = Agent(bg)
    assert agent.build("cat build.log", error=LINKER_ERROR) == ""
    assert agent.build(error="Exit code 1\nerror: expected a semicolon") == ""
    assert "install it" in agent.build("cargo build 2>&1 | tail", stdout=LINKER_ERROR)


def test_the_record_expires_after_four_idle_hours(bg):
    project(bg, about("queue")[0])
    agent = Agent(bg)
    assert agent.touch("src/queue.rs")
    [record] = (bg.state / "hooks/sessions").iterdir()
    assert record.stat().st_mode & 0o077 == 0
    for idle_hours, is_shown_again in [(3.9, False), (4.1, True)]:
        os.utime(record, (time.time() - idle_hours * 3600,) * 2)
        assert bool(agent.touch("src/queue.rs")) == is_shown_again


def test_parallel_tool_calls_show_a_note_once(bg):
    project(bg, about("queue")[0])
    with ThreadPoolExecutor(8) as pool:
        assert len(shown("\n".join(pool.map(Agent(bg).touch, ["src/queue.rs"] * 8)))) == 1


def test_beside_helix_it_adds_only_warnings_and_other_sources(bg):
    project(
        bg, Note("kiln/config", "src/config.rs is small."), Note("kiln/config", "Call `load_limits` once.")
    )
    (bg.home / "code/kiln/AGENTS.md").write_text("- Keep src/config.rs sorted by name.\n")
    bg.configure('[sources]\nmarkdown = ["~/code/kiln/AGENTS.md"]\n' + CONFIG)
    rename(bg)
    assert "is small" in Agent(bg, "alone").touch("src/config.rs")
    hooks = {"PostToolUse": [{"hooks": [{"type": "command", "command": "/opt/bin/helix hook ambient"}]}]}
    (bg.home / ".claude").mkdir()
    (bg.home / ".claude/settings.json").write_text(json.dumps({"hooks": hooks}))
    text = Agent(bg).touch("src/config.rs")
    assert "read_quotas" in text and "sorted by name" in text and "is small" not in text


def test_every_event_marks_activity_and_only_the_end_marks_the_end(bg):
    for name in [
        "SessionStart",
        "UserPromptSubmit",
        "PostToolUse",
        "PostToolUseFailure",
        "Stop",
        "SessionEnd",
    ]:
        assert not (bg.state / "session-ended").exists()
        assert Agent(bg).send(name) == ""
        assert (bg.state / "agent-active").stat().st_mtime > 0
        os.utime(bg.state / "agent-active", (0, 0))
    assert (bg.state / "session-ended").exists()


@pytest.mark.parametrize("event", [b"", b"[]", b"\xff{", b'{"session_id": 3}', b'{"tool_input": "x"}'])
def test_a_bad_event_is_met_with_silence(bg, event):
    assert run_hook(bg, event) == b""


def test_damaged_files_and_an_input_that_never_ends_are_met_with_silence(bg):
    project(bg, *about("queue"))
    for table in (bg.state / "prepared").iterdir():
        whole = table.read_bytes()
        for damaged in (b"", whole[:-1], b"\xff" * len(whole)):
            table.write_bytes(damaged)
            assert Agent(bg).start() + Agent(bg).touch("src/queue.rs") == ""
        bg.scan()
    assert Agent(bg).touch("src/queue.rs")
    with subprocess.Popen([HOOK], env=bg.env, stdin=subprocess.PIPE) as waiting:
        assert waiting.wait(timeout=60) == 0


@needs_linux
def test_it_loads_no_webkit_model_or_database(bg):
    project(bg, *about("queue"))
    event = {"hook_event_name": "SessionStart", "session_id": "s", "cwd": str(bg.home / "code/kiln")}
    command = ["strace", "-e", "trace=openat", HOOK]
    traced = subprocess.run(command, input=json.dumps(event), env=bg.env, text=True, capture_output=True)
    names = [path.rsplit("/", 1)[-1] for path in re.findall(r'"(.*?)"', traced.stderr)]
    assert "6 notes" in traced.stdout and "notes" in names
    assert not [name for name in names if re.search(r"webkit|gtk|onnx|\.db|data\.log", name)]
