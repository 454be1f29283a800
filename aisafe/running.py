"""Runs any tool on paths, as its command does."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

import numpy  # noqa: F401 (its BLAS must be loaded for its threads to be restored)
from threadpoolctl import threadpool_limits

from processing.destination import Destination
from processing.errors import BadInput
from processing.tools import Input, Options, Progress, Result, Source, Tool, no_progress

Place: TypeAlias = str | os.PathLike[str]
Places: TypeAlias = Place | Iterable[Place]


def run(
    tool: Tool[Options],
    inputs: Mapping[str, Places | None],
    out: Place | None,
    options: Options,
    *,
    overwrite: bool = False,
    progress: Progress = no_progress,
) -> Result:
    """Return the result, whose `files` are those that were written, at their final paths."""
    if not isinstance(options, tool.options_class):
        wanted, given = tool.options_class.__name__, type(options).__name__
        raise TypeError(f"{tool.name} takes {wanted}, not {given}.")
    if unknown := inputs.keys() - {item.name for item in tool.inputs}:
        raise BadInput(f"{tool.name} has no input {min(unknown)!r}.")
    if out is None and tool.output and tool.output.required:
        raise BadInput(f"out is needed: {tool.output.help}")
    paths = {item.name: _paths(item, inputs.get(item.name)) for item in tool.inputs}
    sources = {name: [Source(p, p.name) for p in found] for name, found in paths.items() if found}
    originals = [path for found in paths.values() for path in found]
    destination = Destination(tool, None if out is None else Path(out), originals, overwrite)
    values = {item.name: getattr(options, item.field) for item in tool.options}
    # The video filters limit BLAS to one thread, which the caller's own work should not inherit.
    with destination.staging() as folder, threadpool_limits():
        result = tool.run(sources, tool.parse(values | destination.options), folder, progress)
        moves = destination.deliver(result, folder)
    files = (replace(file, path=moves[file.path]) for file in result.files if file.path in moves)
    return replace(result, files=tuple(files))


def _paths(item: Input, given: Places | None) -> list[Path]:
    places = [given] if isinstance(given, str | os.PathLike) else list(given or ())
    if item.required and not places:
        raise BadInput(f"{item.name} is needed: {item.help}")
    if len(places) > 1 and not item.many:
        raise BadInput(f"{item.name} takes one file, not {len(places)}.")
    paths = [Path(place) for place in places]
    for path in paths:
        if not path.exists():
            raise BadInput(f"{path} does not exist.")
        if path.is_dir() and not (item.many or item.folder):
            raise BadInput(f"{path} is a folder, and {item.name} takes a file.")
    return paths
