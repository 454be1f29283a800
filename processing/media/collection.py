"""The files in a folder or a ZIP, read in place. No name in a ZIP is ever used as a path."""

import io
import os
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from processing import limits
from processing.errors import BadFile
from processing.tools import Source

CLUTTER = {"__macosx", "thumbs.db", "desktop.ini", "lost+found", "system volume information"}
# What zipfile raises for damage, which can also garble a name or put a member before the start.
UNREADABLE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError)
_PIECE = 2**20
_ENTRY_BYTES = 400  # ample for an entry in a ZIP's directory, with a long path


@dataclass(frozen=True)
class Member:
    path: PurePosixPath  # relative, and for showing and grouping only
    size_bytes: int
    open: Callable[[], IO[bytes]]  # reading may raise one of `UNREADABLE`
    on_disk: Path | None = None

    @classmethod
    def of_file(cls, path: Path, shown_as: Path) -> "Member":
        size_bytes = path.stat().st_size
        return cls(PurePosixPath(shown_as.as_posix()), size_bytes, lambda: path.open("rb"), path)


@dataclass(frozen=True)
class Collection:
    members: list[Member]  # in natural order, so 2.png is before 10.png
    clutter: int  # hidden files and the like, which were left out


def is_collection(source: Source) -> bool:
    if source.path.is_dir():
        return True
    with source.path.open("rb") as file:
        return file.read(2) == b"PK"


@contextmanager
def opened(source: Source) -> Iterator[Collection]:
    if source.path.is_dir():
        files = files_in(source.path)
        yield _tidied([Member.of_file(path, path.relative_to(source.path)) for path in files])
        return
    with ExitStack() as stack:
        try:
            archive = stack.enter_context(open_zip(source))
        except UNREADABLE:
            raise BadFile(f"{source.name} is not a ZIP file, or is damaged.") from None
        yield _tidied(_in_archive(archive, source.name))


def files_in(folder: Path, above: frozenset[Path] = frozenset()) -> Iterator[Path]:
    """Unlike `rglob`, this enters a linked folder, as many a data set has."""
    is_clutter = bool(above) and _is_clutter(folder.name)
    if (real := folder.resolve()) in above or (is_clutter and not os.access(folder, os.R_OK)):
        return
    for path in folder.iterdir():
        if path.is_dir():
            yield from files_in(path, above | {real})
        elif path.is_file():
            yield path


@contextmanager
def open_zip(source: Source) -> Iterator[zipfile.ZipFile]:
    """Open a ZIP whose directory is within the limit, and whose members unpack piece by piece."""
    with _Counting(source) as file, zipfile.ZipFile(file) as archive:
        file.is_listed = True
        methods = {entry.compress_type for entry in archive.infolist()}
        if methods - {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:  # zipfile unpacks others whole
            raise BadFile(f"{source.name} has an unusual compression. Pack it as a plain ZIP.")
        yield archive


def open_member(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> IO[bytes]:
    """Even `read()` unpacks no more than the size that the member declares."""
    member = archive.open(entry)
    member.MAX_N = entry.file_size + 1  # type: ignore[attr-defined]
    return member


class _Counting(io.BufferedReader):
    """Counts a directory's entries as zipfile reads it, before it spends 500 bytes on each."""

    def __init__(self, source: Source) -> None:
        super().__init__(io.FileIO(source.path))
        self._name, self.is_listed = source.name, False

    def read(self, size: int | None = -1) -> bytes:
        if not self.is_listed and size and size > _PIECE:
            self._count(size)
        return super().read(size)

    def _count(self, size: int) -> None:
        start, entries = self.tell(), 0
        most = 2 * limits.ARCHIVE_FILES  # folders are entries too
        for at in range(0, size, _PIECE):
            entries += super().read(_PIECE).count(b"PK\x01\x02")
            if entries > most or at > most * _ENTRY_BYTES:
                raise _too_many(self._name)
        self.seek(start)


def _too_many(name: str) -> BadFile:
    limit = f"{limits.ARCHIVE_FILES:,} files (AISAFE_MAX_ARCHIVE_FILES)"
    return BadFile(f"{name} holds more than the limit of {limit}.")


def _in_archive(archive: zipfile.ZipFile, name: str) -> list[Member]:
    entries = [entry for entry in archive.infolist() if entry.filename[-1:] not in ("", "/")]
    if len(entries) > limits.ARCHIVE_FILES:
        raise _too_many(name)
    # zipfile stops each member at its declared size, so the declared sizes bind.
    if sum(entry.file_size for entry in entries) > limits.ARCHIVE_BYTES:
        limit = f"{limits.ARCHIVE_BYTES / limits.GIB:.3g} GiB (AISAFE_MAX_ARCHIVE_BYTES)"
        raise BadFile(f"{name} unpacks to more than the limit of {limit}.")
    members = []
    for entry in entries:
        path = PurePosixPath(entry.filename.replace("\\", "/"))
        if path.is_absolute() or ".." in path.parts:
            raise BadFile(f"{name} holds a path that climbs out of it: {entry.filename!r}.")
        if entry.flag_bits & 1:
            raise BadFile(f"{name} has a password. Pack it again without one.")
        members.append(Member(path, entry.file_size, partial(open_member, archive, entry)))
    return members


def _is_clutter(name: str) -> bool:
    """Whether a system or a file manager added this, and not the user."""
    return name.startswith(".") or name.lower() in CLUTTER


def _tidied(members: list[Member]) -> Collection:
    kept = [member for member in members if not any(map(_is_clutter, member.path.parts))]
    kept.sort(key=lambda member: re.sub(r"\d+", lambda n: n[0].zfill(24), str(member.path)))
    return Collection(kept, len(members) - len(kept))
