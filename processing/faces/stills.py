"""Finds the faces in a still photo, where there is time to look for small and sideways ones."""

import math

import cv2
import numpy as np

from processing.faces.alignment import AlignedFace, align
from processing.faces.detection import (
    Face,
    distinct,
    far_faces,
    near_faces,
    small_faces,
    turned_faces,
)

SEARCH_PX = 1600  # finds faces down to about 30 pixels in a 12-megapixel photo
TURNED_SEARCH_PX = 384
MIN_TURNED_SCORE = 0.75  # three more looks at every picture would otherwise add false faces
TURNED_HANDICAP = 0.1  # an upright face often scores nearly as well upside down


def faces_in(rgb: np.ndarray) -> list[AlignedFace]:
    """Return the faces from left to right."""
    search, scale = _within(rgb, SEARCH_PX)
    small, small_scale = _within(search, TURNED_SEARCH_PX)
    upright = [_enlarged(face, small_scale) for face in (*near_faces(small), *far_faces(small))]
    turned = [
        _enlarged(face, small_scale)
        for quarter_turns in (1, 2, 3)
        for face in turned_faces(small, quarter_turns)
        if face.score >= MIN_TURNED_SCORE
    ]
    winners = [face for face in turned if _beats(face, upright)]
    winners.sort(key=lambda face: -face.score)
    found = distinct([*winners, *upright, *small_faces(search, SEARCH_PX)])
    return [align(rgb, _enlarged(face, scale)) for face in sorted(found, key=lambda face: face.x)]


def found_again(rgb: np.ndarray, known: AlignedFace) -> AlignedFace:
    """Detect and align afresh around a known face. If it is not found, its old place stands."""
    box, reach = known.box, math.ceil(known.box.size)
    left, top = (max(round(centre) - reach, 0) for centre in (box.x, box.y))
    around, scale = _within(rgb[top : top + 2 * reach, left : left + 2 * reach], TURNED_SEARCH_PX)
    for face in turned_faces(around, round(box.angle / (math.pi / 2)) % 4):
        if box.overlaps(moved := _enlarged(face, scale, left, top)):
            return align(rgb, moved)
    return known


def _beats(turned: Face, upright: list[Face]) -> bool:
    rivals = (face.score for face in upright if face.overlaps(turned))
    return turned.score - TURNED_HANDICAP > max(rivals, default=0.0)


def _within(rgb: np.ndarray, side_px: int) -> tuple[np.ndarray, float]:
    """Shrink by a whole factor, which OpenCV does many times faster."""
    factor = math.ceil(max(rgb.shape[:2]) / side_px)
    if factor == 1 or min(rgb.shape[:2]) < factor:
        return np.ascontiguousarray(rgb), 1.0
    height, width = (length // factor for length in rgb.shape[:2])
    whole = rgb[: height * factor, : width * factor]
    return cv2.resize(whole, (width, height), interpolation=cv2.INTER_AREA), float(factor)


def _enlarged(face: Face, scale: float, left: int = 0, top: int = 0) -> Face:
    x, y = face.x * scale + left, face.y * scale + top
    return Face(x, y, face.size * scale, face.angle, face.score)
