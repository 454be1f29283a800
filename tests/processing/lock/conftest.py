from dataclasses import dataclass
from pathlib import Path

import pytest
import torch

from processing.lock.sample import write_sample
from processing.lock.tool import TRAIN
from processing.tools import Result
from tests.processing.lock.running import QUICKLY, run


@dataclass(frozen=True)
class Trained:
    folder: Path
    result: Result


@pytest.fixture(scope="package", autouse=True)
def one_thread():
    """Networks this small gain nothing from a second thread, and crawl if it has to wait."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(before)


@pytest.fixture(scope="session")
def shapes(tmp_path_factory):
    return write_sample(tmp_path_factory.mktemp("shapes") / "shapes.zip", each=80)


@pytest.fixture(scope="package")
def trained(shapes, tmp_path_factory, one_thread):
    folder = tmp_path_factory.mktemp("model")
    return Trained(folder, run(TRAIN, folder, {"data": shapes}, **QUICKLY))
