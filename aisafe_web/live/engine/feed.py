"""Carries a stream's frames to its meter, and never makes the stream wait."""

import math
import queue
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection

from aisafe_web.live.gate import Gate
from aisafe_web.live.wire import Chunk
from processing.media.frame import Frame

READ_EVERY_S = 0.055  # every other frame of 30 a second: five samples in the fastest beat
_MAX_RAW_WAITING = 8  # past this the meter only decodes, which lets it catch up
_MAX_WAITING = 90


@dataclass(frozen=True)
class Pair:
    encoded: bytes  # the protected frame, as it was sent
    raw: Frame | None  # None where the frame is only to be decoded


class Feed:
    def __init__(self, to_meter: Connection, request_keyframe: Callable[[], None]) -> None:
        self._waiting: queue.Queue[Pair] = queue.Queue()
        self._gate, self._read_s = Gate(request_keyframe), -math.inf
        threading.Thread(target=self._carry, args=[to_meter], daemon=True).start()

    def add(self, raw: Frame, chunk: Chunk) -> None:
        waiting = self._waiting.qsize()
        if not self._gate.admits(chunk.is_key, waiting >= _MAX_WAITING):
            return
        is_read = raw.time_s - self._read_s >= READ_EVERY_S and waiting < _MAX_RAW_WAITING
        self._read_s = raw.time_s if is_read else self._read_s
        self._waiting.put(Pair(chunk.data, raw if is_read else None))

    def _carry(self, to_meter: Connection) -> None:
        with suppress(BrokenPipeError):  # a call goes on without its chart
            while True:
                to_meter.send(self._waiting.get())
