"""Columns of named values, each of which may be spelled in several ways."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from processing import limits
from processing.errors import BadInput
from processing.fairness.tables.cells import (
    FORMULA_ERROR,
    MISSING,
    NO,
    YES,
    key,
    split_values,
    tidy,
    value_keys,
)
from processing.fairness.tables.table import Table
from processing.fairness.wording import listed, quoted, quoted_list
from processing.wording import counted

NONE = -1  # the code of a row with no value
SPELLINGS_PER_VALUE = 5  # how many more spellings than values a column may have
FEW_SPELLINGS = 12  # up to here, comparing with each is quicker than hashing
MANY_ROWS = 2_000_000  # past this, estimate the number of values before collecting them
MOST_SEARCHED = 200_000  # spellings among which a value that the user names is looked for


@dataclass(frozen=True)
class Categories:
    name: str
    values: tuple[str, ...]
    codes: np.ndarray  # for each row, an index into `values`, or NONE

    def take(self, rows: np.ndarray) -> "Categories":
        return Categories(self.name, self.values, self.codes[rows])


def spellings(table: Table, name: str, most: int) -> dict[str, int] | None:
    """Each distinct text of a column with its count, commonest first; None if over `most`."""
    cell = table.cell(name)
    if table.rows > MANY_ROWS:
        ((about,),) = table.query(f"SELECT approx_count_distinct({cell}) FROM data")
        if about > 2 * most:
            return None
    order = "ORDER BY 2 DESC, min(record)"
    found = table.query(f"SELECT {cell}, count(*) FROM data GROUP BY 1 {order} LIMIT ?", most + 1)
    return dict(found) if len(found) <= most else None


def encode(table: Table, name: str, codes: dict[str, int]) -> np.ndarray:
    """The code of each row's text, or NONE where `codes` has none."""
    if 0 < len(codes) <= FEW_SPELLINGS:
        cases = " ".join(f"WHEN ? THEN {code}" for code in codes.values())
        return table.array(f"CASE {table.cell(name)} {cases} ELSE {NONE} END", *codes)
    table.query("DROP TYPE IF EXISTS spelling")
    table.query("CREATE OR REPLACE TABLE known AS SELECT unnest(?::VARCHAR[]) AS v", [*codes, ""])
    table.query("CREATE TYPE spelling AS ENUM (SELECT DISTINCT v FROM known)")
    ((order,),) = table.query("SELECT enum_range(NULL::spelling)")
    lookup = np.array([*(codes.get(text, NONE) for text in order), NONE], np.int32)
    place = f"coalesce(enum_code(try_cast({table.cell(name)} AS spelling))::INTEGER, -1)"
    return lookup[table.array(place)]


def by_value(texts: Collection[str], absent: Collection[str]) -> dict[str, list[str]]:
    """Each value's spellings in the order given, by its key, without the `absent` keys."""
    found = defaultdict(list)
    for text, own in value_keys(text for text in texts if key(text) not in absent).items():
        found[own].append(text)
    return found


def read_categories(
    table: Table, name: str, missing: Collection[str] = (), remedy: str = ""
) -> Categories:
    """Read a column, joining the spellings of each value under the commonest one.

    `missing` replaces the usual words for no value, such as n/a.
    """
    name = table.find(name)
    counts = spellings(table, name, SPELLINGS_PER_VALUE * limits.TABLE_GROUPS)
    absent = {"", *map(key, missing)} if missing else missing_keys(counts or ())
    values = by_value(counts or (), absent)
    if counts is None or len(values) > limits.TABLE_GROUPS:
        raise BadInput(
            f"The column {quoted(name)} has more than {limits.TABLE_GROUPS:,} different values "
            f"(AISAFE_MAX_TABLE_GROUPS). {remedy or 'Choose another column.'}"
        )
    if broken := [texts[0] for own, texts in values.items() if FORMULA_ERROR.fullmatch(own)]:
        place = table.example(name, f"{table.cell(name)} = ?", broken[0])
        raise BadInput(
            f"The column {quoted(name)} has a formula's error, {place}. "
            "Correct the cell or empty it."
        )
    note_emptied(table, name, {text: n for text, n in counts.items() if key(text) in absent})
    keys = sorted(values, key=_natural_order)
    shown = [list(dict.fromkeys(map(tidy, values[k]))) for k in keys]
    if joined := [quoted_list(texts, 4, "=") for texts in shown if len(texts) > 1]:
        table.notes.append(f"In {quoted(name)}, spellings were joined: {listed(joined, 4)}.")
    codes = {text: code for code, k in enumerate(keys) for text in values[k]}
    return Categories(name, tuple(texts[0] for texts in shown), encode(table, name, codes))


def note_emptied(table: Table, name: str, counts: dict[str, int]) -> None:
    if words := [text for text in counts if key(text)]:
        rows = counted(sum(counts[text] for text in words), "row")
        table.notes.append(
            f"In {quoted(name)}, {quoted_list(words, last='or')} counts as empty ({rows})."
        )


def missing_keys(texts: Collection[str]) -> frozenset[str]:
    """Among codes such as AA and EU, NA is a code too: Native American, or North America."""
    others = [tidy(text) for text in texts if key(text) not in MISSING]
    codes = all(re.fullmatch("[A-Z]{1,5}", text) and key(text) not in YES | NO for text in others)
    return MISSING - {"na"} if codes and any(len(text) == 2 for text in others) else MISSING


def _natural_order(text: str) -> list[tuple[int, str]]:
    parts = re.findall(r"([0-9]{1,18})|([^0-9]+)", text)
    return [(int(digits), "") if digits else (10**18, word) for digits, word in parts]


def match_values(name: str, values: Sequence[str], asked: str, flag: str) -> set[str]:
    """The keys of the values in `asked`, which is one value or a list with commas."""
    known = set(map(key, values))
    if key(asked) in known:
        return {key(asked)}
    parts = split_values(asked)
    for part in parts:
        if key(part) not in known:
            raise BadInput(
                f"The column {quoted(name)} never holds {quoted(part)} ({flag}). "
                f"It holds {quoted_list(values)}."
            )
    return set(map(key, parts))
