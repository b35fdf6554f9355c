"""The tray app in a session of its own."""

import subprocess
from typing import Any

from page import Page, allow_driving
from session import Session
from world import Product, wait_for

# A test machine is busy, and may be a laptop on battery.
ALWAYS_IDLE = "max_cpu_percent = 100\nmin_free_memory_mb = 0\non_battery = true\nmin_battery_percent = 0\n"


class App:
    def __init__(self, bg: Product, screen: str = "1280x800") -> None:
        self.bg = bg
        self.session = Session(bg.env, screen)
        self.running: list[subprocess.Popen[str]] = []
        allow_driving(bg.env)

    def configure(self, more: str = "", quiet_minutes: float = 1440) -> None:
        """Unless `quiet_minutes` is given, no pass starts unasked."""
        self.bg.configure(f"[schedule]\nquiet_minutes = {quiet_minutes}\n{ALWAYS_IDLE}{more}")

    def start(self, *args: str) -> subprocess.Popen[str]:
        output: dict[str, Any] = {"stdout": subprocess.DEVNULL, "stderr": None}
        self.running.append(self.bg.start(*args, **output))
        return self.running[-1]

    def open(self, entry: str) -> Page:
        """Starts hidden, and opens the window from an entry of the tray's menu."""
        self.tray = self.session.host_tray()
        self.start("--hidden")
        self.tray.choose(
            wait_for(lambda: [label for label in self.tray.menu() if label.startswith(entry)])[0]
        )
        return Page(self.session)

    def review(self) -> Page:
        """Scans, and opens the inbox on its first finding."""
        self.bg.scan()
        page = self.open("Review")
        page.wait_for_preview()
        return page

    def end(self) -> None:
        for process in self.running:
            process.terminate()
            try:
                process.wait(60)
            except subprocess.TimeoutExpired:
                process.kill()
        self.session.end()
