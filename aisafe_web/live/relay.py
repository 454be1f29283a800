"""Carries a protected stream to output pages on other web processes, over the channel layer.

Frames cross only while such a page asks for them. If Redis is away, that page goes black and the
camera's own stream carries on.
"""

import asyncio
import itertools
import math
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress
from typing import Any

from channels.layers import get_channel_layer
from redis import RedisError

from aisafe_web.live.wire import Chunk, Note

ASK_EVERY_S = 1
PATIENCE_S = 4  # for a page to ask again, or for a camera's next frame


class Line:
    """One end of an account's line. It speaks to the other end's group, and hears its own."""

    def __init__(self, own_group: str, other_group: str) -> None:
        self._layer, self._own, self._other = get_channel_layer("live"), own_group, other_group

    async def say(self, message: Note) -> None:
        with suppress(RedisError):
            await self._layer.group_send(self._other, message)

    async def __aiter__(self) -> AsyncIterator[Note]:
        while True:
            try:
                channel = await self._layer.new_channel()
                try:
                    await self._layer.group_add(self._own, channel)
                    while True:
                        yield await self._layer.receive(channel)
                finally:
                    with suppress(RedisError):
                        await self._layer.group_discard(self._own, channel)
            except RedisError:
                await asyncio.sleep(ASK_EVERY_S)


class Sender:
    def __init__(self, owner_id: int, request_keyframe: Callable[[], None]) -> None:
        self._line = Line(f"cameras.{owner_id}", f"viewers.{owner_id}")
        self._request_keyframe = request_keyframe
        self._since, self._numbers, self._wanted_until = time.time(), itertools.count(), -math.inf
        self._outbox: asyncio.Queue[Note] = asyncio.Queue(30)  # a slow Redis must not stall a call

    def offer(self, message: Chunk | Note) -> None:
        if time.monotonic() < self._wanted_until:
            content = message.pack() if isinstance(message, Chunk) else message
            envelope = {"since": self._since, "number": next(self._numbers), "content": content}
            with suppress(asyncio.QueueFull):
                self._outbox.put_nowait({"type": "stream", **envelope})

    async def keep_sending(self) -> None:
        while True:
            await self._line.say(await self._outbox.get())

    async def keep_listening(self) -> None:
        async for wish in self._line:
            self._wanted_until = time.monotonic() + PATIENCE_S
            if wish["keyframe"]:
                self._request_keyframe()


class Receiver:
    def __init__(self, owner_id: int) -> None:
        self._line = Line(f"viewers.{owner_id}", f"cameras.{owner_id}")
        self._wants_keyframe = False

    async def keep_asking(self, is_needed: Callable[[], bool]) -> None:
        while True:
            if is_needed():
                keyframe, self._wants_keyframe = self._wants_keyframe, False
                await self._line.say({"type": "wish", "keyframe": keyframe})
            await asyncio.sleep(ASK_EVERY_S)

    async def keep_listening(self, show: Callable[[Any, Chunk | Note], Awaitable[None]]) -> None:
        """Pass on the oldest running stream. After a gap it counts as another camera's."""
        since, expected, heard_at, camera = math.inf, 0, -math.inf, _FarCamera(self)
        async for envelope in self._line:
            if envelope["since"] > since and time.monotonic() - heard_at < PATIENCE_S:
                continue
            if (envelope["since"], envelope["number"]) != (since, expected):
                camera = _FarCamera(self)
            since, expected, heard_at = envelope["since"], envelope["number"] + 1, time.monotonic()
            content = envelope["content"]
            await show(camera, Chunk.unpack(content) if isinstance(content, bytes) else content)

    def request_keyframe(self) -> None:
        self._wants_keyframe = True


class _FarCamera:
    def __init__(self, receiver: Receiver) -> None:
        self.request_keyframe = receiver.request_keyframe
