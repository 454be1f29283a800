"""Who belongs to which group: named values, bands of a number, and their intersections."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from processing import limits
from processing.errors import BadInput
from processing.fairness.options import Grouping
from processing.fairness.tables.categories import NONE, Categories, read_categories
from processing.fairness.tables.cells import key
from processing.fairness.tables.numbers import read_numbers
from processing.fairness.tables.table import Table
from processing.fairness.wording import columns_name, number, quoted

SMALL = 30  # under this many rows, a rate is known to no better than about 18 points
MOST_COLUMNS = 8


@dataclass(frozen=True)
class Groups:
    by: tuple[str, ...]
    names: tuple[tuple[str, ...], ...]
    codes: np.ndarray  # for each row, an index into `names`, or NONE

    def take(self, rows: np.ndarray) -> "Groups":
        return Groups(self.by, self.names, self.codes[rows])


def intersect(columns: Sequence[Categories]) -> Groups:
    """The combinations that occur. A row that lacks one of its values has no group."""
    by = tuple(column.name for column in columns)
    names: list[tuple[str, ...]] = [()]
    codes = np.zeros(1, np.int32)  # one group of everyone, which numpy spreads over the rows
    for column in columns:
        width = len(column.values)
        pairs = codes * np.int32(width) + column.codes + 1
        pairs *= (codes != NONE) & (column.codes != NONE)
        present = np.flatnonzero(np.bincount(pairs)[1:])
        if len(present) > limits.TABLE_GROUPS:
            raise BadInput(
                f"{columns_name(by)} make more than {limits.TABLE_GROUPS:,} groups together "
                "(AISAFE_MAX_TABLE_GROUPS). Choose fewer columns, or cut numbers into bands."
            )
        lookup = np.full(len(names) * width + 1, NONE, np.int32)
        lookup[present + 1] = np.arange(len(present))
        names = [(*names[pair // width], column.values[pair % width]) for pair in present]
        codes = lookup.take(pairs)
    return Groups(by, tuple(names), codes)


def split_rows(codes: np.ndarray, count: int) -> list[np.ndarray]:
    """The rows of each code from 0 to `count` - 1, and last those of NONE."""
    shifted = (codes + 1).astype(np.min_scalar_type(count))  # so narrow that numpy sorts by radix
    ends = np.cumsum(np.bincount(shifted, minlength=count + 1))
    unknown, *known = np.split(np.argsort(shifted, kind="stable"), ends[:-1])
    return [*known, unknown]


def read_groups(table: Table, options: Grouping) -> list[Categories]:
    names = list(dict.fromkeys(map(table.find, options.group)))
    if len(names) > MOST_COLUMNS:
        raise BadInput(f"Choose at most {MOST_COLUMNS} group columns.")
    bands = {}
    for text in options.bands:
        name, closed, edges = _parse_bands(text)
        if table.find(name) not in names:
            raise BadInput(f"{quoted(name)} has bands (--bands) but is not a group column.")
        bands[table.find(name)] = closed, edges
    remedy = "Choose another column or, if it holds numbers, cut it into bands (--bands)."
    columns = [
        _banded(table, name, *bands[name])
        if name in bands
        else read_categories(table, name, options.no_group, remedy)
        for name in names
    ]
    for column in columns:
        if (column.codes == NONE).all():
            raise BadInput(f"The column {quoted(column.name)} is empty, so there are no groups.")
        _note_initials(table, column)
    return columns


def _note_initials(table: Table, column: Categories) -> None:
    for short in (value for value in column.values if len(value) == 1 and value.isalpha()):
        longer = [v for v in column.values if len(v) > 2 and key(v).startswith(key(short))]
        if len(longer) == 1:
            table.notes.append(
                f"In {quoted(column.name)}, {quoted(short)} and {quoted(longer[0])} count as two "
                "groups. If they are one, spell them alike."
            )


def _parse_bands(text: str) -> tuple[str, bool, list[float]]:
    found = re.fullmatch(r"([^<≤]+?)(<=|≤|<|=)([^<=≤]+)", text)
    try:
        edges = [float(edge) for edge in found[3].split(",")] if found else []
    except ValueError:
        edges = []
    rising = all(low < high for low, high in pairwise([-np.inf, *edges, np.inf]))
    if not found or not rising or not 0 < len(edges) < limits.TABLE_GROUPS:
        raise BadInput(
            f"--bands takes rising edges, as in 'age<25,40' or 'age<=25,40', not {quoted(text)}."
        )
    return found[1], found[2] in ("<=", "≤"), edges


def _banded(table: Table, name: str, closed: bool, edges: list[float]) -> Categories:
    """`closed` bands hold their upper edge, and the others their lower."""
    values = read_numbers(table, name).values
    codes = np.searchsorted(edges, values, "left" if closed else "right").astype(np.int32)
    codes[np.isnan(values)] = NONE
    under, over, past = ("<=", ">", "<") if closed else ("<", ">=", "<=")
    ends = [number(edge) for edge in edges]
    middle = [f"{low} {past} {name} {under} {high}" for low, high in pairwise(ends)]
    names = (f"{name} {under} {ends[0]}", *middle, f"{name} {over} {ends[-1]}")
    return Categories(name, names, codes)
