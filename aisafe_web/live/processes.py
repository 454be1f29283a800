"""Starts a stream's processes from the web process, which itself imports no engine.

They are forked from a server that has imported the engine once, so each starts in a moment.
A crash takes only its own stream along, and an exit gives all memory back.
"""

import asyncio
import logging
import multiprocessing
import multiprocessing.forkserver
import os
import pkgutil
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from aisafe_web import logs
from aisafe_web.live import wire
from aisafe_web.server.lifeline import end_with_parent
from processing.errors import UserError

logger = logging.getLogger(__name__)

MAX_BACKLOG_BYTES = 4 * 2**20  # a page keeps only a few frames under way, so this is a flood
_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(
    ["aisafe_web.main", "aisafe_web.live.engine.stream", "aisafe_web.live.engine.meter"]
)


def warm_up() -> None:
    """Begin importing the engine, without waiting for it."""
    # Or the fork server would import from the current folder before the installed packages.
    os.environ["PYTHONSAFEPATH"] = "1"
    multiprocessing.forkserver.ensure_running()


class Link:
    """One end of the socket between the web process and a stream's process."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer = reader, writer

    @classmethod
    async def over(cls, end: socket.socket) -> "Link":
        return cls(*await asyncio.open_connection(sock=end))

    @property
    def is_flooded(self) -> bool:
        return self._writer.transport.get_write_buffer_size() > MAX_BACKLOG_BYTES

    def send(self, message: wire.Note | wire.Chunk) -> None:
        if not self._writer.is_closing():
            self._writer.write(wire.sealed(message))

    def close(self) -> None:
        self._writer.transport.abort()

    async def __aiter__(self) -> AsyncIterator[wire.Note | wire.Chunk]:
        while (message := await wire.next_message(self._reader)) is not None:
            yield message


@asynccontextmanager
async def running(function: str, *args: Any) -> AsyncIterator[Link]:
    """Run `await function(link, *args)` in a process of its own, and kill it at the end."""
    ours, theirs = socket.socketpair()
    process = _FORKS.Process(target=_be, args=(function, theirs, args), daemon=True)
    link = await Link.over(ours)
    try:
        warm_up()
        with theirs:
            await asyncio.to_thread(process.start)
        yield link
    finally:
        link.close()
        if process.is_alive():
            process.kill()


def _be(function: str, end: socket.socket, args: tuple[Any, ...]) -> None:
    async def serve() -> None:
        link = await Link.over(end)
        try:
            await pkgutil.resolve_name(function)(link, *args)
        except UserError as error:
            link.send({"type": "refused", "message": str(error)})
        except Exception as error:
            logger.error("A live stream raised %s", logs.without_text(error))
        os._exit(0)  # waits for no thread, so no frame can follow an error

    end_with_parent(grace_s=0)
    logs.configure()
    asyncio.run(serve())
