"""The columns that a model learns from, and the numbers that it makes of them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from processing import limits
from processing.errors import BadInput
from processing.fairness.names import sounds_like
from processing.fairness.tables.categories import (
    NONE,
    SPELLINGS_PER_VALUE,
    Categories,
    encode,
    read_categories,
    spellings,
)
from processing.fairness.tables.cells import key
from processing.fairness.tables.numbers import NotNumbers, Numbers, read_numbers
from processing.fairness.tables.table import Table
from processing.fairness.wording import counted, percent, quoted

Column = Numbers | Categories
Entry = tuple[np.ndarray, np.ndarray]  # for each row, which of a feature's weights, and times what
KNEE = 4  # tails are drawn in from a quarter of a standard deviation
MOST_VALUES = 100  # the commonest values of a column get a weight each
FEWEST_ROWS = 5  # a rarer value would be learnt by heart, and would name a person in the model
GIVEAWAY = 0.95  # no honest predictor of a person's outcome is this accurate alone
_DATE = re.compile(r"\s*(\d{4}[-/]\d\d?[-/]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4})\b")


@dataclass(frozen=True)
class NumberFeature:
    """Gives the standardised value, the same with its tails drawn in, and 1 for an empty cell.

    The second lets the first few of a count matter more than the hundredth.
    """

    name: str
    centre: float
    scale: float
    percent: bool

    @property
    def width(self) -> int:
        return 3

    def entries(self, column: Column, rows: np.ndarray) -> list[Entry]:
        assert isinstance(column, Numbers)
        values = (column.values[rows] - self.centre) / self.scale
        empty = np.isnan(values)
        values[empty] = 0
        drawn_in = np.arcsinh(KNEE * values)
        return [
            (2 * empty.astype(np.int32), values + empty),
            (np.ones(len(rows), np.int32), drawn_in),
        ]


@dataclass(frozen=True)
class CategoryFeature:
    """Gives 1 for the row's value, and nothing for an empty, rare or unseen one."""

    name: str
    values: tuple[str, ...]

    @property
    def width(self) -> int:
        return len(self.values)

    def entries(self, column: Column, rows: np.ndarray) -> list[Entry]:
        assert isinstance(column, Categories)
        own = {key(value): at for at, value in enumerate(self.values)}
        places = np.array([*(own.get(key(value), NONE) for value in column.values), NONE])
        found = places[column.codes[rows]]
        return [(found.clip(0), (found != NONE).astype(np.float64))]


Feature = NumberFeature | CategoryFeature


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
    own = {key(value): at for at, value in enumerate(feature.values)}
    texts = spellings(table, feature.name, 100 * limits.TABLE_GROUPS)
    codes = {text: own[key(text)] for text in texts or () if key(text) in own}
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


def describe(column: Column, rows: np.ndarray) -> Feature | None:
    """What to make of a column, judged on the training rows. None if it never varies."""
    if isinstance(column, Numbers):
        values = column.values[rows]
        values = values[~np.isnan(values)]
        if not len(values) or (values.min() == values.max() and len(values) == len(rows)):
            return None
        scale = float(values.std() if values.min() < values.max() else 0) or 1.0
        return NumberFeature(column.name, float(np.median(values)), scale, column.percent)
    counts = np.bincount(column.codes[rows] + 1, minlength=len(column.values) + 1)[1:]
    commonest = sorted(np.argsort(-counts, kind="stable")[:MOST_VALUES])
    kept = tuple(column.values[at] for at in commonest if FEWEST_ROWS <= counts[at] < len(rows))
    return CategoryFeature(column.name, kept) if kept else None


def design(
    features: Sequence[Feature], columns: Sequence[Column], rows: np.ndarray
) -> sparse.csr_array:
    """The rows as a matrix, with a column for each weight."""
    starts = np.cumsum([0, *(feature.width for feature in features)])
    found = [
        (start + at, values)
        for feature, column, start in zip(features, columns, starts, strict=False)
        for at, values in feature.entries(column, rows)
    ]
    places = np.stack([at for at, _ in found], axis=1)
    values = np.stack([value for _, value in found], axis=1)
    ends = np.arange(len(rows) + 1) * len(found)
    return sparse.csr_array((values.ravel(), places.ravel(), ends), (len(rows), starts[-1]))


def accuracy_alone(
    column: Column, target: np.ndarray, train: np.ndarray, test: np.ndarray
) -> float:
    """How well one column tells a target's classes apart: their mean recall on held-out rows."""
    if isinstance(column, Numbers):
        shares = np.linspace(0, 1, min(MOST_VALUES, len(train) // 10 + 2))
        edges = np.unique(np.quantile(np.nan_to_num(column.values[train]), shares, method="lower"))

        def bins(rows: np.ndarray) -> np.ndarray:
            values = column.values[rows]
            return np.where(np.isnan(values), 0, np.searchsorted(edges, values) + 1)

        size = len(edges) + 2
    else:

        def bins(rows: np.ndarray) -> np.ndarray:
            return column.codes[rows] + 1

        size = len(column.values) + 1
    counts = np.zeros((size, int(target.max()) + 1))
    np.add.at(counts, (bins(train), target[train]), 1)
    right = (counts / counts.sum(axis=0).clip(1)).argmax(axis=1)[bins(test)] == target[test]
    totals = np.bincount(target[test])
    return float(np.mean(np.bincount(target[test], right)[totals > 0] / totals[totals > 0]))


def giveaways(
    columns: Sequence[Column], target: np.ndarray, train: np.ndarray, test: np.ndarray
) -> dict[str, str]:
    """The columns that give a target away, each with its accuracy in words."""
    train, test = train[target[train] != NONE], test[target[test] != NONE]
    if len(np.unique(target[test])) < 2:
        return {}
    found = {column.name: accuracy_alone(column, target, train, test) for column in columns}
    return {name: percent(accuracy) for name, accuracy in found.items() if accuracy >= GIVEAWAY}
