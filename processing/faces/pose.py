"""Where a face is in a miniature, and the upright patch of head and neck that follows it."""

import cmath
import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from processing.faces.detection import Face, turned_back
from processing.media.frame import Frame
from processing.media.miniature import Miniature, Pyramid, halved

# A patch reaches the ears, the top of a bald head and the collar.
PATCH_WIDTH, PATCH_HEIGHT = 40, 56
FACE_PX = 24  # from the brows to the chin, in a patch
FACE_CENTRE = complex(20, 25)
_DOWN, _ACROSS = np.mgrid[:PATCH_HEIGHT, :PATCH_WIDTH].astype(np.float32) + np.float32(0.5)
# Each point of a patch, from the face's centre, in faces.
ACROSS, DOWN = (_ACROSS - FACE_CENTRE.real) / FACE_PX, (_DOWN - FACE_CENTRE.imag) / FACE_PX
FACE_RADIUS = np.hypot(ACROSS / 0.45, (DOWN + 0.1) / 0.62)  # 1 on the outline, forehead included
_CORNERS = np.array([[-1, -1, PATCH_WIDTH, PATCH_WIDTH], [-1, PATCH_HEIGHT] * 2, [1] * 4], float)


@dataclass(frozen=True)
class Pose:
    """Points are complex numbers, x + iy, from the top left corner of the miniature."""

    centre: complex
    axis: complex  # as long as the face is, and pointing along the eyes

    @classmethod
    def of(cls, face: Face) -> "Pose":
        return cls(complex(face.x, face.y), cmath.rect(face.size, face.angle))

    def apart(self, other: "Pose") -> float:
        """Return the distance between the centres, in sizes of the larger face."""
        return abs(self.centre - other.centre) / max(abs(self.axis), abs(other.axis))

    def towards(self, other: "Pose", share: float) -> "Pose":
        centre = self.centre + share * (other.centre - self.centre)
        return Pose(centre, self.axis * (other.axis / self.axis) ** share)

    def scaled(self, factor: float) -> "Pose":
        """Return the same place in a picture `factor` times as large."""
        return Pose(self.centre * factor, self.axis * factor)

    def turned_back(self, size: Sequence[int], quarter_turns: int) -> "Pose":
        return Pose(turned_back(self.centre, size, quarter_turns), self.axis * 1j**quarter_turns)

    def as_stored(self, frame: Frame) -> "Pose":
        """Turn a pose in the upright frame into one in its planes."""
        return self.turned_back(frame.size, frame.quarter_turns)

    def as_upright(self, frame: Frame) -> "Pose":
        return self.turned_back(frame.upright_size, -frame.quarter_turns)

    def to_picture(self, zoom: float = 1, shrink: float = 1) -> np.ndarray:
        """Map pixels of a patch enlarged by `zoom` to those of a miniature reduced by `shrink`."""
        step = self.axis / (FACE_PX * zoom * shrink)
        origin = self.centre / shrink + step * (0.5 + 0.5j - FACE_CENTRE * zoom) - (0.5 + 0.5j)
        return np.array([[step.real, -step.imag, origin.real], [step.imag, step.real, origin.imag]])

    def enlarged_patch(self, pictures: Pyramid) -> np.ndarray:
        """Return the patch at twice its size. Beyond the picture's edge it is black."""
        halvings = max(round(math.log2(abs(self.axis) / (2 * FACE_PX))), 0)
        return cv2.warpAffine(
            pictures.level(halvings),
            self.to_picture(2, 2**halvings),
            (2 * PATCH_WIDTH, 2 * PATCH_HEIGHT),
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        )

    def seen_in(self, miniature: Miniature) -> np.ndarray:
        """Return the `enlarged_patch`, which is cut once for all who ask, so do not change it."""
        if self not in miniature.cuts:
            miniature.cuts[self] = self.enlarged_patch(miniature)
        return miniature.cuts[self]

    def patch(self, miniature: Miniature) -> np.ndarray:
        return halved(self.seen_in(miniature))

    def spread(self, patch: np.ndarray, picture: np.ndarray, shrink: int = 1) -> None:
        """Add `patch` to `picture`, a miniature reduced by `shrink`, where it belongs."""
        placed, (left, top) = self.placed(patch, picture.shape, shrink)
        picture[top : top + len(placed), left : left + placed.shape[1]] += placed

    def placed(
        self, patch: np.ndarray, shape: Sequence[int], shrink: int = 1
    ) -> tuple[np.ndarray, tuple[int, int]]:
        """Return the part of a picture of this shape that `patch` fills, and its left and top."""
        matrix = self.to_picture(1, shrink)
        across, down = (matrix @ _CORNERS).tolist()
        left, top = max(int(min(across)), 0), max(int(min(down)), 0)
        width = min(int(max(across)) + 1, shape[1]) - left
        height = min(int(max(down)) + 1, shape[0]) - top
        if min(width, height) <= 0:
            return patch[:0, :0], (0, 0)
        matrix[:, 2] -= left, top
        return cv2.warpAffine(patch, matrix, (width, height)), (left, top)
