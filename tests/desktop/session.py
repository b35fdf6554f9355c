"""A desktop session of its own for each test: an X server, a session bus, a tray host and dunst."""

import os
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from tray_host import TrayHost
from world import wait_for

# With no service folders, the bus starts nothing by itself.
BUS = """<busconfig>
  <type>session</type>
  <listen>unix:dir={folder}</listen>
  <policy context="default">
    <allow send_destination="*" eavesdrop="true"/><allow eavesdrop="true"/><allow own="*"/>
  </policy>
</busconfig>"""

DUNST = """[global]
markup = full
[urgency_low]
timeout = 0
[urgency_normal]
timeout = 0
"""


class Session:
    """Adds its display and bus to `env`."""

    def __init__(self, env: dict[str, str], screen: str = "1280x800") -> None:
        self.env = env
        self.processes: list[subprocess.Popen[str]] = []
        self.hosts: list[TrayHost] = []
        # Not under the test's folder, as a socket's path is limited to about 100 bytes.
        self.temporary = tempfile.TemporaryDirectory(prefix="session-", ignore_cleanup_errors=True)
        self.folder = Path(self.temporary.name)
        x_server = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", f"{screen}x24"]
        env["DISPLAY"] = ":" + self.first_line(*x_server)
        (self.folder / "bus.conf").write_text(BUS.format(folder=self.folder))
        bus = ["dbus-daemon", "--nofork", "--print-address", f"--config-file={self.folder}/bus.conf"]
        env["DBUS_SESSION_BUS_ADDRESS"] = self.first_line(*bus)
        # Xvfb has no graphics card, and emulating one is slower than drawing without.
        env |= {
            "XDG_RUNTIME_DIR": str(self.folder),
            "NO_AT_BRIDGE": "1",
            "GSETTINGS_BACKEND": "memory",
            "WEBKIT_DISABLE_COMPOSITING_MODE": "1",
        }

    def start(self, *command: str, **options: Any) -> subprocess.Popen[str]:
        options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, **options}
        self.processes.append(subprocess.Popen(command, env=self.env, text=True, **options))
        return self.processes[-1]

    def first_line(self, *command: str) -> str:
        output = self.start(*command, stdout=subprocess.PIPE).stdout
        assert output
        line = output.readline().strip()
        assert line, f"{command[0]} did not start"
        return line

    def output(self, *command: str) -> str:
        return subprocess.run(
            command, env=self.env, text=True, capture_output=True, check=False
        ).stdout.strip()

    def host_tray(self) -> TrayHost:
        self.hosts.append(TrayHost(self.env["DBUS_SESSION_BUS_ADDRESS"]))
        return self.hosts[-1]

    def start_dunst(self) -> None:
        (self.folder / "dunstrc").write_text(DUNST)
        self.start("dunst", "-config", str(self.folder / "dunstrc"))
        wait_for(lambda: self.output("dunstctl", "count", "displayed") == "0")

    def windows(self) -> list[str]:
        """The ids of helix-bg's windows that are on the screen."""
        return self.output("xdotool", "search", "--onlyvisible", "--name", "^helix-bg( demo)?$").split()

    def resize(self, width: int, height: int) -> None:
        self.output("xdotool", "windowsize", "--sync", wait_for(self.windows)[0], str(width), str(height))

    def press(self, keys: str) -> None:
        """Presses keys in the window through the X server, as a keyboard would."""
        self.output("xdotool", "windowfocus", "--sync", wait_for(self.windows)[0], "key", keys)

    def pick(self, path: Path) -> None:
        """Answers the system's dialog for a file or folder."""
        search = ["xdotool", "search", "--onlyvisible", "--name", "^Choose a "]
        dialog = wait_for(lambda: self.output(*search))
        size = self.output("xdotool", "getwindowgeometry", dialog).split()[-1].split("x")
        default_button = [str(int(side) - inset) for side, inset in zip(size, (45, 22), strict=True)]
        typed = f"{path}/" if path.is_dir() else str(path)
        self.output("xdotool", "windowfocus", "--sync", dialog, "key", "ctrl+l", "type", typed)
        click = ["xdotool", "mousemove", "--window", dialog, *default_button, "click", "1"]
        wait_for(lambda: not self.output(*click) and not self.output(*search))

    def photograph(self, path: os.PathLike[str]) -> None:
        self.output("import", "-window", wait_for(self.windows)[0], os.fspath(path))

    def end(self) -> None:
        for host in self.hosts:
            host.close()
        for process in reversed(self.processes):
            process.terminate()
            process.wait()
        self.temporary.cleanup()
