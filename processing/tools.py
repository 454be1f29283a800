"""What a tool is. The web form, the REST fields and the CLI flags all come from one `Tool`.

Declarations are imported by the web server and by `aisafe --help`, so they import nothing heavy:
a tool's `run` imports its engine when it is called.
"""

import dataclasses
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Generic, Protocol, TypeVar, get_args, get_origin, get_type_hints

from processing.errors import BadInput

Options = TypeVar("Options")
Report = dict[str, Any]  # holds only what JSON can

# A run may keep a file of this name in its folder, replacing it whole each time. If the run is cut
# short, the next attempt finds the latest one there.
CHECKPOINT = "checkpoint"


class Progress(Protocol):
    def __call__(self, share: float, stage: str, interim: Report | None = None, /) -> None:
        """Tell the share done, 0 to 1, the stage in plain words, and any figures so far."""


def no_progress(share: float, stage: str, interim: Report | None = None) -> None:
    """Stand in for a `Progress` when nobody is watching."""


class Verdict(StrEnum):
    PROTECTED = "protected"  # an independent check succeeded on the input and failed on the output
    UNVERIFIED = "unverified"  # the edit was made, but no such check vouches for it
    NOT_PROTECTED = "not_protected"  # the check still succeeds, or there was nothing to protect


@dataclass(frozen=True)
class Source:
    """One input file. Messages call it `name`, since on a server its path means nothing."""

    path: Path
    name: str


Inputs = Mapping[str, Sequence[Source]]  # by `Input.name`; an input that was left out is absent


@dataclass(frozen=True)
class Input:
    """A file that a tool takes. The first is an argument in the CLI and the others are flags."""

    name: str
    label: str
    help: str
    suffixes: tuple[str, ...]  # a hint for file pickers; the content decides
    max_bytes: int
    many: bool = False
    required: bool = True
    folder: bool = False  # the CLI also takes a folder, where a page takes a ZIP


@dataclass(frozen=True)
class Output:
    """How the CLI asks where results go: one file (the result's first) or a folder of them."""

    help: str
    flag: str | None = None  # None makes it the last argument
    folder: bool = False
    required: bool = True
    suffixes: tuple[str, ...] = ()  # when given, the file must end in one, and it picks the result
    format_option: str | None = None  # the CLI sets this option to that suffix, or to "none"
    names: tuple[str, ...] = ()  # of a folder's files, so that a clash is refused before a long run
    asides: tuple[tuple[str, str], ...] = ()  # likewise: a file's suffix, and the name of its aside


@dataclass(frozen=True)
class ResultFile:
    path: Path  # in the folder given to `run`; its name is the name that users see
    private: bool = False  # gives the original away: shown to its owner, and deleted with it
    reusable_as: str = ""  # the input that a later job can take it as; it is not for sharing
    shareable: bool = False  # though reusable, it is among the job's downloads
    aside: bool = False  # a private file that the CLI also writes, beside the result


@dataclass(frozen=True)
class Result:
    """What a run made. A tool leaves out of `files` whatever must not be delivered."""

    summary: str  # the outcome in plain words, free of anything private
    report: Report
    files: tuple[ResultFile, ...] = ()
    verdict: Verdict | None = None  # None for a tool that protects nothing
    private_report: Report = field(default_factory=dict)  # deleted with the original
    delivered_anyway: bool = False  # the user asked for the files whatever the verdict
    delivered_in_part: bool = False  # a batch: the verdict is its worst, and `files` the rest

    @property
    def public_report(self) -> Report:
        verdict = {"verdict": str(self.verdict)} if self.verdict else {}
        return {**verdict, "summary": self.summary, **self.report}


@dataclass(frozen=True)
class Option:
    """One field of a tool's options class, described for the interfaces."""

    name: str
    kind: type  # bool, int, float or str
    many: bool
    required: bool
    default: Any
    label: str
    help: str
    minimum: float | None
    maximum: float | None
    choices: tuple[str, ...]
    cli_only: bool
    server_only: bool
    secret: bool  # never shown again, logged or stored readably, and forgotten when the job ends
    make: Callable[[], str] | None  # the CLI reads a secret from a file; this fills a missing one
    apart_from: tuple[str, ...]  # inputs, or "out", in whose folder that file must not be
    field: str  # in the options class, where a Python keyword takes a trailing underscore

    def checked(self, value: Any) -> Any:
        """Return `value` as the options class holds it, or refuse it."""
        if self.many:
            if not isinstance(value, list | tuple):
                raise BadInput(f"{self.name} must be a list, not {value!r}.")
            return tuple(self._checked_item(item) for item in value)
        return self._checked_item(value)

    def _checked_item(self, value: Any) -> Any:
        if self.kind is float and type(value) is int:
            value = float(value)
        if self.secret and not isinstance(value, str):
            raise BadInput(f"{self.name} must be text.")
        if not isinstance(value, self.kind) or (self.kind is float and not math.isfinite(value)):  # type: ignore[arg-type]
            expected = {bool: "true or false", int: "a whole number", float: "a number"}
            raise BadInput(f"{self.name} must be {expected.get(self.kind, 'text')}, not {value!r}.")
        if self.choices and value not in self.choices:
            raise BadInput(f"{self.name} must be one of {', '.join(self.choices)}, not {value!r}.")
        if self.kind in (int, float):
            self._check_bounds(value)  # type: ignore[arg-type]
        return value

    def _check_bounds(self, value: float) -> None:
        low = -math.inf if self.minimum is None else self.minimum
        high = math.inf if self.maximum is None else self.maximum
        if not low <= value <= high:
            raise BadInput(f"{self.name} must be from {low:g} to {high:g}, not {value:g}.")


def option(
    default: Any = dataclasses.MISSING,
    *,
    label: str,
    help: str,
    minimum: float | None = None,
    maximum: float | None = None,
    choices: tuple[str, ...] = (),
    cli_only: bool = False,
    server_only: bool = False,
    secret: bool = False,
    make: Callable[[], str] | None = None,
    apart_from: tuple[str, ...] = (),
) -> Any:
    """Declare a field of an options dataclass: `T`, `T | None` or `tuple[T, ...]`."""
    bounds = {"minimum": minimum, "maximum": maximum, "choices": choices}
    handling = {"secret": secret, "make": make, "apart_from": apart_from}
    handling |= {"cli_only": cli_only, "server_only": server_only}
    return field(default=default, metadata={"label": label, "help": help, **handling, **bounds})


@dataclass(frozen=True)
class Tool(Generic[Options]):
    name: str  # as the REST API has it; in the CLI a hyphen starts a subcommand
    title: str
    summary: str  # what it is for, in a sentence that a non-expert follows
    inputs: tuple[Input, ...]
    options_class: type[Options]  # a frozen dataclass of `option` fields
    output: Output | None
    run: Callable[[Inputs, Options, Path, Progress], Result]  # writes only in the given folder
    examples: tuple[str, ...] = ()  # command lines for --help
    inspect: Callable[..., Report] | None = None  # finds the faces or columns to choose from
    inspect_options: tuple[str, ...] = ()  # `inspect` takes the inputs, and these by keyword
    sample: Callable[[Path], Path] | None = None  # generates a main input in the given folder
    warm_up: Callable[[], None] | None = None  # loads what a worker should keep ready
    describe: Callable[[Result], str] | None = None  # what a terminal shows, if not the summary
    uses_gpu: bool = False  # its jobs go to a GPU worker when one is up
    resumes: bool = (
        False  # it keeps a CHECKPOINT, which the CLI leaves for the same command to find
    )

    @cached_property
    def options(self) -> tuple[Option, ...]:
        hints = get_type_hints(self.options_class)
        fields = dataclasses.fields(self.options_class)  # type: ignore[arg-type]
        return tuple(_describe(item, hints[item.name]) for item in fields)

    def parse(self, values: Mapping[str, Any]) -> Options:
        """Check typed values from any interface. None and an empty list mean the default."""
        known = {item.name: item for item in self.options}
        if unknown := sorted(values.keys() - known.keys()):
            raise BadInput(f"{self.name} has no option {unknown[0]!r}.")
        given = {name: value for name, value in values.items() if value not in (None, (), [])}
        for item in self.options:
            if item.required and item.name not in given:
                raise BadInput(f"{item.name} is needed: {item.help}")
        checked = {known[name].field: known[name].checked(value) for name, value in given.items()}
        return self.options_class(**checked)

    def parse_for_inspect(self, values: Mapping[str, Any]) -> dict[str, Any]:
        """Check the few options that `inspect` takes."""
        known = {item.name: item for item in self.options if item.name in self.inspect_options}
        if unknown := sorted(values.keys() - known.keys()):
            raise BadInput(f"An inspection for {self.name} takes no option {unknown[0]!r}.")
        return {name: known[name].checked(value) for name, value in values.items()}


def _describe(item: dataclasses.Field[Any], hint: Any) -> Option:
    many = get_origin(hint) is tuple
    if many or isinstance(hint, UnionType):
        hint = next(part for part in get_args(hint) if part is not NoneType)
    required = item.default is dataclasses.MISSING
    default = None if required else item.default
    name = item.name.removesuffix("_")
    return Option(name, hint, many, required, default, field=item.name, **item.metadata)
