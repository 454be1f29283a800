"""The tables that New York City's Local Law 144 asks of a hiring tool's bias audit."""

from collections.abc import Sequence

import numpy as np

from processing.fairness.measures import Figures, Group, Share, best_off, favoured

MINOR_SHARE = 0.02  # the rules let a category under this share of the data out of the ratios


def law_144(
    groups: Sequence[Group], rows: int, threshold: float, median: float | None, adverse: bool
) -> Figures:
    """The selection table and, given the median score, the scoring table."""
    selection = [favoured(group, threshold, adverse) for group in groups]
    tables: Figures = {"selection": _table(groups, selection, rows), "scoring": None}
    if median is not None:
        # Those level with the median are on neither side of it.
        edge = median if adverse else float(np.nextafter(median, np.inf))
        scoring = [favoured(group, edge, adverse) for group in groups]
        tables |= {"scoring": _table(groups, scoring, rows), "median": median}
    return tables


def _table(groups: Sequence[Group], shares: Sequence[Share], rows: int) -> list[Figures]:
    everyone = range(len(groups))
    major = [at for at in everyone if groups[at].count >= MINOR_SHARE * rows]

    def ratios(among: Sequence[int]) -> dict[int, float]:
        best = best_off(shares, among)
        if best is None or len(among) < 2 or not shares[best].hits:
            return {}
        return {at: float(shares[at].exact / shares[best].exact) for at in among}

    of_all, of_major = ratios(everyone), ratios(major)
    return [
        {
            "group": list(group.name),
            "count": group.count,
            "favoured": share.hits,
            "rate": share.hits / share.total,
            "impact_ratio": of_all.get(at),
            "under_2_percent": group.count < MINOR_SHARE * rows,
            "impact_ratio_without_under_2_percent": of_major.get(at),
        }
        for at, (group, share) in enumerate(zip(groups, shares, strict=True))
    ]
