"""Where the table lies in a file's first rows: its separator and its header."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice

from processing import limits
from processing.errors import BadInput
from processing.fairness.options import SEPARATORS
from processing.fairness.tables.cells import name_key, tidy

HEAD_ROWS = 250  # titles and export details end well before this
Rows = list[list[str]]


def split_head(lines: Sequence[str], separator: str) -> Rows:
    return list(islice(csv.reader(lines, delimiter=separator, skipinitialspace=True), HEAD_ROWS))


def find_separator(lines: Sequence[str]) -> str:
    """The separator that gives most rows one width. Decimal commas lose by the header."""

    def evenness(separator: str) -> tuple[int, int]:
        try:
            widths = Counter(len(row) for row in split_head(lines, separator) if len(row) > 1)
        except csv.Error:
            return 0, 0
        return max(((rows, width) for width, rows in widths.items()), default=(0, 0))

    return max(SEPARATORS.values(), key=evenness)


def named_in(row: Sequence[str], wanted: Sequence[str]) -> int:
    return len({name_key(name) for name in wanted} & {name_key(cell) for cell in row})


def find_header(rows: Rows, wanted: Sequence[str], given: int | None) -> int:
    """The index of the row that names the columns: by the names asked for, else by its looks."""
    if given:
        if given > len(rows) or not any(map(str.strip, rows[given - 1])):
            raise BadInput(f"Row {given} is empty, so it cannot be the header (--header-row).")
        return given - 1
    likely = _first_full_row(rows)
    if named_in(rows[likely], wanted) == len(set(map(name_key, wanted))):
        return likely
    return max([likely, *range(len(rows))], key=lambda at: named_in(rows[at], wanted))


def _first_full_row(rows: Rows) -> int:
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    wide = [(count, len(row)) for count, row in zip(filled, rows, strict=True) if count > 1]
    usual = Counter(wide).most_common(1)
    if not usual:
        return next((at for at, count in enumerate(filled) if count), 0)
    # One name may be missing, as over the row numbers that pandas and R write.
    (((fill, width), _),) = usual
    first = next(
        at
        for at, row in enumerate(rows)
        if filled[at] >= max(2, fill) or (filled[at] == fill - 1 > 1 and len(row) >= width)
    )
    below = first + 1
    if below < len(rows) and filled[below] > filled[first] and _all_names(rows, below):
        return below
    return first


def _all_names(rows: Rows, at: int) -> bool:
    """Whether a row holds only words that its columns never repeat."""
    later = {pair for row in rows[at + 1 :] for pair in enumerate(row)}
    cells = [pair for pair in enumerate(rows[at]) if pair[1].strip()]
    return all(any(map(str.isalpha, pair[1])) and pair not in later for pair in cells)


def holds_units(row: Sequence[str]) -> bool:
    """Whether a row has only the likes of `(years)`, `[kg]`, `%` and `-`."""
    cells = [cell.strip() for cell in row if cell.strip()]
    return bool(cells) and all(re.fullmatch(r"[-–%$€£]|[(\[]\D*[)\]]", cell) for cell in cells)


def column_names(header: Sequence[str]) -> tuple[str, ...]:
    """A distinct name for each column: a repeated `group` gives `group (1)` and `group (2)`."""
    if len(header) > limits.TABLE_COLUMNS:
        raise BadInput(
            f"The table has {len(header):,} columns, and the limit is {limits.TABLE_COLUMNS:,} "
            "(AISAFE_MAX_TABLE_COLUMNS)."
        )
    plain = [tidy(cell) or f"column {at}" for at, cell in enumerate(header, 1)]
    counts, seen = Counter(plain), Counter[str]()
    names = []
    for name in plain:
        numbered = name
        while counts[name] > 1 and numbered in counts:
            seen[name] += 1
            numbered = f"{name} ({seen[name]})"
        names.append(numbered)
    return tuple(names)
