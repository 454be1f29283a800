import itertools

import numpy as np
import pytest


@pytest.fixture
def repeatable(monkeypatch):
    """Seed what the product leaves to the operating system, so that no test fails by chance."""
    generator, seeds = np.random.default_rng, itertools.count(100)
    monkeypatch.setattr(np.random, "default_rng", lambda seed=None: generator(seed or next(seeds)))
