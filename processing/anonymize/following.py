"""Keeps a place on every face in every frame, bridging the gaps between sightings both ways.

Optical flow carries each face, and the mesh pins it down where it is large enough. A sighting
mends the frames since the last one, and a new face is followed backwards. Unlike the pulse guard's
tracker, this gives a new number after a cut, a meeting or a long absence, so that a face that is to
be left alone does not pass that on.
"""

from collections import deque
from collections.abc import Callable
from itertools import count, takewhile

import numpy as np

from processing.anonymize.bearing import Bearing, Habits, features_of, pose_of
from processing.anonymize.carrying import (
    HOLD_S,
    STILL_THERE,
    Moment,
    Track,
    carry,
    is_held,
    likeness,
    motion_between,
)
from processing.anonymize.placed import Placed
from processing.anonymize.searching import SURE_SCORE, VOTES_NEEDED, Sighting, votes_for
from processing.faces import mesh
from processing.faces.flow import flowed, is_cut
from processing.faces.pose import Pose
from processing.media.frame import Frame
from processing.media.patches import cut_out

LOOK_AHEAD_S = 0.8
_MESH_PX = 40
_SURE_MESH = 5.0  # a logit that a face the wrong way up seldom reaches
_MESH_PULL = 0.4  # of the way to the mesh's pose, each time; the flow is steadier, and drifts

Search = Callable[[Frame, bool, bool], list[Sighting]]  # as `Searcher.look`


class Follower:
    def __init__(
        self, search: Search, first_number: int = 1, least_hold_s: float = HOLD_S[0]
    ) -> None:
        self._search, self._numbers, self._least_hold_s = search, count(first_number), least_hold_s
        self._tracks: list[Track] = []
        self._shot: deque[Moment] = deque()  # its latest frames
        self._latest: Frame

    def observe(self, frame: Frame) -> list[Placed]:
        """Return the frame's faces. The list is final `LOOK_AHEAD_S` of video later."""
        now = Moment(frame)
        cut = not self._shot or is_cut(self._shot[-1].thumbnail, now.thumbnail)
        if cut and len(self._shot) > 1:  # someone may have come in since the last search
            self._look(self._latest, self._shot.pop(), thorough=True)
        self._tracks = [t for t in self._tracks if is_held(t, frame, self._least_hold_s)]
        for track in self._tracks:
            carry(track, self._shot[-1], now, cut)
        if cut:
            self._shot.clear()
        for track in (track for track in self._tracks if not track.now.meshed):
            self._pin(track, frame)
        self._look(frame, now, thorough=cut or frame.is_last)
        self._latest = frame
        if len(self._shot) > 2:
            self._shot[-3].compact()
        while len(self._shot) > 2 and now.time_s - self._shot[0].time_s > LOOK_AHEAD_S:
            self._shot.popleft()
        return now.faces

    def _look(self, frame: Frame, now: Moment, thorough: bool) -> None:
        busy = any(not track.now.meshed for track in self._tracks)
        matched: list[Track] = []
        for sighting in self._search(frame, thorough, busy):
            self._match(sighting, frame, now, matched)
        self._merge()
        now.faces[:] = [track.now for track in self._tracks]
        new = (face for face in now.faces if face.number is None and not face.unseen_s)
        for face in sorted(new, key=lambda face: face.pose.as_upright(frame).centre.real):
            face.number = next(self._numbers)
        self._shot.append(now)

    def _pin(self, track: Track, frame: Frame) -> None:
        face = track.now
        if abs(face.pose.axis) < _MESH_PX:
            return
        found = _mesh_at(face.pose, frame)
        pose = pose_of(found.points)
        if found.confidence < 0 or not _is_near(pose, face.pose, 0.4, 1.6):
            return
        settled = face.motion and not face.doubtful and _is_near(pose, face.pose, 0.05, 1.08)
        face.bearing = track.habits.bearing(found.points, pose)
        self._see(track, face.pose.towards(pose, _MESH_PULL) if settled else pose, frame.time_s)
        face.features = features_of(found.points, face.pose)

    def _see(self, track: Track, pose: Pose, time_s: float) -> None:
        """Put the face where it was seen, and share the correction over the frames since."""
        face = track.now
        shift, turn = pose.centre - face.pose.centre, pose.axis / face.pose.axis
        for moment in takewhile(lambda moment: moment.time_s > track.seen_s, reversed(self._shot)):
            share = (moment.time_s - track.seen_s) / (time_s - track.seen_s)
            for earlier in (other for other in moment.faces if other.track is face.track):
                centre, axis = earlier.pose.centre, earlier.pose.axis
                earlier.pose = Pose(centre + share * shift, axis * turn**share)
                earlier.unseen_s = min(earlier.unseen_s, time_s - moment.time_s)
        face.pose, face.unseen_s, track.seen_s = pose, 0.0, time_s

    def _match(self, sighting: Sighting, frame: Frame, now: Moment, matched: list[Track]) -> None:
        pose, time_s = sighting.pose, frame.time_s
        near = [track for track in self._tracks if _is_near(track.now.pose, pose, 0.45, 1.7)]
        track = min(near, key=lambda track: track.now.pose.apart(pose), default=None)
        if track is None:
            if (votes := votes_for(sighting, frame)) < VOTES_NEEDED - 1:
                return  # the mesh's vote, which takes six fits, could not save it
            pose = _right_way_up(pose, frame)
            face = Placed(object(), None, pose, None, Bearing(), 0)
            track = Track(face, time_s, time_s, now.patch(pose))
            for _ in range(2):  # the second fit starts from a better crop
                track.habits = Habits()
                self._pin(track, frame)
            if votes + track.now.meshed < VOTES_NEEDED:
                return
            self._tracks.append(track)
            self._follow_back(track.now, now)
        elif track not in matched:
            self._correct(track, sighting, frame)
        matched.append(track)

    def _correct(self, track: Track, sighting: Sighting, frame: Frame) -> None:
        face, pose = track.now, sighting.pose
        agrees = abs(np.angle(pose.axis / face.pose.axis)) < np.pi / 6
        if not face.meshed:
            if not (sighting.upright and (agrees or sighting.score >= SURE_SCORE)):
                pose = Pose(pose.centre, face.pose.axis * abs(pose.axis / face.pose.axis))
            self._see(track, _right_way_up(pose, frame), frame.time_s)
        elif sighting.upright and not agrees:  # the mesh can hold on to a face at a wrong angle
            pose = _right_way_up(pose, frame)
            held, offered = (_mesh_at(each, frame).confidence for each in (face.pose, pose))
            if offered > held + _SURE_MESH:
                face.features = None
                self._see(track, pose, frame.time_s)

    def _follow_back(self, face: Placed, now: Moment) -> None:
        """The frames before a first sighting have no number: they are covered in any case."""
        later, first = now, now.patch(face.pose)
        for moment in reversed(self._shot):
            pose = flowed(face.pose, later.patch(face.pose), moment.patch(face.pose))
            face.motion = motion_between(face.pose, pose)
            pose, unseen_s = Pose(pose.centre, face.pose.axis), now.time_s - moment.time_s
            face = Placed(face.track, None, pose, None, face.bearing, unseen_s)
            if face.doubtful and likeness(first, moment.patch(pose)) < STILL_THERE:
                return
            if any(_is_near(pose, other.pose, 0.25, 1.4) for other in moment.faces):
                return
            moment.faces.append(face)
            later = moment

    def _merge(self) -> None:
        """Of two tracks that have slid on to one face, keep the one that was seen last."""
        kept: list[Track] = []
        for track in sorted(self._tracks, key=lambda track: (-track.seen_s, track.born_s)):
            twin = next((o for o in kept if _is_near(o.now.pose, track.now.pose, 0.25, 1.4)), None)
            if twin is None:
                kept.append(track)
            elif track.seen_s - track.born_s > 2 * HOLD_S[0]:
                twin.now.number = None  # two people met, and this may be either
        self._tracks = kept


def _mesh_at(pose: Pose, frame: Frame) -> mesh.Mesh:
    view = mesh.view_of(pose.centre - 0.05j * pose.axis, pose.axis)
    return mesh.fit(cut_out(frame, view, (mesh.SIDE_PX, mesh.SIDE_PX)), view)


def _right_way_up(pose: Pose, frame: Frame) -> Pose:
    """The detectors also fire on a face that lies sideways, and the mesh knows better."""
    if abs(pose.axis) < 2 * _MESH_PX:
        return pose
    turned = [Pose(pose.centre, pose.axis * 1j**turns) for turns in range(4)]
    confidences = [_mesh_at(each, frame).confidence for each in turned]
    return turned[int(np.argmax(confidences))] if max(confidences) > _SURE_MESH else pose


def _is_near(one: Pose, other: Pose, reach: float, ratio: float) -> bool:
    return one.apart(other) < reach and 1 / ratio < abs(one.axis / other.axis) < ratio
