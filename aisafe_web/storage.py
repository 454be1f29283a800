"""Users' files, through Django's storage. Each upload and each job has one flat folder."""

import errno
import io
import re
import shutil
import uuid
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path, PurePath
from typing import IO, Any, cast

from django.conf import settings
from django.core.files import File
from django.core.files.storage import FileSystemStorage, default_storage

CHUNK_BYTES = 2**20
RESERVE_BYTES = 32 * 2**20  # keeps room for the database, so that people can still delete jobs


class Disk(FileSystemStorage):
    """The embedded store. `aisafe_web.bucket.Bucket` has the same additions."""

    def open_stream(self, key: str) -> IO[bytes]:
        return Path(self.path(key)).open("rb")

    def as_local_file(self, key: str, scratch: Path) -> Path:
        return Path(self.path(key))

    def check(self, more_bytes: int = 0) -> None:
        Path(self.location).mkdir(mode=0o700, exist_ok=True)
        if shutil.disk_usage(self.location).free < RESERVE_BYTES + more_bytes:
            raise OSError(errno.ENOSPC, "The disk is full")

    def _save(self, name: str, content: File) -> str:
        self.check()
        return super()._save(name, content)  # type: ignore[misc]


_store = cast(Disk, default_storage)


def save(folder: str, content: File, name: str = "") -> str:
    """Store `content` under a fresh key, which keeps nothing of `name` but a plain suffix."""
    suffix = PurePath(name).suffix.lower()
    plain = re.fullmatch(r"\.[a-z0-9]{1,8}", suffix)
    key = f"{folder}/{uuid.uuid4().hex}{suffix if plain else ''}"
    try:
        return _store.save(key, content)
    except OSError:
        with suppress(OSError):
            delete(key)
        raise


def delete(key: str) -> None:
    _store.delete(key)


def check(more_bytes: int = 0) -> None:
    """Raise OSError if the store does not answer, or is known to have no room."""
    _store.check(more_bytes)


def open_stream(key: str) -> IO[bytes]:
    """Open a file to be read from start to end. Django's `open` would first copy it from S3."""
    return _store.open_stream(key)


def read(key: str) -> Iterator[bytes]:
    with open_stream(key) as file:
        yield from iter(partial(file.read, CHUNK_BYTES), b"")


def as_local_file(key: str, scratch: Path) -> Path:
    """Give a path to a stored file, copying it into `scratch` if it is not on this machine."""
    return _store.as_local_file(key, scratch)


def subfolders(folder: str) -> list[str]:
    try:
        return _store.listdir(folder)[0]
    except FileNotFoundError:
        return []


def clear(folder: str, keep: Collection[str] = ()) -> None:
    """Delete a folder's files, but for the keys in `keep`, and the folder too if none is kept."""
    with suppress(FileNotFoundError):
        for name in _store.listdir(folder)[1]:
            if f"{folder}/{name}" not in keep:
                delete(f"{folder}/{name}")
    if settings.S3_BUCKET:
        _store.abort_unfinished(folder)  # type: ignore[attr-defined]
    if not keep:
        with suppress(OSError):  # something is still writing there; the sweep will come back
            delete(folder)


class _Chunks(io.RawIOBase):
    def __init__(self, source: Iterable[bytes]) -> None:
        self._source, self._rest = filter(None, source), memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._rest = self._rest or memoryview(next(self._source, b""))
        count = min(len(buffer), len(self._rest))
        buffer[:count], self._rest = self._rest[:count], self._rest[count:]
        return count


class Streamed(File):
    """Content that arrives as chunks and is never whole in memory."""

    DEFAULT_CHUNK_SIZE = CHUNK_BYTES

    def __init__(self, source: Iterable[bytes]) -> None:
        super().__init__(io.BufferedReader(_Chunks(source)), "stream")


class Movable(File):
    """A finished scratch file, which storage on the same disk takes without a copy."""

    def __init__(self, path: Path) -> None:
        super().__init__(path.open("rb"), path.name)
        self._path = path

    def temporary_file_path(self) -> str:
        return str(self._path)
