"""Reads from a face's mesh how the head is held and what it is doing, and none of its shape."""

from dataclasses import dataclass

import numpy as np

from processing.faces.pose import Pose

_RIGHT, _LEFT = [454, 356, 263], [234, 127, 33]  # of the picture: cheek, temple, eye
_TOP, _CHIN = 10, 152
# Pairs of points: the lids of each eye, the inner lips, the mouth's corners, a brow and its eye.
_GAPS = np.array([(159, 145), (386, 374), (13, 14), (61, 291), (105, 145), (334, 374)])
# Left and right: the eyes' outer and inner corners, the brows, the nostrils, the mouth's corners.
_FEATURES = [33, 263, 133, 362, 105, 334, 98, 327, 61, 291]
OUTLINE_CENTRE, OUTLINE = -0.08j, complex(0.5, 0.64)  # in faces: a face fits in this oval
SQUARENESS = 2.4  # the oval's exponent; an ellipse's is 2
_USUAL_FRAMES = 50


@dataclass(frozen=True)
class Bearing:
    """All but `mouth` are measured against the person's own usual, so rest looks alike for all."""

    turn: complex = 0j  # the sines of yaw (to the right) and pitch (down)
    eyes: tuple[float, float] = (1.0, 1.0)  # 0 is shut
    mouth: float = 0.0  # the gap between the lips, in faces
    smile: float = 0.0  # how much wider the mouth is, in faces
    brows: float = 0.0  # how much higher they are, in faces


def radius(places: np.ndarray) -> np.ndarray:
    """Return 1 for complex places, in faces, that lie on the outline."""
    spokes = places - OUTLINE_CENTRE
    across, down = abs(spokes.real / OUTLINE.real), abs(spokes.imag / OUTLINE.imag)
    return (across**SQUARENESS + down**SQUARENESS) ** (1 / SQUARENESS)


def pose_of(points: np.ndarray) -> Pose:
    """Return the pose whose outline just holds the whole mesh."""
    across, down = _axes(points)
    level = complex(*across[:2]) + complex(*down[:2]) / 1j
    level /= abs(level) + 1e-9
    places = (points[:, 0] + 1j * points[:, 1]) / level
    middle = complex(*((part.min() + part.max()) / 2 for part in (places.real, places.imag)))
    size = float(radius(places - middle + OUTLINE_CENTRE).max())
    return Pose((middle - OUTLINE_CENTRE * size) * level, size * level)


def features_of(points: np.ndarray, pose: Pose) -> np.ndarray:
    """Return where the features are, as complex places in faces."""
    return (points[_FEATURES, :2] @ (1, 1j) - pose.centre) / pose.axis


def _axes(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    across, down = (points[_RIGHT] - points[_LEFT]).sum(0), points[_CHIN] - points[_TOP]
    return across / np.linalg.norm(across), down / np.linalg.norm(down)


class Habits:
    """Learns one person's resting face, so that it can be left out."""

    def __init__(self) -> None:
        self._usual = np.zeros(len(_GAPS))
        self._gaps: np.ndarray | None = None
        self._turn = 0j
        self._frames = 0

    def bearing(self, points: np.ndarray, pose: Pose) -> Bearing:
        across, down = _axes(points)
        turn = complex(across[2], down[2])
        gaps = np.linalg.norm(np.subtract(*points[_GAPS.T]), axis=1) / abs(pose.axis)
        if self._gaps is None:
            self._gaps, self._turn = gaps, turn
        self._gaps = gaps = self._gaps + 0.8 * (gaps - self._gaps)  # steadies the mesh's jitter
        self._turn += 0.5 * (turn - self._turn)
        self._frames += 1
        self._usual += (gaps - self._usual) / min(self._frames, _USUAL_FRAMES)
        left, right = (2 * gaps[:2] / (self._usual[:2] + 1e-6) - 1).clip(0, 1.2).tolist()
        change = gaps - self._usual
        mouth = max(float(gaps[2]) - 0.01, 0)
        return Bearing(self._turn, (left, right), mouth, float(change[3]), float(change[4:].mean()))
