"""Decides which detectors look at which frames. Places are in the stored frame's pixels."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from processing.faces import detection, mesh
from processing.faces.detection import Face
from processing.faces.pose import Pose
from processing.media.frame import Frame
from processing.media.miniature import reduced
from processing.media.patches import cut_out

GLANCE_EVERY_S = 0.23  # for large faces
SEARCH_EVERY_S = 0.69  # for small and sideways ones too; within what can be bridged backwards
BUSY_EVERY_S = 0.115  # for all, while any face is too small or hidden for the mesh to follow
_GLANCE_PX = 384  # twice what BlazeFace takes
_SEARCH_PX = (640, 1280)  # between these, half the frame's side, which finds faces of 24 pixels
_MIN_SMALL_SCORE = 0.5  # enough to keep a face, but a new one needs a second opinion
SURE_SCORE = 0.8
VOTES_NEEDED = 2  # for a new face: of its score, two close-ups and the mesh
_CLOSE_UP_PX, _CLOSE_UP_FACES = 96, 2.5
_LIKELY_SCORE = 0.7  # on a close-up
_MIN_TURNED_SCORE = 0.75


@dataclass(frozen=True)
class Sighting:
    pose: Pose
    score: float
    upright: bool  # whether the detector can tell which way up the face is


class Searcher:
    def __init__(self) -> None:
        self._glanced_s = self._searched_s = -math.inf

    def look(self, frame: Frame, thorough: bool, busy: bool) -> list[Sighting]:
        """Return what was seen, the best guides first. Most frames are not looked at."""
        every_s = BUSY_EVERY_S if busy else GLANCE_EVERY_S
        if not thorough and frame.time_s - self._glanced_s < every_s:
            return []
        self._glanced_s = frame.time_s
        due = thorough or frame.time_s - self._searched_s >= SEARCH_EVERY_S
        glance = reduced(frame, _GLANCE_PX)
        faces = [*detection.near_faces(glance), *detection.far_faces(glance)]
        if due:
            self._searched_s = frame.time_s
            for turns in (1, 2, 3):
                turned = detection.turned_faces(glance, turns)
                faces += [face for face in turned if face.score >= _MIN_TURNED_SCORE]
        faces.sort(key=lambda face: -face.score)
        seen = _placed(detection.distinct(faces), max(glance.shape), frame, upright=True)
        if due or busy:
            side_px = min(max(max(frame.size) // 2, _SEARCH_PX[0]), _SEARCH_PX[1])
            picture = reduced(frame, side_px)
            small = detection.small_faces(picture, side_px, _MIN_SMALL_SCORE)
            exact = _placed(small, max(picture.shape), frame, upright=False)
            # BlazeFace makes a small face, or two of them, into a doubtful large one.
            seen = [s for s in seen if s.score >= SURE_SCORE or not _overlaps(s, exact)] + exact
        return seen


def votes_for(sighting: Sighting, frame: Frame) -> int:
    """Take a second look at a weak sighting, since lettering and hands make many of those."""
    if sighting.score >= (SURE_SCORE if sighting.upright else detection.MIN_SMALL_SCORE):
        return VOTES_NEEDED
    view = mesh.view_of(sighting.pose.centre, sighting.pose.axis * _CLOSE_UP_FACES / mesh.MARGIN)
    crop = cut_out(frame, view, (mesh.SIDE_PX, mesh.SIDE_PX))
    close_up = cv2.resize(cv2.convertScaleAbs(np.maximum(crop, 0)), (_CLOSE_UP_PX, _CLOSE_UP_PX))
    middle = Face(_CLOSE_UP_PX / 2, _CLOSE_UP_PX / 2, _CLOSE_UP_PX / _CLOSE_UP_FACES, 0, 0)
    looks = (detection.near_faces(close_up), detection.small_faces(close_up, _CLOSE_UP_PX))
    votes = sum(any(f.overlaps(middle) and f.score >= _LIKELY_SCORE for f in fs) for fs in looks)
    return votes + (sighting.score >= _LIKELY_SCORE)


def _overlaps(one: Sighting, others: list[Sighting]) -> bool:
    return any(one.pose.apart(other.pose) < 0.5 for other in others)


def _placed(faces: list[Face], side_px: int, frame: Frame, upright: bool) -> list[Sighting]:
    scale = max(frame.size) / side_px
    return [Sighting(Pose.of(f).scaled(scale).as_stored(frame), f.score, upright) for f in faces]
