"""Which columns tell the outcome, or the group, all by themselves."""

from collections.abc import Sequence

import numpy as np

from processing.fairness.fix.features import MOST_VALUES, Column
from processing.fairness.tables.categories import NONE
from processing.fairness.tables.numbers import Numbers
from processing.fairness.wording import percent

GIVEAWAY = 0.95  # no honest predictor of a person's outcome is this accurate alone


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
