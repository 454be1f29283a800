"""Adds changes of a fraction of a level, or of a pixel, to full-size frames."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from processing.media.frame import Frame

_STEPS = 16  # a change is carried in sixteenths of a level, so it spans ±7 levels in a byte
_TILE_PX = 128


@dataclass(frozen=True)
class Nudge:
    """A shift of part of the picture, by well under a pixel."""

    by_px: complex  # right and down, in the upright frame
    where: np.ndarray  # 0 to 1, upright, at the scale of the change
    corner: tuple[int, int]  # the left and top of `where`, in the change


class Painter:
    """Carries fractions by dithering.

    The dither is secret and moves with each frame. A known or still pattern would let a reader
    work out the change from which pixels flipped, and the change holds the pulse, inverted.
    """

    def __init__(self) -> None:
        self._random = np.random.default_rng()
        # Fine grain only, which an encoder drops while it keeps the mean.
        noise = self._random.normal(size=(_TILE_PX, _TILE_PX)).astype(np.float32)
        grain = noise - cv2.GaussianBlur(noise, (0, 0), 1)
        ranks = grain.ravel().argsort().argsort().reshape(grain.shape)
        self._dither: np.ndarray = (ranks * _STEPS // ranks.size).astype(np.uint8)

    def add(
        self, frame: Frame, change: np.ndarray, shrink: int, nudges: Sequence[Nudge] = ()
    ) -> Frame:
        """Add `change`, an upright RGB picture at 1/`shrink` of the frame's size."""
        to_steps = np.column_stack([frame.rgb_to_yuv[:, :3] * _STEPS, np.full(3, 128)])
        small = cv2.convertScaleAbs(np.maximum(cv2.transform(change, to_steps), 0))
        scales = (shrink, shrink // 2, shrink // 2)
        steps = list(map(self._dithered, cv2.split(_as_stored(small, frame)), scales))
        for nudge in nudges:
            if nudge.where.size:
                _add_nudge(steps[0], frame, _stored_nudge(nudge, change.shape, frame), shrink)
        painted = frame.blank()
        for plane, part, target in zip(frame.planes, steps, painted.planes, strict=True):
            part = part[: plane.shape[0], : plane.shape[1]]
            cv2.addWeighted(plane, 1, part, 1 / _STEPS, -(128 + (_STEPS - 1) / 2) / _STEPS, target)
        return painted

    def _dithered(self, small: np.ndarray, scale: int) -> np.ndarray:
        """Enlarge and add dither. A few rows share their values, which saves most of the work."""
        height, width = len(small) * scale, small.shape[1] * scale
        if height + _TILE_PX > len(self._dither) or width + _TILE_PX > self._dither.shape[1]:
            tile = self._dither[:_TILE_PX, :_TILE_PX]
            self._dither = np.tile(tile, (height // _TILE_PX + 2, width // _TILE_PX + 2))
        top, left = self._random.integers(_TILE_PX, size=2)
        dither = self._dither[top : top + height, left : left + width]
        rows = cv2.resize(np.minimum(small, 256 - _STEPS), (width, height // min(scale, 4)))
        return (dither.reshape(len(rows), -1, width) + rows[:, None]).reshape(height, width)


def _as_stored(upright: np.ndarray, frame: Frame) -> np.ndarray:
    return np.ascontiguousarray(np.rot90(upright, -frame.quarter_turns))


def _stored_nudge(nudge: Nudge, shape: tuple[int, ...], frame: Frame) -> Nudge:
    """Turn a nudge in an upright picture of this shape into one in the planes, with bytes."""
    (left, top), where, (rows, columns) = nudge.corner, nudge.where, shape[:2]
    for _ in range(frame.quarter_turns):
        left, top, rows, columns = rows - top - len(where), left, columns, rows
        where = np.rot90(where, -1)
    where = cv2.convertScaleAbs(where, alpha=255)
    across, down, width, height = cv2.boundingRect(where)
    where = where[down : down + max(height, 1), across : across + max(width, 1)]
    return Nudge(nudge.by_px * 1j**frame.quarter_turns, where, (left + across, top + down))


def _add_nudge(steps: np.ndarray, frame: Frame, nudge: Nudge, shrink: int) -> None:
    """Shift luma to first order, by its slope, which unlike resampling does not blur."""
    (left, top), (height, width) = nudge.corner, nudge.where.shape
    area = np.s_[top * shrink : (top + height) * shrink, left * shrink : (left + width) * shrink]
    luma = frame.planes[0][area]
    by = nudge.by_px * _STEPS / 2
    slope = np.array([[0, by.imag, 0], [by.real, 0, -by.real], [0, -by.imag, 0]])
    where = cv2.resize(nudge.where, luma.shape[::-1])
    shift = cv2.multiply(
        cv2.filter2D(luma, cv2.CV_16S, slope), where, scale=1 / 255, dtype=cv2.CV_16S
    )
    steps = steps[area][: luma.shape[0], : luma.shape[1]]
    steps[:] = cv2.add(steps, shift, dtype=cv2.CV_8U)
