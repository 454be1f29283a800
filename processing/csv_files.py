"""Writes tables that a spreadsheet opens without running any of their text as a formula."""

import csv
import io
from collections.abc import Mapping, Sequence

_FORMULA_STARTS = tuple("=+-@\t\r")


def as_csv(rows: Sequence[Mapping[str, object]]) -> str:
    """The first row's keys are the header. A file name that is not UTF-8 gets question marks."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(rows[0])
    writer.writerows(map(_inert, row.values()) for row in rows)
    return text.getvalue().encode(errors="replace").decode()


def _inert(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell
