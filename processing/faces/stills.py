"""Finds the faces in a still photo, where there is time to look for small and sideways ones."""

import math
import warnings
from collections.abc import Sequence

import cv2
import numpy as np

from processing.faces.alignment import AlignedFace, align
from processing.faces.detection import Face, distinct, small_faces, turned_faces

SEARCH_PX = 2000  # finds faces down to about 36 pixels in a 12-megapixel photo
GLANCE_PX = 384  # twice what BlazeFace takes
MIN_TURNED_SCORE = 0.85  # three more looks at every picture would otherwise add false faces
CLOSE_UP = 1.15  # how far a second look reaches from a face's centre, in face sizes
LIKELY, SURE = 0.6, 0.8  # scores: to count on a second look, and to need no further look
TILT_COST, TURN_COST = 0.15, 0.05  # of score: for each radian from level, and for not being upright


def faces_in(rgb: np.ndarray) -> list[AlignedFace]:
    """Return the faces from left to right."""
    search, scale = _within(rgb, SEARCH_PX)
    glance, glance_scale = _within(search, GLANCE_PX)
    with warnings.catch_warnings(action="ignore"):  # YuNet warns that a large picture is slow
        candidates = [_enlarged(face, scale) for face in small_faces(search, SEARCH_PX)]
    candidates += [
        _enlarged(face, scale * glance_scale)
        for turns in range(4)
        for face in turned_faces(glance, turns)
        if turns == 0 or face.score >= MIN_TURNED_SCORE
    ]
    looks = ((_close_up(rgb, face), face) for face in distinct(candidates))
    found = distinct(close or rough for close, rough in looks if close or rough.score >= SURE)
    return [align(rgb, face) for face in sorted(found, key=lambda face: face.x)]


def found_again(rgb: np.ndarray, known: AlignedFace) -> AlignedFace:
    """Detect and align afresh around a known face. If it is not found, its old place stands."""
    face = _close_up(rgb, known.box, [round(known.box.angle / (math.pi / 2)) % 4])
    return align(rgb, face) if face else known


def _close_up(rgb: np.ndarray, rough: Face, turns: Sequence[int] = range(4)) -> Face | None:
    """Settle a face's size and which way is up. Detectors also fire on a face lying on its side."""
    reach = math.ceil(CLOSE_UP * rough.size)
    left, top = (max(round(centre) - reach, 0) for centre in (rough.x, rough.y))
    around = rgb[top : max(round(rough.y) + reach, 0), left : max(round(rough.x) + reach, 0)]
    if not around.size:
        return None
    around, scale = _within(around, GLANCE_PX)
    best, best_fit = None, LIKELY
    for turn in turns:
        for seen in turned_faces(around, turn):
            face = _enlarged(seen, scale, left, top)
            tilt = abs(face.angle - turn * math.pi / 2)
            fit = face.score - TILT_COST * tilt - TURN_COST * (turn > 0)
            if fit > best_fit and face.overlaps(rough):
                best, best_fit = face, fit
        if best_fit >= SURE:
            break
    return best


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
