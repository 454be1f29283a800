"""The process that protects one camera, over either transport."""

import asyncio
import statistics
from multiprocessing.connection import Connection
from typing import Any

from aiortc.exceptions import OperationError

from aisafe_web.live.engine.feed import Feed
from aisafe_web.live.engine.peer import Peer
from aisafe_web.live.engine.pump import Pump
from aisafe_web.live.gate import Gate
from aisafe_web.live.processes import Link
from aisafe_web.live.wire import Chunk, Note
from processing.errors import UserError
from processing.pulse.live.codec import Decoder

REPORT_EVERY_S = 1.0


async def protect(
    link: Link,
    to_meter: Connection,
    bpm: float | None,
    max_kbps: int,
    ice_servers: list[dict[str, Any]],
) -> None:
    try:
        async with asyncio.TaskGroup() as tasks:
            await _Stream(link, tasks, Pump(bpm, max_kbps), ice_servers).run(to_meter)
    except ExceptionGroup as group:
        raise group.exceptions[0] from None


class _Stream:
    def __init__(
        self, link: Link, tasks: asyncio.TaskGroup, pump: Pump, ice_servers: list[dict[str, Any]]
    ) -> None:
        self._link, self._tasks, self._pump, self._ice_servers = link, tasks, pump, ice_servers
        self._decoder, self._gate = Decoder("h264"), Gate(pump.encoder.request_keyframe)
        self._peer: Peer | None = None
        self._webrtc: asyncio.Task[None] | None = None

    async def run(self, to_meter: Connection) -> None:
        loop, feed = asyncio.get_running_loop(), Feed(to_meter, self._pump.encoder.request_keyframe)

        def deliver(chunk: Chunk) -> None:
            loop.call_soon_threadsafe(self._deliver, chunk)

        self._tasks.create_task(asyncio.to_thread(self._pump.run, deliver, feed.add))
        self._tasks.create_task(self._report())
        self._link.send({"type": "ready"})
        async for message in self._link:
            if isinstance(message, Chunk):
                for picture in self._decoder.decode(message.data):
                    self._pump.put(picture, message.stamp_us)
            else:
                self._obey(message)
        raise UserError("The web process has gone.")  # ends the other tasks

    def _obey(self, note: Note) -> None:
        match note["type"]:
            case "show":
                self._pump.protector.show(note["bpm"])
            case "keyframe":
                self._pump.encoder.request_keyframe()
            case "offer" if self._webrtc is None:
                self._webrtc = self._tasks.create_task(self._use_webrtc(note["sdp"]))
            case "socket" if self._webrtc:
                self._webrtc.cancel()

    async def _use_webrtc(self, offer: str) -> None:
        self._peer = peer = Peer(self._ice_servers, self._pump.encoder.request_keyframe)
        try:
            try:
                answer = await peer.answer(offer)
            except (OperationError, ValueError):  # as from a browser that has no H.264 for WebRTC
                answer = None
            self._link.send({"type": "answer", "sdp": answer})
            await peer.receive(self._pump.put)
        finally:
            self._peer = None
            await peer.close()

    def _deliver(self, chunk: Chunk) -> None:
        if self._peer:
            self._peer.send(chunk)
        if self._gate.admits(chunk.is_key, self._link.is_flooded):
            self._link.send(chunk)

    async def _report(self) -> None:
        while True:
            await asyncio.sleep(REPORT_EVERY_S)
            if held_s := self._pump.held_s.copy():
                self._link.send({"type": "pace", "held_ms": 1000 * statistics.median(held_s)})
