"""Columns that say yes or no: decisions and true outcomes."""

from dataclasses import dataclass

import numpy as np

from processing.errors import BadInput
from processing.fairness.tables.categories import NONE, match_values, read_categories
from processing.fairness.tables.cells import NO, YES, key, split_values
from processing.fairness.tables.table import Table
from processing.fairness.wording import quoted, quoted_list


@dataclass(frozen=True)
class Binary:
    name: str
    codes: np.ndarray  # for each row 1, 0 or NONE
    yes: tuple[str, ...]
    no: tuple[str, ...]

    @property
    def in_words(self) -> str:
        others = f" (not {quoted_list(self.no, last='or')})" if self.no else ""
        return f"{self.name} is {quoted_list(self.yes, last='or')}{others}"


def read_binary(table: Table, name: str, positive: str | None, flag: str) -> Binary:
    """Read a column as yes or no. Only a plain one may do without a `positive` value."""
    column = read_categories(table, name, remedy="It should hold a yes or a no for each row.")
    keys = [key(value) for value in column.values]
    if not keys:
        raise BadInput(f"The column {quoted(column.name)} is empty.")
    plain = set(keys) <= YES | NO
    if positive is None and not plain:
        raise BadInput(
            f"The column {quoted(column.name)} holds {quoted_list(column.values)}. "
            f"Say which value means yes ({flag})."
        )
    asked = {"yes"} if positive is None else set(map(key, split_values(positive)))
    if plain and (asked <= YES or asked <= NO):
        wanted = set(YES if asked <= YES else NO)
    else:
        named = match_values(column.name, column.values, positive or "", flag)
        wanted = _with_synonyms(named, keys)
    is_yes = [k in wanted for k in keys]
    yes = tuple(value for value, chosen in zip(column.values, is_yes, strict=True) if chosen)
    no = tuple(value for value in column.values if value not in yes)
    codes = np.array([*is_yes, NONE], np.int8)[column.codes]
    return Binary(column.name, codes, yes or (positive or "yes",), no)


def _with_synonyms(wanted: set[str], keys: list[str]) -> set[str]:
    """Among other values, such as Withdrawn, TRUE is still Yes. So is 1, unless there is a 2."""
    coded = any(k.isdigit() and k not in YES | NO for k in keys)
    for words, digit in (({"true", "yes", "y"}, "1"), ({"false", "no"}, "0")):
        same = words if coded else words | {digit}
        wanted = wanted | same if wanted & same else wanted
    return wanted
