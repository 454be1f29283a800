"""Puts a face in the frame that recognisers expect.

The face frame is dlib's: the eyes' outer corners lie near (0.12, 0.21) and (0.86, 0.21), and the
base of the nose near (0.49, 0.63). Points are complex numbers, x + iy, with pixel centres at whole
numbers.
"""

from dataclasses import dataclass
from functools import cache

import cv2
import dlib
import numpy as np

from processing.faces.detection import Face
from processing.models import recognisers
from processing.models.store import path_of

# In dlib's order: the right-hand eye's outer and inner corner, the left-hand eye's, the nose.
TEMPLATE = np.array(
    [0.8596 + 0.2135j, 0.6461 + 0.2290j, 0.1206 + 0.2137j, 0.3341 + 0.2291j, 0.4901 + 0.6278j]
)
_SEARCH_PX = 200  # the landmarks are sought in a square of twice the face, at this size
_STARTS = [  # the detector's own box is 50 to 150
    dlib.rectangle(margin, margin - lift, _SEARCH_PX - margin, _SEARCH_PX - margin - lift)
    for margin in (42, 50)
    for lift in (0, 10, 20)
]
_LOWEST_EYES_PX = 88  # the eyes lie near 76


@dataclass(frozen=True)
class Framing:
    """A square of the face frame."""

    centre: complex
    side: float


FRAMINGS = {
    "dlib": Framing(0.5 + 0.5j, 1.5),
    "arcface": Framing(0.49 + 0.287j, 1.67),  # eyes at (38.3, 51.6) and (73.5, 51.6) of 112
    "loose": Framing(0.49 + 0.4j, 1.9),  # the whole head, as the VGGFace2 family is trained
}


@dataclass(frozen=True)
class Placement:
    """Where the face frame lies in a picture: its point p is at pixel `origin + unit * p`."""

    origin: complex
    unit: complex

    def matrix(self, framing: Framing, side_px: int) -> np.ndarray:
        """The affine map from the pixels of a crop to those of the picture."""
        step = self.unit * framing.side / side_px
        start = self.origin + self.unit * framing.centre - step * (side_px - 1) / 2 * (1 + 1j)
        return np.array([[step.real, -step.imag, start.real], [step.imag, step.real, start.imag]])


@dataclass(frozen=True)
class AlignedFace:
    box: Face
    pose: Placement
    landmarks: tuple[complex, ...]  # in the face frame, in the order of TEMPLATE


@cache
def landmark_model() -> dlib.shape_predictor:
    return dlib.shape_predictor(str(path_of(recognisers.LANDMARKS)))


def align(rgb: np.ndarray, face: Face) -> AlignedFace:
    """Find the landmarks on an upright copy of the face, since dlib expects level eyes.

    From a box that sits low, dlib takes nostrils or a mouth for the eyes. So it starts from several
    boxes, and the median is taken of the answers whose eyes could belong in the detector's box.
    """
    rough = Placement(complex(face.x, face.y), complex(face.size * np.exp(1j * face.angle)))
    around = Framing(0j, 2.0)
    upright = crop(rgb, rough, around, _SEARCH_PX)
    found = (landmark_model()(upright, box).parts() for box in _STARTS)
    answers = np.array([[(part.x, part.y, 1) for part in parts] for parts in found])
    eyes_px = answers[:, :4, 1].mean(axis=1)
    likely = answers[eyes_px <= max(_LOWEST_EYES_PX, eyes_px.min())]
    x, y = rough.matrix(around, _SEARCH_PX) @ np.median(likely, axis=0).T
    points = x + 1j * y
    (unit, origin), *_ = np.linalg.lstsq(np.column_stack([TEMPLATE, np.ones(5)]), points)
    landmarks = tuple(complex(point) for point in (points - origin) / unit)
    return AlignedFace(face, Placement(complex(origin), complex(unit)), landmarks)


def crop(rgb: np.ndarray, pose: Placement, framing: Framing, side_px: int) -> np.ndarray:
    """Cut out a square, upright. A large face is averaged down, so that it does not alias."""
    fine_px = side_px * max(round(abs(pose.unit) * framing.side / side_px), 1)
    fine = cv2.warpAffine(
        rgb,
        pose.matrix(framing, fine_px),
        (fine_px, fine_px),
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )
    return cv2.resize(fine, (side_px, side_px), interpolation=cv2.INTER_AREA)
