"""Where a tool's results go on this machine. They arrive whole, and replace nothing unasked."""

import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from processing.errors import BadInput
from processing.media import collection
from processing.tools import CHECKPOINT, Result, Tool


@dataclass(frozen=True)
class Destination:
    tool: Tool[Any]
    out: Path | None  # None where no file is wanted
    originals: Sequence[Path]  # never replaced, even with `overwrite`
    overwrite: bool

    @property
    def options(self) -> dict[str, str]:
        """The option that the suffix of `out` sets, if the tool has one."""
        if not (self.tool.output and (name := self.tool.output.format_option)):
            return {}
        return {name: self.out.suffix.lower()[1:] if self.out else "none"}

    @contextmanager
    def staging(self) -> Iterator[Path]:
        """Give a folder to run in, on the same disk as `out`. A clash is refused first."""
        output, out, beside = self.tool.output, self.out, None
        if output and out:
            if output.suffixes and out.suffix.lower() not in output.suffixes:
                raise BadInput(f"{out} must end in {' or '.join(output.suffixes)}.")
            if not output.folder:
                self._check_not_read(out)
                for suffix, name in output.asides:
                    if suffix == out.suffix.lower():
                        self._check_free(_beside(out, name))
            for path in [out / name for name in output.names] if output.folder else [out]:
                self._check_free(path)
            beside = next(path for path in (out, *out.absolute().parents) if path.is_dir())
            if self.tool.resumes:
                yield from _kept_if_cut_short(beside / f".aisafe-unfinished-{out.resolve().name}")
                return
        with tempfile.TemporaryDirectory(prefix=".aisafe-", dir=beside) as folder:
            yield Path(folder)

    def deliver(self, result: Result, folder: Path) -> dict[Path, Path]:
        """Move the files out of the staging `folder`, and return where each went."""
        output, out = self.tool.output, self.out
        if not (output and out):
            return {}
        made = [file.path for file in result.files if not file.private]
        if output.folder:
            moves = {path: out / path.relative_to(folder) for path in made}
            for target in () if output.names else moves.values():
                self._check_not_read(target)
        else:
            made.sort(key=lambda path: path.suffix != out.suffix.lower())
            moves = dict.fromkeys(made[:1], out)
            asides = (file.path for file in result.files if file.aside)
            moves |= {path: _beside(out, path.name) for path in asides}
        for target in moves.values():
            self._check_free(target)
        for path, target in moves.items():
            target.parent.mkdir(parents=True, exist_ok=True)
            path.replace(target)
        return moves

    def _check_not_read(self, path: Path) -> None:
        """A file in a folder that was given is an input too."""
        if path.exists() and path.resolve() in self._in_given_folders:
            raise _is_an_input(path)

    @cached_property
    def _in_given_folders(self) -> set[Path]:
        folders = filter(Path.is_dir, self.originals)
        return {file.resolve() for folder in folders for file in collection.files_in(folder)}

    def _check_free(self, path: Path) -> None:
        if not path.exists():
            return
        if any(path.samefile(original) for original in self.originals):
            raise _is_an_input(path)
        if not self.overwrite:
            raise BadInput(f"{path} exists already. Choose another name, or pass --overwrite.")


def _beside(out: Path, name: str) -> Path:
    return out.with_name(f"{out.stem}-{name}")


def _is_an_input(path: Path) -> BadInput:
    return BadInput(f"{path} is an input, and would be lost. Choose another place for results.")


def _kept_if_cut_short(folder: Path) -> Iterator[Path]:
    folder.mkdir(mode=0o700, exist_ok=True)
    try:
        yield folder
    except BaseException as error:
        if not (folder / CHECKPOINT).exists():
            shutil.rmtree(folder)
        elif isinstance(error, KeyboardInterrupt):
            print("\nStopped. Run the same command again to carry on from here.", file=sys.stderr)
        raise
    shutil.rmtree(folder)
