"""One frame's skin, as an area for each face and one for all the rest."""

from dataclasses import dataclass

import cv2
import numpy as np

from processing.faces.pose import ACROSS, DOWN, Pose
from processing.pulse.sampling import Sample, level_of

_TO_EDGE = np.minimum(
    np.minimum(ACROSS - ACROSS.min(), ACROSS.max() - ACROSS),
    np.minimum(DOWN - DOWN.min(), DOWN.max() - DOWN),
)
REACH = (_TO_EDGE / 0.12).clip(0, 1)  # a patch fades at its edge, where the body takes over


@dataclass(frozen=True)
class Area:
    """One frame's view of an area. Its pictures are bytes, as some seconds of them are held."""

    sample: Sample | None  # None when there is no earlier frame to compare with
    skin_levels: np.ndarray  # RGB times how surely each pixel is skin: what a pulse is a share of
    exposed: np.ndarray  # 0 to 255: how much cover each pixel needs, erring on the side of more


@dataclass(frozen=True)
class FaceArea(Area):
    track: int
    person: int | None  # None until the track is surely a face
    pose: Pose
    pose_before: Pose | None
    lost: bool
    portrait: np.ndarray | None  # a small RGB picture, on the frame where it became a person


@dataclass(frozen=True)
class BodyArea(Area):
    share: float  # of the picture that is surely a person's skin, faces aside
    shrink: int  # from the miniature to this area's pictures


def widened(mask: np.ndarray) -> np.ndarray:
    return cv2.blur(cv2.dilate(mask, np.ones((3, 3), np.uint8)), (3, 3))


def pictures_of(
    rgb: np.ndarray, mask: np.ndarray, exposed: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return an area's `skin_levels` and `exposed`, from masks that run from 0 to 1."""
    levels = level_of(rgb) * cv2.merge([mask] * 3)
    return cv2.convertScaleAbs(levels), cv2.convertScaleAbs(exposed, alpha=255)
