"""The pulses that can be shown in place of the real one."""

import math
from typing import Protocol

import numpy as np

from processing.pulse.spectra import smoothed


class Beat(Protocol):
    def phase(self, time_s: float) -> float:
        """Return how far the heart has beaten by this time, in radians."""


class SteadyBeat:
    """A set rate that quickens and slows a little with the breath, as a heart's does."""

    def __init__(self, rate_bpm: float) -> None:
        random = np.random.default_rng()
        self.rate_bpm = rate_bpm
        self._start = random.uniform(0, 2 * math.pi)
        # Breathing, blood pressure's own rhythm, and drift, at rates that never repeat together.
        self._hz = random.uniform((0.2, 0.08, 0.02), (0.3, 0.12, 0.04))
        self._depths = np.array([2.0, 0.8, 0.4]) / 60 / self._hz  # from swings in bpm
        self._offsets = random.uniform(0, 2 * math.pi, 3)

    def phase(self, time_s: float) -> float:
        sway = self._depths @ np.sin(2 * math.pi * self._hz * time_s + self._offsets)
        return self._start + 2 * math.pi * self.rate_bpm / 60 * time_s + float(sway)


class CopiedBeat:
    """A recorded pulse, beat for beat. When it runs out, its rhythm plays backwards, and so on."""

    def __init__(self, times_s: np.ndarray, waveform: np.ndarray, rate_bpm: float) -> None:
        """`waveform` is analytic and evenly sampled. Only its part near `rate_bpm` is followed."""
        self._times_s = times_s - times_s[0]
        carrier = 2 * math.pi * rate_bpm / 60 * self._times_s
        reach = round(1.2 * 60 / rate_bpm / self._times_s[1])  # smooths harmonics away
        wander = smoothed(waveform * np.exp(-1j * carrier), reach)
        self._phases = carrier + np.unwrap(np.angle(wander))

    def phase(self, time_s: float) -> float:
        length_s, (first, last) = self._times_s[-1], self._phases[[0, -1]]
        laps, into_s = divmod(time_s, length_s)
        if laps % 2:
            gained = last - np.interp(length_s - into_s, self._times_s, self._phases)
        else:
            gained = np.interp(into_s, self._times_s, self._phases) - first
        return float(first + laps * (last - first) + gained)


def shape_of(phase: float) -> float:
    """Return skin's brightness at this phase, RMS 1. It darkens quickly and recovers slowly."""
    return 1.39 * (math.cos(phase) - 0.2 * math.sin(2 * phase))
