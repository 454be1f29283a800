"""The figures of one group, and of one group against another."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from processing.fairness import statistics
from processing.fairness.groups import SMALL
from processing.fairness.thresholds import at_least

Figures = dict[str, Any]
FOUR_FIFTHS = Fraction(4, 5)  # exact, since 0.4 / 0.5 must not fall short of it

NO_OUTCOMES = "no true outcome was given"
NO_POSITIVES = "no one in the group had the predicted outcome"
NO_NEGATIVES = "everyone in the group had the predicted outcome"
NO_SCORE = "it needs a score, not just a decision"


@dataclass(frozen=True)
class Group:
    """A group's sorted scores. With decisions alone, a score is 1 or 0 and the threshold 1."""

    name: tuple[str, ...]
    scores: np.ndarray
    positives: np.ndarray | None = None  # the scores of those who had the predicted outcome
    negatives: np.ndarray | None = None

    @property
    def count(self) -> int:
        return len(self.scores)

    @property
    def small(self) -> bool:
        return self.count < SMALL


@dataclass(frozen=True)
class Share:
    hits: int
    total: int

    @property
    def exact(self) -> Fraction:
        return Fraction(self.hits, self.total)


def selected(scores: np.ndarray, threshold: float) -> int:
    return int(at_least(scores, np.array(threshold)))


def favoured(group: Group, threshold: float, adverse: bool) -> Share:
    chosen = selected(group.scores, threshold)
    return Share(group.count - chosen if adverse else chosen, group.count)


def best_off(shares: Sequence[Share], among: Sequence[int]) -> int | None:
    """The index of the highest share, and of the larger group where two are level."""
    return max(among, key=lambda at: (shares[at].exact, shares[at].total), default=None)


def undefined(figures: Figures, reason: str, *names: str) -> None:
    for name in names:
        figures[name] = None
        figures["undefined"][name] = reason


def _rate(figures: Figures, name: str, hits: int, total: int, reason: str) -> None:
    if not total:
        undefined(figures, reason, name)
        return
    figures[name] = hits / total
    figures["intervals"][name] = list(statistics.wilson(hits, total))


def group_figures(group: Group, threshold: float, adverse: bool, scored: bool) -> Figures:
    chosen = selected(group.scores, threshold)
    figures: Figures = {"group": list(group.name), "count": group.count, "selected": chosen}
    figures |= {"small": group.small, "intervals": {}, "undefined": {}}
    _rate(figures, "selection_rate", chosen, group.count, "")
    _rate(figures, "favourable_rate", favoured(group, threshold, adverse).hits, group.count, "")
    if group.positives is None or group.negatives is None:
        undefined(figures, NO_OUTCOMES, "tpr", "fpr", "fnr", "ppv", "auc")
        return figures
    positives, negatives = len(group.positives), len(group.negatives)
    tp, fp = selected(group.positives, threshold), selected(group.negatives, threshold)
    figures |= {"tp": tp, "fp": fp, "fn": positives - tp, "tn": negatives - fp}
    unknown = "" if positives + negatives else "no one in the group has a known outcome"
    _rate(figures, "tpr", tp, positives, unknown or NO_POSITIVES)
    _rate(figures, "fpr", fp, negatives, unknown or NO_NEGATIVES)
    _rate(figures, "fnr", positives - tp, positives, unknown or NO_POSITIVES)
    _rate(figures, "ppv", tp, tp + fp, unknown or "no one with a known outcome was selected")
    if not scored:
        undefined(figures, NO_SCORE, "auc")
    elif not positives or not negatives:
        undefined(figures, unknown or (NO_NEGATIVES if positives else NO_POSITIVES), "auc")
    else:
        figures["auc"] = area = auc(group.positives, group.negatives)
        figures["intervals"]["auc"] = list(statistics.auc_interval(area, positives, negatives))
    return figures


def auc(positives: np.ndarray, negatives: np.ndarray) -> float:
    """The chance that a positive outscores a negative, a tie counting half. Both are sorted."""
    below = np.searchsorted(negatives, positives)
    tied = np.flatnonzero(negatives.take(below, mode="clip") == positives)
    ties = np.searchsorted(negatives, positives[tied], "right") - below[tied]
    return float((below.sum() + ties.sum() / 2) / (len(positives) * len(negatives)))


def compare(shares: Sequence[Share], reference: int) -> list[Figures]:
    """Each group's impact ratio, four-fifths verdict and test against one reference group."""
    base, others = shares[reference], [at for at in range(len(shares)) if at != reference]
    compared: list[Figures] = [{"intervals": {}, "undefined": {}} for _ in shares]
    tests = ("p_value", "p_adjusted", "significant")
    if not others or not base.hits:
        reason = "no one had the favourable outcome" if others else "there is only one group"
        for figures in compared:
            undefined(figures, reason, "impact_ratio", "four_fifths", *tests)
        return compared
    for figures, share in zip(compared, shares, strict=True):
        ratio = share.exact / base.exact
        figures["impact_ratio"] = float(ratio)
        figures["four_fifths"] = "met" if ratio >= FOUR_FIFTHS else "below"
    undefined(compared[reference], "this is the reference group", *tests)
    counts = [(shares[at].hits, shares[at].total, base.hits, base.total) for at in others]
    p_values = [statistics.fisher(*four) for four in counts]
    # The reference was picked for being highest, which is a look at every pair.
    adjusted = statistics.holm(p_values, len(shares) * len(others) // 2)
    for at, four, p_value, p_adjusted in zip(others, counts, p_values, adjusted, strict=True):
        compared[at]["intervals"]["impact_ratio"] = list(statistics.ratio_interval(*four))
        compared[at] |= {"p_value": p_value, "p_adjusted": p_adjusted}
        compared[at]["significant"] = p_adjusted < statistics.ALPHA
    return compared
