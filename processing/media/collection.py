"""The files in a folder or a ZIP, read in place. No name in a ZIP is ever used as a path."""

import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from processing import limits
from processing.errors import BadInput
from processing.tools import Source

CLUTTER = {"__macosx", "thumbs.db", "desktop.ini"}  # what file managers add, besides dot files
# What zipfile raises for a damaged member, an encrypted one, and an unknown compression.
UNREADABLE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, NotImplementedError)


@dataclass(frozen=True)
class Member:
    path: PurePosixPath  # relative, and for showing and grouping only
    size_bytes: int
    open: Callable[[], IO[bytes]]  # reading may raise one of `UNREADABLE`
    on_disk: Path | None = None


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
        files = (path for path in source.path.rglob("*") if path.is_file())
        yield _tidied([_in_folder(source.path, path) for path in files])
        return
    try:
        archive = zipfile.ZipFile(source.path)
    except (*UNREADABLE, UnicodeDecodeError):
        raise BadInput(f"{source.name} is not a ZIP file, or is damaged.") from None
    with archive:
        yield _tidied(_in_archive(archive, source.name))


def _in_folder(folder: Path, path: Path) -> Member:
    inside = PurePosixPath(path.relative_to(folder).as_posix())
    return Member(inside, path.stat().st_size, lambda: path.open("rb"), path)


def _in_archive(archive: zipfile.ZipFile, name: str) -> list[Member]:
    entries = [entry for entry in archive.infolist() if not entry.is_dir()]
    if len(entries) > limits.ARCHIVE_FILES:
        raise BadInput(f"{name} holds more than the limit of {limits.ARCHIVE_FILES:,} files.")
    # zipfile stops each member at its declared size, so the declared sizes bind.
    if sum(entry.file_size for entry in entries) > limits.ARCHIVE_BYTES:
        limit = f"{limits.ARCHIVE_BYTES / limits.GIB:.3g} GiB"
        raise BadInput(f"{name} unpacks to more than the limit of {limit}.")
    members = []
    for entry in entries:
        path = PurePosixPath(entry.filename.replace("\\", "/"))
        if path.is_absolute() or ".." in path.parts:
            raise BadInput(f"{name} holds a path that climbs out of it: {entry.filename!r}.")
        if entry.flag_bits & 1:
            raise BadInput(f"{name} has a password. Pack it again without one.")
        members.append(Member(path, entry.file_size, partial(archive.open, entry)))
    return members


def _tidied(members: list[Member]) -> Collection:
    kept = [
        member
        for member in members
        if not any(part[0] == "." or part.lower() in CLUTTER for part in member.path.parts)
    ]
    kept.sort(key=lambda member: re.sub(r"\d+", lambda n: n[0].zfill(24), str(member.path)))
    return Collection(kept, len(members) - len(kept))
