"""The parts of a face's patch: where a pulse is expected, and where readers look for it."""

import numpy as np

from processing.faces.pose import ACROSS, DOWN, FACE_RADIUS
from processing.pulse.sampling import Sample, cells_of


def _cells(inside: np.ndarray) -> np.ndarray:
    return cells_of(inside.astype(np.float32)).ravel()


_FACE = FACE_RADIUS < 1
_BROW, _CHIN = DOWN < -0.3, DOWN > 0.25
_MIDDLE = _FACE & ~_BROW & ~_CHIN
_REGIONS = {
    "left forehead": _FACE & _BROW & (ACROSS < 0),
    "right forehead": _FACE & _BROW & (ACROSS > 0),
    "left cheek": _MIDDLE & (ACROSS < -0.16),
    "nose": _MIDDLE & (abs(ACROSS) <= 0.16),
    "right cheek": _MIDDLE & (ACROSS > 0.16),
    "chin": _FACE & _CHIN,
    "neck": (abs(ACROSS) < 0.35) & (DOWN > 0.6) & (DOWN < 1),
}
REGIONS = tuple(_REGIONS)
FACE_CELLS = _cells(_FACE)
# The share of a face's pulse that each cell usually shows, for when noise hides the truth.
EXPECTED_CELLS = np.maximum(FACE_CELLS, 0.3 + 0.3 * _cells((abs(ACROSS) < 0.35) & (DOWN > 0)))
_REGION_CELLS = np.array([_cells(inside) for inside in _REGIONS.values()])


def by_region(sample: Sample, cells: np.ndarray) -> np.ndarray:
    """Average values by cell and RGB over each region, as `sample` weighs its cells."""
    weights = _REGION_CELLS * sample.weight
    return weights @ cells / (weights.sum(1, keepdims=True) + np.float32(0.02))


def skin_by_region(sample: Sample) -> np.ndarray:
    """Return how much calm skin each region holds, in cells."""
    return _REGION_CELLS @ sample.weight
