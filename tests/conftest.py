"""Fixtures for the whole-program tests. HELIX_BG names the binary, and HELIX_BG_MODELS its models."""

import time

import pytest
from world import Product


@pytest.fixture(scope="session")
def models(tmp_path_factory):
    product = Product(tmp_path_factory.mktemp("fetch"))
    product.run("models", "fetch")
    return product.env["HELIX_BG_MODELS"]


@pytest.fixture
def bg(tmp_path, models):
    """helix-bg with the real models, and a home, state and cache of its own."""
    product = Product(tmp_path)
    yield product
    product.stop_all()


@pytest.fixture
def one_day():
    """Lets midnight pass if it is within two minutes, for a test of what holds until the day ends."""
    left = -time.time() % 86400
    if left < 120:
        time.sleep(left + 1)
