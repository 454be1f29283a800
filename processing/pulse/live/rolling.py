"""Reads the heart rate from the last seconds of a stream, as an observer of it could."""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from processing.media.frame import Frame
from processing.media.miniature import Miniature
from processing.pulse.observing import Observer
from processing.pulse.read import read_trace
from processing.pulse.traces import Recorder, Trace

WINDOW_S = 12.0  # long enough to tell rates 5 bpm apart, short enough to show a switch
SHORTEST_S = 7.0
FOLD_EVERY_S = 1.0
_IN_VIEW_S = 1.0


@dataclass(frozen=True)
class Glance:
    state: Literal["no_face", "gathering", "unreadable", "readable"]
    bpm: float | None = None


class RollingReader:
    """Follows the largest face. Its memory holds `WINDOW_S` of a few numbers a frame."""

    def __init__(self) -> None:
        self._observer, self._recorder = Observer(), Recorder()
        self._traces: dict[int, Trace] = {}
        self._now_s = self._folded_s = -math.inf

    @property
    def frames_held(self) -> int:
        return sum(len(trace.rows) for trace in self._traces.values())

    def add(self, frame: Frame) -> None:
        """Take frames at rising times. Some may be left out."""
        self._now_s = frame.time_s
        self._recorder.add(frame.time_s, self._observer.faces(Miniature(frame)))
        if self._now_s - self._folded_s >= FOLD_EVERY_S:
            self._fold()

    def read(self) -> Glance:
        self._fold()
        in_view = [
            trace
            for trace in self._traces.values()
            if self._now_s - trace.times_s[-1] < _IN_VIEW_S and not trace.rows["lost"][-1]
        ]
        if not in_view:
            return Glance("no_face")
        trace = max(in_view, key=lambda trace: trace.size)
        reading = read_trace(trace)
        if not len(reading.times_s) or np.ptp(reading.times_s) < SHORTEST_S:
            return Glance("gathering")
        return Glance("unreadable") if reading.bpm is None else Glance("readable", reading.bpm)

    def _fold(self) -> None:
        """Move what was recorded to the traces, and forget what has left the window."""
        for new in self._recorder.traces():
            earlier = [old.rows] if (old := self._traces.get(new.person)) else []
            self._traces[new.person] = Trace(new.person, np.concatenate([*earlier, new.rows]), "")
        start_s = self._now_s - WINDOW_S
        self._traces = {
            person: replace(trace, rows=trace.rows[trace.times_s >= start_s])
            for person, trace in self._traces.items()
            if trace.times_s[-1] >= start_s
        }
        self._recorder, self._folded_s = Recorder(), self._now_s
