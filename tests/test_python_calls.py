"""The package `aisafe`, through the examples of docs/python.md."""

import re
from pathlib import Path

import numpy as np
import pytest
import torch
from threadpoolctl import threadpool_info, threadpool_limits

import aisafe
from processing.cloak import ensemble
from processing.fairness import sample as applicants
from processing.lock import sample as shapes
from processing.lock import theft
from processing.lock.keys import Key
from tests import checkout, portraits, videos

SECTIONS = dict(re.findall(r"^## (.*)\n((?:(?!## ).*\n)*)", checkout.doc("python.md"), re.M))
BY_SEX = aisafe.AuditOptions(group=("sex",), decision="shortlisted")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, repeatable):
    monkeypatch.setenv("AISAFE_MODELS", str(portraits.dlib_alone(tmp_path / "models")))
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")


def example(title):
    (code,) = re.findall(r"```python\n(.*?)```", SECTIONS[title], re.S)
    exec(code, names := {"aisafe": aisafe})
    return names


def film(seconds):
    videos.write(Path("interview.mp4"), videos.pictures(72, seconds, seed=1))


def shown_bpm(path):
    return videos.strongest_bpm(videos.hue_of(videos.decoded(path)))


def test_every_call_has_an_example():
    calls = [name for name in aisafe.__all__ if name.islower()]
    assert calls and all(f"aisafe.{name}(" in checkout.doc("python.md") for name in calls)


def test_the_pulse_guard_and_it_gives_blas_its_threads_back():
    film(8)
    with threadpool_limits(2, "blas"):
        before = threadpool_info()
        made = example("Pulse guard")
        assert all(library in threadpool_info() for library in before)
    assert made["face"]["bpm"] == pytest.approx(72, abs=2)
    assert [file.path for file in made["calm"].files] == [Path("calm.mp4")]
    assert shown_bpm("calm.mp4") == pytest.approx(110, abs=5)


def test_the_live_camera():
    film(8)
    example("Live camera")
    assert len(videos.decoded("live.mp4")) == 240
    assert shown_bpm("live.mp4") == pytest.approx(110, abs=5)


def test_the_anonymiser():
    film(1.2)
    assert example("Anonymiser")["hidden"].verdict is aisafe.Verdict.PROTECTED
    before, after = (videos.decoded(f"{name}.mp4")[9] for name in ("interview", "hidden"))
    assert np.abs(before[videos.CHEEKS] - 1.0 * after[videos.CHEEKS]).mean() > 10


def test_the_cloak(monkeypatch):
    monkeypatch.setattr(ensemble, "STEPS", 12)
    monkeypatch.setattr(torch, "seed", lambda: torch.manual_seed(0))
    portraits.portrait().save("me.jpg")
    (file,) = example("Photo cloak")["cloaked"].files
    assert file.path == Path("cloaked/me.jpg") and file.path.exists()


def test_the_fairness_auditor():
    applicants.write_sample(Path("applicants.csv"))
    report = example("Fairness auditor")["fixed"].report
    assert report["after"]["worst_dp_gap"] < report["before"]["worst_dp_gap"] / 2
    assert "Female" in Path("audit.html").read_text()
    assert len(Path("scores.csv").read_text().splitlines()) == applicants.ROWS + 1


def test_the_model_lock(monkeypatch):
    monkeypatch.setattr(Key, "new", classmethod(lambda cls: cls(bytes(range(32)))))
    monkeypatch.setattr(theft, "SEARCH_STEPS", 2)
    monkeypatch.setattr(theft, "TUNING_EPOCHS", 0)
    shapes.write_sample(Path("shapes.zip"), each=80)
    shapes.drawn("square", np.random.default_rng(99)).save("square.png")
    made = example("Model lock")
    assert made["seen"].private_report["predictions"][0]["key"]["class"] == "square"
    assert made["theft"].report["accuracy"]["key"] == made["trained"].report["accuracy"]["key"]
    assert Path("keyed/square.png").exists() and Path("shapes.onnx").exists()


@pytest.mark.parametrize(
    ("call", "said"),
    [
        (lambda: aisafe.audit("absent.csv", BY_SEX), "absent.csv does not exist"),
        (lambda: aisafe.audit(".", BY_SEX), "is a folder"),
        (lambda: aisafe.audit("a.csv", BY_SEX, out="old.html"), "exists already"),
        (lambda: aisafe.cloak([], "out"), "photos is needed"),
        (lambda: aisafe.pulse_edit("a.csv", "o.mp4", aisafe.EditOptions(bpm=9)), "from 45 to 180"),
        (lambda: aisafe.rescore("a.csv", "a.csv", model="old.html", overwrite=True), "an input"),
    ],
)
def test_a_bad_call_is_refused_and_changes_nothing(call, said):
    applicants.write_sample(Path("a.csv"), 100)
    Path("old.html").write_text("old")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    with pytest.raises(aisafe.BadInput, match=said):
        call()
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
