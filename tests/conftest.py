"""Fixtures for the whole-program tests. HELIX_BG names the binary, and HELIX_BG_MODELS its models."""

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
