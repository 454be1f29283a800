"""Reading the columns that a model learns from, and later those that it is applied to."""

import re

import numpy as np

from processing import limits
from processing.errors import BadInput
from processing.fairness.fix.features import Column, Feature, NumberFeature
from processing.fairness.names import sounds_like
from processing.fairness.tables.categories import (
    NONE,
    SPELLINGS_PER_VALUE,
    Categories,
    encode,
    read_categories,
    spellings,
)
from processing.fairness.tables.cells import key, value_keys
from processing.fairness.tables.numbers import NotNumbers, Numbers, read_numbers
from processing.fairness.tables.table import Table
from processing.fairness.wording import quoted
from processing.wording import counted

_DATE = re.compile(r"\s*(\d{4}[-/]\d\d?[-/]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4})\b")


def read_column(table: Table, name: str) -> Column:
    try:
        return read_numbers(table, name)
    except NotNumbers:
        return read_categories(table, name, remedy="It cannot be a feature.")
    except BadInput as error:
        raise BadInput(f"{error} Or leave the column out (--ignore).") from error


def read_unless_identifier(table: Table, name: str) -> Column | None:
    """None for names, serial numbers, dates and free text, which teach nothing about new rows."""
    ((first,),) = table.query(f"SELECT max({table.cell(name)}) FROM (FROM data LIMIT 100)")
    if sounds_like(name, "date") or _DATE.match(first or ""):
        return None
    try:
        numbers = read_numbers(table, name)
    except NotNumbers:
        most = min(limits.TABLE_GROUPS, max(20, table.rows // 2))
        texts = spellings(table, name, SPELLINGS_PER_VALUE * most)
        return read_categories(table, name) if texts and len(set(map(key, texts))) <= most else None
    except BadInput as error:
        if sounds_like(name, "identifier"):
            return None
        raise BadInput(f"{error} Or leave the column out (--ignore).") from error
    named = sounds_like(name, "identifier")
    return None if named and len(np.unique(numbers.values)) > 0.9 * table.rows else numbers


def read_for(table: Table, feature: Feature) -> Column:
    """Read a new table's column as the fitted model read its own."""
    if isinstance(feature, NumberFeature):
        numbers = read_like(table, feature.name, feature.percent)
        if empty := int(np.isnan(numbers.values).sum()):
            table.notes.append(
                f"{quoted(feature.name)} is empty in {counted(empty, 'row')}, scored without it."
            )
        return numbers
    texts = spellings(table, feature.name, 100 * limits.TABLE_GROUPS) or {}
    keys = value_keys([*feature.values, *texts])
    own = {keys[value]: at for at, value in enumerate(feature.values)}
    codes = {text: own[keys[text]] for text in texts if keys[text] in own}
    if not codes:
        raise BadInput(
            f"The column {quoted(feature.name)} has none of the values that the model knows, "
            f"such as {quoted(feature.values[0])}."
        )
    column = Categories(feature.name, feature.values, encode(table, feature.name, codes))
    if unseen := int((column.codes == NONE).sum()):
        table.notes.append(
            f"In {quoted(feature.name)}, a value that is empty, rare or new to the model adds "
            f"nothing to the score ({counted(unseen, 'row')})."
        )
    return column


def read_like(table: Table, name: str, had_percent: bool) -> Numbers:
    """Read numbers on the scale that a model was fitted on, with percent signs or without."""
    column = read_numbers(table, name)
    if np.isnan(column.values).all():
        raise BadInput(f"The column {quoted(column.name)} is empty.")
    if column.percent == had_percent:
        return column
    if not table.reading.percent:
        now, then = ("has", "had none") if column.percent else ("has no", "had them")
        raise BadInput(
            f"The column {quoted(column.name)} {now} percent signs, and {then} when the model was "
            "fitted. Say whether 85% stands for 0.85 (--percent fraction) or 85 (--percent points)."
        )
    if table.reading.percent == "points":
        return column
    return Numbers(column.name, column.fractions if column.percent else column.values * 100)
