"""The desktop tests need Linux with Xvfb, dbus-daemon, dunst, xdotool and WebKitWebDriver."""

import sys

import pytest
from app import App


@pytest.fixture
def app(bg):
    if sys.platform != "linux":
        pytest.skip("the window is driven under Xvfb")
    app = App(bg)
    app.configure()
    yield app
    app.end()
