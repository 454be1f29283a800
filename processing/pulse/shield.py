"""Protects one area of skin: cancels its pulse, and covers what is left."""

from dataclasses import dataclass

import cv2
import numpy as np

from processing.pulse.areas import Area
from processing.pulse.beats import Beat, shape_of
from processing.pulse.cancelling import Canceller
from processing.pulse.cover import Decoys
from processing.pulse.sampling import cells_of, grid_of

_BEAT_COLOUR = np.array([0.25, 1.0, 0.45])  # as shares of the skin's: a little greener than a pulse
_COVER_OF_CANCELLED = 0.33  # beyond any pulse, as under a flickering lamp, the errors grow too
_SPENT_FRAMES = 90
_LEAST_GAIN, _FULL_GAIN = 0.92, 1.12
_LAMP_LEVELS = (0.75, 0.95)  # RMS: from beyond a bright face's pulse to surely something else


@dataclass(frozen=True)
class Budget:
    """How much an area may change, as RMS in 8-bit levels. An eye starts to see about 1."""

    cancelling: float  # a stronger pulse is cancelled a little less than fully
    total: float  # for the area's mean: the decoys get what cancelling leaves of this
    least_shared: float  # but never less than this
    local: float  # for the decoys that differ across the area
    total_with_beat: float
    least_beat: float

    def times(self, strength: float) -> "Budget":
        return Budget(*(strength * level for level in vars(self).values()))


@dataclass(frozen=True)
class Change:
    picture: np.ndarray  # what to add to the area's RGB
    cover: np.ndarray  # the false part of it, by cell and RGB, as a share of the skin's level


class Shield:
    def __init__(self, shape: tuple[int, ...], expected: np.ndarray, centre: np.ndarray) -> None:
        """`expected` is each cell's usual share of the pulse; `centre` marks the main cells."""
        self.shape, self._grid, self._centre = shape, grid_of(shape), centre / centre.sum()
        self.canceller = Canceller(self._grid, expected, centre)
        self._decoys = Decoys(self._grid, centre)
        self._spent = 0.0
        self._frames = 0

    def change(
        self, area: Area, time_s: float, pulse: np.ndarray, beat: Beat | None, budget: Budget
    ) -> Change:
        relative = self.canceller.change(pulse)
        levels = cells_of(area.skin_levels).reshape(-1, 3).astype(np.float32)
        self._frames += 1
        spending = float(np.mean((self._centre @ (relative * levels)) ** 2))
        self._spent += (spending - self._spent) / min(self._frames, _SPENT_FRAMES)
        gain = _gain(self._spent**0.5, budget.cancelling)
        relative *= gain
        spent = gain**2 * self._spent
        local = max(budget.local, min(spent**0.5, budget.cancelling))  # a strong pulse leaves more
        least_shared = max(budget.least_shared, _COVER_OF_CANCELLED * spent**0.5)
        if beat is None:
            shared = _left_of(spent, budget.total, least_shared)
            cover = self._decoys.at(time_s, shared, local)
        else:
            cover = self._decoys.at(time_s, least_shared, local)
            level = _left_of(spent, budget.total_with_beat, budget.least_beat)
            colour = _BEAT_COLOUR * (self._centre @ levels + 1)
            cover += colour * level * shape_of(beat.phase(time_s)) / np.sqrt(np.mean(colour**2))
        exposed = cv2.merge([area.exposed] * 3) * np.float32(1 / 255)
        picture = self._enlarged(relative) * area.skin_levels + self._enlarged(cover) * exposed
        return Change(picture, cover / (levels + 8))

    def _enlarged(self, cells: np.ndarray) -> np.ndarray:
        return cv2.resize(cells.reshape(*self._grid, 3), self.shape[::-1])


def _gain(rms: float, allowed_rms: float) -> float:
    """The encoder drops about a tenth of an edit. That is made up for where there is room.

    It is also made up for under a flickering lamp, where holding back would leave the pulse and
    save nothing that shows.
    """
    least = np.interp(rms, _LAMP_LEVELS, (_LEAST_GAIN, _FULL_GAIN))
    return min(max(allowed_rms / (rms + 1e-6), float(least)), _FULL_GAIN)


def _left_of(spent: float, total: float, least: float) -> float:
    return max(total**2 - spent, least**2) ** 0.5
