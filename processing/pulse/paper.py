"""PulseEdit as chapter 3 of M. Chen's dissertation has it: the baseline, not a protection.

One colour signal for the whole face is optimised to make every subregion correlate with a
target, and dithered into the skin. Where the text is silent, the constant says so.
"""

import math

import cv2
import numpy as np
from scipy.linalg import solveh_banded

from processing.faces.landmarks import LandmarkFinder
from processing.media.frame import Frame
from processing.media.miniature import Miniature
from processing.pulse.beats import Beat
from processing.pulse.observing import Observer
from processing.pulse.traces import Recorder

_SKIN_MEAN = np.array([104.50, 156.93])  # Cb, Cr: equation 3.1
_SKIN_PRECISION = np.linalg.inv([[77.69, -51.47], [-51.47, 81.93]])
_SKIN_THRESHOLD = 0.01  # not given; this one admits 99% of the model's skin
_DETRENDING = 100.0  # not given; at 30 frames a second this one cuts below 0.5 Hz
_LAMBDA = 0.5  # the journal version's setting
_ADAM_RATE, _ADAM_STEPS = 0.1, 200
_SIDE_PX, _SUBREGIONS = 60, 6  # of the normalised rectangle, and along each of its sides


class PulseEdit:
    """A `VideoFilter` that needs the whole video before its first frame."""

    look_ahead_s = math.inf

    def __init__(self, beat: Beat | None, recorder: Recorder, checked: bool) -> None:
        self._beat, self._recorder = beat, recorder
        self._observer = Observer() if checked else None  # only the check needs our tracking
        self._finder = LandmarkFinder()
        self._random = np.random.default_rng()
        self._times_s: list[float] = []
        self._outlines: list[np.ndarray | None] = []
        self._signals: list[np.ndarray] = []
        self._perturbation: np.ndarray | None = None
        self._applied = 0

    def observe(self, frame: Frame) -> None:
        rgb = _upright_rgb(frame)
        face = self._finder.find(rgb)
        faces = self._observer.faces(Miniature(frame)) if self._observer else ()
        self._recorder.add(frame.time_s, faces, body_skin=float(face is not None))
        self._times_s.append(frame.time_s)
        self._outlines.append(face.outline if face else None)
        if face:
            self._signals.append(_subregion_means(rgb, face.grid))

    def apply(self, frame: Frame) -> Frame:
        outline, self._applied = self._outlines[self._applied], self._applied + 1
        if outline is None or len(self._signals) < 3:
            return frame
        if self._perturbation is None:
            self._perturbation = self._solve()
        rgb = _upright_rgb(frame)
        face = cv2.fillConvexPoly(np.zeros(rgb.shape[:2], np.uint8), outline, (1,)).astype(bool)
        pixels = rgb[face]
        # Algorithm 1: each skin pixel gets the floor or the ceiling, at odds that give the mean.
        dithered = np.floor(
            self._perturbation[self._applied - 1] + self._random.random(pixels.shape)
        )
        rgb[face] = (pixels + dithered * _is_skin(pixels)[:, None]).clip(0, 255)
        yuv = cv2.transform(
            np.rot90(rgb, -frame.quarter_turns).astype(np.float32), frame.rgb_to_yuv
        )
        luma, *chroma = cv2.split(yuv)
        blue, red = (cv2.resize(part, None, fx=0.5, fy=0.5) for part in chroma)
        return frame.with_planes((_bytes(luma), _bytes(blue), _bytes(red)))

    def _solve(self) -> np.ndarray:
        seen = np.array([outline is not None for outline in self._outlines])
        times_s = np.array(self._times_s)[seen]
        if self._beat:
            target = np.cos([[self._beat.phase(time_s)] * 3 for time_s in times_s])
        else:
            target = self._random.normal(size=(len(times_s), 3))
        perturbation = np.zeros((len(seen), 3))
        perturbation[seen] = optimise(detrended(np.array(self._signals)), target)
        return perturbation


def detrended(signals: np.ndarray) -> np.ndarray:
    """Solve equation 3.2, whose trend is (I + λ DᵀD)⁻¹ R. Time is the first axis."""
    ones = np.ones(len(signals) - 2)
    bands = np.zeros((3, len(signals)))
    bands[0, 2:] = ones
    bands[1, 1:] = np.convolve(ones, [-2, -2])
    bands[2] = np.convolve(ones, [1, 4, 1]) + 1 / _DETRENDING
    trend = solveh_banded(_DETRENDING * bands, signals.reshape(len(signals), -1))
    return signals - trend.reshape(signals.shape)


def optimise(signals: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Solve equation 3.6 with Adam. `signals` is time, subregion, RGB; `target` is time, RGB."""
    target = target - target.mean(0)
    target = (target / np.linalg.norm(target, axis=0))[:, None]
    delta, mean, square = np.zeros((3, len(signals), 3))
    for step in range(1, _ADAM_STEPS + 1):
        edited = signals + delta[:, None]
        edited -= edited.mean(0)
        norms = np.linalg.norm(edited, axis=0) + 1e-9
        correlations = np.sum(edited * target, 0) / norms
        ascent = (target - correlations * edited / norms) / norms
        gradient = 2 * _LAMBDA * delta / len(signals) - ascent.mean(1)
        mean, square = 0.9 * mean + 0.1 * gradient, 0.999 * square + 0.001 * gradient**2
        delta -= _ADAM_RATE * mean / (1 - 0.9**step) / (np.sqrt(square / (1 - 0.999**step)) + 1e-8)
    return delta


def _subregion_means(rgb: np.ndarray, grid: np.ndarray) -> np.ndarray:
    """Normalise the region inside a 3×3 `grid` of landmarks, and average its skin by subregion."""
    along = np.linspace(0, 2, _SIDE_PX)
    blend = np.maximum(1 - abs(along[:, None] - np.arange(3)), 0)
    places = np.einsum("yr,xc,rcp->yxp", blend, blend, grid).astype(np.float32)
    rectangle = cv2.remap(rgb, places, None, cv2.INTER_LINEAR)
    skin = _is_skin(rectangle.reshape(-1, 3)).reshape(_SIDE_PX, _SIDE_PX) + 1e-6
    half = _SIDE_PX // 2  # a subregion is a quarter of the rectangle
    starts = np.linspace(0, half, _SUBREGIONS).astype(int)
    areas = [np.s_[top : top + half, left : left + half] for top in starts for left in starts]
    return np.array(
        [np.tensordot(skin[area], rectangle[area], 2) / skin[area].sum() for area in areas]
    )


def _is_skin(pixels: np.ndarray) -> np.ndarray:
    if not len(pixels):
        return np.zeros(0, bool)
    offsets = cv2.cvtColor(pixels[None], cv2.COLOR_RGB2YCrCb)[0, :, :0:-1] - _SKIN_MEAN
    return np.exp(-0.5 * np.sum(offsets @ _SKIN_PRECISION * offsets, 1)) > _SKIN_THRESHOLD


def _upright_rgb(frame: Frame) -> np.ndarray:
    rgb = frame.to_av().to_ndarray(format="rgb24")
    return np.ascontiguousarray(np.rot90(rgb, frame.quarter_turns))


def _bytes(plane: np.ndarray) -> np.ndarray:
    return cv2.convertScaleAbs(np.maximum(plane, 0))
