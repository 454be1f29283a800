"""Which photos a job is about, and what their results are called."""

from collections.abc import Sequence
from pathlib import Path, PurePath

from processing.cloak.tool import SUFFIXES
from processing.errors import BadInput
from processing.media import photo
from processing.tools import Source


def photos_in(given: Sequence[Source]) -> list[Source]:
    """Replace each folder by the photos in it and in its subfolders, less the hidden ones."""
    sources = []
    for source in given:
        prefix = source.name if len(given) > 1 else ""
        found = _in_folder(source.path, prefix) if source.path.is_dir() else [source]
        if not found:
            raise BadInput(f"{source.path} holds no JPEG, PNG, WebP or HEIC photo.")
        sources += found
    return sources


def _in_folder(folder: Path, prefix: str) -> list[Source]:
    paths = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return [
        Source(folder / path, (prefix / path).as_posix())
        for path in sorted(paths)
        if path.suffix.lower() in SUFFIXES and not any(part[0] == "." for part in path.parts)
    ]


class Names:
    """Gives each result its photo's name, kept distinct even on a disk that ignores case."""

    def __init__(self) -> None:
        self._taken: set[str] = set()

    def take(self, source: Source, kind: str, mark: str = "") -> str:
        given, usual = PurePath(source.name.replace("/", "-")), photo.SUFFIXES[kind]
        suffix = given.suffix if given.suffix.lower() in usual else usual[0]
        stem, copy = given.stem.encode()[-200:].decode(errors="ignore"), 1
        name = f"{stem}{mark}{suffix}"
        while name.casefold() in self._taken:
            copy += 1
            name = f"{stem}-{copy}{mark}{suffix}"
        self._taken.add(name.casefold())
        return name
