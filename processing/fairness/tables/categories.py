"""Columns of named values: groups, decisions and outcomes."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from processing import limits
from processing.errors import BadInput
from processing.fairness.tables.cells import MISSING, key, split_values, tidy
from processing.fairness.tables.table import Table
from processing.fairness.wording import counted, listed, quoted, quoted_list

NONE = -1  # the code of a row with no value
YES = frozenset({"1", "true", "yes", "y", "t"})
NO = frozenset({"0", "false", "no", "n", "f"})
SPELLINGS_PER_VALUE = 5  # how many more spellings than values a column may have
FEW_SPELLINGS = 12  # up to here, comparing with each is quicker than hashing
MANY_ROWS = 2_000_000  # past this, estimate the number of values before collecting them
MOST_FILTER_VALUES = 200_000


@dataclass(frozen=True)
class Categories:
    name: str
    values: tuple[str, ...]
    codes: np.ndarray  # for each row, an index into `values`, or NONE

    def take(self, rows: np.ndarray) -> "Categories":
        return Categories(self.name, self.values, self.codes[rows])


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


def read_categories(
    table: Table, name: str, missing: Collection[str] = (), remedy: str = ""
) -> Categories:
    """Read a column, joining the spellings of each value under the commonest one."""
    name = table.find(name)
    counts = spellings(table, name, SPELLINGS_PER_VALUE * limits.TABLE_GROUPS)
    by_key = defaultdict(list)
    for text in counts or ():
        by_key[key(text)].append(text)
    if counts is None or len(by_key) > limits.TABLE_GROUPS + 1:
        raise BadInput(
            f"The column {quoted(name)} has more than {limits.TABLE_GROUPS:,} different values "
            f"(AISAFE_MAX_TABLE_GROUPS). {remedy or 'Choose another column.'}"
        )
    absent = {"", *map(key, missing)} if missing else missing_keys(counts)
    if words := [text for k in sorted(absent - {""}) for text in by_key.get(k, ())]:
        rows = counted(sum(counts[text] for text in words), "row")
        table.notes.append(f"In {quoted(name)}, {quoted_list(words)} counts as empty ({rows}).")
    if by_key.keys() - absent <= (YES | NO) - {"t", "f"}:  # F and N could be two sexes
        for synonyms in (YES, NO):
            same = [k for k in by_key if k in synonyms]
            for other in same[1:]:
                by_key[same[0]] += by_key.pop(other)
    keys = sorted(by_key.keys() - absent, key=_natural_order)
    shown = [list(dict.fromkeys(map(tidy, by_key[k]))) for k in keys]
    if joined := [quoted_list(texts, 4, "=") for texts in shown if len(texts) > 1]:
        table.notes.append(f"In {quoted(name)}, spellings were joined: {listed(joined, 4)}.")
    codes = {text: code for code, k in enumerate(keys) for text in by_key[k]}
    return Categories(name, tuple(texts[0] for texts in shown), encode(table, name, codes))


def missing_keys(texts: Collection[str]) -> frozenset[str]:
    """Among codes such as AA and EU, NA is a code too: Native American, or North America."""
    others = [tidy(text) for text in texts if key(text) not in MISSING]
    codes = all(re.fullmatch("[A-Z]{1,5}", text) and key(text) not in YES | NO for text in others)
    return MISSING - {"na"} if codes and any(len(text) == 2 for text in others) else MISSING


def _natural_order(text: str) -> list[tuple[int, str]]:
    parts = re.findall(r"([0-9]{1,18})|([^0-9]+)", text)
    return [(int(digits), "") if digits else (10**18, word) for digits, word in parts]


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
        wanted = _match(column.name, column.values, positive or "", flag)
        for words in ({"true", "yes", "y"}, {"false", "no"}):  # among others, such as Withdrawn
            wanted |= words if wanted & words else set()
    is_yes = [k in wanted for k in keys]
    yes = tuple(value for value, chosen in zip(column.values, is_yes, strict=True) if chosen)
    no = tuple(value for value in column.values if value not in yes)
    codes = np.array([*is_yes, NONE], np.int8)[column.codes]
    return Binary(column.name, codes, yes or (positive or "yes",), no)


def _match(name: str, values: Sequence[str], asked: str, flag: str) -> set[str]:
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
        counts = spellings(table, name, MOST_FILTER_VALUES)
        if counts is None:
            raise BadInput(f"The column {quoted(name)} has too many values to filter by (--only).")
        keys = _match(name, list(counts), asked, "--only")
        kept[name] |= {spelling for spelling in counts if key(spelling) in keys}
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


def joined_counts(counts: dict[str, int]) -> Counter[str]:
    """Counts by value, each under its commonest spelling, with the empty ones left out."""
    shown: dict[str, str] = {}
    joined, absent = Counter[str](), missing_keys(counts)
    for text, count in counts.items():
        if key(text) not in absent:
            joined[shown.setdefault(key(text), tidy(text))] += count
    return joined
