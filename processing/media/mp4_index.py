"""How large an index an MP4 or MOV asks for. FFmpeg builds it on opening, at 36 bytes a sample."""

import struct
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

MOST_SAMPLES = 8_000_000  # three hours at 480 frames a second, with sound, is under 6 million
_HOLDERS = {b"moov", b"trak", b"mdia", b"minf", b"stbl", b"moof", b"traf"}
_PCM_GROUP = 1024  # FFmpeg indexes uncompressed sound in groups of this many samples
_DEEPEST = 10  # as in FFmpeg


def is_oversized(path: Path) -> bool:
    """A file of another kind has no such boxes, and so is not."""
    total, is_sound, is_pcm = 0, False, False
    with path.open("rb") as file:
        for name, fields in _boxes(file, 0, path.stat().st_size, _DEEPEST):
            match name, struct.unpack(">4xI4sI", fields):
                case b"hdlr", (_, kind, _) if kind in (b"soun", b"vide"):
                    is_sound, is_pcm = kind == b"soun", False
                case b"stts", (entries, _, ticks):
                    is_pcm = is_sound and entries == ticks == 1
                case b"stsz" | b"stz2", (_, count, _):
                    total += int.from_bytes(count) // (_PCM_GROUP if is_pcm else 1)
                case b"trun", (count, _, _):
                    total += count
            if total > MOST_SAMPLES:
                return True
    return False


def _boxes(file: BinaryIO, at: int, end: int, depth: int) -> Iterator[tuple[bytes, bytes]]:
    """Yield each innermost box's name and its first 16 bytes."""
    while depth and at + 8 <= end:
        file.seek(at)
        head = file.read(32).ljust(32, b"\0")
        size, name, large = struct.unpack_from(">I4sQ", head)
        skip, size = (16, large) if size == 1 else (8, size or end - at)
        if size < skip:
            return
        if name in _HOLDERS:
            yield from _boxes(file, at + skip, min(at + size, end), depth - 1)
        else:
            yield name, head[skip : skip + 16]
        at += size
