"""Finds the skin in each frame, as one area for each face and one for all the rest."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from processing.faces import skin
from processing.faces.pose import ACROSS, DOWN, FACE_RADIUS, Pose
from processing.faces.tracking import Track, Tracker
from processing.media.miniature import Miniature
from processing.pulse.sampling import Sample, Sampler, level_of

BODY_SIDE_PX = 128  # the longest side of the picture in which hands and arms are looked for
_PEOPLE_EVERY_S = 0.5
_TONE_EVERY_S = 0.5
_MAX_TONES = 3
_FACE = ((1.15 - FACE_RADIUS) / 0.3).clip(0, 1)  # counts as skin whatever its colour
_TO_EDGE = np.minimum(
    np.minimum(ACROSS - ACROSS.min(), ACROSS.max() - ACROSS),
    np.minimum(DOWN - DOWN.min(), DOWN.max() - DOWN),
)
_REACH = (_TO_EDGE / 0.12).clip(0, 1)  # a patch fades at its edge, where the body takes over


@dataclass(frozen=True)
class Area:
    """One frame's view of an area. Its pictures are bytes, as ten seconds of them are held."""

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
class Scene:
    time_s: float
    faces: tuple[FaceArea, ...]
    body: Area
    body_skin: float  # the share of the picture that is a person's skin, faces aside
    shape: tuple[int, ...]  # of the miniature
    shrink: int  # from the frame to the miniature
    body_shrink: int  # from the miniature to the body's pictures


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
        self._body = Sampler()
        self._tones = list(skin.USUAL_TONES)
        self._people = np.zeros(0, np.float32)
        self._people_s = -math.inf

    def faces(self, miniature: Miniature) -> tuple[FaceArea, ...]:
        tracks = self._tracker.update(miniature)
        self._faces = {t.number: self._faces.get(t.number) or FaceSampler() for t in tracks}
        return tuple(self._face(track, miniature) for track in tracks)

    def scene(self, miniature: Miniature) -> Scene:
        faces = self.faces(miniature)
        halvings = max(math.ceil(math.log2(max(miniature.rgb.shape) / BODY_SIDE_PX)), 0)
        body, body_skin = self._rest(miniature, halvings, faces)
        shape = miniature.rgb.shape
        return Scene(miniature.time_s, faces, body, body_skin, shape, miniature.shrink, 2**halvings)

    def _face(self, track: Track, now: Miniature) -> FaceArea:
        pose, before = track.pose, self._tracker.previous
        patch, mask, sample = self._faces[track.number].look(before, now, track.pose_before, pose)
        own = _REACH
        for other in self._tracker.tracks:
            if other is not track and pose.apart(other.pose) < 2.5:
                own = own * _nearer_than(pose, other.pose)
        lost = track.is_lost(now.time_s)
        pictures = _pictures(patch, mask * own, own if lost else _widened(mask) * own)
        portrait = None
        if track.person and track.person not in self._portrayed:
            self._portrayed.add(track.person)
            portrait = cv2.convertScaleAbs(pose.enlarged_patch(now)[4:92])
        place = (pose, track.pose_before, lost)
        return FaceArea(sample, *pictures, track.number, track.person, *place, portrait)

    def _rest(
        self, now: Miniature, halvings: int, faces: tuple[FaceArea, ...]
    ) -> tuple[Area, float]:
        picture, before = now.level(halvings), self._tracker.previous
        size = picture.shape[1::-1]
        if (
            now.time_s - self._people_s >= _PEOPLE_EVERY_S
            or self._people.shape != picture.shape[:2]
        ):
            self._people = _widened(cv2.resize(skin.people(now.rgb8), size))
            self._people_s = now.time_s
            self._tones = self._tones_of(faces)
        like = np.max([skin.likeness(picture, tone) for tone in self._tones], axis=0)
        claimed = np.zeros_like(like)
        for face in faces:
            face.pose.spread(_REACH, claimed, 2**halvings)
        free = np.maximum(1 - claimed, 0)
        # The segmenter misses people in a crowd, so colour alone earns some cover too.
        mask = np.minimum(1.5 * like, 1) * (0.5 + 0.5 * self._people) * free
        exposed = _widened(mask)
        if not faces or any(face.lost for face in faces):
            exposed = np.maximum(exposed, np.maximum(self._people, 0.5))
        sample = None
        if before is not None:
            step_s = now.time_s - before.time_s
            sample = self._body.sample(before.level(halvings), picture, mask, step_s)
        share = float(np.mean((like > 0.7) & (self._people > 0.9) & (free > 0.5)))
        return Area(sample, *_pictures(picture, mask, exposed * free)), share

    def _tones_of(self, faces: tuple[FaceArea, ...]) -> list[np.ndarray]:
        """Return tones that span the faces in view, from darkest to lightest."""
        tones = sorted((self._faces[face.track].tone for face in faces if face.person), key=sum)
        picks = np.unique(np.linspace(0, len(tones) - 1, _MAX_TONES).round().astype(int))
        return [tones[pick] for pick in picks] if tones else list(skin.USUAL_TONES)


def _widened(mask: np.ndarray) -> np.ndarray:
    return cv2.blur(cv2.dilate(mask, np.ones((3, 3), np.uint8)), (3, 3))


def _nearer_than(pose: Pose, other: Pose) -> np.ndarray:
    """Return 1 where a point of `pose`'s patch is nearer to its own face than to the other."""
    theirs = (other.centre - pose.centre) / pose.axis
    margin = np.hypot(ACROSS - theirs.real, DOWN - theirs.imag) - np.hypot(ACROSS, DOWN)
    return (0.5 + 4 * margin).clip(0, 1)


def _pictures(
    rgb: np.ndarray, mask: np.ndarray, exposed: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    levels = level_of(rgb) * cv2.merge([mask] * 3)
    return cv2.convertScaleAbs(levels), cv2.convertScaleAbs(exposed, alpha=255)
