import pytest

from tests import videos


@pytest.fixture(scope="session")
def beating(tmp_path_factory):
    """Ten seconds of a face whose heart beats 72 times a minute."""
    return videos.write(tmp_path_factory.mktemp("pulse") / "beating.mp4", videos.pictures(seed=1))


@pytest.fixture(scope="session")
def photo(tmp_path_factory):
    """The same face with sensor noise, and no pulse or motion."""
    frames = videos.pictures(None, sway_px=0, seed=2)
    return videos.write(tmp_path_factory.mktemp("pulse") / "photo.mp4", frames)
