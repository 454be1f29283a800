"""The pulse guard's filter, for files and, with no look-ahead, for a webcam."""

from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, field

import cv2
import numpy as np
from threadpoolctl import threadpool_limits

from processing.faces.pose import FACE_RADIUS, PATCH_HEIGHT, PATCH_WIDTH
from processing.media.frame import Frame
from processing.media.miniature import Miniature
from processing.media.painting import Nudge, Painter
from processing.pulse.areas import FaceArea
from processing.pulse.beats import Beat
from processing.pulse.body import cells_near
from processing.pulse.nod import Steadier
from processing.pulse.observing import Observer, Scene
from processing.pulse.regions import EXPECTED_CELLS, FACE_CELLS
from processing.pulse.sampling import grid_of
from processing.pulse.shield import Budget, Shield
from processing.pulse.traces import Recorder
from processing.pulse.waveform import NO_PULSE

LOOK_AHEAD_S = 5.0  # enough to have learnt the pulse by the first frame
FILE_BUDGET = Budget(
    cancelling=0.6, total=0.54, least_shared=0.2, local=0.55, total_with_beat=0.79, least_beat=0.52
)
# Predicting leaves more of the pulse than looking ahead does, above all in the first seconds.
LIVE_BUDGET = Budget(
    cancelling=0.75, total=0.72, least_shared=0.3, local=0.6, total_with_beat=0.85, least_beat=0.65
)
_HEAD = ((1.4 - FACE_RADIUS) / 0.3).clip(0, 1)
_LIVE_DOUBT, _THOROUGH_DOUBT = 2.5, 5.0
_BODY_DOUBT = 2.0  # a hand's pulse may be anything from none to a face's
_BODY_COVER = 1.3  # less of it can be cancelled
_FORGET_S = 5.0  # a face gone for longer than this is learnt afresh


@dataclass(frozen=True)
class Plan:
    """What to show in place of the real pulse. A beat of None shows nothing but decoys."""

    beat: Beat | None = None
    people: Mapping[int, Beat | None] = field(default_factory=dict)  # those who differ, by number
    strength: float = 1.0  # of the cover
    thorough: bool = False  # cancel the whole band, noise and all: more to see, and less left

    def beat_of(self, person: int | None) -> Beat | None:
        return self.people.get(person or 0, self.beat)


class _Head:
    """What is known of one tracked face."""

    def __init__(self) -> None:
        self.shield = Shield((PATCH_HEIGHT, PATCH_WIDTH), EXPECTED_CELLS, FACE_CELLS)
        self.steadier = Steadier()
        self.seen_s = 0.0

    def add(self, time_s: float, face: FaceArea) -> None:
        self.seen_s = time_s
        if face.sample and face.pose_before:
            self.shield.canceller.add(time_s, face.sample)
            self.steadier.add(time_s, face.pose_before, face.pose)

    def nudges(self, scene: Scene, face: FaceArea) -> list[Nudge]:
        if not (shift := self.steadier.shift_at(scene.time_s)):
            return []
        where, corner = face.pose.placed(_HEAD, scene.shape)
        return [Nudge(shift * abs(face.pose.axis) * scene.shrink, where, corner)]


class _Body:
    """Hands and arms are too restless to give their own pulse, so they follow the nearest faces."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        cells = np.ones(np.prod(grid_of(shape)), np.float32)
        self.shield = Shield(shape, expected=0 * cells, centre=cells)
        self._leaders: list[_Head] = []

    def pulse(self, scene: Scene, pulses: Mapping[_Head, np.ndarray], doubt: float) -> np.ndarray:
        """`pulses` are those of the scene's faces, in order."""
        canceller = self.shield.canceller
        leads = {head: lead for head in pulses if (lead := head.shield.canceller.lead)}
        if canceller.is_due(outdated=leads.keys() != set(self._leaders)):
            self._leaders = list(leads)
            if leads:
                near = dict(zip(pulses, cells_near(scene.faces, scene.body), strict=True))
                canceller.follow([(lead, near[head]) for head, lead in leads.items()], doubt)
            else:
                canceller.fit(doubt)
        if not self._leaders:
            return canceller.pulse_at(scene.time_s)
        return np.concatenate([pulses.get(head, NO_PULSE) for head in self._leaders])


class PulseGuard:
    """A `VideoFilter`. Its `plan` may be replaced between frames."""

    def __init__(self, plan: Plan, live: bool = False, recorder: Recorder | None = None) -> None:
        threadpool_limits(1, "blas")  # its idle threads spin, and take a core from the codecs
        self.plan = plan
        self.look_ahead_s = 0.0 if live else LOOK_AHEAD_S
        self._budget = LIVE_BUDGET if live else FILE_BUDGET
        self._recorder = recorder
        self._observer = Observer()
        self._painter = Painter()
        self._pending: deque[tuple[Scene, _Body, list[_Head]]] = deque()
        self._faces: dict[int, _Head] = {}  # by track
        self._body: _Body | None = None

    def observe(self, frame: Frame) -> None:
        scene = self._observer.scene(Miniature(frame))
        time_s, shape = scene.time_s, scene.body.exposed.shape
        if self._body is None or self._body.shield.shape != shape:
            self._body = _Body(shape)
        if scene.body.sample:
            self._body.shield.canceller.add(time_s, scene.body.sample)
        self._faces = {n: h for n, h in self._faces.items() if time_s - h.seen_s < _FORGET_S}
        for face in scene.faces:
            if face.track not in self._faces:
                self._faces[face.track] = _Head()
            self._faces[face.track].add(time_s, face)
        self._pending.append((scene, self._body, [self._faces[f.track] for f in scene.faces]))

    def apply(self, frame: Frame) -> Frame:
        scene, body, heads = self._pending.popleft()
        time_s, plan = scene.time_s, self.plan
        budget = self._budget.times(plan.strength)
        doubt = _THOROUGH_DOUBT if plan.thorough else 1 if self.look_ahead_s else _LIVE_DOUBT
        for head in heads:
            if head.shield.canceller.is_due():
                head.shield.canceller.fit(doubt)
        pulses = {head: head.shield.canceller.pulse_at(time_s) for head in heads}
        pulse = body.pulse(scene, pulses, _BODY_DOUBT * doubt)
        cover = budget.times(_BODY_COVER)
        rest = body.shield.change(scene.body, time_s, pulse, plan.beat, cover).picture
        picture = cv2.resize(rest, None, fx=scene.body.shrink, fy=scene.body.shrink)
        picture = picture[: scene.shape[0], : scene.shape[1]]

        covers, nudges = [], []
        for face, (head, pulse) in zip(scene.faces, pulses.items(), strict=True):
            change = head.shield.change(face, time_s, pulse, plan.beat_of(face.person), budget)
            face.pose.spread(change.picture, picture)
            covers.append(change.cover)
            nudges += head.nudges(scene, face)
        if self._recorder:
            self._recorder.add(time_s, scene.faces, covers, scene.body.share)
        return self._painter.add(frame, picture, scene.shrink, nudges)
