import itertools

import numpy as np
import pytest

from processing.anonymize.tool import ANONYMIZE
from processing.tools import no_progress
from tests import portraits, videos


@pytest.fixture(autouse=True)
def models(tmp_path, monkeypatch):
    folder = portraits.dlib_alone(tmp_path / "models")
    monkeypatch.setenv("AISAFE_MODELS", str(folder))
    return folder


@pytest.fixture(scope="session")
def talker(tmp_path_factory):
    """Eight seconds of one face with a pulse of 72."""
    path = tmp_path_factory.mktemp("talker") / "Jane Doe.mp4"
    return videos.write(path, videos.pictures(72, 8, seed=1))


@pytest.fixture(scope="session")
def still():
    return next(videos.pictures(None, 1, seed=1))


@pytest.fixture
def clip(tmp_path):
    def write(pictures, name="clip.mp4"):
        (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        return videos.write(path, map(np.ascontiguousarray, pictures))

    return write


@pytest.fixture
def anonymize(tmp_path, repeatable):
    runs = itertools.count()

    def run(source, purpose="research", **options):
        (folder := tmp_path / f"out-{next(runs)}").mkdir()
        parsed = ANONYMIZE.parse({"for": purpose, **options})
        return ANONYMIZE.run({"video": [source]}, parsed, folder, no_progress)

    return run
