"""Measures how the colour of skin changes from one frame to the next, cell by cell.

Changes are measured rather than colours, so that the pixels that count can vary with each frame
(a hand passes, the lips move) without that variation looking like a signal.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from processing.faces.skin import DARK_LEVEL

CELL_PX = 4
_UNREST_S = 0.7  # how long a pixel that changed abruptly stays distrusted
_GRUDGE = 40  # a greater jolt spoils its own frame, but is remembered as no more than this
_CALM = 0.01**2  # squared relative change per frame that noise and a pulse stay under


@dataclass(frozen=True)
class Sample:
    change: np.ndarray  # cell, RGB: as a share of the level
    weight: np.ndarray  # cell: how much calm skin it holds, 0 to 1


class Sampler:
    """Samples one picture of fixed shape: a face's patch, or a whole reduced frame."""

    def __init__(self) -> None:
        self._unrest: np.ndarray | float = 0.0

    def sample(
        self, before: np.ndarray, now: np.ndarray, skin: np.ndarray, step_s: float
    ) -> Sample:
        change = now - before
        level = level_of((now + before) * np.float32(0.5))
        relative = change / level
        jolt = cv2.transform(relative * relative, np.full((1, 3), 1 / (3 * _CALM)))
        share = np.float32(min(step_s / _UNREST_S, 1))
        jolt = cv2.blur(jolt, (3, 3))
        self._unrest = self._unrest + share * (np.minimum(jolt, _GRUDGE) - self._unrest)
        weight = skin / (1 + self._unrest + np.maximum(jolt - _GRUDGE, 0))
        spread = cv2.merge([weight] * 3)
        total = cells_of(level * spread) + np.float32(1e-3)
        return Sample((cells_of(change * spread) / total).reshape(-1, 3), cells_of(weight).ravel())


def level_of(rgb: np.ndarray) -> np.ndarray:
    """Return what a relative change is a share of."""
    return np.maximum(rgb, 0) + np.float32(DARK_LEVEL)


def grid_of(shape: tuple[int, ...]) -> tuple[int, int]:
    """Return the rows and columns of cells in a picture of this shape."""
    return max(shape[0] // CELL_PX, 1), max(shape[1] // CELL_PX, 1)


def cells_of(picture: np.ndarray) -> np.ndarray:
    return cv2.resize(picture, grid_of(picture.shape)[::-1], interpolation=cv2.INTER_AREA)
