"""Columns of numbers, however they are spelled.

A column of millions has few shapes (`9.999,99 €`). Each shape is judged once here, and DuckDB
converts the cells.
"""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from processing.errors import BadInput
from processing.fairness.tables.cells import FORMULA_ERROR, MISSING, key
from processing.fairness.tables.table import Table
from processing.fairness.wording import quoted

MOST_SHAPES = 2_000
LARGEST = 1e100  # so that sums and squares stay finite
STRAY_SHARE = 0.05  # with no more words than this, a column is numbers with typing errors in it
POINT, COMMA = ".", ","
_WIDE, _NARROW = "０１２３４５６７８９．，−－–\u00a0\u202f\u2009’", "0123456789.,---   '"
_CURRENCY = "[$€£¥₹₩]"
_NUMBER = re.compile(
    rf"\s*(?P<open>\()?(?P<sign>[-+])?\s*(?P<before>{_CURRENCY}|%)?\s*(?P<late_sign>-)?"
    r"(?P<body>(?P<digits>\d(?:[\d.,' ]*\d)?\.?|[.,]\d+)(?:[eE][-+]?\d+)?)"
    rf"(?P<end_sign>-)?\s*(?P<after>[%％]|{_CURRENCY}|[^\W\d]+)?\s*(?(open)\))\s*"
)
_GROUPED = r"(\d*|[1-9]\d{{0,2}}(([{other}' ]\d{{3}})+|(,\d\d)+,\d{{3}}))([{mark}]\d*)?"
_READABLE = {
    POINT: re.compile(_GROUPED.format(mark=POINT, other=COMMA)),
    COMMA: re.compile(r"(\d*|[1-9]\d{0,2}([.' ]\d{3})+)(,\d*)?"),
}


@dataclass(frozen=True)
class Numbers:
    name: str
    values: np.ndarray  # float64; NaN for an empty cell
    percent: bool = False  # the cells had percent signs, and 85% is held as 85

    @property
    def fractions(self) -> np.ndarray:
        return np.round(self.values / 100, 14)  # the very number that 0.57 is, given 57


@dataclass(frozen=True)
class _Spelling:
    span: tuple[int, int]
    negative: bool
    unit: str
    marks: frozenset[str]  # the decimal marks with which it can be read
    marked: bool  # it holds a point or a comma


class NotNumbers(BadInput):
    """The column holds words, and not just a stray few."""


def _parse(text: str) -> _Spelling | None:
    found = _NUMBER.fullmatch(text)
    if not found:
        return None
    digits = found["digits"]
    marks = frozenset(mark for mark, pattern in _READABLE.items() if pattern.fullmatch(digits))
    negative = bool(found["open"]) or "-" in found.group("sign", "late_sign", "end_sign")
    unit = unicodedata.normalize("NFKC", found["before"] or found["after"] or "").casefold()
    marked = POINT in digits or COMMA in digits
    return _Spelling(found.span("body"), negative, unit, marks, marked) if marks else None


def read_numbers(table: Table, name: str) -> Numbers:
    name = table.find(name)
    cell = table.cell(name)
    if table.reading.decimal != "comma":
        plain = f"coalesce(try_cast({cell} AS DOUBLE), if({cell} = '', 'nan', 'inf')::DOUBLE)"
        values = table.array(plain)
        if not (abs(values) > LARGEST).any() and _points_are_decimal(table, cell):
            return Numbers(name, values)
    return _read_by_shape(table, name)


def _points_are_decimal(table: Table, cell: str) -> bool:
    grouped = rf"regexp_full_match({cell}, '\s*[-+]?[1-9]\d{{0,2}}\.\d{{3}}\s*')"
    dotted = f"SELECT 1 FROM data WHERE contains({cell}, '.')"
    return bool(table.query(f"{dotted} AND NOT {grouped} LIMIT 1")) or not table.query(
        f"{dotted} LIMIT 1"
    )


def _read_by_shape(table: Table, name: str) -> Numbers:
    cell = table.cell(name)
    text = f"if(strlen({cell}) = length({cell}), {cell}, translate({cell}, $1, $2))"
    # Every digit becomes 9 but a leading 0, which shows that 0,123 is not in the hundreds.
    shape = f"regexp_replace({text}, '[0-9]', '9', 'g')"
    shape = f"if(regexp_matches({text}, '^\\D*0[.,]'), regexp_replace({shape}, '9', '0'), {shape})"
    common = (_WIDE, _NARROW)
    found = table.query(
        f"SELECT {shape}, count(*) FROM data GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT {MOST_SHAPES}",
        *common,
    )
    counts = {form: rows for form, rows in found if key(form) not in MISSING}
    parsed = {form: spelling for form in counts if (spelling := _parse(form))}

    def example(forms: Iterable[str]) -> str:
        return table.example(name, f"list_contains($3, {shape})", *common, list(forms))

    unit = next(iter(parsed.values())).unit if parsed else ""
    if strays := [form for form in counts if form not in parsed or not _fits(parsed[form], unit)]:
        words = sum(counts[form] for form in strays if not FORMULA_ERROR.fullmatch(key(form)))
        few = words <= max(1, STRAY_SHARE * sum(counts.values()))
        raise (BadInput if few and parsed else NotNumbers)(
            f"The column {quoted(name)} should hold numbers of one kind, but has "
            f"{example(strays)}. Correct the cell or empty it."
        )
    if len(found) == MOST_SHAPES:
        raise NotNumbers(f"The column {quoted(name)} does not hold numbers.")
    if not parsed:
        return Numbers(name, np.full(table.rows, np.nan))

    marks = _possible_marks(table, name, parsed)
    if not marks:
        wrong = COMMA if table.reading.decimal == "point" else POINT
        odd = example(form for form, spelling in parsed.items() if spelling.marks == {wrong})
        raise BadInput(
            f"The column {quoted(name)} has {odd}, whose decimal mark is not that of the other "
            "cells or the one given (--decimal). Write every number one way."
        )
    if len(marks) > 1:
        raise BadInput(
            f"The column {quoted(name)} has {example(f for f, s in parsed.items() if s.marked)}, "
            "where the mark could set off decimals or thousands. Say whether the decimal mark is "
            "a point or a comma (--decimal)."
        )
    (mark,) = marks
    body = "substr(txt, $4[place] + 1, $5[place] - $4[place])"
    digits = f"replace(regexp_replace({body}, $7, '', 'g'), ',', '.')"
    values = table.db.execute(
        f"SELECT coalesce($6[place] * try_cast({digits} AS DOUBLE), 'nan') v "
        f"FROM (SELECT {text} txt, list_position($3, {shape}) place FROM data)",
        [
            *common,
            list(parsed),
            *([spelling.span[end] for spelling in parsed.values()] for end in (0, 1)),
            [-1 if spelling.negative else 1 for spelling in parsed.values()],
            f"[{COMMA if mark == POINT else POINT}' ]",
        ],
    ).fetchnumpy()["v"]
    if (abs(values) > LARGEST).any():
        raise BadInput(f"The column {quoted(name)} has a number too large to hold.")
    return Numbers(name, np.asarray(values), unit == "%")


def _fits(spelling: _Spelling, unit: str) -> bool:
    """Whether a cell is in the column's unit. 5k among 300s is not, nor 0.5 among 50%s."""
    return spelling.unit == unit or bool(re.fullmatch(_CURRENCY, spelling.unit + unit))


def _possible_marks(table: Table, name: str, parsed: dict[str, _Spelling]) -> frozenset[str]:
    """The decimal marks that fit: by the column, then the rest of the file, then its kind."""
    marks = frozenset.intersection(*(spelling.marks for spelling in parsed.values()))
    if table.reading.decimal:
        return marks & {POINT if table.reading.decimal == "point" else COMMA}
    if len(marks) < 2:
        return marks
    if not any(spelling.marked for spelling in parsed.values()):
        return frozenset(POINT)
    only_points = not any(COMMA in form for form in parsed)
    if table.scan.typed is not None:
        stored_as_numbers = only_points and table.names.index(name) in table.scan.typed
        return frozenset(POINT) if stored_as_numbers else marks
    others = (_parse(cell) for row in table.scan.head for cell in row)
    shown = {other.marks for other in others if other and len(other.marks) == 1}
    if len(shown) == 1:
        return shown.pop()
    if only_points and table.scan.separator == COMMA and all(s.marked for s in parsed.values()):
        return frozenset(POINT)
    return marks
