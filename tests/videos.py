"""Generated videos for tests, and ways to look at them that share no code with the product."""

import json
import subprocess

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from processing.pulse.sample import sample_pictures, steady, write_pictures
from processing.tools import Source

SIDE_PX = 240
CHEEKS = np.s_[100:135, 95:145]  # in a picture of that side


def pictures(bpm=72, seconds=10, **others):
    return sample_pictures(steady(bpm) if bpm else None, seconds, side_px=SIDE_PX, **others)


def write(path, frames, rate=30):
    return source(write_pictures(path, frames, rate))


def source(path):
    return Source(path, path.name)


def ffmpeg(*arguments):
    return subprocess.run(
        ["ffmpeg", "-nostdin", "-v", "error", "-y", *map(str, arguments)],
        check=True,
        stdout=subprocess.PIPE,
    ).stdout


def probe(path, *entries):
    command = ["ffprobe", "-v", "error", "-of", "json", *entries, path]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def decoded(path):
    to_rgb = VideoReformatter().reformat  # each frame's own would set up a scaler afresh
    with av.open(str(path)) as container:
        frames = container.decode(video=0)
        return np.array([to_rgb(frame, format="rgb24", threads=1).to_ndarray() for frame in frames])


def hue_of(frames, area=CHEEKS):
    """Green against red and blue, as a share of the level, frame by frame."""
    means = frames[(slice(None), *area)].mean((1, 2))
    return (means / means.mean(0)) @ [-1, 1.3, -0.3]


def strongest_bpm(series, rate=30):
    power = abs(np.fft.rfft((series - series.mean()) * np.hanning(len(series)), 60 * rate))
    return 45 + power[45:181].argmax()


def amplitude(series, bpm, rate=30):
    """Of the sample generator's pulse in the series, whatever its delay."""
    phases = np.array([steady(bpm)(index / rate) for index in range(len(series))])
    window = np.hanning(len(series))
    return 2 * abs((series - series.mean()) * window @ np.exp(1j * phases)) / window.sum()
