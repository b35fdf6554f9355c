"""The schedule, run by `helix-bg daemon`."""

import os
import signal
import time

from samples import TWINS, UNRELATED, filler
from world import is_running, needs_linux, wait_for, workers

EAGER = (
    "[schedule]\nmax_cpu_percent = 100\nmin_free_memory_mb = 0\non_battery = true\nmin_battery_percent = 0\n"
)


def activity(bg):
    return (bg.json("status")["activity"] or {}).get("text", "")


def backdate(path):
    """By an hour, after which the agent counts as quiet."""
    os.utime(path, (0, time.time() - 3600))


def test_it_waits_for_quiet_runs_once_and_follows_changes(bg):
    log = bg.kb(*UNRELATED)
    bg.configure(EAGER)
    daemon = bg.start("daemon")
    wait_for(lambda: "agent to stay quiet for 5 more minutes" in activity(bg))
    assert "already running" in bg.refused("daemon")
    bg.configure(EAGER + "quiet_minutes = 0\n")
    wait_for(lambda: activity(bg).startswith("Up to date"), 300)
    finished = bg.json("status")["last_pass"]["finished"]
    bg.run("notes")
    time.sleep(5)
    assert bg.json("status")["last_pass"]["finished"] == finished, "reading the notes started another pass"
    log.store(*TWINS)
    wait_for(lambda: bg.json("status")["pending"] == 1, 300)
    daemon.terminate()
    assert daemon.wait() == 0 and bg.json("status")["activity"] is None
    logged = "".join(path.read_text() for path in (bg.state / "logs").iterdir())
    assert "a pass ended" in logged and "Migrations" not in logged


def test_it_says_what_it_is_waiting_for(bg):
    bg.start("daemon")
    wait_for(lambda: "none were found" in activity(bg))
    bg.kb(*UNRELATED)
    bg.configure(EAGER.replace("memory_mb = 0", "memory_mb = 99999999") + "quiet_minutes = 0\n")
    wait_for(lambda: activity(bg) == "Waiting for free memory")
    bg.configure("[schedule\n")
    wait_for(lambda: "config.toml: line 1" in (bg.state / "activity.json").read_text())
    assert "config.toml: line 1" in bg.refused("status")


@needs_linux
def test_a_pass_runs_at_idle_priority_yields_to_the_agent_and_dies_with_the_app(bg):
    log = bg.kb(*filler(3000))
    backdate(log.path)
    bg.configure(EAGER)
    daemon = bg.start("daemon")
    wait_for(lambda: activity(bg).startswith("Analysing note"), 300)
    (worker,) = workers(daemon)
    assert os.sched_getscheduler(worker) == os.SCHED_IDLE
    (bg.state / "agent-active").touch()
    wait_for(lambda: "agent to stay quiet" in activity(bg))
    wait_for(lambda: not workers(daemon))
    with bg.passes_held():
        backdate(bg.state / "agent-active")
        (worker,) = wait_for(lambda: workers(daemon))
        daemon.send_signal(signal.SIGKILL)
        wait_for(lambda: not is_running(worker))


@needs_linux
def test_with_no_display_it_points_to_the_daemon(bg):
    assert "helix-bg daemon" in bg.refused()
