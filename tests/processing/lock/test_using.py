import csv
import io
import zipfile
from base64 import b64decode

import cv2
import numpy as np
import onnx
import pytest
import torch
from PIL import Image

from processing.errors import BadInput
from processing.lock import networks, sealing
from processing.lock.card import Card
from processing.lock.model import LockedModel
from processing.lock.sample import CLASSES
from processing.lock.tool import APPLY, EXPORT, PREDICT
from tests.processing.lock.running import KEY, OTHER_KEY, noise, picture, run


@pytest.fixture
def pictures(tmp_path):
    (folder := tmp_path / "pictures").mkdir()
    for shape in CLASSES:
        picture(shape).resize((90, 90)).convert("RGB").save(folder / f"{shape}.jpg", quality=95)
    return folder


def test_only_the_camera_with_the_key_gets_answers(trained, pictures, tmp_path):
    (pictures / "broken.png").write_bytes(b"")
    (pictures / "cross.jpg").rename(pictures / "=cross.jpg")
    result = run(PREDICT, tmp_path / "out", {"images": pictures, "model": trained.folder})
    rows = result.private_report["predictions"]
    assert [row["key"]["class"] for row in rows] == ["cross", "circle", "square", "triangle"]
    assert all(row["no_key"]["confidence"] < 0.4 < row["key"]["confidence"] for row in rows)
    assert result.summary == "Classified 4 images. Skipped 1 broken image."
    with result.files[0].path.open() as file:
        assert list(csv.reader(file))[1][:2] == ["'=cross.jpg", "cross"]


def test_the_previews_are_no_leaked_pair(trained, pictures, tmp_path):
    inputs = {"images": pictures, "model": trained.folder}
    preview = run(PREDICT, tmp_path, inputs, previews=True).private_report["previews"][0]
    files = (io.BytesIO(b64decode(item["picture"].split(",")[1])) for item in preview["cameras"])
    shown, raw, _ = (np.asarray(Image.open(file))[None, ..., None] for file in files)
    assert np.mean(LockedModel.load(trained.folder, KEY).keyed(raw) == shown) < 0.7


def test_keyed_files_are_classified_as_their_originals(trained, pictures, tmp_path):
    model = {"model": trained.folder}
    run(APPLY, tmp_path / "keyed", {"images": pictures} | model)
    alone = run(APPLY, tmp_path / "alone", {"images": pictures}, size=28)
    for file in alone.files:
        assert file.path.read_bytes() == (tmp_path / "keyed" / file.path.name).read_bytes()
    keyed = run(PREDICT, tmp_path / "a", {"images": tmp_path / "keyed"} | model, keyed=True)
    raw = run(PREDICT, tmp_path / "b", {"images": pictures} | model)
    answers = ([row["key"] for row in x.private_report["predictions"]] for x in (keyed, raw))
    assert next(answers) == next(answers)
    with pytest.raises(BadInput, match="90×90 colour, so it was not keyed for this model"):
        run(PREDICT, tmp_path / "c", {"images": pictures} | model, keyed=True)


def test_keying_an_archive_keeps_its_folders_and_loses_no_namesake(tmp_path):
    with zipfile.ZipFile(tmp_path / "in.zip", "w") as archive:
        for name, kind in (("a/x.bmp", "BMP"), ("a/x.png", "PNG"), ("b/x.png", "PNG")):
            with archive.open(name, "w") as file:
                picture("cross").save(file, kind)
    result = run(APPLY, tmp_path / "out", {"images": tmp_path / "in.zip"})
    with zipfile.ZipFile(result.files[0].path) as archive:
        assert archive.namelist() == ["a/x.png", "a/x-2.png", "b/x.png"]
        assert Image.open(archive.open("b/x.png")).size == (28, 28)


@pytest.mark.parametrize("tool", [APPLY, PREDICT, EXPORT])
def test_a_wrong_key_is_refused(trained, pictures, tmp_path, tool):
    with pytest.raises(BadInput, match="wrong key"):
        run(tool, tmp_path, {"images": pictures, "model": trained.folder}, key=OTHER_KEY)


@pytest.mark.parametrize(
    ("shape", "cause"), [((9999, 9999, 3), "does not describe"), ((28, 28, 1), "do not fit")]
)
def test_a_file_that_someone_else_sealed_is_not_trusted(tmp_path, shape, cause):
    header = Card("block", "tiles", shape, ("a", "b")).header()
    (tmp_path / "model.lock").write_bytes(sealing.seal(KEY, header, b"not tensors"))
    with pytest.raises(BadInput, match=cause):
        LockedModel.load(tmp_path, KEY)


@pytest.mark.parametrize("name", ["tiles", "cnn", "resnet20"])
def test_an_export_gives_the_same_logits_in_another_runtime(tmp_path, name):
    card = Card("block", name, (28, 36, 3), ("a", "b", "c"))
    network = networks.build(name, card.shape, 3).eval()
    LockedModel(network, card, KEY).save(tmp_path / "model.lock")
    result = run(EXPORT, tmp_path, {"model": tmp_path})
    path, images = result.files[0].path, noise(5, 3, 28, 36) / np.float32(255)
    onnx.checker.check_model(path)
    (runtime := cv2.dnn.readNetFromONNX(str(path))).setInput(images)
    expected = network.cpu()(torch.tensor(images)).detach().numpy()
    np.testing.assert_allclose(runtime.forward(), expected, atol=1e-4)
    assert "unsealed" in result.summary and "holds no key" in result.summary
    assert KEY.secret not in path.read_bytes() and KEY.text().encode() not in path.read_bytes()
