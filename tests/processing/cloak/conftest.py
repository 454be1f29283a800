import itertools

import pytest
import torch

from processing.cloak import ensemble
from processing.cloak.tool import CLOAK
from processing.tools import Source, no_progress
from tests import portraits


@pytest.fixture(autouse=True)
def models(tmp_path, monkeypatch):
    """The models folder of this test, and of the commands that it starts."""
    folder = portraits.dlib_alone(tmp_path / "models")
    monkeypatch.setenv("AISAFE_MODELS", str(folder))
    return folder


@pytest.fixture
def save(tmp_path):
    def write(image, name="me.jpg", **settings):
        (path := tmp_path / name).parent.mkdir(exist_ok=True)
        image.save(path, **settings)
        return path

    return write


@pytest.fixture
def cloak(tmp_path, monkeypatch):
    """Run the tool, by default with a fixed seed and fewer steps than users get."""
    runs = itertools.count()
    monkeypatch.setattr(torch, "seed", lambda: torch.manual_seed(0))

    def run(*photos, steps=12, **given):
        monkeypatch.setattr(ensemble, "STEPS", steps)
        names = [item.name for item in CLOAK.inputs if item.name in given]
        paths = {"photos": photos} | {name: [given.pop(name)] for name in names}
        inputs = {name: [Source(p, p.name) for p in found] for name, found in paths.items()}
        (folder := tmp_path / f"out-{next(runs)}").mkdir()
        return CLOAK.run(inputs, CLOAK.parse(given), folder, no_progress)

    return run
