"""Generates a face video with a known pulse, from scikit-image's public-domain astronaut."""

from collections.abc import Callable, Iterator
from pathlib import Path

import av
import cv2
import numpy as np
from skimage import data

from processing.pulse.spectra import PULSE_COLOUR

SAMPLE_BPM = 72.0
_FACE = (224, 112)  # its centre in the photo
_STRENGTH = 0.005  # the amplitude in green, as a share of the level: a healthy face in good light


def sample_pictures(
    phase: Callable[[float], float] | None,
    seconds: float,
    rate: float = 30,
    side_px: int = 360,
    sway_px: float = 2.0,
    seed: int | None = None,
) -> Iterator[np.ndarray]:
    """Yield RGB pictures with sway and sensor noise. `phase` gives the heart's, by time."""
    photo = data.astronaut().astype(np.float32)
    skin = np.zeros(photo.shape[:2], np.float32)
    cv2.ellipse(skin, _FACE, (44, 60), 0, 0, 360, (1,), -1)
    cv2.ellipse(skin, (_FACE[0], _FACE[1] + 68), (26, 26), 0, 0, 360, (0.7,), -1)
    flush = photo * cv2.GaussianBlur(skin, (0, 0), 3)[..., None] * PULSE_COLOUR.astype(np.float32)
    random = np.random.default_rng(seed)
    noise = random.normal(0, 2, (side_px + 200, side_px + 200, 3)).astype(np.float32)
    zoom = side_px / 250
    for time_s in np.arange(round(seconds * rate)) / rate:
        picture = photo
        if phase:
            beat = np.sin(phase(time_s)) + 0.3 * np.sin(2 * phase(time_s) + 1)
            picture = photo + flush * np.float32(_STRENGTH * beat)
        across, down = sway_px * np.sin(time_s * np.array([0.9, 1.4]))
        view = np.array([[zoom, 0, across - zoom * (_FACE[0] - 125)], [0, zoom, down - 3 * zoom]])
        picture = cv2.warpAffine(picture, view, (side_px, side_px), borderMode=cv2.BORDER_REFLECT)
        top, left = random.integers(200, size=2)
        picture = picture + noise[top : top + side_px, left : left + side_px]
        yield cv2.convertScaleAbs(np.maximum(picture, 0))


def steady(bpm: float) -> Callable[[float], float]:
    return lambda time_s: 2 * np.pi * bpm / 60 * time_s + 0.3 * np.sin(1.4 * time_s)


def write_pictures(path: Path, pictures: Iterator[np.ndarray], rate: int = 30) -> Path:
    """Encode finely enough to keep a pulse, and plainly enough for any browser."""
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", rate, {"crf": "14", "preset": "ultrafast"})
        for index, picture in enumerate(pictures):
            if index == 0:
                stream.height, stream.width = picture.shape[:2]
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "rgb24")))
        container.mux(stream.encode(None))
    return path


def write_sample(path: Path, bpm: float | None = SAMPLE_BPM, seconds: float = 12) -> Path:
    """Write an MP4. With a `bpm` of None it is a photo with sensor noise."""
    return write_pictures(path, sample_pictures(steady(bpm) if bpm else None, seconds))
