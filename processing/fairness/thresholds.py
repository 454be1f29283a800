"""Gaps between groups at every threshold at once, and the gap that chance alone would give."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

Samples = Sequence[np.ndarray]  # each group's scores, sorted and not empty

DRAWS = 500  # puts the 95th percentile within about 3%
STEPS = 32  # thresholds at which chance is simulated; OVERSHOOT stands for those between
OVERSHOOT = 0.5826  # by how much a Brownian path's peak exceeds its peak on a grid, per √step
COARSE = 4096  # thresholds in the first pass of the search for the worst gap


@dataclass(frozen=True)
class Gap:
    size: float
    threshold: float


@dataclass(frozen=True)
class Noise:
    """The worst gap between groups of these sizes when all draw from one distribution."""

    typical: float
    rare: float  # exceeded one time in twenty


def at_least(scores: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    """How many of the sorted scores each threshold selects."""
    return len(scores) - np.searchsorted(scores, thresholds)


def gap_curve(samples: Samples, thresholds: np.ndarray) -> np.ndarray:
    return np.ptp([at_least(scores, thresholds) / len(scores) for scores in samples], axis=0)


def landmarks(samples: Samples, count: int) -> np.ndarray:
    """At most `count` + 1 distinct scores, from lowest to highest, at about even shares of rows."""
    stride = max(1, sum(map(len, samples)) // (20 * count))
    ends = [scores[[0, -1]] for scores in samples] if stride > 1 else []
    pool = np.sort(np.concatenate([*(scores[::stride] for scores in samples), *ends]))
    distinct = pool[np.r_[True, pool[1:] > pool[:-1]]]
    if len(distinct) <= count + 1:
        return distinct
    picked = pool[np.linspace(0, len(pool) - 1, count + 1).astype(int)]
    return picked[np.r_[True, picked[1:] > picked[:-1]]]


def worst_gap(samples: Samples) -> Gap:
    """The largest gap in the share selected, exactly, over every threshold and pair of groups."""
    starts, stops = _worth_searching(samples)
    parts = list(zip(samples, starts, stops, strict=True))
    scores = np.concatenate([own[start:stop] for own, start, stop in parts])
    order = np.argsort(scores, kind="stable")
    scores = scores[order]

    def shares(offset: int) -> np.ndarray:
        return np.concatenate([(np.arange(a, b) + offset) / len(own) for own, a, b in parts])[order]

    # A group's share below a threshold only grows. So the highest share is a running maximum
    # over the rows below, and the lowest a running minimum over the rows above, however many
    # groups there are.
    floor = max(start / len(own) for own, start, _ in parts)
    ceiling = min(stop / len(own) for own, _, stop in parts)
    gaps = np.maximum.accumulate(np.r_[floor, shares(1)[:-1]])
    gaps -= np.minimum(np.minimum.accumulate(shares(0)[::-1])[::-1], ceiling)
    gaps[1:][scores[1:] == scores[:-1]] = -1  # no threshold parts equal scores
    at = int(np.argmax(gaps >= gaps.max() - 1e-12))
    return Gap(float(gaps[at]), float(scores[at]))


def _worth_searching(samples: Samples) -> tuple[list[int], list[int]]:
    """The span of each sample outside which, by a coarse pass, the worst gap cannot lie."""
    if sum(map(len, samples)) < 10 * COARSE:
        return [0] * len(samples), [len(scores) for scores in samples]
    marks = np.append(landmarks(samples, COARSE), np.inf)
    below = np.array([np.searchsorted(scores, marks) / len(scores) for scores in samples])
    highest, lowest = below.max(axis=0), below.min(axis=0)
    open_steps = np.flatnonzero(highest[1:] - lowest[:-1] >= (highest - lowest).max() - 1e-12)
    low, high = marks[open_steps[0]], marks[open_steps[-1] + 1]
    starts = [int(np.searchsorted(scores, low)) for scores in samples]
    return starts, [int(np.searchsorted(scores, high, "right")) for scores in samples]


def noise(*families: Samples) -> Noise:
    """Simulate the worst gap over some families of samples, such as the two true classes."""
    random = np.random.default_rng(0)  # so that a table always gives the same report
    worst = np.max([_chance_gaps(samples, random) for samples in families], axis=0)
    worst.sort()
    return Noise(float(worst.mean()), float(worst[int(0.95 * DRAWS)]))


def _chance_gaps(samples: Samples, random: np.random.Generator) -> np.ndarray:
    """Each group's share below a threshold strays from the common one as a Brownian bridge."""
    marks, total = landmarks(samples, STEPS)[1:], sum(map(len, samples))
    if not len(marks):
        return np.zeros(DRAWS)
    below, upto = (
        np.sum([np.searchsorted(scores, marks, side) for scores in samples], axis=0) / total
        for side in ("left", "right")
    )
    steps = np.sqrt(np.diff(below, prepend=0, append=1)).astype(np.float32)[:, None]
    common = below.astype(np.float32)[:, None]
    highest, lowest = (
        np.zeros((len(marks), DRAWS), np.float32),
        np.ones((len(marks), DRAWS), np.float32),
    )
    for scores in samples:
        walk = np.cumsum(steps * random.standard_normal((len(steps), DRAWS), np.float32), axis=0)
        share = common + (walk[:-1] - common * walk[-1]) / np.float32(np.sqrt(len(scores)))
        np.maximum(highest, share, out=highest)
        np.minimum(lowest, share, out=lowest)
    between = np.median(np.r_[below[1:], 1] - upto) if len(marks) > STEPS / 2 else 0.0
    smallest = sorted(map(len, samples))[:2]
    missed = OVERSHOOT * np.sqrt(between * sum(1 / size for size in smallest))
    return np.minimum((highest.clip(max=1) - lowest.clip(min=0)).max(axis=0) + missed, 1)
