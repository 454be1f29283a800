"""Each heartbeat also nods the head, by about a 2,000th of its size. This takes that out."""

import math

import numpy as np

from processing.faces.pose import Pose
from processing.pulse.cover import Tones
from processing.pulse.history import History
from processing.pulse.waveform import WaveformFilter

# All lengths are in faces.
_STILL, _MOVING = 0.0015, 0.0025  # RMS in the pulse's band; beyond, the head's own motion hides it
_UNSEEN = 0.0007
_GAIN = 1.7  # the encoder drops much of so fine a change
_DECOY = 0.00032
_LARGEST = 0.0016
_REFIT_S = 1.0


class Steadier:
    """Give it a face's motion as it is measured, and ask about moments in order."""

    def __init__(self) -> None:
        self._places = History(dtype=complex)
        self._filters: list[WaveformFilter] = []
        self._fitted_s = -math.inf
        self._stillness = 0.0
        self._tones = Tones(2)
        self._directions = np.exp(2j * np.pi * np.random.default_rng().random((2, 2)))

    def add(self, time_s: float, before: Pose, now: Pose) -> None:
        self._places.add_step(time_s, (now.centre - before.centre) / abs(now.axis))

    def shift_at(self, time_s: float) -> complex:
        """Return how far to move the head, right and down, in faces."""
        times_s, places = self._places.times_s, self._places.values
        if self._places.span_s < _REFIT_S:
            return 0j
        if times_s[-1] - self._fitted_s >= _REFIT_S:
            self._fit(times_s, places)
        if not self._stillness:
            return 0j
        across, down = (
            wave.at(time_s, times_s, part).real.sum()
            for wave, part in zip(self._filters, (places.real, places.imag), strict=True)
        )
        nod = complex(across, down)
        nod *= min(_LARGEST / max(abs(nod), 1e-9), 1)
        decoy = complex(*(self._directions @ self._tones.at(time_s)).real)
        return self._stillness * (_DECOY * decoy - _GAIN * nod)

    def _fit(self, times_s: np.ndarray, places: np.ndarray) -> None:
        self._fitted_s = times_s[-1]
        moves = np.diff(places, prepend=places[0])
        self._filters = [
            WaveformFilter(times_s, part, _UNSEEN) for part in (moves.real, moves.imag)
        ]
        motion = math.hypot(*(wave.band_rms for wave in self._filters))
        self._stillness = min(max((_MOVING - motion) / (_MOVING - _STILL), 0), 1)
