import bz2
import json
from dataclasses import replace

import cv2
import numpy as np
import pytest
import torch
from click.testing import CliRunner
from onnx import helper

from processing.cli import cli
from processing.cloak import adding
from processing.errors import BadInput, MissingModel
from processing.faces import recognition
from processing.models import cards, recognisers, store
from processing.models.download import Download
from processing.models.onnx_graph import Graph
from tests import portraits


def add(path, use="check", name=None, threshold=0.4, calibrate=None):
    return adding.add_recogniser(str(path), name, threshold, calibrate, use=use)


@pytest.fixture
def edges(tmp_path):
    return portraits.write_edge_recogniser(tmp_path / "edges.onnx")


def test_an_added_recogniser_is_listed_and_used(edges):
    command = ["models", "add", str(edges), "--use", "check", "--threshold", "0.4"]
    assert CliRunner().invoke(cli, command).exit_code == 0
    listed = json.loads(CliRunner().invoke(cli, ["models", "list", "--json"]).stdout)
    assert listed["models"][-1]["file"] == "edges.onnx"
    assert [(r.name, r.kept_back) for r in recognition.installed()][1:] == [("edges", True)]


def test_one_model_cannot_both_cloak_and_check(edges):
    add(edges, "cloak")
    with pytest.raises(BadInput, match="here already"):
        add(edges, "check", name="twin")
    add(edges, "check")
    assert [card.use for card in cards.added()] == ["check"]


def test_torch_runs_a_recognisers_usual_layers_as_opencv_does(tmp_path):
    shapes = {"k": (4, 3, 3, 3), "slope": (4, 1, 1), "fc": (8, 4 * 8 * 8), "bias": (8,)}
    shapes |= dict.fromkeys(("gain", "shift", "mean", "variance"), (4,))
    random = np.random.default_rng(0)
    constants = {n: random.uniform(0.1, 1, shape).astype(np.float32) for n, shape in shapes.items()}
    node = helper.make_node
    nodes = [
        node("Conv", ["picture", "k"], ["a"], kernel_shape=[3, 3], pads=[1] * 4, strides=[2, 2]),
        node("BatchNormalization", ["a", "gain", "shift", "mean", "variance"], ["b"], epsilon=1e-3),
        node("PRelu", ["b", "slope"], ["c"]),
        node("Add", ["a", "c"], ["d"]),
        node("Flatten", ["d"], ["e"]),
        node("Gemm", ["e", "fc", "bias"], ["embedding"], transB=1),
    ]
    path = portraits.write_onnx(tmp_path / "net.onnx", nodes, constants, 16)
    picture = random.normal(size=(1, 3, 16, 16)).astype(np.float32)
    (network := cv2.dnn.readNetFromONNX(str(path))).setInput(picture)
    assert Graph(path)(torch.from_numpy(picture)).numpy() == pytest.approx(network.forward(), 1e-3)


def test_what_cannot_be_used_is_refused_and_leaves_nothing(tmp_path, models, edges):
    before = sorted(models.iterdir())
    (junk := tmp_path / "junk.onnx").write_text("not a model")
    nodes = [helper.make_node("Tanh", ["picture"], ["embedding"])]
    unusual = portraits.write_onnx(tmp_path / "tanh.onnx", nodes, {})
    portraits.portrait().save(tmp_path / "me.jpg")
    for attempt, message in (
        (lambda: add(junk), "not an ONNX model"),
        (lambda: add(unusual, "cloak"), "uses Tanh"),
        (lambda: add(edges, threshold=None), "--threshold or --calibrate"),
        (lambda: add(edges, threshold=40), "must be a cosine"),
        (lambda: add(edges, threshold=None, calibrate=tmp_path), "needs 50 people"),
        (lambda: add("hf:only-a-name"), "OWNER/REPOSITORY/FILE"),
    ):
        with pytest.raises(BadInput, match=message):
            attempt()
    assert sorted(models.iterdir()) == before


def test_a_model_comes_from_the_hub_by_name(edges, monkeypatch):
    places = {("maker/faces", "onnx/net.onnx"): Download(edges.as_uri())}
    monkeypatch.setattr(adding, "hub_file", lambda *name: places[name])
    assert add("hf:maker/faces/onnx/net.onnx").path.read_bytes() == edges.read_bytes()


def test_a_recogniser_whose_file_is_gone_is_not_passed_over(edges):
    add(edges).path.unlink()
    with pytest.raises(MissingModel, match="Add it again"):
        recognition.installed()


def test_dlibs_downloads_are_unpacked_and_checked_against_their_pins(tmp_path):
    (packed := tmp_path / "model.dat.bz2").write_bytes(bz2.compress(b"other weights"))
    assert Download(packed.as_uri()).read("model.dat", tmp_path) == b"other weights"
    model = replace(recognisers.LANDMARKS, file="new.dat", origin=Download(packed.as_uri()))
    assert store.fetch([model]) == {"new.dat": "its SHA-256 is not the pinned one"}
    packed.write_bytes(packed.read_bytes()[:-9])
    assert "cut short" in store.fetch([model])["new.dat"]


def test_a_card_of_another_version_is_refused(models, edges):
    add(edges)
    card = models / f"edges{cards.SUFFIX}"
    card.write_text(json.dumps(json.loads(card.read_text()) | {"version": 2}))
    with pytest.raises(MissingModel, match="version is not 1"):
        cards.added()


def test_a_wheel_that_pip_cannot_get_is_refused_in_pips_words(tmp_path, monkeypatch):
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    wheel = store.Wheel("aisafe-absent", "1", "any")
    for file in ("first.tflite", "second.tflite"):
        with pytest.raises(OSError, match=r"could not download.*No matching distribution"):
            wheel.read(file, tmp_path)
