"""Writes tables that a spreadsheet opens without running any of their text as a formula."""

import csv
import io
import re
from collections.abc import Mapping, Sequence

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_SIGNED_NUMBER = re.compile(r"\s*[-+][\d.,]*([eE][-+]?\d+)?%?\s*")


def inert(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) and not _SIGNED_NUMBER.fullmatch(text) else text


def as_csv(rows: Sequence[Mapping[str, object]]) -> str:
    """The first row's keys are the header. A file name that is not UTF-8 gets question marks."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(rows[0])
    for row in rows:
        writer.writerow(inert(cell) if isinstance(cell, str) else cell for cell in row.values())
    return text.getvalue().encode(errors="replace").decode()
