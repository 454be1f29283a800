"""The socket of an output page. It is given the encoder's output and nothing else."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol

from channels.db import database_sync_to_async
from django.conf import settings

from aisafe_web.live import relay, seats
from aisafe_web.live.gate import Gate
from aisafe_web.live.models import OutputLink
from aisafe_web.live.sockets.base import MAX_UNANSWERED_TICKS, WatchedSocket
from aisafe_web.live.wire import Chunk, Note
from processing.errors import UserError

VIEWERS_PER_USER = 4
MAX_UNDER_WAY = 15  # frames that a page has not yet confirmed: half a second
DEAD_LINK = "This link does not work, or was revoked. Make a new one on AISafe's live page."


class Camera(Protocol):
    def request_keyframe(self) -> None: ...


_cameras: list[tuple[int, Camera]] = []
_viewers: list["OutputSocket"] = []


@contextmanager
def on_air(owner_id: int, camera: Camera) -> Iterator[None]:
    """Offer a camera to its owner's output pages, which show the oldest one that is running."""
    _cameras.append((owner_id, camera))
    try:
        yield
    finally:
        _cameras.remove((owner_id, camera))


async def broadcast(owner_id: int, camera: Camera, chunk: Chunk) -> None:
    for viewer in _audience(owner_id, camera):
        await viewer.show(camera, chunk)


async def blink(owner_id: int, camera: Camera, on: bool) -> None:
    """Have the output pages go dark, so that a check can tell their picture from any other."""
    for viewer in _audience(owner_id, camera):
        await viewer.say({"type": "blink", "on": on})


def _audience(owner_id: int, camera: Camera) -> list["OutputSocket"]:
    shown = next((theirs for owner, theirs in _cameras if owner == owner_id), None)
    return [viewer for viewer in _viewers if viewer.owner_id == owner_id and camera is shown]


class OutputSocket(WatchedSocket):
    def __init__(self) -> None:
        super().__init__()
        self.owner_id: int | None = None
        self._secret = ""
        self._following: tuple[Camera, Gate] | None = None
        self._under_way = 0
        self._ticks_without_secret = 0

    async def on_note(self, note: Note) -> None:
        match note, self.owner_id:
            case {"type": "watch", "secret": str(secret)}, None:
                await self._watch(secret)
            case {"type": "taken"}, _:
                self._under_way = max(self._under_way - 1, 0)
            case _:
                await super().on_note(note)

    async def confirm_access(self) -> None:
        if self.owner_id is not None:
            await _owner_id_of(self._secret)
        elif (ticks := self._ticks_without_secret + 1) > MAX_UNANSWERED_TICKS:
            await self.end()
        else:
            self._ticks_without_secret = ticks

    async def show(self, camera: Camera, chunk: Chunk) -> None:
        if self._following is None or self._following[0] is not camera:
            self._following = camera, Gate(camera.request_keyframe)
        if self._following[1].admits(chunk.is_key, self._under_way >= MAX_UNDER_WAY):
            self._under_way += 1
            await self.say(chunk)

    async def _watch(self, secret: str) -> None:
        owner_id = await _owner_id_of(secret)
        seat = seats.VIEWERS.take(owner_id, VIEWERS_PER_USER, math.inf)
        await self.holdings.enter_async_context(seat)
        self._secret, self.owner_id = secret, owner_id
        _viewers.append(self)
        self.holdings.callback(_viewers.remove, self)
        if settings.REDIS_URL:
            far = relay.Receiver(owner_id)
            self.in_background(far.keep_asking(self._has_no_camera_here))
            self.in_background(far.keep_listening(self._show_from_afar))
        await self.say({"type": "watching"})

    def _has_no_camera_here(self) -> bool:
        return all(owner_id != self.owner_id for owner_id, _ in _cameras)

    async def _show_from_afar(self, camera: Camera, message: Chunk | Note) -> None:
        if self._has_no_camera_here():
            await (self.show(camera, message) if isinstance(message, Chunk) else self.say(message))


@database_sync_to_async
def _owner_id_of(secret: str) -> int:
    if (owner_id := OutputLink.owner_id_of(secret)) is None:
        raise UserError(DEAD_LINK)
    return owner_id
