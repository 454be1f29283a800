"""95% intervals and significance tests on counts. Importing scipy would double an audit's time."""

import math
from collections.abc import Sequence

import numpy as np

Z = 1.959963984540054
ALPHA = 0.05
Interval = tuple[float, float]


def wilson(hits: int, total: int) -> Interval:
    """Wilson's score interval for a share, which holds at 0, at 1 and for few rows."""
    centre = hits + Z**2 / 2
    reach = Z * math.sqrt(hits * (total - hits) / total + Z**2 / 4)
    low, high = (centre - reach) / (total + Z**2), (centre + reach) / (total + Z**2)
    return low if hits else 0.0, high if hits < total else 1.0


def ratio_interval(hits: int, total: int, base_hits: int, base_total: int) -> Interval:
    """The interval of one share over another, recovered from their Wilson intervals (MOVER)."""
    share, base = hits / total, base_hits / base_total
    (low, high), (base_low, base_high) = wilson(hits, total), wilson(base_hits, base_total)

    def roots(edge: float, base_edge: float) -> tuple[float, float, float]:
        own, other = edge * (2 * share - edge), base_edge * (2 * base - base_edge)
        return own, other, share * base + math.sqrt(max((share * base) ** 2 - own * other, 0))

    own, _, lower = roots(low, base_high)
    _, other, upper = roots(high, base_low)
    return own / lower if hits else 0.0, upper / other


def auc_interval(auc: float, positives: int, negatives: int) -> Interval:
    """Newcombe's score interval, on Hanley and McNeil's variance. It stays open at an AUC of 1."""
    spread = (positives + negatives) / 2 - 1

    def edge(outside: float) -> float:
        inside = auc
        for _ in range(30):
            guess = (inside + outside) / 2
            shape = 1 + spread * ((1 - guess) / (2 - guess) + guess / (1 + guess))
            variance = guess * (1 - guess) * shape / (positives * negatives)
            if (guess - auc) ** 2 > Z**2 * variance:
                outside = guess
            else:
                inside = guess
        return inside

    return edge(0.0), edge(1.0)


def fisher(hits: int, total: int, other_hits: int, other_total: int) -> float:
    """The two-sided p-value of Fisher's exact test that two shares are equal."""
    everyone, all_hits = total + other_total, hits + other_hits
    mean = all_hits * total / everyone
    # Past 40 standard deviations the chances are too small for a float.
    reach = 200 + 40 * math.sqrt(mean * other_total / everyone)
    first = max(0, all_hits - other_total, int(mean - reach))
    last = min(total, all_hits, int(mean + reach))
    if not first <= hits <= last:
        return 0.0
    k = np.arange(first, last, dtype=np.float64)
    steps = np.log((total - k) * (all_hits - k) / ((k + 1) * (other_total - all_hits + k + 1)))
    logs = np.concatenate([[0.0], np.cumsum(steps)])
    chances = np.exp(logs - logs.max())
    return float(chances[logs <= logs[hits - first] + 1e-7].sum() / chances.sum())


def holm(p_values: Sequence[float], tests: int) -> list[float]:
    """Holm's adjustment of some p-values out of a family of `tests`."""
    adjusted, highest = [1.0] * len(p_values), 0.0
    for rank, at in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = max(highest, min(1.0, (tests - rank) * p_values[at]))
        adjusted[at] = highest
    return adjusted


def mantel_haenszel(strata: Sequence[tuple[int, int, int, int]]) -> tuple[float, float] | None:
    """The common ratio of two shares over strata of (hits, total, base hits, base total), and
    the p-value of the Cochran-Mantel-Haenszel test with its continuity correction."""
    if not strata:
        return None
    hits, total, base_hits, base_total = np.array(strata, np.float64).T
    everyone, all_hits = total + base_total, hits + base_hits
    base = (base_hits * total / everyone).sum()
    if not base:
        return None
    excess = max(abs((hits - all_hits * total / everyone).sum()) - 0.5, 0)
    spread = total * base_total * all_hits * (everyone - all_hits) / everyone**2 / (everyone - 1)
    p_value = math.erfc(excess / math.sqrt(2 * spread.sum())) if spread.sum() else 1.0
    return float((hits * base_total / everyone).sum() / base), p_value
