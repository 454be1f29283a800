"""How far apart a table's groups are: at the decision, at the worst threshold, and as curves."""

from collections.abc import Sequence
from dataclasses import asdict

import numpy as np

from processing.fairness import thresholds
from processing.fairness.groups import SMALL, Groups, split_rows
from processing.fairness.measures import NO_OUTCOMES, Figures, Group, undefined
from processing.fairness.thresholds import Samples

CURVE_POINTS = 100
HISTOGRAM_BINS = 20
CURVE_GROUPS = 24  # the largest groups, whose own curves are kept for the charts and the slider
RATES = ("dp", "tpr", "fpr")


def sort_groups(groups: Groups, scores: np.ndarray, outcomes: np.ndarray | None) -> list[Group]:
    """Each group's sorted scores, and last those of the rows with no group."""
    found = []
    for name, rows in zip(
        [*groups.names, ()], split_rows(groups.codes, len(groups.names)), strict=True
    ):
        own = scores[rows]
        classes = []
        if outcomes is not None:
            known = outcomes[rows]
            classes = [own.compress(known == 1), own.compress(known == 0)]
        for part in (own, *classes):
            part.sort()
        found.append(Group(name, own, *classes))
    return found


def _samples(groups: Sequence[Group]) -> dict[str, Samples]:
    """For each rate that two groups or more have, the scores that it is a share of."""
    parts = zip(*((g.scores, g.positives, g.negatives) for g in groups), strict=True)
    usable = [[own for own in part if own is not None and len(own)] for part in parts]
    return {rate: own for rate, own in zip(RATES, usable, strict=False) if len(own) > 1}


def _curves(samples: dict[str, Samples], marks: np.ndarray) -> dict[str, np.ndarray]:
    curves = {rate: thresholds.gap_curve(own, marks) for rate, own in samples.items()}
    if "tpr" in curves and "fpr" in curves:
        curves["eo"] = np.maximum(curves["tpr"], curves["fpr"])
    return curves


def _why_not(groups: Sequence[Group], rate: str, size: str) -> str:
    if rate != "dp" and groups and groups[0].positives is None:
        return NO_OUTCOMES
    if len(groups) < 2:
        return f"fewer than two groups have {size}"
    return "fewer than two groups have people with each true outcome"


def gaps_at(groups: Sequence[Group], threshold: float) -> Figures:
    """The gaps at one threshold between groups of any size."""
    curves = _curves(_samples(groups), np.array([threshold]))
    figures: Figures = {"undefined": {}}
    for rate in (*RATES, "eo"):
        if rate in curves:
            figures[f"{rate}_gap"] = float(curves[rate][0])
        else:
            undefined(figures, _why_not(groups, rate, "rows"), f"{rate}_gap")
    return figures


def worst_gaps(groups: Sequence[Group], *, with_noise: bool = True) -> Figures:
    """The worst gaps over every threshold between groups that are not small, and where they lie."""
    large = [group for group in groups if not group.small]
    samples = _samples(large)
    figures: Figures = {"undefined": {}}
    for goal, rates in {"dp": ["dp"], "eo": ["tpr", "fpr"]}.items():
        figures[f"worst_{goal}"] = None
        if not all(rate in samples for rate in rates):
            reason = _why_not(large or groups[:1], goal, f"{SMALL} rows or more")
            undefined(figures, reason, f"worst_{goal}_gap")
            continue
        found = {rate: thresholds.worst_gap(samples[rate]) for rate in rates}
        rate = max(rates, key=lambda name: found[name].size)
        figures[f"worst_{goal}_gap"] = found[rate].size
        figures[f"worst_{goal}"] = {"threshold": found[rate].threshold, "rate": rate}
        if with_noise:
            noise = thresholds.noise(*(samples[name] for name in rates))
            figures[f"worst_{goal}"]["noise"] = asdict(noise)
    return figures


def _histogram_bins(scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The bins' starts and middles. Of whole scores, each bin takes as many as the next."""
    if len(scores) <= HISTOGRAM_BINS:
        return scores, scores
    width = scores[-1] / HISTOGRAM_BINS - scores[0] / HISTOGRAM_BINS
    whole = bool((scores % 1 == 0).all())
    width = np.floor(width) + 1 if whole else width
    starts = scores[0] + width * np.arange(HISTOGRAM_BINS)
    starts = starts[starts <= scores[-1]]
    return starts, starts + (width - whole) / 2


def sweep(groups: Sequence[Group], special: Sequence[float], adverse: bool = False) -> Figures:
    """Gaps and counts at thresholds spread over the scores, and at the `special` ones."""
    spread = thresholds.landmarks([group.scores for group in groups], CURVE_POINTS)
    marks = np.array(sorted({*spread.tolist(), *special}))
    curves = _curves(_samples([group for group in groups if not group.small]), marks)

    def counts(scores: np.ndarray | None) -> list[int] | None:
        return None if scores is None else thresholds.at_least(scores, marks).tolist()

    bins, middles = _histogram_bins(spread)
    rates = np.array([thresholds.at_least(group.scores, marks) / group.count for group in groups])
    largest = sorted(sorted(range(len(groups)), key=lambda at: -groups[at].count)[:CURVE_GROUPS])
    return {
        "thresholds": marks.tolist(),
        **{f"{r}_gap": curves[r].tolist() if r in curves else None for r in (*RATES, "eo")},
        "best_favourable_rate": (1 - rates if adverse else rates).max(axis=0).tolist(),
        "histogram_middles": middles.tolist(),
        "groups": [
            {
                "index": at,
                "histogram": (
                    -np.diff(thresholds.at_least(groups[at].scores, bins), append=0)
                ).tolist(),
                "selected": counts(groups[at].scores),
                "tp": counts(groups[at].positives),
                "fp": counts(groups[at].negatives),
            }
            for at in largest
        ],
    }
