"""Fits the 468-point mesh to a face whose place is roughly known."""

from dataclasses import dataclass

import numpy as np

from processing.models import catalogue
from processing.models.litert import network

SIDE_PX = 192
MARGIN = 1.6  # the mesh wants the face with this much around it


@dataclass(frozen=True)
class Mesh:
    points: np.ndarray  # x, y and depth, in the picture's pixels
    confidence: float  # a logit: above 0, it is more likely a face than not


def view_of(centre: complex, axis: complex) -> np.ndarray:
    """Return the affine map from the crop that `fit` wants to the picture.

    `axis` is as long as the face is from the brows to the chin, and points along the eyes.
    """
    step = MARGIN * axis / SIDE_PX
    origin = centre - step * SIDE_PX / 2 * (1 + 1j)
    return np.array([[step.real, -step.imag, origin.real], [step.imag, step.real, origin.imag]])


def fit(crop: np.ndarray, view: np.ndarray) -> Mesh:
    """Take the RGB crop, 0 to 255, that `view` shows."""
    points, confidence = network(catalogue.FACE_MESH)(crop / np.float32(255))
    points = points.reshape(-1, 3)
    flat = points[:, :2] @ view[:, :2].T + view[:, 2]
    depth = points[:, 2] * np.hypot(*view[:, 0])
    return Mesh(np.column_stack([flat, depth]), confidence.item())
