"""Works out, for one area of skin, the change that takes its real pulse away."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from processing.pulse import spectra
from processing.pulse.gains import fit_gains
from processing.pulse.history import History
from processing.pulse.sampling import Sample
from processing.pulse.waveform import NO_PULSE, WaveformFilter, bands

_MIN_WINDOW_S = 0.6
_UNSEEN_PULSE = 0.0008  # RMS, as a share of the level: about the faintest real one
_MAX_CELLS = 150  # the fit costs the cube of this
_MAX_CHANGE = 0.02  # no pulse changes skin by more, so the rest is something else


@dataclass(frozen=True)
class Lead:
    """A pulse as measured on one face, which other skin can be compared with."""

    times_s: np.ndarray
    changes: np.ndarray
    main_hz: float


class Canceller:
    """Give it samples as they are measured, and ask about moments in order."""

    def __init__(self, grid: tuple[int, int], expected: np.ndarray, trust: np.ndarray) -> None:
        """`expected` is each cell's usual share of the pulse; `trust` its use for measuring it."""
        self._places = np.add.outer(1j * np.arange(grid[0]), np.arange(grid[1])).ravel()
        self._expected, self._trust = expected, trust
        self._changes = History((len(self._places), 3), np.float32)
        self._weights = History((len(self._places),), np.float32)
        self._levels = History()  # the running sum of the measured pulse's changes
        self._beam = np.zeros(3 * len(self._places), np.float32)
        self._filter: WaveformFilter | None = None
        self._gains = np.zeros((1, 2, len(self._places), 3), np.complex64)  # pulse, band, cell, RGB
        self._fitted_s = -math.inf
        self.lead: Lead | None = None

    def add(self, time_s: float, sample: Sample) -> None:
        self._changes.add(time_s, sample.change)
        self._weights.add(time_s, sample.weight)
        self._levels.add_step(time_s, float(sample.change.ravel() @ self._beam))

    def pulse_at(self, time_s: float) -> np.ndarray:
        """Return this skin's own pulse in each band, as a share of its level."""
        if self._filter is None:
            return NO_PULSE
        return self._filter.at(time_s, self._levels.times_s, self._levels.values)

    def change(self, pulse: np.ndarray) -> np.ndarray:
        """Return what to add to each cell's RGB, as a share of its level."""
        shown = pulse.conj().astype(np.complex64) @ self._gains.reshape(len(pulse), -1)
        return -shown.real.reshape(-1, 3).clip(-_MAX_CHANGE, _MAX_CHANGE)

    def is_due(self, outdated: bool = False) -> bool:
        """A fit is renewed once a tenth of what there is to learn from is new, or in a second."""
        if (span_s := self._levels.span_s) < _MIN_WINDOW_S:
            return False
        return outdated or self._levels.times_s[-1] - self._fitted_s >= min(span_s / 10, 1.0)

    def fit(self, doubt: float) -> None:
        """Learn the pulse of this skin.

        With more `doubt`, a pulse may be further from the usual one: less of it is left, and
        more noise is cancelled along with it.
        """
        times_s, hz, usual = self._begin_fit(pulses=1)
        if not len(cells := _calmest(usual)):
            return
        changes = self._calmed(cells, usual)
        seen = spectra.transform(times_s, changes, hz)
        beam = np.zeros((len(usual), 3), np.float32)
        beam[cells] = spectra.beam(seen, hz[1] - hz[0], (self._trust * usual**2)[cells])
        measured = changes.reshape(len(times_s), -1) @ beam[cells].ravel()
        self._beam, self._levels.values[:] = beam.ravel(), np.cumsum(measured)
        self._filter = WaveformFilter(times_s, measured, doubt * _UNSEEN_PULSE)
        self.lead = Lead(times_s, measured, self._filter.main_hz)
        self._fit_gains(0, self.lead, cells, seen, hz, doubt)

    def follow(self, leads: Sequence[tuple[Lead, np.ndarray]], doubt: float) -> None:
        """Learn how this skin follows each face's pulse, in the cells that are marked for it.

        `change` then takes those faces' pulses, end to end.
        """
        times_s, hz, usual = self._begin_fit(pulses=len(leads))
        # Two hearts may beat alike, and what one accounts for must not be cancelled twice.
        explained = np.zeros((len(hz), len(usual), 3), np.complex64)
        for index, (lead, marked) in enumerate(leads):
            if len(cells := _calmest(usual * marked)):
                seen = spectra.transform(times_s, self._calmed(cells, usual), hz)
                seen -= explained[:, cells]
                explained[:, cells] += self._fit_gains(index, lead, cells, seen, hz, doubt)

    def _begin_fit(self, pulses: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the times and frequencies to fit on, and each cell's usual weight."""
        times_s = self._weights.times_s
        self._fitted_s = times_s[-1]
        expected = np.outer(self._expected, spectra.PULSE_COLOUR).astype(np.complex64)
        self._gains = np.tile(expected, (pulses, len(NO_PULSE), 1, 1))
        step_hz = min(1 / (times_s[-1] - times_s[0]), 0.25)
        hz = np.arange(spectra.LOWEST_HZ, spectra.HIGHEST_HZ, step_hz)
        return times_s, hz, self._weights.values.mean(0)

    def _calmed(self, cells: np.ndarray, usual: np.ndarray) -> np.ndarray:
        """Return these cells' changes, faded where a cell was far more restless than usual."""
        changes = self._changes.values[:, cells]
        changes *= np.minimum(self._weights.values[:, cells] / (0.5 * usual[cells]), 1)[..., None]
        return changes

    def _fit_gains(
        self,
        index: int,
        lead: Lead,
        cells: np.ndarray,
        seen: np.ndarray,
        hz: np.ndarray,
        doubt: float,
    ) -> np.ndarray:
        """Fit these cells to one pulse, and return the part of `seen` that it accounts for."""
        times_s = self._weights.times_s
        levels = np.interp(times_s, lead.times_s, np.cumsum(lead.changes))
        pulse = spectra.transform(times_s, np.diff(levels, prepend=levels[0]), hz)
        expected = np.outer(self._expected[cells], spectra.pulse_colour(seen))
        shares = bands(hz, lead.main_hz)
        for gains, band in zip(self._gains[index], shares, strict=True):
            expected = fit_gains(hz, seen, pulse, self._places[cells], expected, band, doubt)
            gains[cells] = expected  # which is the best guess for the weaker band
        return np.tensordot((shares * pulse).T, self._gains[index][:, cells], 1)


def _calmest(usual: np.ndarray) -> np.ndarray:
    return np.argsort(-usual)[: min(_MAX_CELLS, int(np.sum(usual > 0.01)))]
