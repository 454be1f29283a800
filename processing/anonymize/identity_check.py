"""Reads the finished video beside its original, for faces that were missed or that still match."""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field

import numpy as np
from threadpoolctl import threadpool_limits

from processing.anonymize.matching import Matches, compare
from processing.anonymize.missed import Miss, MissFinder
from processing.errors import MissingModel
from processing.faces import recognition
from processing.faces.alignment import landmark_model
from processing.faces.pose import Pose
from processing.media.frame import Frame
from processing.media.miniature import shrink_of
from processing.media.reader import VideoReader
from processing.pulse.traces import Trace
from processing.tools import Source

EVERY_S = 0.45  # out of step with the searches, so that it falls on frames that they skipped
SMALLEST_PX = 40  # recognisers tell little from less
_MOST_COMPARED = 60  # frames of one face


@dataclass
class IdentityCheck:
    frames: int = 0  # that were looked at
    misses: list[Miss] = field(default_factory=list)
    matches: dict[int, list[Matches]] = field(default_factory=dict)  # by face
    no_recogniser: str = ""  # why none could be loaded


def check_identity(
    video: Source,
    result: Source,
    traces: Sequence[Trace],
    leave: Collection[int],
    progress: Callable[[float], None],
) -> IdentityCheck:
    check, finder, looked_s = IdentityCheck(), MissFinder(), -math.inf
    try:
        landmark_model()
        recognisers = recognition.installed()
    except MissingModel as error:
        recognisers, check.no_recogniser = [], str(error)
    compared_s: dict[int, float] = {}
    # On single faces, torch's threads mostly spin as they wait.
    with threadpool_limits(1), VideoReader(video) as before, VideoReader(result) as after:
        for number, pair in enumerate(zip(before.frames(), after.frames(), strict=True)):
            time_s = pair[0].time_s
            if time_s - looked_s < EVERY_S:
                continue
            looked_s, check.frames = time_s, check.frames + 1
            here = [(t, pose) for t in traces if (pose := _pose_in(t, number, pair[0]))]
            check.misses += finder.look(*pair, [pose for t, pose in here if t.person in leave])
            for trace, pose in here:
                wait_s = np.ptp(trace.times_s[[0, -1]]) / _MOST_COMPARED
                due = time_s - compared_s.get(trace.person, -math.inf) >= wait_s
                if recognisers and due and trace.person not in leave and _is_large(pose):
                    compared_s[trace.person] = time_s
                    fresh = [Matches(recogniser) for recogniser in recognisers]
                    compare(*pair, pose, check.matches.setdefault(trace.person, fresh))
            progress(before.share_at(time_s))
    return check


def _is_large(pose: Pose) -> bool:
    return abs(pose.axis) >= SMALLEST_PX


def _pose_in(trace: Trace, number: int, frame: Frame) -> Pose | None:
    """Return the face's place in the stored frame, unless it is absent or in doubt there."""
    at = number - int(trace.rows[0]["frame"])  # a numbered face is in every frame until it ends
    if not 0 <= at < len(trace.rows) or trace.rows[at]["lost"]:
        return None
    return Pose(*trace.rows[at]["pose"].tolist()).scaled(shrink_of(frame)).as_stored(frame)
