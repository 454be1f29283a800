"""Which photos a job is about, and what their results are called."""

from collections.abc import Sequence
from pathlib import PurePath

from processing.cloak.tool import SUFFIXES
from processing.errors import BadInput
from processing.media import collection, photo
from processing.media.naming import Names, shortened
from processing.tools import Source


def photos_in(given: Sequence[Source]) -> list[Source]:
    """Replace each folder by the photos in it and in its subfolders, less the hidden ones."""
    sources = []
    for source in given:
        prefix = source.name if len(given) > 1 else ""
        found = _in_folder(source, prefix) if source.path.is_dir() else [source]
        if not found:
            raise BadInput(f"{source.path} holds no JPEG, PNG, WebP or HEIC photo.")
        sources += found
    return sources


def _in_folder(folder: Source, prefix: str) -> list[Source]:
    with collection.opened(folder) as found:
        return [
            Source(member.on_disk, str(prefix / member.path))
            for member in found.members
            if member.on_disk and member.path.suffix.lower() in SUFFIXES
        ]


def name_for(source: Source, kind: str, mark: str, names: Names) -> str:
    """Give a result its photo's name, with a suffix that fits its format."""
    given, usual = PurePath(source.name.replace("/", "-")), photo.SUFFIXES[kind]
    suffix = given.suffix if given.suffix.lower() in usual else usual[0]
    return names.take(shortened(given.stem), mark + suffix)
