"""The processes that read a rate as an observer would. They yield the processor to streams."""

import asyncio
import math
import os
import time
from dataclasses import asdict
from multiprocessing.connection import Connection

from threadpoolctl import threadpool_limits

from aisafe_web.live.engine.feed import READ_EVERY_S, Pair
from aisafe_web.live.engine.pump import Clock
from aisafe_web.live.processes import Link
from aisafe_web.live.wire import Chunk
from processing.faces.detection import load_models
from processing.media.frame import Frame
from processing.pulse.live.codec import Decoder, checked_frame
from processing.pulse.live.rolling import RollingReader

NICENESS = 5  # below the streams, and above the jobs
REPORT_EVERY_S = 1.0


class _Meter:
    """Reads one picture or more, by name, and reports once a second of video."""

    def __init__(self, link: Link, *names: str) -> None:
        os.nice(NICENESS)
        threadpool_limits(1, "blas")
        load_models()
        self._link, self._readers = link, {name: RollingReader() for name in names}
        self._reported_s = self.added_s = -math.inf

    def add(self, **frames: Frame) -> None:
        for name, frame in frames.items():
            self._readers[name].add(frame)
            self.added_s = frame.time_s
        if self.added_s - self._reported_s >= REPORT_EVERY_S:
            self._reported_s = self.added_s
            glances = {name: asdict(reader.read()) for name, reader in self._readers.items()}
            self._link.send({"type": "reading", "time_s": self.added_s, **glances})


async def compare(link: Link, from_stream: Connection) -> None:
    """Read a stream's camera, and its output as decoded from the very bytes that were sent."""
    meter, decoder = _Meter(link, "raw", "protected"), Decoder("h264")
    while True:
        try:
            pair: Pair = from_stream.recv()
        except (EOFError, OSError):
            return
        (picture,) = decoder.decode(pair.encoded)
        if pair.raw:
            meter.add(raw=pair.raw, protected=Frame.from_av(picture, pair.raw.time_s))
        await asyncio.sleep(0)


async def check(link: Link) -> None:
    """Read a camera that the page sends. Nothing goes back but receipts and readings."""
    meter, decoder, clock = _Meter(link, "camera"), Decoder("vp8"), Clock()
    link.send({"type": "ready"})
    async for chunk in link:
        assert isinstance(chunk, Chunk)
        time_s = clock.time_of(chunk.stamp_us, time.monotonic())
        for picture in decoder.decode(chunk.data):
            if time_s - meter.added_s >= READ_EVERY_S:
                meter.add(camera=checked_frame(picture, time_s))
        link.send({"type": "taken", "stamp_us": chunk.stamp_us})
