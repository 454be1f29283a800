"""Users' files, through Django's storage. Each upload and each job has one flat folder."""

import re
import uuid
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path, PurePath

from django.core.files import File
from django.core.files.storage import default_storage

CHUNK_BYTES = 2**20


def save(folder: str, content: File, name: str = "") -> str:
    """Store `content` under a fresh key, which keeps nothing of `name` but a plain suffix."""
    suffix = PurePath(name).suffix.lower()
    key = f"{folder}/{uuid.uuid4().hex}{suffix if re.fullmatch(r'.[a-z0-9]{1,8}', suffix) else ''}"
    try:
        return default_storage.save(key, content)
    except OSError:
        default_storage.delete(key)
        raise


def read(key: str) -> Iterator[bytes]:
    with default_storage.open(key) as file:
        yield from file.chunks(CHUNK_BYTES)


def local_path(key: str) -> Path:
    """Where a stored file can be opened by code that needs a path."""
    return Path(default_storage.path(key))


def subfolders(folder: str) -> list[str]:
    return default_storage.listdir(folder)[0] if default_storage.exists(folder) else []


def clear(folder: str, keep: Collection[str] = ()) -> None:
    """Delete a folder's files, but for the keys in `keep`, and the folder too if none is kept."""
    with suppress(FileNotFoundError):
        for name in default_storage.listdir(folder)[1]:
            if f"{folder}/{name}" not in keep:
                default_storage.delete(f"{folder}/{name}")
    if not keep:
        with suppress(OSError):  # something is still writing there; the sweep will come back
            default_storage.delete(folder)


class Streamed(File):
    """Content that arrives as chunks and is never whole in memory."""

    def __init__(self, source: Iterable[bytes]) -> None:
        super().__init__(None, "stream")
        self._source = source

    def chunks(self, chunk_size: int | None = None) -> Iterator[bytes]:
        return iter(self._source)


class Movable(File):
    """A finished scratch file, which storage on the same disk takes without a copy."""

    def __init__(self, path: Path) -> None:
        super().__init__(None, path.name)
        self._path = path

    def temporary_file_path(self) -> str:
        return str(self._path)
