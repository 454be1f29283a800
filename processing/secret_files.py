"""On the command line a secret option names a file, so that no shell history holds the secret."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from processing.errors import BadInput, UserError
from processing.tools import Option

LONGEST_BYTES = 4096


@contextmanager
def read_secrets(
    options: Sequence[Option],
    values: Mapping[str, Any],
    places: Mapping[str, Sequence[Path]],
    checkpoint: Path,
) -> Iterator[dict[str, str]]:
    """Give the secrets by name. A file made here goes again if the work is refused unstarted."""
    secrets, made = {}, []
    try:
        for item in options:
            if not item.secret or (path := values[item.name]) is None:
                continue
            for name in item.apart_from:
                for place in places[name]:
                    _check_apart(item, path, place)
            if item.make and not path.exists():
                if checkpoint.exists():
                    raise BadInput(
                        f"{path} does not exist, and an unfinished run needs its own {item.name}. "
                        f"Give that file, or delete {checkpoint.parent} to start again."
                    )
                _create(path, item.make())
                made.append(path)
            with path.open("rb") as file:
                secrets[item.name] = file.read(LONGEST_BYTES).decode("utf-8-sig", "replace")
        yield secrets
    except UserError:
        for path in () if checkpoint.exists() else made:
            path.unlink()
        raise
    for path in made:
        click.echo(f"Made the secret file {path}. Keep it safe: nothing can replace it.", err=True)


def _check_apart(item: Option, path: Path, place: Path) -> None:
    """Refuse a file anywhere in a folder that gets shipped, or right beside a file that does."""
    for found in (path.resolve(), path.parent.resolve() / path.name):  # a link, and its target
        beside = place.is_file() and found.parent == place.parent.resolve()
        if beside or found.is_relative_to(place.resolve()):
            raise BadInput(
                f"The {item.name} file {path} is in the model's folder, and would be shipped with "
                "it. Keep it somewhere else."
            )


def _create(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with open(path, "x", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(f"{text}\n")
        file.flush()
        os.fsync(file.fileno())
