"""Makes videos with a known pulse from the samples, and scores edits with the judge's readers.

The judge's own implant has one steady rate. This one takes any rhythm, a skin tone and a lamp.
"""

import importlib
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, cycle, islice
from pathlib import Path
from typing import Any

import av
import cv2
import numpy as np

from processing.pulse.edit import edit_pulse
from processing.pulse.tool import EditOptions
from processing.tools import Result, Source

RATE = 30
PULSE_RGB = 0.004 * np.float32([0.43, 1.0, 0.69])  # RMS, as the judge has it
Rhythm = Callable[[np.ndarray], np.ndarray]  # from times to rates in bpm


def steady(bpm: float) -> Rhythm:
    return lambda times_s: bpm + 2.5 * np.sin(1.5 * times_s)


@dataclass(frozen=True)
class Clip:
    """Up to ten seconds of a sample, small enough to edit hundreds of times."""

    pictures: list[np.ndarray]
    boxes: np.ndarray
    skin: np.ndarray  # on the judge's grid


@dataclass(frozen=True)
class Case:
    video: Path
    clip: Clip
    boxes: np.ndarray
    rates_bpm: np.ndarray  # the truth, by frame


class Bench:
    def __init__(self, shared: Path, scratch: Path) -> None:
        sys.path.append(str(shared / "tools"))
        self.grid: Any = importlib.import_module("face_grid")
        self.readers: Any = importlib.import_module("pulse_readers")
        self.videos, self.scratch = shared / "samples" / "videos", scratch
        self.random = np.random.default_rng()

    def clip(self, name: str, side_px: int = 360) -> Clip:
        path = str(self.videos / name)
        boxes = self.grid.track(path, 10)[1][: 10 * RATE]
        pictures = [picture for _, picture in islice(self.grid.frames(path), len(boxes))]
        scale = min(side_px / min(pictures[0].shape[:2]), 1)
        size = [2 * int(side * scale / 2) for side in pictures[0].shape[1::-1]]
        pictures = [cv2.resize(picture, size, interpolation=cv2.INTER_AREA) for picture in pictures]
        samples = np.array(list(map(self.grid.sample, pictures, boxes * scale)))
        return Clip(pictures, boxes * scale, self.grid.skin_weights(samples))

    def cropped(self, clip: Clip, side_px: int) -> Clip:
        """Cut out a square around the face."""
        centre = clip.boxes[0, :2] + clip.boxes[0, 2:] / 2
        room = np.array(clip.pictures[0].shape[1::-1]) - side_px
        left, top = np.clip(centre - side_px / 2, 0, room).astype(int)
        pictures = [picture[top:, left:][:side_px, :side_px] for picture in clip.pictures]
        return replace(clip, pictures=pictures, boxes=clip.boxes - (left, top, 0, 0))

    def retoned(self, clip: Clip, tone: Sequence[float]) -> Clip:
        """Bring everything of the cheeks' hue to `tone`, keeping its shading."""
        sample = self.grid.sample(clip.pictures[0], clip.boxes[0])
        cheeks = np.median(sample[24:40, 8:40], (0, 1)) + 4
        pictures = []
        for picture in clip.pictures:
            soft = cv2.blur(picture, (5, 5)) + np.float32(4)
            off_hue = soft / soft.sum(-1, keepdims=True) - cheeks / cheeks.sum()
            like = np.exp(-np.sum(off_hue**2, -1, keepdims=True) / 0.15**2)
            pictures.append(cv2.convertScaleAbs((picture + 4.0) * (1 + like * (tone / cheeks - 1))))
        return replace(clip, pictures=pictures)

    def implant(
        self,
        clip: Clip,
        rhythm: Rhythm,
        seconds: float = 10,
        lamp_bpm: float = 0,
        where: np.ndarray | None = None,
    ) -> Case:
        """Play the clip back and forth, with a pulse in its face and neck and in `where`."""
        there_and_back = [*range(len(clip.pictures)), *range(len(clip.pictures) - 2, 0, -1)]
        order = list(islice(cycle(there_and_back), round(seconds * RATE)))
        times_s = np.arange(len(order)) / RATE
        rates_bpm = rhythm(times_s)
        phases = 2 * np.pi * np.cumsum(rates_bpm) / 60 / RATE + self.random.uniform(0, 6)
        beats = 1.35 * (np.sin(phases) + 0.3 * np.sin(2 * phases + 1))
        lamp = np.outer(np.sin(2 * np.pi * lamp_bpm / 60 * times_s), [0.008, 0.014, 0.01])
        strength = clip.skin * cv2.resize(
            self.random.uniform(0.5, 1.5, (4, 3)), clip.skin.shape[::-1]
        )

        def pictures() -> Iterator[np.ndarray]:
            for index, beat, light in zip(order, beats, lamp, strict=True):
                picture = clip.pictures[index].astype(np.float32)
                flush = np.zeros(picture.shape[:2], np.float32) if where is None else where.copy()
                area, weights = self.grid.spread(strength, clip.boxes[index], picture.shape)
                flush[area] = np.maximum(flush[area], weights)
                gains = [
                    flush * float(beat * part) + float(1 + lit)
                    for part, lit in zip(PULSE_RGB, light, strict=True)
                ]
                yield picture * cv2.merge(gains)

        video = self.scratch / f"case-{self.random.integers(2**62)}.mp4"
        self._write(video, pictures())
        return Case(video, clip, clip.boxes[order], rates_bpm)

    def _write(self, video: Path, pictures: Iterator[np.ndarray]) -> None:
        """Dither in the stored planes, since rounding would eat the pulse's hue."""
        first = next(pictures)
        height, width = first.shape[:2]
        to_yuv = np.array(
            [[0.257, 0.504, 0.098, 16], [-0.148, -0.291, 0.439, 128], [0.439, -0.368, -0.071, 128]]
        )
        dither = self.random.random((height * 3 // 2, width), np.float32)
        with av.open(str(video), "w") as container:
            stream = container.add_stream("libx264", RATE, {"qp": "0", "preset": "ultrafast"})
            stream.width, stream.height = width, height
            for picture in chain([first], pictures):
                luma, *chroma = cv2.split(cv2.transform(picture, to_yuv))
                planes = [luma, *(cv2.resize(plane, None, fx=0.5, fy=0.5) for plane in chroma)]
                yuv = (np.concatenate(planes, axis=None).reshape(dither.shape) + dither).clip(
                    0, 255
                )
                container.mux(
                    stream.encode(av.VideoFrame.from_ndarray(yuv.astype(np.uint8), "yuv420p"))
                )
            container.mux(stream.encode(None))

    def edit(self, video: Path, **options: Any) -> tuple[Path, Result]:
        """The file is missing if the product's own check refused it."""
        result = edit_pulse(Source(video, video.name), self.scratch, EditOptions(**options))
        edited = self.scratch / "edited.mp4"
        edited.unlink(missing_ok=True)
        for file in result.files:
            file.path.replace(edited)
        return edited, result

    def traces(self, case: Case, video: Path) -> Any:
        width = case.clip.pictures[0].shape[1]
        frames = (picture for _, picture in self.grid.frames(str(video)))
        sums, cell = [], self.grid.CELL
        for box, picture in zip(case.boxes, frames, strict=True):
            sample = (
                self.grid.sample(picture, box * picture.shape[1] / width)
                * case.clip.skin[..., None]
            )
            sums.append(
                cv2.resize(sample, None, fx=1 / cell, fy=1 / cell, interpolation=cv2.INTER_AREA)
            )
        weights = cv2.resize(case.clip.skin, sums[0].shape[1::-1], interpolation=cv2.INTER_AREA)
        return self.grid.Traces(np.array(sums, float), weights, RATE)

    def readings(self, traces: Any) -> list[dict[str, float]]:
        """Every reader's rate in 10 s windows, 5 s apart."""
        starts = range(0, len(traces.sums) - 10 * RATE + 1, 5 * RATE)
        return [
            self.readers.readings(replace(traces, sums=traces.sums[at:][: 10 * RATE]))
            for at in starts
        ]


def true_rates(case: Case) -> list[float]:
    starts = range(0, len(case.rates_bpm) - 10 * RATE + 1, 5 * RATE)
    return [float(case.rates_bpm[at:][: 10 * RATE].mean()) for at in starts]


def leaks(case: Case, before: list[dict[str, float]], after: list[dict[str, float]]) -> list[bool]:
    """For each reader and window that found the true rate before, whether it still does."""
    return [
        abs(now[name] - bpm) <= 5
        for bpm, was, now in zip(true_rates(case), before, after, strict=True)
        for name in was
        if abs(was[name] - bpm) <= 5
    ]


def pooled(edits: Sequence[Sequence[bool]]) -> str:
    """The share of hits, with a 95% interval over whole edits, since readers err together."""
    hits, counts = np.array([(sum(edit), len(edit)) for edit in edits]).T
    picks = np.random.default_rng(0).integers(len(edits), size=(2000, len(edits)))
    low, high = np.quantile(
        hits[picks].sum(1) / np.maximum(counts[picks].sum(1), 1), (0.025, 0.975)
    )
    share = hits.sum() / max(counts.sum(), 1)
    return f"{share:.3f} ({low:.3f} to {high:.3f}; {counts.sum()} readings, {len(edits)} edits)"
