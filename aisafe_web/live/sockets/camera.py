"""The socket of the page that holds the camera: signalling, settings, readings and video."""

import multiprocessing
from collections import deque

from django.conf import settings

from aisafe_web.live import processes, relay, seats
from aisafe_web.live.sockets import output
from aisafe_web.live.sockets.base import SendingSocket
from aisafe_web.live.wire import Chunk, Note
from processing.pulse.live.rates import checked_rate

CHART_READINGS = 90


class CameraSocket(SendingSocket):
    def __init__(self) -> None:
        super().__init__()
        self._video_goes_here = False
        self._reveals = False
        self._relay: relay.Sender | None = None
        self._readings: deque[Note] = deque(maxlen=CHART_READINGS)

    async def on_note(self, note: Note) -> None:
        match note, self.process:
            case {"type": "start", "bpm": bpm}, None:
                await self._start(checked_rate(bpm))
            case {"type": "show", "bpm": bpm}, processes.Link() as stream:
                stream.send({"type": "show", "bpm": checked_rate(bpm)})
            case {"type": "offer", "sdp": str()}, processes.Link() as stream if (
                settings.LIVE_WEBRTC
            ):
                stream.send(note)
            case {"type": "socket"}, processes.Link() as stream:
                self._video_goes_here = True
                stream.send(note)
                self.request_keyframe()
            case {"type": "reveal", "on": bool(on)}, _:
                self._reveals = on
                await self._say_readings()
            case {"type": "blink", "on": bool(on)}, _:
                await output.blink(self.user_id, self, on)
                if self._relay:
                    self._relay.offer({"type": "blink", "on": on})
            case _:
                await super().on_note(note)

    def request_keyframe(self) -> None:
        if self.process:
            self.process.send({"type": "keyframe"})

    async def _start(self, bpm: float | None) -> None:
        limits = settings.LIVE_STREAMS_PER_USER, settings.LIVE_STREAMS
        await self.holdings.enter_async_context(seats.STREAMS.take(self.user_id, *limits))
        from_stream, to_meter = multiprocessing.Pipe(duplex=False)
        with from_stream, to_meter:
            options = bpm, settings.LIVE_MAX_KBPS, settings.LIVE_ICE_SERVERS
            self.process = await self.holdings.enter_async_context(
                processes.running("aisafe_web.live.engine.stream:protect", to_meter, *options)
            )
            meter = await self.holdings.enter_async_context(
                processes.running("aisafe_web.live.engine.meter:compare", from_stream)
            )
        self.holdings.enter_context(output.on_air(self.user_id, self))
        if settings.REDIS_URL:
            self._relay = relay.Sender(self.user_id, self.request_keyframe)
            self.in_background(self._relay.keep_sending())
            self.in_background(self._relay.keep_listening())
        self.in_background(self._hear_stream(self.process))
        self.in_background(self._hear_meter(meter))

    async def _hear_stream(self, stream: processes.Link) -> None:
        async for message in stream:
            if not isinstance(message, Chunk) or self._video_goes_here:
                await self.say(message)
            if isinstance(message, Chunk):
                await output.broadcast(self.user_id, self, message)
                if self._relay:
                    self._relay.offer(message)
        await self.end()

    async def _hear_meter(self, meter: processes.Link) -> None:
        async for note in meter:
            if isinstance(note, dict) and note["type"] == "reading":
                self._readings.append(note)
                await self._say_readings()

    async def _say_readings(self) -> None:
        """The true rate does not reach the browser until it is asked for."""
        readings = [
            reading if self._reveals else reading | {"raw": reading["raw"] | {"bpm": None}}
            for reading in self._readings
        ]
        await self.say({"type": "readings", "readings": readings})
