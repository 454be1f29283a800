"""Reads the finished video beside its original, for faces that were missed or that still match."""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence

import numpy as np
from threadpoolctl import threadpool_limits

from processing.anonymize.leaving import Stranger
from processing.anonymize.matching import Matches, embed
from processing.anonymize.missed import Miss, MissFinder, is_unchanged
from processing.errors import MissingModel
from processing.faces import recognition
from processing.faces.alignment import landmark_model
from processing.faces.pose import Pose
from processing.media.frame import Frame, marking_last
from processing.media.miniature import shrink_of
from processing.media.reader import VideoReader
from processing.pulse.traces import Trace
from processing.tools import Source

# Each step is drawn from this range. At some frame rate, any fixed step falls only on frames that
# were searched. It would also judge a second attempt just where that was mended.
STEP_S = (0.35, 0.5)
SMALLEST_PX = 40  # recognisers tell little from less
_MOST_COMPARED = 60  # frames of one face


class IdentityCheck:
    def __init__(self, traces: Sequence[Trace], leave: Collection[int]) -> None:
        self.frames = 0  # that were looked at
        self.misses: list[Miss] = []
        self.strangers: list[Stranger] = []
        self.matches: dict[int, list[Matches]] = {}  # by face
        self.no_recogniser = ""  # why none could be loaded
        self.first_looks: dict[int, list[np.ndarray]] = {}  # of the faces that are left alone
        self._traces, self._leave, self._finder = traces, leave, MissFinder()
        self._compared_s: defaultdict[int, float] = defaultdict(lambda: -math.inf)
        try:
            landmark_model()
            self._recognisers = recognition.installed()
        except MissingModel as error:
            self._recognisers, self.no_recogniser = [], str(error)

    def read(self, video: Source, result: Source, progress: Callable[[float], None]) -> None:
        random, due_s = np.random.default_rng(), -math.inf
        # On single faces, torch's threads mostly spin as they wait.
        with threadpool_limits(1), VideoReader(video) as before, VideoReader(result) as after:
            pairs = zip(marking_last(before.frames()), after.frames(), strict=True)
            for number, (old, new) in enumerate(pairs):
                if old.time_s >= due_s or old.is_last:
                    due_s = old.time_s + random.uniform(*STEP_S)
                    self._look(number, old, new)
                    progress(before.share_at(old.time_s))

    def _look(self, number: int, old: Frame, new: Frame) -> None:
        self.frames += 1
        here = [(trace, pose) for trace in self._traces if (pose := _pose_in(trace, number, old))]
        self.misses += self._finder.look(old, new, [p for t, p in here if t.person in self._leave])
        for trace, pose in here:
            if self._recognisers and abs(pose.axis) >= SMALLEST_PX:
                (self._watch if trace.person in self._leave else self._compare)(
                    trace, pose, old, new
                )

    def _compare(self, trace: Trace, pose: Pose, old: Frame, new: Frame) -> None:
        if old.time_s - self._compared_s[trace.person] < trace.length_s / _MOST_COMPARED:
            return
        self._compared_s[trace.person] = old.time_s
        tallies = self.matches.setdefault(trace.person, list(map(Matches, self._recognisers)))
        vectors = (embed(frame, pose, self._recognisers) for frame in (old, new))
        for tally, original, result in zip(tallies, *vectors, strict=True):
            tally.add(original, result)

    def _watch(self, trace: Trace, pose: Pose, old: Frame, new: Frame) -> None:
        """A dissolve, or someone stepping in front, can hand a face's number to another."""
        now = embed(old, pose, self._recognisers)
        first = self.first_looks.setdefault(trace.person, now)
        pairs = zip(self._recognisers, first, now, strict=True)
        if any(a @ b < judge.threshold for judge, a, b in pairs) and is_unchanged(old, new, pose):
            self.strangers.append(Stranger(trace.person, old.time_s))


def _pose_in(trace: Trace, number: int, frame: Frame) -> Pose | None:
    """Return the face's place in the stored frame, unless it is absent or in doubt there."""
    at = number - int(trace.rows[0]["frame"])  # a numbered face is in every frame until it ends
    if not 0 <= at < len(trace.rows) or trace.rows[at]["lost"]:
        return None
    return Pose(*trace.rows[at]["pose"].tolist()).scaled(shrink_of(frame)).as_stored(frame)
