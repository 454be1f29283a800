"""Who belongs to which group: named values, bands of a number, and their intersections."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from processing import limits
from processing.errors import BadInput
from processing.fairness.options import Grouping
from processing.fairness.tables.categories import (
    MOST_SEARCHED,
    NONE,
    Categories,
    note_emptied,
    read_categories,
    spellings,
)
from processing.fairness.tables.cells import MISSING, key, split_values
from processing.fairness.tables.numbers import read_numbers
from processing.fairness.tables.table import Table
from processing.fairness.wording import columns_name, number, quoted, quoted_list

SMALL = 30  # under this many rows, a rate is known to no better than about 18 points
MOST_COLUMNS = 8
_UNDISCLOSED = re.compile(
    r"unknown|missing|refused|un(disclosed|specified)|declined?( to .*)?|no (answer|response)"
    r"|not (disclosed|given|known|provided|reported|specified|stated)"
    r"|.*\b(not|don't) (wish |want )?to (say|answer|disclose|(self.)?identify)"
)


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
    missing = _no_group_values(table, names, options.no_group)
    columns = [
        _banded(table, name, *bands[name], missing)
        if name in bands
        else read_categories(table, name, missing, remedy)
        for name in names
    ]
    for column in columns:
        if (column.codes == NONE).all():
            raise BadInput(f"The column {quoted(column.name)} is empty, so there are no groups.")
        _note_initials(table, column)
        _note_undisclosed(table, column)
    return columns


def _no_group_values(table: Table, names: Sequence[str], asked: Sequence[str]) -> list[str]:
    """The values that mean no group. Each of `asked` is one value, or a list with commas."""
    if not asked:
        return []
    held = {key(text) for name in names for text in spellings(table, name, MOST_SEARCHED) or ()}
    values = [v for text in asked for v in ([text] if key(text) in held else split_values(text))]
    if unseen := [value for value in values if key(value) not in held | {""}]:
        table.notes.append(
            f"Named as meaning no group, but found in no group column: {quoted_list(unseen)}."
        )
    return values


def _note_undisclosed(table: Table, column: Categories) -> None:
    """Whether those who gave no answer are a group is the user's choice, so only point to it."""
    empty = MISSING - {"na"}  # NA is a group only where it is a code, or by the user's wish
    if found := [v for v in column.values if key(v) in empty or _UNDISCLOSED.fullmatch(key(v))]:
        table.notes.append(
            f"In {quoted(column.name)}, those with {quoted_list(found, last='or')} are compared "
            "like any other group. To count them as unknown instead, name the values that mean "
            "no group."
        )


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
            f"The bands {quoted(text)} cannot be read (--bands). Give rising edges with commas "
            "between them and none within them, as in 'age<25,40' or 'pay<=2500.5,40000'."
        )
    return found[1], found[2] in ("<=", "≤"), edges


def _banded(
    table: Table, name: str, closed: bool, edges: list[float], missing: Sequence[str]
) -> Categories:
    """`closed` bands hold their upper edge, and the others their lower."""
    if absent := set(map(key, missing)):
        counts = spellings(table, name, MOST_SEARCHED) or {}
        emptied = {text: rows for text, rows in counts.items() if key(text) in absent}
        note_emptied(table, name, emptied)
        table.empty(name, list(emptied))
    column = read_numbers(table, name)
    as_fractions = column.percent and table.reading.percent == "fraction"
    values = column.fractions if as_fractions else column.values
    codes = np.searchsorted(edges, values, "left" if closed else "right").astype(np.int32)
    codes[np.isnan(values)] = NONE
    under, over, past = ("<=", ">", "<") if closed else ("<", ">=", "<=")
    ends = [number(edge) for edge in edges]
    middle = [f"{low} {past} {name} {under} {high}" for low, high in pairwise(ends)]
    names = (f"{name} {under} {ends[0]}", *middle, f"{name} {over} {ends[-1]}")
    sizes = np.bincount(codes + 1, minlength=len(names) + 1)[1:]
    if sizes.any() and not sizes.all():
        unused = quoted_list((names[at] for at in np.flatnonzero(sizes == 0)), last="or")
        table.notes.append(
            f"No row lies in the band {unused}: the values run from "
            f"{number(np.nanmin(values))} to {number(np.nanmax(values))}."
        )
    return Categories(name, names, codes)
