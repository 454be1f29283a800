"""Keeping only some rows, by filters of the form COL=A,B."""

from collections import defaultdict
from collections.abc import Sequence

from processing.errors import BadInput
from processing.fairness.tables.categories import MOST_SEARCHED, match_values, spellings
from processing.fairness.tables.cells import key, split_values, value_keys
from processing.fairness.tables.table import Table
from processing.fairness.wording import quoted, quoted_list


def filter_columns(filters: Sequence[str]) -> list[str]:
    for text in filters:
        if "=" not in text:
            raise BadInput(f"--only takes COL=A,B, not {quoted(text)}.")
    return [text.partition("=")[0] for text in filters]


def keep_only(table: Table, filters: Sequence[str]) -> None:
    """Narrow a table to the rows that pass every filter of the form COL=A,B."""
    before = table.rows
    kept: dict[str, set[str]] = defaultdict(set)
    words: dict[str, list[str]] = defaultdict(list)
    for text in filters:
        name, _, asked = text.partition("=")
        name = table.find(name)
        counts = spellings(table, name, MOST_SEARCHED)
        if counts is None:
            raise BadInput(f"The column {quoted(name)} has too many values to filter by (--only).")
        keys = match_values(name, list(counts), asked, "--only")
        values = value_keys(counts)
        chosen = {value for spelling, value in values.items() if key(spelling) in keys}
        kept[name] |= {spelling for spelling, value in values.items() if value in chosen}
        words[name] += [asked] if keys == {key(asked)} else split_values(asked)
    for name, texts in kept.items():
        table.keep(name, list(texts))
    if not table.rows:
        raise BadInput("No row passes all the filters (--only).")
    if filters:
        where = [f"{name} is {quoted_list(texts, last='or')}" for name, texts in words.items()]
        table.notes.append(
            f"Only rows where {' and '.join(where)} were kept: {table.rows:,} of {before:,}."
        )
