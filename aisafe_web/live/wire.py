"""What the browser, the web process and a stream's processes say to one another.

A message is a JSON object with a `type`, or a chunk of video. docs/live.md lists them.
"""

import asyncio
import json
import struct
from dataclasses import dataclass
from typing import Any

from processing.errors import BadInput

Note = dict[str, Any]
NOT_UNDERSTOOD = "The server did not understand this page. Reload it."
_CHUNK = struct.Struct(">?q")
_ENVELOPE = struct.Struct(">?I")


@dataclass(frozen=True)
class Chunk:
    """One encoded frame. frontend/live/codec.js packs and unpacks the same bytes."""

    is_key: bool
    stamp_us: int  # when it was captured, by the sender's clock
    data: bytes

    def pack(self) -> bytes:
        return _CHUNK.pack(self.is_key, self.stamp_us) + self.data

    @classmethod
    def unpack(cls, packed: bytes) -> "Chunk":
        if len(packed) <= _CHUNK.size:
            raise BadInput(NOT_UNDERSTOOD)
        is_key, stamp_us = _CHUNK.unpack_from(packed)
        return cls(is_key, stamp_us, packed[_CHUNK.size :])


def parse_note(text: str) -> Note:
    try:
        note = json.loads(text)
    except (ValueError, RecursionError):
        raise BadInput(NOT_UNDERSTOOD) from None
    if not isinstance(note, dict) or not isinstance(note.get("type"), str):
        raise BadInput(NOT_UNDERSTOOD)
    return note


def sealed(message: Note | Chunk) -> bytes:
    """Return a message as it goes down a socket between two processes."""
    body = message.pack() if isinstance(message, Chunk) else json.dumps(message).encode()
    return _ENVELOPE.pack(isinstance(message, Chunk), len(body)) + body


async def next_message(reader: asyncio.StreamReader) -> Note | Chunk | None:
    """Return None once the other process has gone."""
    try:
        is_chunk, length = _ENVELOPE.unpack(await reader.readexactly(_ENVELOPE.size))
        body = await reader.readexactly(length)
    except (asyncio.IncompleteReadError, ConnectionError):
        return None
    return Chunk.unpack(body) if is_chunk else json.loads(body)
