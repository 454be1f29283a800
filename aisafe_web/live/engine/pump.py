"""The frame's path: the newest camera frame, through the filter, to the encoder."""

import time
from collections import deque
from collections.abc import Callable

import av

from aisafe_web.live.wire import Chunk
from processing.media.frame import Frame
from processing.pulse.live.codec import Encoder, checked_frame
from processing.pulse.live.latest import Latest
from processing.pulse.live.protector import Protector

_LONGEST_STEP_S = 60.0


class Clock:
    """Turns a sender's stamps into rising times, also across a change of transport."""

    def __init__(self) -> None:
        self._stamp_us: int | None = None
        self._time_s = self._arrived_s = 0.0

    def time_of(self, stamp_us: int, arrived_s: float) -> float:
        if self._stamp_us is not None:
            step_s = (stamp_us - self._stamp_us) / 1e6
            if not 0 < step_s < _LONGEST_STEP_S:
                step_s = arrived_s - self._arrived_s
            self._time_s += max(step_s, 0.001)
        self._stamp_us, self._arrived_s = stamp_us, arrived_s
        return self._time_s


class Pump:
    def __init__(self, bpm: float | None, max_kbps: int) -> None:
        self.protector, self.encoder = Protector(bpm), Encoder(max_kbps)
        self.held_s: deque[float] = deque(maxlen=30)  # of the last frames, from decoded to encoded
        self._latest: Latest[tuple[av.VideoFrame, int, float]] = Latest()

    def put(self, picture: av.VideoFrame, stamp_us: int) -> None:
        self._latest.put((picture, stamp_us, time.monotonic()))

    def run(
        self, deliver: Callable[[Chunk], None], measure: Callable[[Frame, Chunk], None]
    ) -> None:
        """Block for good. `measure` also gets the camera's frame, which goes nowhere else."""
        clock = Clock()
        for picture, stamp_us, arrived_s in self._latest:
            raw = checked_frame(picture, clock.time_of(stamp_us, arrived_s))
            encoded = self.encoder.encode(self.protector.protect(raw))
            chunk = Chunk(encoded.is_key, stamp_us, encoded.data)
            self.held_s.append(time.monotonic() - arrived_s)
            deliver(chunk)
            measure(raw, chunk)
