"""Finds faces in one picture. Pictures are upright RGB, 0 to 255, and positions are in pixels."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from processing.faces import yunet
from processing.models import catalogue
from processing.models.litert import network
from processing.models.store import Model

MIN_SCORE = 0.5  # the detectors' makers' own threshold
MIN_SMALL_SCORE = 0.7  # YuNet takes hands and ears for faces below this
_ANCHOR_GRIDS = {128: ((16, 2), (8, 6)), 192: ((48, 1),)}  # by input side: (cells, anchors in each)


@dataclass(frozen=True)
class Face:
    """A square from the brows to the chin."""

    x: float  # of its centre
    y: float
    size: float
    angle: float  # radians, clockwise; 0 when the eyes are level
    score: float

    def overlaps(self, other: "Face") -> bool:
        apart = np.hypot(self.x - other.x, self.y - other.y)
        return bool(apart < 0.5 * max(self.size, other.size))


def load_models() -> None:
    for model in (catalogue.NEAR_FACES, catalogue.FAR_FACES, catalogue.FACE_MESH, catalogue.PEOPLE):
        network(model)


def near_faces(rgb: np.ndarray) -> list[Face]:
    return _blazeface(catalogue.NEAR_FACES, rgb)


def far_faces(rgb: np.ndarray) -> list[Face]:
    return _blazeface(catalogue.FAR_FACES, rgb)


def small_faces(rgb: np.ndarray, search_px: int, min_score: float = MIN_SMALL_SCORE) -> list[Face]:
    """Find faces down to about 12 pixels, on a copy whose longer side is `search_px` at most."""
    small, scale = _shrunk(rgb, min(search_px, max(rgb.shape)))
    if min(small.shape[:2]) < 32:  # YuNet's coarsest stride
        return []
    return [
        Face((x + w / 2) / scale, (y + 0.57 * h) / scale, (w + h) / 2.2 / scale, 0.0, percent / 100)
        for x, y, w, h, percent in yunet.detect(small)
        if percent >= 100 * min_score
    ]


def turned_faces(rgb: np.ndarray, quarter_turns: int) -> list[Face]:
    """Find faces that are upright once the picture is turned anticlockwise so many times."""
    turned = np.ascontiguousarray(np.rot90(rgb, quarter_turns))
    angle = quarter_turns * np.pi / 2
    faces = []
    for face in distinct([*near_faces(turned), *far_faces(turned)]):
        place = turned_back(complex(face.x, face.y), rgb.shape[1::-1], quarter_turns)
        faces.append(Face(place.real, place.imag, face.size, face.angle + angle, face.score))
    return faces


def turned_back(point: complex, size: Sequence[int], quarter_turns: int) -> complex:
    """Undo anticlockwise turns of a picture whose width and height were `size`."""
    turned = size[:: -1 if quarter_turns % 2 else 1]
    return (point - complex(*turned) / 2) * 1j**quarter_turns + complex(*size) / 2


def distinct(faces: Iterable[Face]) -> list[Face]:
    """Keep the first of each set of faces that overlap."""
    kept: list[Face] = []
    for face in faces:
        if not any(face.overlaps(other) for other in kept):
            kept.append(face)
    return kept


def _shrunk(rgb: np.ndarray, longer_side: int) -> tuple[np.ndarray, float]:
    scale = longer_side / max(rgb.shape[:2])
    size = (max(round(rgb.shape[1] * scale), 1), max(round(rgb.shape[0] * scale), 1))
    how = cv2.INTER_AREA if scale < 0.4 else cv2.INTER_LINEAR
    return cv2.resize(rgb, size, interpolation=how), scale


@cache
def _anchors(side: int) -> np.ndarray:
    grids = []
    for cells, repeats in _ANCHOR_GRIDS[side]:
        down, across = (np.mgrid[:cells, :cells].reshape(2, -1) + 0.5) * side / cells
        grids.append(np.repeat(np.column_stack([across, down]), repeats, axis=0))
    return np.concatenate(grids)


def _blazeface(model: Model, rgb: np.ndarray) -> list[Face]:
    net = network(model)
    small, scale = _shrunk(rgb, net.side)
    top, left = ((net.side - length) // 2 for length in small.shape[:2])
    square = np.full((net.side, net.side, 3), -1, np.float32)
    square[top : top + small.shape[0], left : left + small.shape[1]] = small / np.float32(127.5) - 1
    boxes, logits = net(square)
    scores = 1 / (1 + np.exp(-logits[:, 0].clip(-30, 30)))
    likely = scores > MIN_SCORE
    boxes, scores = boxes[likely], scores[likely]
    centres = boxes[:, :2] + _anchors(net.side)[likely] - (left, top)
    faces = []
    while scores.any():
        # Averaging the anchors that agree steadies the box, which the best one alone does not.
        best = scores.argmax()
        weights = scores * (np.hypot(*(centres - centres[best]).T) <= 0.4 * abs(boxes[best, 2]))
        box, (x, y) = np.average(boxes, 0, weights), np.average(centres, 0, weights)
        angle = np.arctan2(box[7] - box[5], box[6] - box[4])
        faces.append(Face(*map(float, (x / scale, y / scale, box[2] / scale, angle, scores[best]))))
        scores = scores - weights
    return faces
