"""`aisafe camera` with a file as its source. A recorder stands in for the GPL pyvirtualcam."""

import json
import sys
import time
from types import SimpleNamespace

import av
import cv2
import numpy as np
import pytest

from aisafe_web.main import main
from processing.pulse.guard import PulseGuard
from processing.pulse.sample import sample_pictures, write_pictures

SIDE_PX, FRAMES = 160, 24


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    pictures = sample_pictures(None, FRAMES / 30, side_px=SIDE_PX)
    return write_pictures(tmp_path_factory.mktemp("camera") / "face.mp4", pictures)


@pytest.fixture
def sent(monkeypatch):
    frames = []

    def open_camera(width, height, fps, *, fmt, device):
        sizes = {"width": width, "height": height}
        return SimpleNamespace(**sizes, device="Recorder", send=frames.append, close=lambda: None)

    library = SimpleNamespace(Camera=open_camera, PixelFormat=SimpleNamespace(I420="I420"))
    monkeypatch.setitem(sys.modules, "pyvirtualcam", library)
    return frames


@pytest.fixture
def camera(monkeypatch, capsys):
    monkeypatch.setattr("signal.signal", lambda *_: None)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["aisafe", "camera", "--json", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code or 0, json.loads(capsys.readouterr().out)

    return run


def is_black(planes):
    return np.unique(planes[: SIDE_PX**2]).tolist() == [16]


def test_every_frame_sent_is_the_filmed_picture_changed_and_the_last_is_black(camera, sent, video):
    status, said = camera("--source", video)
    assert (status, said["frames"] + said["dropped"]) == (0, FRAMES)
    assert len(sent) == said["frames"] + 1
    with av.open(str(video)) as container:
        raw = np.array([p.to_ndarray().ravel() for p in container.decode(video=0)], float)
    for planes in sent[:-1]:
        assert 0 < abs(raw - planes).mean(1).min() < 2
    assert is_black(sent[-1])


def test_a_slow_filter_drops_frames_and_does_not_queue_them(camera, sent, video, monkeypatch):
    observe = PulseGuard.observe
    monkeypatch.setattr(PulseGuard, "observe", lambda *given: time.sleep(0.4) or observe(*given))
    assert camera("--source", video)[1]["dropped"] > FRAMES / 2


def test_a_filter_that_fails_leaves_black(camera, sent, video, monkeypatch):
    apply = PulseGuard.apply
    monkeypatch.setattr(PulseGuard, "apply", lambda *given: 1 / 0 if sent else apply(*given))
    with pytest.raises(ZeroDivisionError):
        camera("--source", video)
    assert [is_black(planes) for planes in sent] == [False, True]


def test_a_camera_that_is_unplugged_is_named_and_leaves_black(camera, sent, monkeypatch):
    pictures = list(sample_pictures(None, 0.1, side_px=SIDE_PX))
    device = SimpleNamespace(
        isOpened=lambda: True,
        set=lambda *_: True,
        grab=lambda: bool(pictures),
        retrieve=lambda: (True, pictures.pop()[..., ::-1]),
        release=lambda: None,
    )
    monkeypatch.setattr(cv2, "VideoCapture", lambda number: device)
    status, said = camera()
    assert (status, "Camera 0 stopped" in said["error"]) == (2, True)
    assert (is_black(sent[0]), is_black(sent[-1])) == (False, True)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--bpm", "300"], "from 45 to 180"),
        (["--bpm", "65", "--remove"], "not both"),
        (["--source", "nothing.mp4"], "a camera's number"),
        (["--source", __file__], "not a video"),
        (["--source", "97"], "Camera 97 could not be opened"),
    ],
)
def test_bad_input_is_one_line_and_sends_nothing(camera, sent, arguments, cause):
    status, said = camera(*arguments)
    assert (status, cause in said["error"], sent) == (2, True, [])


def test_without_the_extra_it_says_how_to_get_it(camera, video, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyvirtualcam", None)
    assert "pip install pyvirtualcam" in camera("--source", video)[1]["error"]
