"""Finds the largest face afresh in a picture, with dlib's detector, and the points on it.

dlib's 68-point model may not be used commercially, so it is never fetched. It is used if it has
been put in the models folder; otherwise the same points come from the face mesh.
"""

from dataclasses import dataclass

import cv2
import dlib
import numpy as np

from processing.faces import mesh
from processing.models import store

DLIB_68 = "shape_predictor_68_face_landmarks.dat"
# Level with the eyes, the base of the nose and the mouth: one edge, the middle, the other edge.
_GRID_68 = [[1, 28, 15], [3, 33, 13], [5, 8, 11]]
_GRID_MESH = [[234, 197, 454], [132, 2, 361], [172, 152, 397]]


@dataclass(frozen=True)
class Landmarks:
    grid: np.ndarray  # 3×3 points, x and y, that span the cheeks and the nose
    outline: np.ndarray  # the convex hull of all the points


class LandmarkFinder:
    def __init__(self) -> None:
        self._detector = dlib.get_frontal_face_detector()
        path = store.folder() / DLIB_68
        self._predictor = dlib.shape_predictor(str(path)) if path.is_file() else None

    def find(self, rgb: np.ndarray) -> Landmarks | None:
        grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
        box = max(self._detector(grey), key=dlib.rectangle.area, default=None)
        if box is None:
            return None
        if self._predictor:
            points = np.array([(part.x, part.y) for part in self._predictor(grey, box).parts()])
            grid = points[_GRID_68]
        else:
            points = _mesh(rgb, box)
            grid = points[_GRID_MESH]
        return Landmarks(grid, cv2.convexHull(points.astype(np.int32)))


def _mesh(rgb: np.ndarray, box: dlib.rectangle) -> np.ndarray:
    view = mesh.view_of(complex(box.center().x, box.center().y), box.width())
    inverse = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    crop = cv2.warpAffine(rgb, view, (mesh.SIDE_PX, mesh.SIDE_PX), flags=inverse)
    return mesh.fit(crop, view).points[:, :2]
