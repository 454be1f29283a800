import json

import numpy as np
import pytest
import torch
from torch import nn
from torch.utils.data import DataLoader, TensorDataset

from processing.errors import BadInput
from processing.lock import custom, networks, pairs, resuming, theft
from processing.lock.checking import judge
from processing.lock.course import seeded
from processing.lock.dataset import read_dataset
from processing.lock.examples import Examples
from processing.lock.guessing import best_guess
from processing.lock.model import LockedModel
from processing.lock.scoring import accuracy, relabelled_accuracy
from processing.lock.tool import ATTACK, TRAIN
from processing.tools import CHECKPOINT, Source, Verdict, no_progress
from tests.processing.lock.running import KEY, OTHER_KEY, QUICKLY, noise, run


class Crash(Exception):
    pass


class Own(nn.Module):
    def __init__(self):
        super().__init__()
        self.filters = nn.Conv2d(1, 8, 2, 2)
        self.head = nn.Sequential(
            nn.Linear(8 * 14 * 14, 64), nn.BatchNorm1d(64), nn.ReLU(), nn.Linear(64, 4)
        )

    def forward(self, images):
        return self.head(self.filters(images).view(len(images), -1))


def weights(folder):
    return LockedModel.load(folder, KEY).network.state_dict()


def test_the_model_works_only_with_its_key(trained):
    report = trained.result.report
    scores = report["accuracy"]
    assert (trained.result.verdict, report["scheme"]) == (Verdict.PROTECTED, "block")
    assert scores["png"] == scores["key"] > 0.9
    assert max(scores["no_key"], scores["relabelled"], scores["best_guess"]) < 0.4
    assert len(report["curve"]) == 20 and report["curve"][-1]["key"] == scores["key"]
    assert json.loads((trained.folder / "report.json").read_text())["accuracy"] == scores


def test_no_file_holds_the_key_or_a_readable_weight(trained):
    bias = weights(trained.folder)["1.bias"].cpu().numpy().tobytes()[:32]
    files = {path.name: path.read_bytes() for path in trained.folder.iterdir()}
    assert files.keys() == {"model.lock", "report.json", CHECKPOINT}
    for content in files.values():
        assert not any(secret in content for secret in (KEY.secret, KEY.text().encode(), bias))


def test_a_crashed_training_carries_on_and_ends_as_a_whole_one(shapes, tmp_path, monkeypatch):
    options = {"epochs": 1, "guesses": 1, "keep_unprotected": True}
    whole = run(TRAIN, tmp_path / "whole", {"data": shapes}, **options)
    shares = []

    def crash_at(limit):
        def progress(share, stage, interim=None):
            shares.append(share)
            monkeypatch.setattr(resuming, "SAVE_EVERY_S", 0 if share > limit - 0.03 else 1e6)
            if share > limit:
                raise Crash

        return progress

    for limit in (0.02, 0.35):  # in the locked model's training, and then in the unlocked one's
        with pytest.raises(Crash):
            run(TRAIN, tmp_path / "cut", {"data": shapes}, crash_at(limit), **options)
    shares.clear()
    resumed = run(TRAIN, tmp_path / "cut", {"data": shapes}, crash_at(2), **options)
    assert shares[1] >= 0.3
    assert resumed.report == whole.report | {"resumed": True}
    torch.testing.assert_close(weights(tmp_path / "cut"), weights(tmp_path / "whole"))
    scores = whole.report["accuracy"]
    assert whole.report["cost"] == scores["unlocked"] - scores["key"]


def test_a_model_that_cannot_learn_fails_and_ignores_anothers_checkpoint(trained, tmp_path):
    images, labels = np.full((40, 28, 28), 9), np.arange(40) % 4
    np.savez(tmp_path / "flat.npz", x_train=images, y_train=labels, x_test=images, y_test=labels)
    (tmp_path / CHECKPOINT).write_bytes((trained.folder / CHECKPOINT).read_bytes())
    result = run(TRAIN, tmp_path, {"data": tmp_path / "flat.npz"}, epochs=1, **QUICKLY)
    assert (result.verdict, result.files) == (Verdict.NOT_PROTECTED, ())
    assert "did not learn" in result.summary and not result.report["resumed"]


@pytest.mark.parametrize(
    ("relabelled", "guessed", "verdict"),
    [
        (0.11, 0.16, Verdict.PROTECTED),
        (0.11, 0.50, Verdict.UNVERIFIED),
        (0.11, 0.84, Verdict.NOT_PROTECTED),
        (0.40, 0.11, Verdict.NOT_PROTECTED),
    ],
)
def test_the_verdict_follows_the_thiefs_score(relabelled, guessed, verdict):
    scores = {"key": 0.99, "chance": 0.1, "relabelled": relabelled, "best_guess": guessed}
    assert judge(scores, 10_000, 1_000, by_luck=0.12)[0] is verdict


def test_answers_that_are_always_wrong_in_the_same_way_count_as_right():
    labels = np.arange(30) % 3
    assert relabelled_accuracy((labels + 1) % 3, labels) == 1
    assert relabelled_accuracy(labels * 0, labels) == 1 / 3


def test_guessing_finds_the_one_good_key_among_many(trained, shapes, monkeypatch):
    keys = iter([*[OTHER_KEY] * 21, KEY, *[OTHER_KEY] * 18])
    monkeypatch.setattr("processing.lock.guessing.guessed_key", lambda _: next(keys))
    data = read_dataset(Source(shapes, "shapes"), no_progress)
    network = LockedModel.load(trained.folder, KEY).network
    found = best_guess(network, "block", data.train, data.test, 40, lambda share: None)
    assert found == trained.result.report["accuracy"]["key"]


@pytest.mark.parametrize(
    ("scheme", "expected"), [(None, "light"), ("additive", "additive"), ("spatial", "spatial")]
)
def test_each_other_scheme_learns_in_colour(tmp_path, monkeypatch, scheme, expected):
    monkeypatch.setattr(pairs, "FIT_STEPS", 3)
    labels = np.arange(30) % 3
    images = noise(30, 28, 28, 3) // 4 + 190 * np.eye(3, dtype=np.uint8)[labels, None, None]
    np.savez(tmp_path / "colours.npz", x_train=images, y_train=labels)
    options = QUICKLY | {"scheme": scheme, "epochs": 1, "guesses": 2, "network": "tiles"}
    report = run(TRAIN, tmp_path, {"data": tmp_path / "colours.npz"}, **options).report
    assert report["scheme"] == expected and "weaker" in report["notes"][0]
    assert report["accuracy"]["png"] == report["accuracy"]["key"] > 0.6


def test_the_networks_are_the_papers_and_take_any_size():
    def size(name, shape):
        return sum(item.numel() for item in networks.build(name, shape, 10).parameters())

    assert size("cnn", (28, 28, 1)) == 320 + 18_496 + (7 * 7 * 64 + 1) * 1024 + 10_250
    assert round(size("resnet56", (32, 32, 3)) / 1e6, 2) == 0.85  # He et al., table 6
    assert all(size(name, (224, 132, 3)) < 5e6 for name in ("cnn", "tiles", "resnet20"))


def test_an_attack_reports_each_thief(trained, shapes, tmp_path, monkeypatch):
    briefly = {"SEARCH_STEPS": 60, "LOUDNESS_WEIGHTS": [0.3], "TUNING_EPOCHS": 1}
    for name, value in (briefly | {"TUNING_RATES": [2e-3]}).items():
        monkeypatch.setattr(theft, name, value)
    report = run(ATTACK, tmp_path, {"data": shapes, "model": trained.folder}, guesses=10).report
    scores, leaks = report["accuracy"], report["leaked_pairs"]
    assert scores["key"] == trained.result.report["accuracy"]["key"]
    assert [leak["pairs"] for leak in leaks] == [1, 10, 26, 64, 128]
    assert leaks[-1]["accuracy"] > 0.9
    assert min(scores["fine_tuned"], scores["from_scratch"], leaks[0]["accuracy"]) > 0.5
    assert scores["key_search"] > scores["no_key"]
    assert report["labels"] == 100 and "Leaked pairs defeat" in report["notes"][0]


def test_an_attack_refuses_other_classes(trained, tmp_path):
    np.savez(tmp_path / "other.npz", x_train=noise(8, 28, 28), y_train=np.arange(8) % 4)
    with pytest.raises(BadInput, match="differ in their classes"):
        run(ATTACK, tmp_path, {"data": tmp_path / "other.npz", "model": trained.folder})


def test_a_network_of_ones_own_is_locked_sealed_and_opened(shapes, tmp_path):
    def loader(examples: Examples):
        images = torch.tensor(examples.images).permute(0, 3, 1, 2) / 255
        return DataLoader(TensorDataset(images, torch.tensor(examples.labels)), 32, shuffle=True)

    data = read_dataset(Source(shapes, "shapes"), no_progress)
    with seeded(0):
        model = custom.train_locked(Own(), loader(data.train), KEY, epochs=40, classes=data.classes)
        checked = custom.check(model, loader(data.test), guesses=5)
    assert checked.accuracy["key"] > 0.85 and checked.accuracy["no_key"] < 0.5
    model.save(tmp_path / "own.lock")
    opened = LockedModel.load(tmp_path / "own.lock", KEY, Own())
    assert accuracy(opened.network, data.test, opened.keyed) == checked.accuracy["key"]
    with pytest.raises(BadInput, match="network of your own"):
        LockedModel.load(tmp_path / "own.lock", KEY)
    with pytest.raises(BadInput, match="from 0 to 1"):
        custom.train_locked(Own(), [(torch.full((4, 1, 28, 28), -1.0), torch.zeros(4))], KEY)
