"""Follows every face through a video, frame by frame, without looking ahead.

Optical flow carries each face from one frame to the next, because a detector's box jitters by
more than a pulse is strong. The detectors take turns to find new faces and to correct drift.
"""

import math
from dataclasses import dataclass, field, replace

import cv2
import numpy as np

from processing.faces import detection
from processing.faces.detection import Face
from processing.faces.flow import flowed, is_cut
from processing.faces.pose import Pose
from processing.media.miniature import Miniature, reduced

SEARCH_EVERY_S = 0.25  # one detector runs each time, so that no frame of a call pays for all
LOST_AFTER_S = 1.6  # every detector has then had a turn without seeing the face
DROPPED_AFTER_S = 4.0
SMALL_SEARCH_PIXELS = 512 * 288  # the most that one frame of a call has time for
SURE_SCORE = 0.75  # one sighting this sure makes a face; weaker ones must be repeated
_DRIFT_S = 0.7  # how slowly a pose gives way to the detectors
_DRIFT_SLACK = 0.1  # in faces; the detectors disagree with each other by this much


@dataclass
class Track:
    number: int
    pose: Pose
    seen_s: float  # when a detector last found it
    evidence: float  # 1 or more once it is surely a face
    person: int | None = None  # its number for users, given once it is surely a face
    pose_before: Pose | None = None  # of the same skin, a frame earlier; None after a jump
    drift: Pose = field(default=Pose(0, 1))  # the shift and the turn that are still to be made

    def is_lost(self, time_s: float) -> bool:
        return time_s - self.seen_s > LOST_AFTER_S


class Tracker:
    def __init__(self) -> None:
        self.tracks: list[Track] = []
        self.previous: Miniature | None = None  # None on the first frame of a shot
        self._current: Miniature | None = None
        self._gone: list[Track] = []  # may yet come back
        self._count = 0
        self._people = 0
        self._searches = 0
        self._searched_s = -math.inf
        self._swept_s = -math.inf

    def update(self, miniature: Miniature) -> list[Track]:
        """Move on to the next frame, and return the faces in it."""
        time_s = miniature.time_s
        self.previous, self._current = self._current, miniature
        if self.previous and _is_cut(self.previous, miniature):
            self.previous = None
        for track in self.tracks:
            _follow(track, self.previous, miniature)
        if self.previous is None and time_s - self._swept_s > SEARCH_EVERY_S:
            self._swept_s = self._searched_s = time_s
            self._sweep(miniature)
        elif time_s - self._searched_s >= SEARCH_EVERY_S:
            self._searched_s = time_s
            self._match(self._search(miniature), time_s)
        self._drop(time_s)
        return self.tracks

    def _sweep(self, miniature: Miniature) -> None:
        """Start a shot with every detector. A face carries on only if it is found in place."""
        rgb = miniature.rgb8
        faces = [*detection.near_faces(rgb), *detection.far_faces(rgb), *_small_faces(miniature)]
        faces = detection.distinct(faces)
        if max((face.score for face in faces), default=0) < SURE_SCORE:
            turned = [face for turns in (1, 3, 2) for face in detection.turned_faces(rgb, turns)]
            sure = [face for face in turned if face.score >= SURE_SCORE]
            faces = detection.distinct(sorted(sure + faces, key=lambda face: -face.score))
        time_s = miniature.time_s
        self._gone = [track for track in self._gone if time_s - track.seen_s < LOST_AFTER_S]
        self._match(faces, time_s)
        self._gone = [track for track in self.tracks if track.seen_s < time_s]  # it may be a flash
        self.tracks = [track for track in self.tracks if track.seen_s == time_s]

    def _search(self, miniature: Miniature) -> list[Face]:
        self._searches += 1
        turn = self._searches % 6
        if turn in (0, 3):
            return detection.far_faces(miniature.rgb8)
        if turn == 1:
            return _small_faces(miniature)
        if turn == 4 or (turn == 2 and self.tracks):
            return detection.near_faces(miniature.rgb8)
        lying = [round(np.angle(track.pose.axis) / (np.pi / 2)) % 4 for track in self.tracks]
        turns = max(lying, default=0) or 1 + self._searches // 6 % 3
        faces = detection.turned_faces(miniature.rgb8, turns)
        return [face for face in faces if any(lying) or face.score >= SURE_SCORE]

    def _match(self, faces: list[Face], time_s: float) -> None:
        for face in sorted(faces, key=lambda face: face.x):
            pose = Pose.of(face)
            track = _nearest(self.tracks, pose, 0.6)
            if track is None:
                track = self._begin(pose, time_s)
            elif track.is_lost(time_s) or track.pose_before is None:
                track.pose, track.pose_before = pose, None
            else:
                track.drift = _drift(track.pose, pose)
            track.seen_s = time_s
            track.evidence += 1 if face.score >= SURE_SCORE else 0.25
            if track.person is None and track.evidence >= 1:
                self._people += 1
                track.person = self._people

    def _begin(self, pose: Pose, time_s: float) -> Track:
        if track := _nearest(self._gone, pose, 1.5):
            self._gone.remove(track)
            track.pose, track.pose_before, track.drift = pose, None, Pose(0, 1)
        else:
            self._count += 1
            track = Track(self._count, pose, time_s, evidence=0)
        self.tracks.append(track)
        return track

    def _drop(self, time_s: float) -> None:
        kept: list[Track] = []
        for track in sorted(self.tracks, key=lambda track: -track.evidence):
            patience_s = DROPPED_AFTER_S if track.evidence >= 1 else LOST_AFTER_S
            if _nearest(kept, track.pose, 0.4):
                continue  # two tracks have slid onto one face
            if time_s - track.seen_s <= patience_s:
                kept.append(track)
            elif track.evidence >= 1:
                self._gone = [*self._gone[-31:], track]
        self.tracks = kept


def _nearest(tracks: list[Track], pose: Pose, reach: float) -> Track | None:
    alike = [track for track in tracks if 0.4 < abs(track.pose.axis / pose.axis) < 2.5]
    near = [track for track in alike if track.pose.apart(pose) < reach]
    return min(near, key=lambda track: track.pose.apart(pose), default=None)


def _small_faces(miniature: Miniature) -> list[Face]:
    width, height = miniature.frame.size
    side_px = round(math.sqrt(SMALL_SEARCH_PIXELS * max(width / height, height / width)))
    picture = reduced(miniature.frame, side_px)
    scale = max(miniature.rgb.shape) / max(picture.shape)
    found = detection.small_faces(picture, side_px)
    return [replace(f, x=f.x * scale, y=f.y * scale, size=f.size * scale) for f in found]


def _is_cut(before: Miniature, now: Miniature) -> bool:
    if before.rgb.shape != now.rgb.shape or now.time_s - before.time_s > DROPPED_AFTER_S:
        return True
    return is_cut(before.level(2), now.level(2))


def _drift(pose: Pose, seen: Pose) -> Pose:
    """Return the correction that a sighting calls for, beyond what detectors vary by."""
    shift, turn = seen.centre - pose.centre, np.log(seen.axis / pose.axis)
    if abs(turn.imag) > np.pi / 4:  # a detector that looks for upright faces saw a lying one
        turn = complex(turn.real, 0)
    slack = _DRIFT_SLACK * abs(pose.axis)
    shift *= max(1 - slack / max(abs(shift), 1e-9), 0)
    turn *= max(1 - 2 * _DRIFT_SLACK / max(abs(turn), 1e-9), 0)
    return Pose(shift, complex(np.exp(turn)))


def _follow(track: Track, before: Miniature | None, now: Miniature) -> None:
    if before is None:
        track.pose_before = None
        return
    share = min((now.time_s - before.time_s) / _DRIFT_S, 1)
    step = Pose(0, 1).towards(track.drift, share)
    track.drift = Pose(track.drift.centre - step.centre, track.drift.axis / step.axis)
    start = Pose(track.pose.centre + step.centre, track.pose.axis * step.axis)
    moved = flowed(start, *(cv2.extractChannel(start.seen_in(m), 1) for m in (before, now)))
    sane = 2 < abs(moved.axis) < 4 * max(now.rgb.shape)
    track.pose_before, track.pose = start, moved if sane else start
