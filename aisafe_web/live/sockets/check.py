"""The socket of "Check my call", which reads the rate in whatever camera the page sends."""

from django.conf import settings

from aisafe_web.live import processes, seats
from aisafe_web.live.sockets.base import SendingSocket
from aisafe_web.live.wire import Note


class CheckSocket(SendingSocket):
    async def on_note(self, note: Note) -> None:
        if note["type"] != "start" or self.process:
            return await super().on_note(note)
        seat = seats.CHECKS.take(self.user_id, 1, settings.LIVE_STREAMS)
        await self.holdings.enter_async_context(seat)
        self.process = await self.holdings.enter_async_context(
            processes.running("aisafe_web.live.engine.meter:check")
        )
        self.in_background(self._hear(self.process))

    async def _hear(self, meter: processes.Link) -> None:
        async for note in meter:
            await self.say(note)
        await self.end()
