"""What the live sockets share: they are watched, and whatever they hold ends with them."""

import asyncio
import json
import logging
import secrets
from collections import deque
from collections.abc import Coroutine
from contextlib import AsyncExitStack
from typing import Any

from channels.auth import get_user
from channels.consumer import get_handler_name
from channels.generic.websocket import AsyncWebsocketConsumer
from django.contrib.sessions.backends.db import SessionStore

from aisafe_web.live.processes import Link
from aisafe_web.live.seats import Busy
from aisafe_web.live.wire import NOT_UNDERSTOOD, Chunk, Note, parse_note
from processing.errors import BadInput, UserError

logger = logging.getLogger(__name__)

TICK_S = 1.0
MAX_UNANSWERED_TICKS = 7  # so that a tab that vanished without a word is let go within 10 s


class WatchedSocket(AsyncWebsocketConsumer):
    """Ticks once a second. A page echoes each tick, which also proves that it keeps reading."""

    def __init__(self) -> None:
        super().__init__()
        self.holdings = AsyncExitStack()
        self._tasks: list[asyncio.Task[None]] = []
        self._ticks: deque[str] = deque()
        self._ended = False

    async def __call__(self, *connection: Any) -> None:
        async with self.holdings:
            try:
                await super().__call__(*connection)
            finally:
                for task in self._tasks:
                    task.cancel()

    async def dispatch(self, message: dict[str, Any]) -> None:
        # Channels would first wait for its database thread, for every frame.
        await self._explaining(getattr(self, get_handler_name(message))(message))

    async def connect(self) -> None:
        await self.accept()
        self.in_background(self._keep_watch())

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        if self._ended:
            return
        if text_data is None:
            self.on_chunk(Chunk.unpack(bytes_data or b""))
        elif (note := parse_note(text_data))["type"] != "tick":
            await self.on_note(note)
        elif self._ticks and note.get("echo") == self._ticks[0]:
            self._ticks.popleft()

    def on_chunk(self, chunk: Chunk) -> None:
        raise BadInput(NOT_UNDERSTOOD)

    async def on_note(self, note: Note) -> None:
        raise BadInput(NOT_UNDERSTOOD)

    async def confirm_access(self) -> None:
        """Raise `UserError` if whoever opened the socket has since lost the right to it."""

    async def say(self, message: Note | Chunk) -> None:
        if self._ended:
            return
        if isinstance(message, Chunk):
            await self.send(bytes_data=message.pack())
        else:
            await self.send(json.dumps(message))

    async def end(self) -> None:
        if not self._ended:
            self._ended = True
            await self.close()

    def in_background(self, work: Coroutine[Any, Any, None]) -> None:
        self._tasks.append(asyncio.create_task(self._until_failure(work)))

    async def _until_failure(self, work: Coroutine[Any, Any, None]) -> None:
        try:
            await self._explaining(work)
        except Exception:
            logger.exception("A live socket failed")
            await self.end()

    async def _explaining(self, work: Coroutine[Any, Any, None]) -> None:
        try:
            await work
        except UserError as error:
            kind = "busy" if isinstance(error, Busy) else "refused"
            await self.say({"type": kind, "message": str(error)})
            await self.end()

    async def _keep_watch(self) -> None:
        while len(self._ticks) < MAX_UNANSWERED_TICKS:
            self._ticks.append(secrets.token_hex(4))
            await self.say({"type": "tick", "echo": self._ticks[-1]})
            await asyncio.sleep(TICK_S)
            await self.confirm_access()
        await self.end()


class SendingSocket(WatchedSocket):
    """For someone who is logged in, and who sends video to a process."""

    process: Link | None = None

    async def connect(self) -> None:
        if not self.scope["user"].is_authenticated:
            await self.end()
            return
        self.user_id: int = self.scope["user"].pk
        await super().connect()

    async def confirm_access(self) -> None:
        fresh = SessionStore(self.scope["session"].session_key)
        if not (await get_user({"session": fresh})).is_authenticated:
            raise UserError("You have been logged out. Reload the page to log in.")

    def on_chunk(self, chunk: Chunk) -> None:
        if self.process is None or self.process.is_flooded:
            raise BadInput(NOT_UNDERSTOOD)
        self.process.send(chunk)
