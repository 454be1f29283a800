"""The anonymiser's `VideoFilter`."""

from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from itertools import islice

import numpy as np
from threadpoolctl import threadpool_limits

from processing.anonymize import neutral
from processing.anonymize.following import LOOK_AHEAD_S, Follower
from processing.anonymize.leaving import Leaving
from processing.anonymize.placed import Placed
from processing.anonymize.stand_in import Drawing, StandIn, Style
from processing.anonymize.warp import Warps
from processing.media import patches
from processing.media.frame import Frame
from processing.media.miniature import Miniature
from processing.pulse.traces import Recorder

_SLACK_S = 0.5  # drawing goes on through this much video while a slow search runs
_MOST_WAITING = 12  # frames, each of which is held until it has been followed
_BACKDROP = (112, 120, 128, 1)  # RGB, and a 1 for the affine map


class Anonymiser:
    """Follows faces on a thread of its own, a little further ahead than drawing has to wait for."""

    look_ahead_s = LOOK_AHEAD_S + _SLACK_S

    def __init__(self, style: Style, followers: Sequence[Follower], leaving: Leaving) -> None:
        threadpool_limits(1, "blas")  # its idle threads spin, and take a core from the codecs
        self.recorder = Recorder()
        self.doubtful: list[list[int]] = []  # the first and last frame of each stretch
        self._frames = 0
        self._style, self._followers, self._leaving = style, followers, leaving
        self._pending: deque[tuple[float, Future[list[list[Placed]]]]] = deque()
        self._thread = ThreadPoolExecutor(1)
        self._stand_ins: dict[object, StandIn] = {}
        self._warps = Warps(style.warp_amount)
        self._before: Miniature | None = None

    def observe(self, frame: Frame) -> None:
        found = self._thread.submit(lambda: [each.observe(frame) for each in self._followers])
        self._pending.append((frame.time_s, found))
        if len(self._pending) > _MOST_WAITING:
            self._pending[-_MOST_WAITING][1].result()

    def apply(self, frame: Frame) -> Frame:
        faces = self._next_faces()
        faces.sort(key=lambda face: abs(face.pose.axis))  # the nearest is drawn last
        before, now = self._before, Miniature(frame)
        self._before = now
        self._cast(faces)
        self._count(any(face.doubtful for face in faces))
        drawings = [self._stand_ins[face.track].draw(face, before, now) for face in faces]
        numbered = [(drawing.area, drawing.cover) for drawing in drawings if drawing.area]
        self.recorder.add(frame.time_s, [area for area, _ in numbered], [c for _, c in numbered])
        left = [face for face in faces if self._leaving.spares(face, frame.time_s)]
        spared = {face.track for face in left}
        drawn = [d for d, face in zip(drawings, faces, strict=True) if face.track not in spared]
        return self._painted(frame, left, drawn)

    def _next_faces(self) -> list[Placed]:
        """Wait for every frame whose sightings can still mend this one, and for two more."""
        time_s, found = self._pending.popleft()
        within = sum(later_s <= time_s + LOOK_AHEAD_S for later_s, _ in self._pending)
        for _, later in islice(self._pending, within + 2):
            later.result()
        return [face for faces in found.result() for face in faces]

    def _count(self, doubtful: bool) -> None:
        if doubtful and self.doubtful and self.doubtful[-1][1] == self._frames - 1:
            self.doubtful[-1][1] += 1
        elif doubtful:
            self.doubtful.append([self._frames, self._frames])
        self._frames += 1

    def _cast(self, faces: list[Placed]) -> None:
        for track in self._stand_ins.keys() - {face.track for face in faces}:
            gone = self._stand_ins.pop(track)
            self._warps.give_back(gone.place, gone.warp)
        for face in (face for face in reversed(faces) if face.track not in self._stand_ins):
            self._stand_ins[face.track] = StandIn(self._style, self._warps.take(face.pose))

    def _painted(self, frame: Frame, left: list[Placed], drawn: list[Drawing]) -> Frame:
        painted, total = frame.blank(), self._style.strength == "total"
        grounds = (frame.rgb_to_yuv @ _BACKDROP).round().astype(np.uint8) if total else frame.planes
        for plane, ground in zip(painted.planes, grounds, strict=True):
            plane[:] = ground
        for face in left if total else ():
            patches.restore(painted, frame, face.pose.to_picture(neutral.ZOOM), neutral.FACE)
        opacity = neutral.HEAD_AND_NECK if total else neutral.FACE
        boxes = np.array([patches.lay_over(painted, d.view, d.rgb, opacity) for d in drawn])
        if not (drawn and self._style.keeps_pulse):
            return painted
        return replace(painted, fine=(*boxes[:, :2].min(0).tolist(), *boxes[:, 2:].max(0).tolist()))
