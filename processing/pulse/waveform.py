"""Estimates the pulse's waveform at one moment, from a noisy measurement around or before it.

This is Wiener filtering on a finite window, so one filter smooths when it may look ahead and
predicts when it may not. It locks on to no single rate: whatever stands above the noise in the
pulse's band is kept, which serves a changing rate or an irregular beat as well as a steady one.
"""

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from processing.pulse.spectra import HIGHEST_HZ, LOWEST_HZ, RATE_HZ, floor_of, smoothed

NO_PULSE = np.zeros(2, complex)
REACH_S = 4.0  # a pulse this far away says little about now
_SEGMENT_S = 8.0
_BINS = 512
_HZ = np.fft.rfftfreq(_BINS, 1 / RATE_HZ)
_BAND = ((_HZ - LOWEST_HZ) / 0.1).clip(0, 1) * ((HIGHEST_HZ - _HZ) / 0.3).clip(0, 1)
_DIFFERENCE = 1 - np.exp(-2j * np.pi * np.maximum(_HZ, _HZ[1]) / RATE_HZ)
# A Wiener filter shrinks what it is unsure of. Leaving pulse is worse than taking noise.
_EAGERNESS = 12.0
_WIDEST_RANGE = 1e5  # of a spectrum, for its filter to be solved in single precision


class WaveformFilter:
    def __init__(self, times_s: np.ndarray, changes: np.ndarray, unseen_rms: float) -> None:
        """Learn the spectra of pulse and noise from a measurement's frame-to-frame changes.

        A pulse of `unseen_rms` is expected anywhere in the band, so where the noise is lower
        than that, the whole band counts as pulse.
        """
        grid = np.arange(times_s[0], times_s[-1], 1 / RATE_HZ)
        power = _welch(np.diff(np.interp(grid, times_s, np.cumsum(changes))))
        self.band_rms = float(np.sqrt(2 / _BINS * (power / abs(_DIFFERENCE) ** 2) @ _BAND))
        floor = floor_of(power, _HZ[1], reach_hz=1.2)
        unseen = _BAND / np.maximum(_HZ, 1) ** 2
        unseen *= unseen_rms**2 * _BINS / 2 / unseen.sum() * abs(_DIFFERENCE) ** 2
        peaks = smoothed(np.maximum(power - 2 * floor, 0), 2)
        pulse = _EAGERNESS * peaks * _BAND + unseen
        noise = floor + peaks * (1 - _BAND) + 1e-4 * pulse.max()
        highest = (pulse + noise).max()
        total = np.maximum((pulse + noise) / highest, 1 / _WIDEST_RANGE)
        self._covariance = np.fft.irfft(total).astype(np.float32)
        self.main_hz = float(_HZ[np.argmax(pulse / abs(_DIFFERENCE) ** 2)])
        parts = bands(_HZ, self.main_hz) * pulse / highest / _DIFFERENCE
        self._wanted = np.fft.irfft(np.concatenate([parts, 1j * parts])).T.astype(np.float32)
        self._span, self._taps = (0, 0), np.zeros(0)

    def at(self, time_s: float, times_s: np.ndarray, levels: np.ndarray) -> np.ndarray:
        """Return the pulse at `time_s` in each of the `bands`.

        The imaginary parts are the same a quarter of a beat later.
        """
        before = _steps_in(time_s - times_s[0])
        after = _steps_in(times_s[-1] - time_s)
        if before + after < 2:
            return NO_PULSE
        steps = np.arange(-before, after + 1)
        if self._span != (before, after):
            lags = steps[1:]
            row = self._covariance[abs(np.arange(1 - len(lags), len(lags)))]
            matrix = sliding_window_view(row, len(lags))[::-1].copy()
            solved, taps = cv2.solve(matrix, self._wanted[-lags], flags=cv2.DECOMP_CHOLESKY)
            if not solved:
                raise ArithmeticError("The pulse's filter has no solution.")
            self._span, self._taps = (before, after), taps[:, :2] + 1j * taps[:, 2:]
        return np.diff(np.interp(time_s + steps / RATE_HZ, times_s, levels)) @ self._taps


def _steps_in(span_s: float) -> int:
    """Round down coarsely, since each new number of steps needs the filter solved again."""
    steps = int(min(max(span_s, 0), REACH_S) * RATE_HZ + 0.01)
    return steps if steps < 16 else steps - steps % 8


def bands(hz: np.ndarray, main_hz: float) -> np.ndarray:
    """Share each frequency between the strongest rhythm and all the rest.

    The two may lie differently on the skin: a pulse and its overtones, or a lamp and a pulse.
    """
    main = ((0.4 - abs(hz - main_hz)) / 0.15).clip(0, 1)
    return np.array([main, 1 - main])


def _welch(series: np.ndarray) -> np.ndarray:
    length = min(len(series), int(_SEGMENT_S * RATE_HZ))
    starts = np.linspace(0, len(series) - length, 1 + 4 * (len(series) - 1) // length).astype(int)
    window = np.hanning(length + 2)[1:-1] ** 0.5
    segments = sliding_window_view(series, length)[starts] * window
    return np.mean(abs(np.fft.rfft(segments, _BINS)) ** 2, 0) / (window @ window)
