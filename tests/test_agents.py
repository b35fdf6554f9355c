"""The hook under Claude Code, Codex and Gemini CLI, run by the command that `connect` gives each."""

import json
import subprocess

import pytest
from test_hooks import project, rename
from world import Note

NOTES = [
    Note("kiln/config", "Call `load_limits` once at start, as it reads the file each time."),
    Note("kiln/queue", "src/queue.rs holds the lock while it sorts."),
    Note("kiln/build", "An undefined reference to `glaze_mix` means that the object list is short."),
    Note("kiln/billing", "Refunds go back to the card that made the booking."),
]
STALE = "`load_limits` is now `read_quotas`"
FAILURE = "ld: undefined reference to `glaze_mix'\nmake: *** [Makefile:2: kiln] Error 1\n"


class Claude:
    name, settings, prompt_event = "claude-code", ".claude/settings.json", "UserPromptSubmit"

    def __init__(self, bg, session="one"):
        self.bg, self.session, self.repo = bg, session, bg.home / "code/kiln"

    def send(self, name, **fields):
        [group] = json.loads((self.bg.home / self.settings).read_text())["hooks"][name]
        event = {"session_id": self.session, "cwd": str(self.repo), "hook_event_name": name, **fields}
        command, env = group["hooks"][0]["command"], {"HOME": self.bg.home}
        out = subprocess.check_output(command, shell=True, env=env, input=json.dumps(event), text=True)
        answer = json.loads(out)["hookSpecificOutput"] if out else {"hookEventName": name}
        assert answer["hookEventName"] == name
        return answer.get("additionalContext", "")

    def start(self, source="startup"):
        return self.send("SessionStart", source=source)

    def say(self, prompt):
        return self.send(self.prompt_event, prompt=prompt)

    def edit(self, file):
        return self.send("PostToolUse", tool_name="Edit", tool_input={"file_path": str(self.repo / file)})

    def run(self, command, output="", status=0, **more):
        call = {"tool_name": "Bash", "tool_input": {"command": command}}
        if status:
            return self.send("PostToolUseFailure", **call, error=f"Exit code {status}\n{output}")
        response = {"stdout": output, "stderr": "", "interrupted": False, **more}
        return self.send("PostToolUse", **call, tool_response=response)

    def compact(self):
        self.start("compact")


class Codex(Claude):
    name, settings = "codex", ".codex/hooks.json"

    def edit(self, file):
        patch = f"*** Begin Patch\n*** Update File: {file}\n@@\n-a\n+b\n*** End Patch"
        return self.send("PostToolUse", tool_name="apply_patch", tool_input={"command": patch})

    def run(self, command, output="", status=0):
        return self.send(
            "PostToolUse", tool_name="Bash", tool_input={"command": command}, tool_response=output
        )


class Gemini(Claude):
    name, settings, prompt_event = "gemini-cli", ".gemini/settings.json", "BeforeAgent"

    def edit(self, file):
        return self.send("AfterTool", tool_name="replace", tool_input={"file_path": file})

    def run(self, command, output="", status=0):
        code = f"Exit Code: {status}\n" if status else ""
        return self.shell(command, f"Output: {output.strip() or '(empty)'}\n{code}Process Group PGID: 7")

    def shell(self, command, content):
        response = {
            "llmContent": f"<untrusted_context>\n{content}\n</untrusted_context>",
            "returnDisplay": "",
        }
        call = {"tool_name": "run_shell_command", "tool_input": {"command": command}}
        return self.send("AfterTool", **call, tool_response=response)

    def compact(self):
        self.send("PreCompress", trigger="manual")


def connected(bg, kind):
    project(bg, *NOTES)
    rename(bg)
    (bg.home / "code/kiln/src/queue.rs").write_text("")
    bg.run("connect", kind.name)
    return kind(bg)


@pytest.mark.parametrize("kind", [Claude, Codex, Gemini])
def test_each_agent_hears_of_files_errors_and_prompts_once_until_it_compacts(bg, kind):
    agent = connected(bg, kind)
    assert STALE in agent.start()
    assert STALE in agent.edit("src/config.rs")
    assert "holds the lock" in agent.run("cat src/queue.rs", "half an emoji: \ud83d")
    assert "object list" in agent.run("make", FAILURE, status=2)
    assert agent.run("make") == agent.say("Carry on with the booking page") == ""
    assert "the card" in agent.say("Which card do refunds for a booking go to?")
    assert agent.say("Look at @src/queue.rs please") == ""
    agent.compact()
    assert "holds the lock" in agent.say("Look at @src/queue.rs please")


@pytest.mark.parametrize("kind", [Claude, Codex])
def test_a_subagent_hears_only_what_is_stale_and_a_fork_nothing(bg, kind):
    agent = connected(bg, kind)
    agent.start()
    brief = agent.send("SubagentStart", agent_id="a1", agent_type="general-purpose")
    assert STALE in brief and "chiefly" not in brief
    assert kind(bg, "two").start("fork") == kind(bg, "three").start("resume") == ""
    bg.run("dismiss", *(finding["id"] for finding in bg.json("list")["findings"]))
    assert agent.send("SubagentStart", agent_id="a2") == ""


def test_a_build_that_went_to_the_background_has_not_passed(bg):
    agent = connected(bg, Claude)
    agent.start()
    agent.run("make", FAILURE, status=2)
    agent.run("make", backgroundTaskId="b1")
    agent.send("Stop")
    assert "the last build failed" in Claude(bg, "two").start()


def test_a_cancelled_build_has_not_passed_and_a_referenced_file_is_no_prompt(bg):
    agent = connected(bg, Gemini)
    agent.start()
    agent.run("make", "no such target", status=2)
    agent.shell("make", "Command was cancelled by user before it could complete.")
    agent.send("AfterAgent")
    assert "the last build failed" in Gemini(bg, "two").start()
    assert (
        agent.say("Tidy it\n--- Content from referenced files ---\nglaze_mix\n--- End of content ---") == ""
    )


def test_an_error_past_the_end_of_the_output_is_read_from_its_file(bg):
    agent, saved = connected(bg, Claude), bg.home / "output.txt"
    saved.write_text("cc -c part.c\n" * 50_000 + FAILURE)
    assert "object list" in agent.run("make | cat", "cc -c part.c\n", persistedOutputPath=str(saved))
