"""How a face, or the whole picture, changed between two frames.

A patch here is one channel of `Pose.enlarged_patch`.
"""

import cv2
import numpy as np

from processing.faces.pose import FACE_CENTRE, FACE_PX, Pose

_CUT_LEVELS = 30  # mean change between frames that motion within a shot does not reach
_FLOW_POINTS = np.add.outer(np.linspace(-0.3, 0.3, 5), np.linspace(-0.36j, 0.36j, 5)).ravel()


def is_cut(before: np.ndarray, now: np.ndarray) -> bool:
    """Compare two pictures of about 100 pixels a side."""
    return cv2.norm(before, now, cv2.NORM_L1) > _CUT_LEVELS * now.size


def _texture(patch: np.ndarray) -> np.ndarray:
    """Leave out smooth changes of brightness, the pulse among them, which flow takes for motion."""
    return cv2.addWeighted(patch, 3, cv2.blur(patch, (9, 9)), -3, 128, dtype=cv2.CV_8U)


def flowed(pose: Pose, before: np.ndarray, now: np.ndarray) -> Pose:
    """Return the pose that the face at `pose` has moved to, given its patch in each frame."""
    first, second = _texture(before), _texture(now)
    points = (2 * (FACE_CENTRE + FACE_PX * _FLOW_POINTS)).astype(np.complex64)
    moved, found, _ = cv2.calcOpticalFlowPyrLK(
        first, second, points.view(np.float32).reshape(-1, 2), None, winSize=(12, 12), maxLevel=2
    )
    if found.sum() < 6:
        return pose
    found = found[:, 0] == 1
    starts = _FLOW_POINTS[found]
    shifts = (moved.view(np.complex64)[:, 0] - points)[found] / (2 * FACE_PX)
    weights = np.ones(len(starts))
    for _ in range(3):  # blinks, lips and passing hands lose their say
        weights /= weights.sum()
        middle, shift = weights @ starts, weights @ shifts
        spokes = starts - middle
        turn = (weights * spokes.conj()) @ shifts / (weights @ abs(spokes) ** 2 + 1e-3)
        errors = abs(shifts - shift - turn * spokes) ** 2
        weights = 1 / (errors + 0.3 * (weights @ errors) + 1e-9)
    axis = pose.axis * (1 + turn)
    if abs(turn) > 0.2:
        return pose
    return Pose(complex(pose.centre + pose.axis * (shift - turn * middle)), complex(axis))
