"""The numbers that a model makes of each column."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from processing.fairness.tables.categories import NONE, Categories
from processing.fairness.tables.cells import key
from processing.fairness.tables.numbers import Numbers

Column = Numbers | Categories
Entry = tuple[np.ndarray, np.ndarray]  # for each row, which of a feature's weights, and times what
KNEE = 4  # tails are drawn in from a quarter of a standard deviation
MOST_VALUES = 100  # the commonest values of a column get a weight each
FEWEST_ROWS = 5  # a rarer value would be learnt by heart, and would name a person in the model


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
