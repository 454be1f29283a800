"""The web process: daphne, changed so that its memory does not grow with a file's size.

Stock daphne takes a request of any size, lets Twisted parse forms in memory, and writes a response
as fast as Django makes it, however slow the reader. None of what is overridden here is public API,
so daphne is pinned and tests/aisafe_web/test_memory.py watches the result.
"""

import asyncio
import json
import socket
from collections.abc import Callable
from typing import Any

import daphne.server  # installs Twisted's asyncio reactor, so it comes before Twisted
from daphne.http_protocol import HTTPFactory, WebRequest
from django.conf import settings

from aisafe_web.asgi import application

reactor: Any = daphne.server.reactor

FRAMING_BYTES = 2**16  # room for a multipart form around a file of the largest size
DRAIN_S = 10  # closing at once would reset the connection before the client reads our refusal


class BoundedRequest(WebRequest):
    """Refuses a large body, and tells the server when the client is ready for more."""

    def __init__(self, *args: Any) -> None:
        super().__init__(*args, parsePOSTFormSubmission=False)
        self.writable = asyncio.Event()
        self.writable.set()
        self._room = settings.MAX_BODY_BYTES + FRAMING_BYTES
        self._refused = False

    def gotLength(self, length: int | None) -> None:
        super().gotLength(length)
        if (length or 0) > self._room:
            self._refuse()

    def handleContentChunk(self, data: bytes) -> None:
        self._room -= len(data)
        if self._room < 0 and not self._refused:
            self._refuse()
        if not self._refused:
            super().handleContentChunk(data)

    def requestReceived(self, *request_line: bytes) -> None:
        if self._refused:
            self.channel.loseConnection()
        else:
            super().requestReceived(*request_line)

    def _refuse(self) -> None:
        self._refused = True
        self.requestHeaders.removeHeader(b"Expect")
        limit = f"{settings.MAX_BODY_BYTES // 2**20} MiB"
        message = f"A request can carry up to {limit}. Send larger files in parts to /api/uploads/."
        body = json.dumps({"error": message}).encode()
        self.transport.write(
            b"HTTP/1.1 413 Content Too Large\r\nContent-Type: application/json\r\n"
            b"Connection: close\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body)
        )
        reactor.callLater(DRAIN_S, self.transport.abortConnection)

    def handle_reply(self, message: dict[str, Any]) -> None:
        if message["type"] == "http.response.start" and self.channel is not None:
            self.registerProducer(self, streaming=True)
        super().handle_reply(message)

    def pauseProducing(self) -> None:
        self.writable.clear()

    def resumeProducing(self) -> None:
        self.writable.set()

    stopProducing = resumeProducing

    def finish(self) -> None:
        if self.producer:
            self.unregisterProducer()
        self.writable.set()
        super().finish()

    def connectionLost(self, reason: Any) -> None:
        self.writable.set()
        super().connectionLost(reason)


class BoundedFactory(HTTPFactory):
    def buildProtocol(self, addr: Any) -> Any:
        protocol = super().buildProtocol(addr)
        protocol.requestFactory = BoundedRequest
        return protocol


class BoundedServer(daphne.server.Server):
    def __init__(self, listening: socket.socket, ready: Callable[[], None]) -> None:
        def adopt() -> None:
            listening.setblocking(False)
            reactor.adoptStreamPort(listening.fileno(), listening.family, BoundedFactory(self))
            reactor.callWhenRunning(ready)

        # daphne insists on an endpoint, but would serve it with its own request class.
        super().__init__(application, ["unused"], request_buffer_size=2**18, ready_callable=adopt)
        self.endpoints.clear()

    async def handle_reply(self, protocol: Any, message: dict[str, Any]) -> None:
        await super().handle_reply(protocol, message)
        if isinstance(protocol, BoundedRequest):
            await protocol.writable.wait()


def serve(ready: Callable[[], None], listening: socket.socket) -> None:
    BoundedServer(listening, ready).run()
