import itertools

import numpy as np
import pytest

from tests import videos


@pytest.fixture
def repeatable(monkeypatch):
    """Seed what the product leaves to the operating system, so that no test fails by chance."""
    generator, seeds = np.random.default_rng, itertools.count(100)
    monkeypatch.setattr(np.random, "default_rng", lambda seed=None: generator(seed or next(seeds)))


@pytest.fixture(scope="session")
def beating(tmp_path_factory):
    """Ten seconds of a face whose heart beats 72 times a minute."""
    return videos.write(tmp_path_factory.mktemp("pulse") / "beating.mp4", videos.pictures(seed=1))


@pytest.fixture(scope="session")
def photo(tmp_path_factory):
    """The same face with sensor noise, and no pulse or motion."""
    frames = videos.pictures(None, sway_px=0, seed=2)
    return videos.write(tmp_path_factory.mktemp("pulse") / "photo.mp4", frames)
