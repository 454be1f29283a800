"""Maps, one for each group, after which the groups' scores have one distribution.

Neither kind needs the true outcome of the row that it is applied to.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.optimize import isotonic_regression, linprog

from processing.errors import BadInput
from processing.fairness import thresholds
from processing.fairness.measures import Group

QUANTILES = 500
BANDS = 40  # more would follow the noise in each group's error rates


@dataclass(frozen=True)
class QuantileMap:
    """For demographic parity: a row keeps its rank in its group, and gets that rank's score."""

    source: np.ndarray
    target: np.ndarray

    def __call__(self, scores: np.ndarray, chance: np.ndarray) -> np.ndarray:
        """`chance`, uniform from 0 to 1, spreads equal scores over the ranks that they share."""
        ranks = np.arange(len(self.source))
        first, past = (np.searchsorted(self.source, scores, side) for side in ("left", "right"))
        tied = first - 0.5 + chance * (past - first)
        rank = np.where(past > first, tied, np.interp(scores, self.source, ranks))
        return np.interp(rank, ranks, self.target)


@dataclass(frozen=True)
class LotteryMap:
    """For equalised odds: a row's band of scores gives the chances of each new score."""

    starts: np.ndarray  # each band's lowest score
    target: np.ndarray  # the new scores
    chances: np.ndarray  # by band and new score

    def __call__(self, scores: np.ndarray, chance: np.ndarray) -> np.ndarray:
        bands = np.searchsorted(self.starts[1:], scores, "right")
        # Stacking band k's cumulative chances on k makes one search serve every band.
        stacked = np.cumsum(self.chances.ravel())
        picks = np.searchsorted(stacked, bands + chance.clip(1e-9, 1 - 1e-9))
        return self.target[picks % len(self.target)]


Map = QuantileMap | LotteryMap


def _quantiles(scores: np.ndarray) -> np.ndarray:
    return scores[((np.arange(QUANTILES) + 0.5) / QUANTILES * len(scores)).astype(int)]


def mixture(groups: Sequence[Group], maps: Sequence[Map]) -> Map:
    """The map for a row of no matched group, which treats it as one of everyone."""
    first, everyone = maps[0], np.sort(np.concatenate([group.scores for group in groups]))
    if isinstance(first, QuantileMap):
        return QuantileMap(_quantiles(everyone), first.target)
    flows = np.zeros_like(first.chances)
    for group, own in zip(groups, maps, strict=True):
        assert isinstance(own, LotteryMap)
        flows += _tally(first.starts, group.scores)[:, None] * own.chances
    return LotteryMap(first.starts, first.target, flows / flows.sum(axis=1, keepdims=True))


def _tally(starts: np.ndarray, scores: np.ndarray | None) -> np.ndarray:
    assert scores is not None
    return np.bincount(np.searchsorted(starts[1:], scores, "right"), minlength=len(starts))


def match_quantiles(groups: Sequence[Group]) -> list[Map]:
    """Map each group to the groups' weighted mean quantiles, the common shape nearest to all."""
    sources = [_quantiles(group.scores) for group in groups]
    target = np.average(sources, axis=0, weights=[group.count for group in groups])
    return [QuantileMap(source, target) for source in sources]


def match_odds(groups: Sequence[Group]) -> list[Map]:
    """The most accurate lotteries under which each true class has one distribution in all groups.

    Matching quantiles within each class would need the class at decision time. This is a linear
    programme instead: Hardt, Price and Srebro's, for every threshold at once.
    """
    starts = thresholds.landmarks([group.scores for group in groups], BANDS)[:BANDS]
    size, count = len(starts), len(groups)
    hits = np.array([_tally(starts, group.positives) for group in groups], np.float64)
    misses = np.array([_tally(starts, group.negatives) for group in groups], np.float64)
    totals = (hits + misses).sum(axis=0)
    rates = isotonic_regression(hits.sum(axis=0) / totals, weights=totals).x
    steps = np.arange(size)
    moved = ((steps[:, None] - steps) / size) ** 2
    # The Brier score, and a little for moving a row, which settles what the score leaves open.
    costs = hits[..., None] * (1 - rates) ** 2 + misses[..., None] * rates**2
    costs += 1e-3 * (hits + misses + 0.01)[..., None] * moved

    # The unknowns: each group's chances, then the two classes' common distributions.
    identity = sparse.eye_array(size)
    flows = [
        sparse.block_diag([sparse.kron((own / own.sum())[None], identity) for own in counts])
        for counts in (hits, misses)
    ]
    common = -sparse.vstack([identity] * count)
    whole = sparse.kron(sparse.eye_array(count * size), np.ones((1, size)))
    solved = linprog(
        np.r_[costs.ravel() / totals.sum() * size, np.zeros(2 * size)],
        A_eq=sparse.block_array(
            [[whole, None, None], [flows[0], common, None], [flows[1], None, common]]
        ),
        b_eq=np.r_[np.ones(count * size), np.zeros(2 * count * size)],
    )
    if not solved.success:
        raise BadInput("No repair for equalised odds was found for these groups. Try fewer groups.")
    chances = solved.x[: -2 * size].reshape(count, size, size).clip(0)
    chances /= chances.sum(axis=2, keepdims=True)
    everyone = np.concatenate([group.scores for group in groups])
    target = np.bincount(np.searchsorted(starts[1:], everyone, "right"), everyone) / totals
    return [LotteryMap(starts, target, own) for own in chances]
