"""Looks for faces that were left bare, with dlib's detector, which has no part in finding them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from processing.anonymize.searching import Sighting
from processing.faces.pose import Pose
from processing.media.frame import Frame
from processing.media.miniature import halved, reduced
from processing.media.patches import cut_out

_SEARCH_PX = 1600  # dlib finds faces from 80 pixels, so a frame is enlarged to this, twice at most
_STRICTNESS = 0.2  # above dlib's own threshold, which takes many a fold of cloth for a face
_CORE_PX = 32
_UNCHANGED = 0.85  # a correlation of detail that an encoder stays above, and a warp does not


@dataclass(frozen=True)
class Miss:
    time_s: float
    pose: Pose  # in the stored frame


class MissFinder:
    def __init__(self) -> None:
        import dlib  # only a check needs it

        self._detector = dlib.get_frontal_face_detector()
        self._looks = 0

    def look(self, original: Frame, result: Frame, allowed: Sequence[Pose]) -> list[Miss]:
        """Find the original's faces, and return those that are the same in the result."""
        grey = cv2.cvtColor(reduced(original, _SEARCH_PX), cv2.COLOR_RGB2GRAY)
        zoom = min(_SEARCH_PX / max(grey.shape), 2)
        grey = cv2.resize(grey, None, fx=zoom, fy=zoom)
        self._looks += 1
        poses = self._faces(grey, 0) + [
            p.scaled(2) for p in self._faces(halved(grey), 1 + self._looks % 3)
        ]
        scale = max(original.size) / max(grey.shape)
        return [
            Miss(original.time_s, pose)
            for pose in (pose.scaled(scale).as_stored(original) for pose in poses)
            if is_unchanged(original, result, pose) and all(pose.apart(o) > 0.5 for o in allowed)
        ]

    def _faces(self, grey: np.ndarray, quarter_turns: int) -> list[Pose]:
        """Find faces that are upright once the picture is turned anticlockwise so many times."""
        turned = np.ascontiguousarray(np.rot90(grey, quarter_turns))
        boxes, *_ = self._detector.run(turned, 0, _STRICTNESS)
        poses = (Pose(complex(box.center().x, box.center().y), box.width()) for box in boxes)
        return [pose.turned_back(grey.shape[::-1], quarter_turns) for pose in poses]


def is_unchanged(original: Frame, result: Frame, pose: Pose) -> bool:
    """Compare the detail of eyes, nose and mouth."""
    view = pose.to_picture(4)
    view[:, 2] += view[:, :2] @ (48, 68)
    details = []
    for frame in (original, result):
        core = cut_out(frame, view, (2 * _CORE_PX, 2 * _CORE_PX))[..., 1]
        core = cv2.resize(core, (_CORE_PX, _CORE_PX), interpolation=cv2.INTER_AREA)
        details.append(core - cv2.GaussianBlur(core, (0, 0), 2))
    before, after = details
    return bool(
        np.sum(before * after) > _UNCHANGED * np.linalg.norm(before) * np.linalg.norm(after)
    )


class Recalled:
    """A `Search` that sees the faces that an earlier attempt missed."""

    def __init__(self, misses: Sequence[Miss]) -> None:
        self._by_time: defaultdict[float, list[Sighting]] = defaultdict(list)
        for miss in misses:
            self._by_time[miss.time_s].append(Sighting(miss.pose, 1.0, upright=True))

    def __call__(self, frame: Frame, thorough: bool, busy: bool) -> list[Sighting]:
        return self._by_time.get(frame.time_s, [])
