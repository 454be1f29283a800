"""The cloak against dlib's own program, which shares no code with the network that we optimise."""

import io

import dlib
import numpy as np
import pytest
import torch
from PIL import Image
from skimage.metrics import peak_signal_noise_ratio

from processing.faces import recognition
from processing.faces.stills import faces_in
from processing.models import recognisers, store
from tests.portraits import another_portrait, couple, portrait

DLIB_MATCH = 0.6  # the distance below which dlib calls two faces the same


@pytest.fixture
def dlib_sees():
    detect = dlib.get_frontal_face_detector()
    landmarks = dlib.shape_predictor(str(store.path_of(recognisers.LANDMARKS)))
    network = dlib.face_recognition_model_v1(str(store.path_of(recognisers.DLIB_RESNET)))

    def embed(image):
        image.save(posted := io.BytesIO(), "JPEG", quality=75)
        rgb = np.asarray(Image.open(posted))
        return np.array(network.compute_face_descriptor(rgb, landmarks(rgb, detect(rgb)[0])))

    return embed


def distance(one, other):
    return np.linalg.norm(one - other)


def test_our_network_and_alignment_agree_with_dlibs(dlib_sees):
    rgb = np.asarray(portrait())
    (ours,) = recognition.DlibRecogniser().embed(rgb, [faces_in(rgb)[0].pose])
    theirs = dlib_sees(portrait())
    assert ours @ theirs / np.linalg.norm(theirs) > 0.99


def test_cloaked_photos_match_neither_the_originals_nor_each_other(cloak, save, dlib_sees):
    originals = [portrait(), another_portrait()]
    known = [dlib_sees(image) for image in originals]
    assert distance(*known) < DLIB_MATCH

    result = cloak(save(originals[0], "a.jpg"), save(originals[1], "b.jpg"), steps=48)
    seen = [dlib_sees(Image.open(file.path)) for file in result.files]
    assert min(distance(one, other) for one in seen for other in known) > DLIB_MATCH
    assert distance(*seen) > DLIB_MATCH


def test_a_large_photo_stays_protected_once_shrunk(cloak, save, dlib_sees):
    large = portrait().resize((1536, 1536), Image.BICUBIC)
    (file,) = cloak(save(large, quality=92), steps=24).files
    shrunk = Image.open(file.path).resize((300, 300), Image.LANCZOS)
    assert distance(dlib_sees(shrunk), dlib_sees(portrait())) > DLIB_MATCH


@pytest.mark.parametrize(("strength", "psnr_db"), [("low", 40), ("medium", 36), ("high", 32)])
def test_each_strength_spends_its_budget_and_no_more(cloak, save, strength, psnr_db):
    path = save(portrait())
    result = cloak(path, strength=strength, keep_unprotected=True, steps=3)
    left, top, side, _ = result.report["photos"][0]["faces"][0]["box"]
    box = (left, top, left + side, top + side)
    before, after = (np.asarray(Image.open(p).crop(box)) for p in (path, result.files[0].path))
    assert psnr_db - 0.1 < peak_signal_noise_ratio(before, after) < psnr_db + 0.6


def test_the_eyes_and_the_background_are_left_alone(cloak, save):
    (file,) = cloak(save(portrait(), "me.png"), keep_unprotected=True).files
    change = np.abs(np.asarray(Image.open(file.path), int) - np.asarray(portrait())).max(axis=2)
    for x, y in ((107, 101), (151, 104)):  # the pupils, read off the picture
        assert change[y - 1 : y + 2, x - 4 : x + 5].max() <= 1
    assert change[110:140, 115:140].max() > 8
    assert change[:50].max() == change[200:].max() == 0


def test_only_the_chosen_face_changes(cloak, save):
    result = cloak(save(couple(), "us.png"), face=["2"], keep_unprotected=True, steps=3)
    changed = np.asarray(Image.open(result.files[0].path)) != np.asarray(couple())
    assert not changed[:, :256].any()
    assert changed[:, 256:].any()
    assert [face["cloaked"] for face in result.report["photos"][0]["faces"]] == [False, True]


def test_no_two_cloaks_of_a_photo_are_the_same(cloak, save, monkeypatch):
    monkeypatch.setattr(torch, "seed", torch.random.seed)
    files = set()
    for _ in range(2):
        torch.manual_seed(0)  # as another tool in the same worker might leave it
        files.add(
            cloak(save(portrait()), keep_unprotected=True, steps=2).files[0].path.read_bytes()
        )
    assert len(files) == 2


@pytest.mark.parametrize("quarter_turns", [1, 2, 3])
def test_a_face_on_its_side_is_found_the_right_way_up(quarter_turns):
    upright = np.asarray(portrait())
    turned = np.ascontiguousarray(np.rot90(upright, quarter_turns))
    judge = recognition.DlibRecogniser()
    (one,), (other,) = (judge.embed(x, [f.pose for f in faces_in(x)]) for x in (upright, turned))
    assert one @ other > 0.98
