"""Cuts a person's trace into stretches short enough for a heart rate to be about steady."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from processing.pulse import spectra
from processing.pulse.tool import FASTEST_BPM, SLOWEST_BPM

LONGEST_S, SHORTEST_S = 20.0, 4.0
STEP_HZ = 1 / 60
HZ = np.arange(38, 241) * STEP_HZ
IN_RANGE = (HZ > (SLOWEST_BPM - 3.5) / 60) & (HZ < (FASTEST_BPM + 3.5) / 60)
TO_LEVEL = 1 / (2j * np.pi * HZ)  # from the spectrum of changes to that of the level
FAINTEST = 0.0004  # a fifth of the faintest real pulse measured; codecs make tones below this
_CLEAR_STEP = 10
_BREAK_S = 1.0
_LEAST_RATE_HZ = 7  # with fewer frames a second, a fast pulse would be read as a slow one


@dataclass(frozen=True)
class Window:
    times_s: np.ndarray
    skin: np.ndarray  # by region, in cells
    changes: np.ndarray  # frame, region, RGB

    @property
    def length_s(self) -> float:
        return float(self.times_s[-1] - self.times_s[0])

    @property
    def weighed_s(self) -> float:
        """The length that counts in a transform, which fades the ends."""
        return self.length_s * float(spectra.taper(self.times_s).mean())

    @cached_property
    def spectra(self) -> np.ndarray:
        """By frequency, region and RGB."""
        return spectra.transform(self.times_s, self.changes, HZ)

    @property
    def face_weights(self) -> np.ndarray:
        """Each region's share of the face. The last region, the neck, has none."""
        weights = np.append(self.skin[:-1] + 1e-6, 0)
        return weights / weights.sum()

    @cached_property
    def beam(self) -> np.ndarray:
        return spectra.beam(self.spectra, STEP_HZ, np.minimum(self.skin, 1) ** 2)

    @cached_property
    def pulse(self) -> np.ndarray:
        """The spectrum of the best estimate of the pulse's changes."""
        return np.tensordot(self.spectra, self.beam, 2)

    @cached_property
    def amplitudes(self) -> np.ndarray:
        """Of a steady tone at each frequency of the pulse, as a share of the skin's level."""
        return 2 * abs(self.pulse * TO_LEVEL) / self.weighed_s

    @cached_property
    def prominence(self) -> np.ndarray:
        """How many times the noise around it each frequency's power is, where a heart could be."""
        power = abs(self.pulse) ** 2
        prominence = power / spectra.floor_of(power, STEP_HZ, reach_hz=2.0)
        # Keyframes are steps, whose overtones in the changes are as strong as their own rate.
        overtones = [np.interp(order * HZ, HZ, power, right=0) for order in (2, 3)]
        stepped = np.minimum(*overtones) > 0.5 * power
        steps = HZ[stepped & (prominence > _CLEAR_STEP)]
        echoes = (abs(HZ[:, None, None] - np.outer(steps, (1, 2, 3, 4))) < 0.05).any((1, 2))
        return np.where(
            (self.amplitudes < FAINTEST) | echoes, np.minimum(prominence, 2), prominence
        )


def windows(times_s: np.ndarray, skin: np.ndarray, changes: np.ndarray) -> Iterator[Window]:
    """Yield windows that do not overlap, and that span no gap."""
    breaks = np.flatnonzero(np.diff(times_s) > _BREAK_S) + 1
    for start, stop in pairwise([0, *breaks, len(times_s)]):
        length_s = times_s[stop - 1] - times_s[start]
        if length_s < SHORTEST_S or stop - start < _LEAST_RATE_HZ * length_s:
            continue
        edges = np.linspace(start, stop, int(np.ceil(length_s / LONGEST_S - 0.1)) + 1).astype(int)
        for rows in (slice(*pair) for pair in pairwise(edges)):
            yield Window(times_s[rows], skin[rows].mean(0, np.float32), changes[rows])
