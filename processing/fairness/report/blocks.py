"""What a report is made of. Every text is plain, and each writer keeps it so."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence["Block"]
    folded: bool = False  # closed at first, on a screen


@dataclass(frozen=True)
class Text:
    text: str
    quiet: bool = False


@dataclass(frozen=True)
class Findings:
    items: Sequence[dict[str, str]]  # each with a level and a text


@dataclass(frozen=True)
class Facts:
    items: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Cell:
    text: str
    detail: str = ""
    tone: str = ""  # a finding's level


@dataclass(frozen=True)
class Grid:
    columns: Sequence[Cell]
    rows: Sequence[Sequence[Cell]]
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class Chart:
    title: str
    svg: str
    legend: Sequence[str] = ()  # the names of the series, in the order of their colours
    note: str = ""
    numbers: Grid | None = None  # for a screen, unless a table beside the chart has them


@dataclass(frozen=True)
class Charts:
    charts: Sequence[Chart]


@dataclass(frozen=True)
class Slider:
    """A control for the threshold, which only a screen shows."""

    data: dict[str, Any]


Block = Section | Text | Findings | Facts | Grid | Charts | Slider


@dataclass(frozen=True)
class Document:
    title: str
    subtitle: str
    sections: Sequence[Section]
