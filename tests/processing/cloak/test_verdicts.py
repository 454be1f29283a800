import json
import subprocess

import pytest
import torch
from PIL import Image

from processing.cloak.adding import add_recogniser
from processing.errors import BadInput, MissingModel
from processing.models import recognisers
from processing.models.dlib_resnet import ResNet
from processing.tools import Verdict
from tests import portraits
from tests.aisafe_web.serving import AISAFE
from tests.portraits import another_portrait, couple, landscape, portrait


@pytest.fixture
def add(tmp_path):
    def added(write, threshold, use="check"):
        path = write(tmp_path / "judge.onnx")
        return add_recogniser(str(path), "Judge", threshold, None, use=use)

    return added


def test_without_a_kept_back_recogniser_the_verdict_is_unverified(cloak, save):
    result = cloak(save(portrait()), strength="high")
    assert result.verdict is Verdict.UNVERIFIED
    assert [file.path.name for file in result.files] == ["me.jpg"]
    assert result.report["recognisers"] == [{"name": "dlib ResNet", "optimised_against": True}]
    assert "commercial systems may still match" in result.summary


def test_a_kept_back_recogniser_that_stops_matching_vouches_for_the_file(cloak, save, add):
    add(portraits.write_edge_recogniser, 0.93)
    result = cloak(save(portrait()), strength="high")
    check = result.report["photos"][0]["faces"][0]["checks"][1]
    assert (check["recogniser"], check["optimised_against"]) == ("Judge", False)
    assert check["after"] < 0.93 < check["before"]
    assert result.verdict is Verdict.PROTECTED


def test_a_recogniser_that_was_optimised_against_vouches_for_nothing(cloak, save, add):
    add(portraits.write_edge_recogniser, 0.93, use="cloak")
    result = cloak(save(portrait()), strength="high")
    assert result.verdict is Verdict.UNVERIFIED
    assert result.report["recognisers"][1] == {"name": "Judge", "optimised_against": True}


def test_a_recogniser_that_never_matched_vouches_for_nothing(cloak, save, add):
    add(portraits.write_edge_recogniser, 0.9999999)
    result = cloak(save(portrait(), "me.png"), strength="high")
    assert result.verdict is Verdict.UNVERIFIED
    assert "could read the original" in result.summary


def test_a_photo_that_still_matches_is_withheld_and_the_next_strength_offered(cloak, save, add):
    add(portraits.write_coarse_recogniser, 0.5)
    result = cloak(save(portrait()), steps=2)
    assert (result.verdict, result.files) == (Verdict.NOT_PROTECTED, ())
    assert not result.delivered_anyway
    assert result.report["next_strength"] == "high"


def test_a_photo_taken_knowingly_is_marked_in_its_name(cloak, save, add):
    add(portraits.write_coarse_recogniser, 0.5)
    result = cloak(save(portrait()), keep_unprotected=True, strength="high", steps=2)
    assert (result.verdict, result.delivered_anyway) == (Verdict.NOT_PROTECTED, True)
    assert [file.path.name for file in result.files] == ["me.not-protected.jpg"]
    assert result.report["next_strength"] is None


def test_the_reference_photo_is_checked_too(cloak, save):
    reference = save(another_portrait(), "other.jpg")
    result = cloak(save(portrait()), reference=reference, strength="high")
    original, other = result.report["photos"][0]["faces"][0]["checks"]
    assert (original["against"], other["against"]) == ("original", "reference")
    assert other["matched_before"]
    assert not other["matches"]


def test_a_face_too_small_to_cloak_is_named_and_never_called_protected(cloak, save, add):
    add(portraits.write_edge_recogniser, 0.93)
    group = Image.new("RGB", (400, 256), "grey")
    group.paste(portrait())
    group.paste(portrait().resize((50, 50), Image.LANCZOS), (320, 100))
    result = cloak(save(group, "group.png"), strength="high")
    assert result.verdict is Verdict.UNVERIFIED
    assert "Face 2: too small" in result.summary


def test_a_photo_with_no_face_is_never_delivered(cloak, save):
    result = cloak(save(landscape()), keep_unprotected=True)
    assert (result.verdict, result.files) == (Verdict.NOT_PROTECTED, ())
    assert not result.delivered_anyway


def test_the_command_delivers_the_rest_of_a_batch_and_exits_3(save, tmp_path):
    save(portrait(), "album/me.jpg")
    save(landscape(), "album/view.png")
    (tmp_path / "album/broken.jpg").write_bytes(b"not a photo")
    command = [*AISAFE, "cloak", tmp_path / "album", "--out", tmp_path / "out", "--json"]
    done = subprocess.run(command, capture_output=True)
    verdicts = {photo["name"]: photo["verdict"] for photo in json.loads(done.stdout)["photos"]}
    assert verdicts == {
        "broken.jpg": "not_protected",
        "me.jpg": "unverified",
        "view.png": "not_protected",
    }
    assert done.returncode == 3
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["me.jpg"]


def test_photos_of_one_name_get_distinct_files(cloak, save):
    photos = (save(portrait(), "a/me.jpg"), save(another_portrait(), "b/ME.jpg"))
    names = [file.path.name for file in cloak(*photos, strength="high").files]
    assert names == ["me.jpg", "ME-2.jpg"]


def test_bad_requests_are_refused_by_name(cloak, save):
    us, view = save(couple(), "us.jpg"), save(landscape(), "view.jpg")
    for given, message in (
        ({"face": ["1:3"]}, "There is no face 1:3"),
        ({"face": ["left"]}, "face must be like"),
        ({"reference": view}, "No face was found in view.jpg"),
        ({"train": view}, "only for the method pcadvgan"),
        ({"train": view, "method": "pcadvgan"}, "No face was found in the training"),
    ):
        with pytest.raises(BadInput, match=message):
            cloak(us, **given)


def test_a_missing_model_says_how_to_get_it(models):

    (models / recognisers.DLIB_RESNET.file).unlink()
    with pytest.raises(MissingModel, match="aisafe models fetch"):
        ResNet(torch.float32)
