"""Drives the helix-bg binary, and plays the parts of helix and git around it."""

import calendar
import collections
import contextlib
import fcntl
import json
import os
import re
import shutil
import signal
import struct
import subprocess
import sys
import time
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import pytest

ROOT = Path(__file__).resolve().parent.parent
BINARY = Path(os.environ.get("HELIX_BG", ROOT / "target/release/helix-bg")).resolve()
MODELS = Path(os.environ.get("HELIX_BG_MODELS", ROOT / "target/models")).resolve()
needs_linux = pytest.mark.skipif(sys.platform != "linux", reason="it uses strace or /proc")


class Note(NamedTuple):
    """An entry of a helix log. `when` is on the wall clock, which is UTC in tests."""

    topic: str
    body: str
    when: str = "2026-02-10T09:00"

    def record(self):
        topic, body = self.topic.encode(), self.body.encode(errors="surrogateescape")
        minute = calendar.timegm(datetime.fromisoformat(self.when).timetuple()) // 60
        return b"\x01" + bytes([len(topic)]) + struct.pack("<Ii", len(body), minute) + b"\0\0" + topic + body


class Log:
    """A helix folder. Its methods write as helix does: in three calls, under the lock but for compaction."""

    HEADER = b"AMRL\x01\0\0\0"

    def __init__(self, folder, notes=()):
        self.folder, self.path = Path(folder), Path(folder) / "data.log"
        self.folder.mkdir(parents=True, exist_ok=True)
        self.path.write_bytes(self.HEADER + b"".join(note.record() for note in notes))

    @classmethod
    def existing(cls, folder):
        log = cls.__new__(cls)
        log.folder, log.path = Path(folder), Path(folder) / "data.log"
        return log

    @contextlib.contextmanager
    def locked(self):
        with open(self.folder / ".lock", "a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            with open(self.path, "ab", buffering=0) as log:
                yield log

    def store(self, *notes):
        with self.locked() as log:
            for record in (note.record() for note in notes):
                for part in (record[:12], record[12 : 12 + record[1]], record[12 + record[1] :]):
                    log.write(part)

    def edit(self, old, new):
        """Replaces a live note, or with None deletes it. Returns whether it was there."""
        with self.locked() as log:
            offsets = [offset for offset, note in self.entries().items() if note == old]
            if offsets:
                log.write((new.record() if new else b"") + b"\x02\0\0\0" + struct.pack("<I", offsets[0]))
            return bool(offsets)

    def compact(self, meanwhile=lambda: None):
        with open(self.folder / "data.log.tmp", "wb") as rewritten:
            # With no lock, the end of the log may be half a write, at which helix stops reading.
            rewritten.write(self.HEADER + b"".join(n.record() for n in self.entries(strict=False).values()))
        meanwhile()
        os.replace(self.folder / "data.log.tmp", self.path)

    def entries(self, strict=True):
        """The live notes by offset. If `strict`, it fails on anything that helix could not read."""
        data, at, live = self.path.read_bytes(), len(self.HEADER), {}
        assert data.startswith(self.HEADER)
        while at < len(data):
            head = data[at : at + 12].ljust(12, b"\0")
            size, minute = struct.unpack_from("<Ii", head, 2)
            start = at + 12 + head[1]
            if head[0] not in (1, 2) or (at + 8 if head[0] == 2 else start + size) > len(data):
                assert not strict, f"the log is torn at byte {at}"
                break
            if head[0] == 2:
                live.pop(int.from_bytes(head[4:8], "little"), None)
                at += 8
                continue
            body = data[start : start + size].decode(errors="surrogateescape")
            when = time.strftime("%Y-%m-%dT%H:%M", time.gmtime(minute * 60))
            live[at] = Note(data[at + 12 : start].decode(), body, when)
            at = start + size
        return live

    def live(self):
        return list(self.entries().values())

    def meaning(self):
        """The live notes in no order, with each link replaced by the text that it points at."""
        notes, topics = self.live(), collections.defaultdict(list)
        line = re.compile(r"^\[links: (.*)\]\n", re.M)
        for note in notes:
            topics[note.topic].append(line.sub("", note.body))

        def follow(link):
            topic, position = link.rsplit(":", 1)
            return topics[topic][int(position)]

        return sorted(
            (
                n.topic,
                line.sub("", n.body),
                n.when,
                sorted(map(follow, " ".join(line.findall(n.body)).split())),
            )
            for n in notes
        )


class Product:
    """helix-bg under a scratch home."""

    def __init__(self, home):
        self.home, self.started = Path(home).resolve(), []
        self.state = self.home / "state"
        private = ("XDG_", "CLAUDE", "CODEX", "GEMINI", "HELIX_BG", "DISPLAY", "WAYLAND_", "DBUS_")
        self.env = {name: value for name, value in os.environ.items() if not name.startswith(private)}
        self.env |= {
            "HOME": str(self.home),
            "HELIX_BG_HOME": str(self.state),
            "HELIX_BG_CACHE": str(self.home / "cache"),
            "HELIX_BG_MODELS": str(MODELS),
            "TZ": "UTC",
        }

    def start(self, *args, under=(), **options):
        """Starts it, as an argument of the command `under` if there is one. The fixture ends it."""
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        options = {"cwd": self.home, "env": self.env, "text": True, **pipes, **options}
        self.started.append(subprocess.Popen([*map(str, (*under, BINARY, *args))], **options))
        return self.started[-1]

    def attempt(self, *args, **options):
        process = self.start(*args, **options)
        out, err = process.communicate(timeout=900)
        assert "panicked" not in err, err
        return subprocess.CompletedProcess(args, process.returncode, out, err)

    def run(self, *args, **options):
        """Returns standard output, and expects success."""
        result = self.attempt(*args, **options)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def refused(self, *args, status=1, **options):
        """Returns standard error, and expects `status`."""
        result = self.attempt(*args, **options)
        assert result.returncode == status, result
        return result.stderr

    def json(self, *args):
        return json.loads(self.run(*args, "--json"))

    def kb(self, *notes):
        """A log in the folder where helix-bg looks for one unasked."""
        return Log(self.home / ".helix-kb", notes)

    def configure(self, text):
        self.state.mkdir(exist_ok=True, mode=0o700)
        # In one step, as a running app would take the empty file for the default settings.
        (self.state / "config.new").write_text(text)
        (self.state / "config.new").replace(self.state / "config.toml")

    @contextlib.contextmanager
    def passes_held(self):
        """Takes the lock of a pass, so that a worker which starts meanwhile waits before it reads a note."""
        with open(self.state / "scan.lock", "a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield

    def scan(self, *args):
        return self.json("scan", "--no-llm", *args)

    def find(self, kind, *args):
        return [f for f in self.scan("--kind", kind, *args)["findings"] if f["kind"] == kind]

    def stop_all(self):
        for process in self.started:
            if process.poll() is None:
                process.kill()
                process.wait()


def commit(repo, when, files, message="Change the code"):
    """Writes the files, or removes those that are None, and commits at a UTC time. Returns the hash."""
    repo = Path(repo)
    for name, text in files.items():
        (repo / name).parent.mkdir(parents=True, exist_ok=True)
        if text is None:
            (repo / name).unlink()
        else:
            (repo / name).write_text(text)
    if not (repo / ".git").exists():
        git(repo, "init", "-q", "-b", "main")
    git(repo, "add", "-A")
    git(repo, "commit", "-q", "-m", message, when=when)
    return git(repo, "rev-parse", "HEAD")


def git(repo, *args, when="2026-01-01T00:00"):
    env = {"PATH": os.environ["PATH"], "HOME": str(repo), "GIT_CONFIG_NOSYSTEM": "1"}
    for role in ("AUTHOR", "COMMITTER"):
        env |= {f"GIT_{role}_NAME": "Test", f"GIT_{role}_EMAIL": "test@example.invalid"}
        env[f"GIT_{role}_DATE"] = f"{when}:00Z"
    # Maintenance would go on in the background, while the test copies the repository.
    command = ["git", "-c", "maintenance.auto=false", *args]
    return subprocess.check_output(command, cwd=repo, env=env, text=True).strip()


def wait_for(condition, seconds=120):
    """Returns the condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still waiting after {seconds} s"
        time.sleep(0.1)
    return value


def workers(parent):
    found = subprocess.run(["pgrep", "-P", str(parent.pid), "-f", " worker$"], capture_output=True, text=True)
    return [int(pid) for pid in found.stdout.split()]


def is_running(pid):
    """An orphan that has ended stays a zombie where the first process reaps none, as in some containers."""
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout
    return state.strip()[:1] not in ("", "Z")


def stop_at(bg, call, path, *args):
    """Starts a command, and stops whichever of its processes first makes the system call on the file.

    Returns the command and the id of that process, which goes on after a SIGCONT.
    """
    (trace := bg.home / "trace").touch()
    inject = ["-P", path, "-e", f"trace={call}", "-e", f"inject={call}:signal=STOP:when=1"]
    command = bg.start(*args, under=["strace", "-D", "-f", "-o", trace, *inject])
    thread = wait_for(lambda: re.search(r"^(\d+) +--- stopped by SIGSTOP", trace.read_text(), re.M))[1]
    status = dict(line.split(":", 1) for line in Path(f"/proc/{thread}/status").read_text().splitlines())
    # With strace gone, no later worker is stopped.
    tracer = int(status["TracerPid"])
    assert tracer, "strace has ended"
    os.kill(tracer, signal.SIGKILL)
    wait_for(lambda: not is_running(tracer))
    return command, int(status["Tgid"])


def kill_at_every_step(bg, args, check):
    """Kills a command before each system call that changes a file, and then calls `check(step)`.

    Every run starts from the home as it is now, and the home is left so. Returns the number of steps.
    """
    calls = (
        "write,pwrite64,fsync,fdatasync,ftruncate,fchmod,?rename,?renameat,renameat2,?unlink,unlinkat,linkat"
    )
    saved, trace = bg.home.with_name(bg.home.name + "-saved"), bg.home.with_name(bg.home.name + "-trace")
    shutil.copytree(bg.home, saved, symlinks=True, dirs_exist_ok=False)

    def reset():
        shutil.rmtree(bg.home)
        shutil.copytree(saved, bg.home, symlinks=True)

    bg.run(*args, under=["strace", "-o", trace, "-e", f"trace={calls}"])
    made = collections.Counter(re.findall(r"^(\w+)\(", trace.read_text(), re.M))
    for call, times in sorted(made.items()):
        for nth in range(1, times + 1):
            reset()
            inject = [
                "strace",
                "-o",
                trace,
                "-e",
                f"trace={call}",
                "-e",
                f"inject={call}:signal=KILL:when={nth}",
            ]
            bg.attempt(*args, under=inject)
            check(f"{call} {nth} of {times}")
    reset()
    shutil.rmtree(saved)
    return made.total()
