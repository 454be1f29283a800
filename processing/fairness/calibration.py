"""Whether a score means the same in every group: how often the outcome follows, band by band."""

from collections.abc import Sequence

import numpy as np

from processing.fairness import statistics
from processing.fairness.measures import Figures, Group
from processing.fairness.thresholds import landmarks

BANDS = 10


def calibrate(groups: Sequence[Group]) -> tuple[list[list[float]], list[Figures | None]]:
    """Bands of scores as [from, below], and each group's figures; None with no known outcome.

    `gap` is how much more often the group had the outcome than all groups did at the same scores.
    `error` is the expected calibration error, which only scores from 0 to 1 have.
    """
    classes = [(group.positives, group.negatives) for group in groups]
    samples = [scores for pair in classes for scores in pair if scores is not None and len(scores)]
    if not samples:
        return [], [None] * len(groups)
    marks = landmarks(samples, BANDS)
    starts = marks[:BANDS]
    tallies = np.array([[_tally(scores, starts) for scores in pair] for pair in classes])
    hits, totals, sums = tallies[:, 0, 0], tallies[:, :, 0].sum(1), tallies[:, :, 1].sum(1)
    common = hits.sum(0) / totals.sum(0)
    probability = marks[0] >= 0 and marks[-1] <= 1
    found: list[Figures | None] = []
    for own_hits, own_totals, own_sums in zip(hits, totals, sums, strict=True):
        if not (rows := own_totals.sum()):
            found.append(None)
            continue
        gap = (own_hits - own_totals * common).sum() / rows
        variance = own_totals * common * (1 - common) * (1 - own_totals / totals.sum(0))
        reach = statistics.Z * np.sqrt(variance.sum()) / rows
        bands = zip(own_hits, own_totals, own_sums, strict=True)
        found.append(
            {
                "gap": float(gap),
                "interval": [float(gap - reach), float(gap + reach)],
                "error": float(abs(own_hits - own_sums).sum() / rows) if probability else None,
                "bands": [_band(int(hit), int(total), float(sum_)) for hit, total, sum_ in bands],
            }
        )
    return np.c_[starts, np.r_[starts[1:], marks[-1]]].tolist(), found


def _tally(scores: np.ndarray | None, starts: np.ndarray) -> list[list[float]]:
    assert scores is not None
    parts = np.split(scores, np.searchsorted(scores, starts[1:]))
    return [[len(part) for part in parts], [part.sum() for part in parts]]


def _band(hits: int, total: int, score_sum: float) -> Figures | None:
    if not total:
        return None
    rate = {"outcome_rate": hits / total, "interval": list(statistics.wilson(hits, total))}
    return {"count": total, "mean_score": score_sum / total, **rate}
