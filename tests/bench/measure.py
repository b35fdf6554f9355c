"""Measures a command: CPU time with its children's, wall time, and the peak memory of its largest process."""

import json
import os
import resource
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple


class Cost(NamedTuple):
    cpu: float
    wall: float
    megabytes: float

    @classmethod
    def of(cls, usage: resource.struct_rusage, wall: float) -> "Cost":
        unit = 1 if sys.platform == "darwin" else 1024
        return cls(usage.ru_utime + usage.ru_stime, wall, usage.ru_maxrss * unit / 1e6)


class Result(NamedTuple):
    cost: Cost
    output: str
    messages: str


class Run:
    """A command that has been started.

    Linux counts a parent's memory towards its child's peak, so the parent is a small process of its own.
    """

    def __init__(self, command: Sequence[object], env: Mapping[str, str]) -> None:
        self.command = [str(word) for word in command]
        self.scratch = tempfile.TemporaryDirectory()
        self.files = [Path(self.scratch.name, name) for name in ("cost", "output", "messages")]
        with self.files[1].open("w") as output, self.files[2].open("w") as messages:
            self.process = subprocess.Popen(
                [sys.executable, "-S", __file__, str(self.files[0]), *self.command],
                env=env,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=messages,
            )

    def running(self) -> bool:
        return self.process.poll() is None

    def interrupt(self) -> None:
        self.process.terminate()
        self.process.wait()
        self.scratch.cleanup()

    def result(self) -> Result:
        with self.scratch:
            if self.process.wait():
                sys.exit(f"{' '.join(self.command)} failed:\n{self.files[2].read_text()}")
            cost, output, messages = (file.read_text() for file in self.files)
        return Result(Cost(*json.loads(cost)), output, messages)


def main() -> None:
    started = time.monotonic()
    child = os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ)
    signal.signal(signal.SIGTERM, lambda *_: os.kill(child, signal.SIGTERM))
    _, status, usage = os.wait4(child, 0)
    Path(sys.argv[1]).write_text(json.dumps(Cost.of(usage, time.monotonic() - started)))
    sys.exit(1 if status else 0)


if __name__ == "__main__":
    main()
