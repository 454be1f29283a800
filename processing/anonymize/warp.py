"""Each person's random warp. It comes from the operating system, and is never written down."""

import numpy as np

from processing.anonymize.neutral import PLACES, RADIUS
from processing.faces.pose import Pose

# The parts that are moved and stretched, on the right of the face, with their reach in faces.
_PARTS = (
    (0.215 - 0.23j, 0.15),  # eye
    (0.22 - 0.38j, 0.12),  # brow
    (0.07 + 0.04j, 0.14),  # nose
    (0.12 + 0.25j, 0.16),  # mouth
    (0.36 + 0.1j, 0.2),  # cheek
    (0.16 + 0.5j, 0.2),  # jaw
)
_STRETCH = 3.0  # a part's change of size, for each face of shift


class Warps:
    """Gives a face that comes back the warp of the one that left nearest to it."""

    def __init__(self, amount: float) -> None:
        self._amount = amount
        self._free: list[tuple[Pose, np.ndarray]] = []

    def take(self, place: Pose) -> np.ndarray:
        if not self._free:
            return random_warp(self._amount)
        self._free.sort(key=lambda left: -left[0].apart(place))
        return self._free.pop()[1]

    def give_back(self, place: Pose, warp: np.ndarray) -> None:
        self._free.append((place, warp))


def random_warp(amount: float) -> np.ndarray:
    """Return a smooth, mirrored field of complex shifts. Each part moves by `amount` faces."""
    random = np.random.default_rng()
    field = np.zeros_like(PLACES)
    for centre, reach in _PARTS:
        spokes = PLACES - centre
        shift = amount * np.exp(2j * np.pi * random.random())
        wider, taller = _STRETCH * amount * random.choice([-1, 1], 2)
        part = shift + wider * spokes.real + 1j * taller * spokes.imag
        field += part * np.exp(-(abs(spokes / reach) ** 2))
    field -= field[:, ::-1].conj()
    return (field * ((1.15 - RADIUS) / 0.25).clip(0, 1)).astype(np.complex64)
