"""Carries one face from frame to frame by optical flow, and notices when it is no longer there."""

import math
from dataclasses import dataclass, field

import cv2
import numpy as np

from processing.anonymize.bearing import Habits
from processing.anonymize.placed import Placed
from processing.faces.flow import flowed
from processing.faces.pose import Pose
from processing.media.frame import Frame
from processing.media.miniature import Pyramid, halved

HOLD_S = (0.3, 4.0)  # a lost face stays covered for half as long as it was seen, within these
STILL_THERE = 0.4  # a correlation with the last sighting; below, the flow has slid off the face
_BRISK = 0.05  # faces a frame; the flow then starts from where the face is heading
_MESH_EVERY_S = 0.06  # twice in a blink
_SAME_FACE, _SAME_OVER_A_CUT = 0.7, 0.9  # correlations with the frame before; below, it is another
_STRANGER_AFTER_S = 1.5  # unseen for this long, a face may come back as someone else
_FEATURES = np.s_[30:70, 20:60]  # of a patch: from the brows to the mouth
_PARTS = [np.s_[top : top + 16, left : left + 16] for top in (28, 52) for left in (18, 46)]
_LONGEST_PX = 2048


@dataclass(eq=False)
class Track:
    now: Placed
    born_s: float
    seen_s: float
    last_seen: np.ndarray  # its patch
    habits: Habits = field(default_factory=Habits)


class Moment(Pyramid):
    """A frame's brightness, which is all that following needs, and the faces in it."""

    def __init__(self, frame: Frame) -> None:
        self.time_s = frame.time_s
        self.faces: list[Placed] = []
        luma, self._shrink = frame.planes[0], 1
        while max(luma.shape) > _LONGEST_PX:
            luma, self._shrink = halved(luma), 2 * self._shrink
        super().__init__(luma)
        self.thumbnail = self.level(max(round(math.log2(max(luma.shape) / 100)), 0))

    def compact(self) -> None:
        """Keep less, now that it serves only to follow a new face backwards."""
        if max(self._levels[0].shape) > _LONGEST_PX // 2:
            self.level(1)
            self._levels, self._shrink = self._levels[1:], 2 * self._shrink

    def patch(self, pose: Pose) -> np.ndarray:
        return pose.scaled(1 / self._shrink).enlarged_patch(self)


def carry(track: Track, before: Moment, now: Moment, cut: bool) -> None:
    was, patch = track.now, before.patch(track.now.pose)
    pose = was.pose
    if was.motion and abs(was.motion.centre) > _BRISK:
        pose = Pose(pose.centre - was.motion.centre * pose.axis, pose.axis)
    pose = flowed(pose, patch, now.patch(pose))
    if was.meshed or not was.unseen_s:
        track.last_seen = patch
    elif likeness(track.last_seen, patch) < STILL_THERE:
        pose = was.pose  # it waits where it was lost, and is not dragged off by what passes
    else:
        pose = Pose(pose.centre, was.pose.axis)
    unseen_s = now.time_s - track.seen_s
    number = was.number if unseen_s < _STRANGER_AFTER_S else None
    track.now = Placed(
        was.track, number, pose, motion_between(pose, was.pose), was.bearing, unseen_s
    )
    alike = likeness(patch, now.patch(pose))
    if unseen_s < _MESH_EVERY_S and alike > _SAME_OVER_A_CUT:
        track.now.features = was.features
    if alike < (_SAME_OVER_A_CUT if cut else _SAME_FACE):
        track.now.number = track.now.motion = None
        track.habits = Habits()
        # It stays covered for a moment, since this may be a flash, or longer if part is in view.
        if cut and max(likeness(patch, now.patch(was.pose), part) for part in _PARTS) < _SAME_FACE:
            track.born_s = track.seen_s = before.time_s


def is_held(track: Track, frame: Frame, least_s: float) -> bool:
    patience_s = min(max((track.seen_s - track.born_s) / 2, least_s), HOLD_S[1])
    pose, (width, height) = track.now.pose, frame.size
    x, y, size = pose.centre.real, pose.centre.imag, abs(pose.axis)
    inside = max(-x, x - width, -y, y - height) < 0.6 * size and 4 < size < 3 * max(frame.size)
    return inside and track.now.unseen_s <= patience_s


def motion_between(now: Pose, before: Pose) -> Pose:
    return Pose((before.centre - now.centre) / now.axis, before.axis / now.axis)


def likeness(before: np.ndarray, now: np.ndarray, part: tuple[slice, ...] = _FEATURES) -> float:
    return cv2.matchTemplate(before[part], now[part], cv2.TM_CCOEFF_NORMED).item()
