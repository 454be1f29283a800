"""A look at a table before any choice is made: its first rows, and what each column may be."""

from collections import Counter
from typing import Any

import numpy as np

from processing.errors import BadInput
from processing.fairness.names import sounds_like
from processing.fairness.options import Reading
from processing.fairness.tables.categories import by_value, missing_keys, spellings
from processing.fairness.tables.cells import NO, YES, key, tidy
from processing.fairness.tables.numbers import NotNumbers, read_numbers
from processing.fairness.tables.table import Table, open_table
from processing.tools import Report, Source

MOST_CHARS = 2**23  # someone is waiting, so a large file is judged by its start
ROLES = ("group", "decision", "score", "label", "identifier")
FIRST_ROWS, MOST_VALUES, LONGEST_CELL = 6, 60, 80
MOST_PROFILED = 200  # columns; the others are offered by name alone


def preview(source: Source, reading: Reading) -> Report:
    with open_table(source, reading, (), None, every_column=True, most_chars=MOST_CHARS) as table:
        first = table.query(f"SELECT * EXCLUDE (record, kind, kept) FROM data LIMIT {FIRST_ROWS}")
        columns = [_profile(table, name) for name in table.names[:MOST_PROFILED]]
        columns += [{"name": name, "values": None} for name in table.names[MOST_PROFILED:]]
    return {
        "rows": table.rows,
        "whole": table.scan.whole,
        "header_row": table.scan.header_row,
        "sheets": list(table.scan.sheets),
        "notes": table.notes,
        "first_rows": [[tidy(cell or "")[:LONGEST_CELL] for cell in row] for row in first],
        "columns": columns,
        "suggested": {role: [c["name"] for c in columns if _suits(c, role)] for role in ROLES},
    }


def _profile(table: Table, name: str) -> dict[str, Any]:
    column: dict[str, Any] = {"name": name, "values": None, "numeric": False}
    if (texts := spellings(table, name, MOST_VALUES)) is not None:
        values = by_value(texts, missing_keys(texts)).values()
        counts = Counter({tidy(own[0]): sum(texts[text] for text in own) for own in values})
        column["values"] = [{"value": value, "count": n} for value, n in counts.most_common()]
        column["plain"] = bool(counts) and set(map(key, counts)) <= YES | NO
    try:
        numbers = read_numbers(table, name)
    except NotNumbers:
        return column
    except BadInput as error:
        return column | {"numeric": True, "problem": str(error)}
    if not np.isnan(numbers.values).all():
        low, high = float(np.nanmin(numbers.values)), float(np.nanmax(numbers.values))
        column |= {"numeric": True, "low": low, "high": high, "percent": numbers.percent}
    return column


def _suits(column: dict[str, Any], role: str) -> bool:
    """By its name and its values. What a value means is never guessed."""
    if not sounds_like(column["name"], role):
        return False
    count = len(column["values"]) if column["values"] is not None else MOST_VALUES + 1
    if role == "identifier":
        return True
    if role == "score":
        return bool(column.get("numeric")) and count > 2
    return 2 <= count <= 12 if role == "group" else 1 <= count <= 4
