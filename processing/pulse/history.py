"""The last seconds of a series, kept so that reading them copies nothing."""

import numpy as np

WINDOW_S = 20.0  # what a fit learns from: long enough for weak pulses, short enough to adapt


class History:
    def __init__(self, shape: tuple[int, ...] = (), dtype: type = np.float64) -> None:
        """Each value is an array of this shape."""
        self._times_s: np.ndarray = np.empty(64)
        self._values: np.ndarray = np.empty((64, *shape), dtype)
        self._start = self._stop = 0

    def add(self, time_s: float, value: complex | np.ndarray) -> None:
        if self._stop == len(self._times_s):
            self._make_room()
        self._times_s[self._stop], self._values[self._stop] = time_s, value
        self._stop += 1
        while time_s - self._times_s[self._start] > WINDOW_S:
            self._start += 1

    def add_step(self, time_s: float, step: complex) -> None:
        """Add the last value plus `step`."""
        self.add(time_s, step + (self._values[self._stop - 1] if self._stop else 0))

    @property
    def times_s(self) -> np.ndarray:
        return self._times_s[self._start : self._stop]

    @property
    def values(self) -> np.ndarray:
        return self._values[self._start : self._stop]

    @property
    def span_s(self) -> float:
        return float(self.times_s[-1] - self.times_s[0]) if self._stop else 0.0

    def _make_room(self) -> None:
        count = self._stop - self._start
        self._times_s, self._values = (
            np.resize(part, (count * 3 // 2 + 64, *part.shape[1:]))
            for part in (self.times_s, self.values)
        )
        self._start, self._stop = 0, count
