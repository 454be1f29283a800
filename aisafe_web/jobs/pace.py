"""Estimate the time left from how fast a job's progress has moved."""

import math

ENOUGH = 0.03  # less progress than this says little about the pace


class Pace:
    """Counts from the first report, so start-up is left out, and anew if progress goes back."""

    def __init__(self) -> None:
        self._from_share, self._from_s, self._latest = 0.0, 0.0, math.inf

    def remaining_s(self, share: float, now_s: float) -> float | None:
        if share < self._latest or share == 0:
            self._from_share, self._from_s = share, now_s
        self._latest = share
        covered = share - self._from_share
        return (now_s - self._from_s) * (1 - share) / covered if covered >= ENOUGH else None
