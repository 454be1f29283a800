"""Finds the skin outside the faces' patches: hands, arms, chests, and faces that were missed."""

import math
from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from processing.faces import skin
from processing.media.miniature import Miniature
from processing.pulse.areas import REACH, BodyArea, FaceArea, pictures_of, widened
from processing.pulse.sampling import CELL_PX, Sampler, grid_of

_SIDE_PX = 128  # the longest side of the picture that is searched
_EVERY_S = 0.06  # its masks are wide enough for a hand's motion in this time
_PEOPLE_EVERY_S = 0.5
_MAX_TONES = 3
_MOVED_LEVELS = 8  # a change between two looks that neither noise nor a pulse makes
_MOVED_FOR_S = 10.0
_NEARLY_NEAREST = 1.5  # times as far from a face as from the nearest: it may still be that one's
_NEARBY = np.ones((5, 5), np.uint8)


class BodyFinder:
    def __init__(self) -> None:
        self._sampler = Sampler()
        self._last: tuple[float, np.ndarray, BodyArea] | None = None
        self._people = self._moved = np.zeros(0, np.float32)
        self._people_s = -math.inf

    def look(
        self, now: Miniature, new_shot: bool, faces: Sequence[FaceArea], tones: Sequence[np.ndarray]
    ) -> BodyArea:
        """`tones` are the skin colours of the people in view."""
        last = None if new_shot else self._last
        if last and now.time_s - last[0] < _EVERY_S:
            return replace(last[2], sample=None)
        halvings = max(math.ceil(math.log2(max(now.rgb.shape) / _SIDE_PX)), 0)
        picture = now.level(halvings)
        if (
            now.time_s - self._people_s >= _PEOPLE_EVERY_S
            or self._people.shape != picture.shape[:2]
        ):
            self._people = widened(cv2.resize(skin.people(now.rgb8), picture.shape[1::-1]))
            self._people_s = now.time_s
        like = np.max([skin.likeness(picture, tone) for tone in _spanning(tones)], axis=0)
        free = np.zeros_like(like)
        for face in faces:
            face.pose.spread(REACH, free, 2**halvings)
        free = np.maximum(1 - free, 0)
        mask = np.minimum(1.5 * like, 1) * free
        sample = None
        if last:
            # Only so many cells are fitted, and a calm wall must not crowd out a restless hand.
            wanted = mask * (0.1 + 0.9 * self._people)
            sample = self._sampler.sample(last[1], picture, wanted, now.time_s - last[0])
            self._note_motion(last[1], picture, now.time_s - last[0])
        else:
            self._moved = np.zeros_like(like)
        exposed = self._exposed(mask, faces, 2**halvings) * free
        share = float(np.mean((like > 0.7) & (self._people > 0.9) & (free > 0.5)))
        area = BodyArea(sample, *pictures_of(picture, mask, exposed), share, 2**halvings)
        self._last = now.time_s, picture, area
        return area

    def _note_motion(self, before: np.ndarray, now: np.ndarray, step_s: float) -> None:
        moved = cv2.extractChannel(cv2.absdiff(before, now), 1) > _MOVED_LEVELS
        fresh = cv2.dilate(moved.astype(np.float32), _NEARBY)
        self._moved = np.maximum(fresh, self._moved - np.float32(step_s / _MOVED_FOR_S))

    def _exposed(self, mask: np.ndarray, faces: Sequence[FaceArea], shrink: int) -> np.ndarray:
        """Decide what to cover, from how far the tracker and the segmenter can be trusted."""
        if not faces or any(face.lost for face in faces):
            return np.maximum(self._people, 0.5)
        rows, columns = mask.shape
        for centre in (face.pose.centre / shrink for face in faces):
            row, column = np.clip((centre.imag, centre.real), 0, (rows - 1, columns - 1)).astype(
                int
            )
            if self._people[row, column] < 0.5:  # as in a crowd: colour alone must decide
                return widened(mask * np.maximum(self._people, 0.7))
        # What has skin's colour, is part of nobody and never moves is a wall.
        return widened(mask * np.maximum(self._people, 0.7 * self._moved))


def cells_near(faces: Sequence[FaceArea], body: BodyArea) -> np.ndarray:
    """Mark, by face and cell, the skin that may be that person's. Bodies are taller than wide."""
    down, across = (np.indices(grid_of(body.exposed.shape)).reshape(2, -1) + 0.5) * CELL_PX
    centres = np.array([face.pose.centre / body.shrink for face in faces])[:, None]
    distances = np.hypot(across - centres.real, (down - centres.imag) / 2)
    sure = np.array([bool(face.person) for face in faces], bool)[:, None]
    return distances <= _NEARLY_NEAREST * distances.min(0, initial=np.inf, where=sure)


def _spanning(tones: Sequence[np.ndarray]) -> Sequence[np.ndarray]:
    """Return a few tones that span those given, from darkest to lightest."""
    if len(tones) <= _MAX_TONES:
        return tones or list(skin.USUAL_TONES)
    ordered = sorted(tones, key=sum)
    return [ordered[round(pick)] for pick in np.linspace(0, len(tones) - 1, _MAX_TONES)]
