"""Follows the faces in a video and samples their skin, and hands the rest to `body`."""

import math
from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from processing.faces import skin
from processing.faces.pose import ACROSS, DOWN, FACE_RADIUS, Pose
from processing.faces.tracking import Track, Tracker
from processing.media.miniature import Miniature
from processing.pulse.areas import REACH, BodyArea, FaceArea, pictures_of, widened
from processing.pulse.body import BodyFinder
from processing.pulse.sampling import Sample, Sampler

_TONE_EVERY_S = 0.5
_PLACE_STEPS = 16  # in a face: how finely the border between two neighbours is placed
_FACE = ((1.15 - FACE_RADIUS) / 0.3).clip(0, 1)  # counts as skin whatever its colour


@dataclass(frozen=True)
class Scene:
    time_s: float
    faces: tuple[FaceArea, ...]
    body: BodyArea
    shape: tuple[int, ...]  # of the miniature
    shrink: int  # from the frame to the miniature


class FaceSampler:
    """Samples one face, wherever its poses put it."""

    def __init__(self) -> None:
        self._sampler = Sampler()
        self._toned_s = -math.inf
        self.tone = skin.USUAL_TONES[1]

    def look(
        self, before: Miniature | None, now: Miniature, pose_before: Pose | None, pose: Pose
    ) -> tuple[np.ndarray, np.ndarray, Sample | None]:
        """Return the patch, where its skin is, and how that changed."""
        patch = pose.patch(now)
        if pose_before is None or now.time_s - self._toned_s >= _TONE_EVERY_S:
            share = np.float32(1 if pose_before is None else 0.2)
            self.tone = self.tone + share * (skin.tone_of(patch) - self.tone)
            self._toned_s = now.time_s
        mask = np.maximum(np.minimum(1.5 * skin.likeness(patch, self.tone), 1), _FACE)
        if before is None or pose_before is None:
            return patch, mask, None
        step_s = now.time_s - before.time_s
        lit = cv2.extractChannel(patch, 0) > 1
        return (
            patch,
            mask,
            self._sampler.sample(pose_before.patch(before), patch, mask * lit, step_s),
        )


class Observer:
    def __init__(self) -> None:
        self._tracker = Tracker()
        self._faces: dict[int, FaceSampler] = {}
        self._portrayed: set[int] = set()
        self._body = BodyFinder()

    def faces(self, miniature: Miniature) -> tuple[FaceArea, ...]:
        tracks = self._tracker.update(miniature)
        self._faces = {t.number: self._faces.get(t.number) or FaceSampler() for t in tracks}
        return tuple(self._face(track, miniature) for track in tracks)

    def scene(self, miniature: Miniature) -> Scene:
        faces = self.faces(miniature)
        tones = [self._faces[face.track].tone for face in faces if face.person]
        body = self._body.look(miniature, self._tracker.previous is None, faces, tones)
        return Scene(miniature.time_s, faces, body, miniature.rgb.shape, miniature.shrink)

    def _face(self, track: Track, now: Miniature) -> FaceArea:
        pose, before = track.pose, self._tracker.previous
        patch, mask, sample = self._faces[track.number].look(before, now, track.pose_before, pose)
        others = (other.pose for other in self._tracker.tracks if other is not track)
        places = ((p.centre - pose.centre) / pose.axis for p in others if pose.apart(p) < 2.5)
        own = _own_part(tuple(_rounded(place) for place in places))
        lost = track.is_lost(now.time_s)
        levels, exposed = pictures_of(patch, mask * own, own if lost else widened(mask) * own)
        portrait = None
        if track.person and track.person not in self._portrayed:
            self._portrayed.add(track.person)
            portrait = cv2.convertScaleAbs(pose.seen_in(now)[4:92])
        return FaceArea(
            sample,
            levels,
            exposed,
            track.number,
            track.person,
            pose,
            track.pose_before,
            lost,
            portrait,
        )


def _rounded(place: complex) -> complex:
    return (
        complex(round(place.real * _PLACE_STEPS), round(place.imag * _PLACE_STEPS)) / _PLACE_STEPS
    )


@lru_cache(256)
def _own_part(neighbours: tuple[complex, ...]) -> np.ndarray:
    """Return 1 where a point of a patch is nearer to its own face than to those at these places."""
    own, points = REACH, (ACROSS + 1j * DOWN).astype(np.complex64)
    for place in neighbours:
        own = own * (0.5 + 4 * (abs(points - place) - abs(points))).clip(0, 1)
    return own
