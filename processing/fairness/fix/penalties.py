"""How unlike the groups' score distributions are, with a gradient to train against.

A penalty sees standardised scores, since a model could otherwise escape it by shrinking them all.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

Graded = tuple[float, np.ndarray]  # a value, and its gradient for each row

BINS, REACH = 161, 4.0  # the histogram spans this many standard deviations each way
SOFTNESS = 0.08  # in standard deviations: wide enough to hide single rows, not a real gap
_CENTRES = np.linspace(-REACH, REACH, BINS)
_STEP = 2 * REACH / (BINS - 1)
_CUMULATE = ndtr((_CENTRES[None, :] - _CENTRES[:, None]) / SOFTNESS)


@dataclass(frozen=True)
class Family:
    """Rows whose groups should have one distribution: all rows, or those of one true class."""

    rows: np.ndarray
    codes: np.ndarray  # each row's group, counted from 0
    sizes: np.ndarray


def histogram(scores: np.ndarray, family: Family) -> Graded:
    """The squared distance of each group's soft cumulative histogram from their mean."""
    place = (scores.clip(-REACH, REACH - 1e-9) + REACH) / _STEP
    low = place.astype(np.intp)
    upper, slots = place - low, low + family.codes * BINS
    size = len(family.sizes) * BINS
    counts = np.bincount(slots, 1 - upper, size) + np.bincount(slots + 1, upper, size)
    curves = counts.reshape(-1, BINS) / family.sizes[:, None] @ _CUMULATE
    apart = curves - curves.mean(axis=0)
    weight = 4 * _STEP / len(family.sizes)  # for two groups, the integral of their gap squared
    pull = (2 * weight * apart @ _CUMULATE.T / family.sizes[:, None]).ravel()
    gradient = (pull[slots + 1] - pull[slots]) / _STEP * (abs(scores) < REACH)
    return float(weight * (apart**2).sum()), gradient


def gaussian(scores: np.ndarray, family: Family) -> Graded:
    """The symmetric Kullback-Leibler divergence of Gaussians fitted to each pair of groups."""
    codes, sizes = family.codes, family.sizes
    means = np.bincount(codes, scores) / sizes
    offsets = scores - means[codes]
    variances = np.bincount(codes, offsets**2) / sizes + SOFTNESS**2
    apart, own, other = means[:, None] - means, variances[:, None], variances[None, :]
    weight = 0.5 / (len(sizes) * (len(sizes) - 1))  # about the histogram's, for a shift
    by_mean = weight * (apart * (1 / own + 1 / other)).sum(axis=1) / sizes
    by_variance = weight * (1 / other - (other + apart**2) / own**2).sum(axis=1) / sizes
    value = weight / 2 * ((own + apart**2) / other - 1).sum()
    return float(value), by_mean[codes] + by_variance[codes] * offsets


PENALTIES = {"histogram": histogram, "gaussian": gaussian}
Penalty = Callable[[np.ndarray, Family], Graded]


def unfairness(margins: np.ndarray, families: Sequence[Family], penalty: Penalty) -> Graded:
    """Sum a penalty over families. Margins are squashed, lest a few huge ones set the scale."""
    total, gradient = 0.0, np.zeros_like(margins)
    for family in families:
        own = margins[family.rows]
        squashed = np.arcsinh(own / 2)
        spread = np.sqrt(squashed.var() + 1e-12)
        scores = (squashed - squashed.mean()) / spread
        value, pull = penalty(scores, family)
        pull = (pull - pull.mean() - scores * (pull * scores).mean()) / spread
        gradient[family.rows] += pull / np.sqrt(4 + own**2)
        total += value
    return total, gradient
