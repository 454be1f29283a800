"""Works out, for one area of skin, the change that takes its real pulse away."""

import math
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
        self._gains = np.zeros((2, len(self._places), 3), np.complex64)  # band, cell, RGB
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
        shown = (pulse.conj().astype(np.complex64) @ self._gains.reshape(2, -1)).real.reshape(-1, 3)
        return -shown.clip(-_MAX_CHANGE, _MAX_CHANGE)

    def is_due(self) -> bool:
        """A fit is renewed once a tenth of what there is to learn from is new, or in a second."""
        if (span_s := self._levels.span_s) < _MIN_WINDOW_S:
            return False
        return self._levels.times_s[-1] - self._fitted_s >= min(span_s / 10, 1.0)

    def fit(self, lead: Lead | None = None, doubt: float = 1) -> None:
        """Learn the pulse of this skin, or how it follows the `lead` of a face.

        With more `doubt`, a pulse may be further from the usual one: less of it is left, and
        more noise is cancelled along with it.
        """
        times_s, weights = self._weights.times_s, self._weights.values
        self._fitted_s = times_s[-1]
        usual = weights.mean(0)
        cells = np.argsort(-usual)[: min(_MAX_CELLS, int(np.sum(usual > 0.01)))]
        self._gains[:] = np.outer(self._expected, spectra.PULSE_COLOUR)
        if not len(cells):
            return
        changes = self._changes.values[:, cells]
        changes *= np.minimum(weights[:, cells] / (0.5 * usual[cells]), 1)[..., None]
        step_hz = min(1 / (times_s[-1] - times_s[0]), 0.25)
        hz = np.arange(spectra.LOWEST_HZ, spectra.HIGHEST_HZ, step_hz)
        seen = spectra.transform(times_s, changes, hz)
        if lead is None:
            beam = np.zeros((len(usual), 3), np.float32)
            beam[cells] = spectra.beam(seen, step_hz, (self._trust * usual**2)[cells])
            measured = changes.reshape(len(times_s), -1) @ beam[cells].ravel()
            self._beam, self._levels.values[:] = beam.ravel(), np.cumsum(measured)
            self._filter = WaveformFilter(times_s, measured, doubt * _UNSEEN_PULSE)
            self.lead = lead = Lead(times_s, measured, self._filter.main_hz)
        else:
            levels = np.interp(times_s, lead.times_s, np.cumsum(lead.changes))
            measured = np.diff(levels, prepend=levels[0])
        pulse = spectra.transform(times_s, measured, hz)
        expected = np.outer(self._expected[cells], spectra.pulse_colour(seen))
        for gains, band in zip(self._gains, bands(hz, lead.main_hz), strict=True):
            expected = fit_gains(hz, seen, pulse, self._places[cells], expected, band, doubt)
            gains[cells] = expected  # which is the best guess for the weaker band
