"""The pulse guard's filter, for files and, with no look-ahead, for a webcam."""

from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, field

import cv2
import numpy as np
from threadpoolctl import threadpool_limits

from processing.faces.pose import PATCH_HEIGHT, PATCH_WIDTH
from processing.media.frame import Frame
from processing.media.miniature import Miniature, Painter
from processing.pulse.beats import Beat
from processing.pulse.observing import Observer, Scene
from processing.pulse.regions import EXPECTED_CELLS, FACE_CELLS
from processing.pulse.sampling import grid_of
from processing.pulse.shield import Budget, Shield
from processing.pulse.traces import Recorder

LOOK_AHEAD_S = 10.0  # half of what a fit learns from, so that each frame sits in the middle
FILE_BUDGET = Budget(total=0.52, least_shared=0.2, local=0.5, total_with_beat=0.8, least_beat=0.55)
# Predicting leaves more of the pulse than looking ahead does, above all in the first seconds.
LIVE_BUDGET = Budget(total=0.7, least_shared=0.3, local=0.6, total_with_beat=0.85, least_beat=0.65)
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
        self._pending: deque[tuple[Scene, Shield, list[Shield]]] = deque()
        self._faces: dict[int, tuple[Shield, float]] = {}  # by track, with when it was last seen
        self._body: Shield | None = None

    def observe(self, frame: Frame) -> None:
        scene = self._observer.scene(Miniature(frame))
        time_s, shape = scene.time_s, scene.body.exposed.shape
        if self._body is None or self._body.shape != shape:
            cells = np.ones(np.prod(grid_of(shape)), np.float32)
            self._body = Shield(shape, expected=0 * cells, centre=cells)
        self._faces = {key: old for key, old in self._faces.items() if time_s - old[1] < _FORGET_S}
        shields = []
        for face in scene.faces:
            known = self._faces.get(face.track)
            shields.append(known[0] if known else _face_shield())
            self._faces[face.track] = shields[-1], time_s
        for area, shield in zip((scene.body, *scene.faces), (self._body, *shields), strict=True):
            if area.sample:
                shield.canceller.add(time_s, area.sample)
        self._pending.append((scene, self._body, shields))

    def apply(self, frame: Frame) -> Frame:
        scene, body, shields = self._pending.popleft()
        time_s, plan = scene.time_s, self.plan
        budget = self._budget.times(plan.strength)
        for shield in shields:
            if shield.canceller.is_due():
                shield.canceller.fit(thorough=plan.thorough)
        pulses = [shield.canceller.pulse_at(time_s) for shield in shields]

        # Hands and arms are too restless to give their own pulse, so they follow the largest face.
        sizes = [abs(face.pose.axis) for face in scene.faces]
        leader = int(np.argmax(sizes)) if sizes else None
        lead = None if leader is None else shields[leader].canceller.lead
        if body.canceller.is_due():
            body.canceller.fit(lead, plan.thorough)
        pulse = pulses[leader] if leader is not None and lead else body.canceller.pulse_at(time_s)
        rest = body.change(scene.body, time_s, pulse, plan.beat, budget).picture
        picture = cv2.resize(rest, None, fx=scene.body_shrink, fy=scene.body_shrink)
        picture = picture[: scene.shape[0], : scene.shape[1]]

        covers = []
        for face, shield, pulse in zip(scene.faces, shields, pulses, strict=True):
            change = shield.change(face, time_s, pulse, plan.beat_of(face.person), budget)
            face.pose.spread(change.picture, picture)
            covers.append(change.cover)
        if self._recorder:
            self._recorder.add(time_s, scene.faces, covers, scene.body_skin)
        return self._painter.add(frame, picture, scene.shrink)


def _face_shield() -> Shield:
    return Shield((PATCH_HEIGHT, PATCH_WIDTH), EXPECTED_CELLS, FACE_CELLS)
