import numpy as np
import pytest

from processing.pulse.edit import edit_pulse
from processing.pulse.read import read_pulse
from processing.pulse.sample import steady
from processing.pulse.tool import EditOptions
from tests import videos

pytestmark = pytest.mark.usefixtures("repeatable")


def faces_in(video):
    return read_pulse(video).private_report["faces"]


def test_every_method_finds_a_known_rate(beating):
    (face,) = faces_in(beating)
    assert face["bpm"] == pytest.approx(72, abs=1.5)
    assert face["methods"] == pytest.approx(
        dict.fromkeys(["GREEN", "CHROM", "POS", "ICA"], 72), abs=2
    )
    assert face["confidence"] > 0.7


def test_the_waveform_is_the_implanted_one(beating):
    wave = faces_in(beating)[0]["waveform"]
    phases = steady(72)(wave["start_s"] + np.arange(len(wave["values"])) / wave["rate_hz"])
    assert np.corrcoef(wave["values"], np.sin(phases) + 0.3 * np.sin(2 * phases + 1))[0, 1] > 0.9


def test_a_photo_with_sensor_noise_has_no_readable_pulse(photo):
    result = read_pulse(photo)
    assert [face["bpm"] for face in result.private_report["faces"]] == [None]
    assert "no readable pulse" in result.summary


def test_keyframes_are_not_taken_for_a_pulse(photo, tmp_path):
    videos.ffmpeg("-i", photo.path, "-g", 30, "-crf", 28, "-preset", "veryfast", tmp_path / "k.mp4")
    assert faces_in(videos.source(tmp_path / "k.mp4"))[0]["bpm"] is None


def test_each_face_has_its_own_rate(tmp_path):
    pairs = map(np.hstack, zip(videos.pictures(60), videos.pictures(105), strict=True))
    faces = faces_in(videos.write(tmp_path / "two.mp4", pairs))
    assert [face["bpm"] for face in faces] == pytest.approx([60, 105], abs=2)


def test_the_rate_is_never_in_the_public_report(beating):
    assert read_pulse(beating).public_report == {"summary": "The face has a readable pulse."}


def test_a_pulse_looks_natural_absent_or_edited(beating, photo, tmp_path):
    (file,) = edit_pulse(
        beating, tmp_path, EditOptions(bpm=100.0, strength="strong", no_check=True)
    ).files
    faces = [faces_in(video)[0] for video in (beating, photo, videos.source(file.path))]
    assert [face["looks"] for face in faces] == ["natural", "absent", "edited"]
    assert faces[0]["agreement"] > 0.9
