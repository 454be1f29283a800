"""Reads one person's heart rate from their trace."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from processing.pulse import spectra
from processing.pulse.readers import READERS
from processing.pulse.windows import HZ, IN_RANGE, TO_LEVEL, Window
from processing.tools import Report

WAVEFORM_HZ = 15.0
READABLE_PROMINENCE = 14.0  # noise alone reaches this in under 1% of windows
_BPM = HZ * 60


@dataclass(frozen=True)
class Reading:
    bpm: float | None  # None where no pulse stands out from the noise
    confidence: float  # 0 to 1; one half is just readable
    methods: dict[str, float | None]  # what each reader would say, with or without cause
    power: np.ndarray  # at each of HZ
    times_s: np.ndarray
    waveform: np.ndarray  # complex: the pulse in the real part, as a share of the skin's level

    def describe(self) -> Report:
        power = self.power[IN_RANGE]
        return {
            "bpm": self.bpm,
            "confidence": round(self.confidence, 2),
            "methods": self.methods,
            "spectrum": {
                "bpm": _BPM[IN_RANGE].round().tolist(),
                "power": (power / (power.max() + 1e-30)).round(4).tolist(),
            },
            "waveform": {
                "start_s": float(self.times_s[0]) if len(self.times_s) else 0.0,
                "rate_hz": WAVEFORM_HZ,
                "values": self.waveform.real.round(6).tolist(),
            },
        }


def read_windows(windows: Sequence[Window]) -> Reading:
    if not windows:
        nothing = np.zeros(0)
        return Reading(None, 0.0, dict.fromkeys(READERS), 0 * HZ, nothing, nothing)
    peaks = [peak_of(window) for window in windows]
    heights = np.array([w.prominence[peak] for w, peak in zip(windows, peaks, strict=True)])
    # A long video is readable if a good part of it is, or if one weak peak holds throughout.
    height = float(np.quantile(heights, 0.7 if len(windows) > 2 else 1))
    steady = np.mean([np.minimum(window.prominence, 30) for window in windows], 0)
    steady_height = (steady[IN_RANGE].max() - 1.5) * len(windows) ** 0.6
    power = np.mean([_shares(window.pulse) for window in windows], 0)
    if height >= READABLE_PROMINENCE:
        clear = _BPM[peaks][heights >= READABLE_PROMINENCE]
        bpm = float(np.quantile(clear, 0.5, method="nearest"))
    else:
        bpm, height = _rate_of(steady), max(height, steady_height)
    confidence = height / (height + READABLE_PROMINENCE)
    methods: dict[str, float | None] = {
        name: _rate_of(
            np.mean(
                [_shares(face @ reader(face * TO_LEVEL[:, None])) for face in map(_face, windows)],
                0,
            )
        )
        for name, reader in READERS.items()
    }
    rate = round(bpm, 1) if confidence >= 0.5 else None
    return Reading(rate, float(confidence), methods, power, *_waveform(windows))


def peak_of(window: Window) -> int:
    """Return the index in HZ of the likeliest heart rate.

    Height alone favours slow drift, and prominence alone a harmonic, so both count.
    """
    score = window.amplitudes**2 * np.minimum(window.prominence, READABLE_PROMINENCE)
    return int(np.argmax(score * IN_RANGE))


def _face(window: Window) -> np.ndarray:
    return np.einsum("frc,r->fc", window.spectra, window.face_weights)


def _shares(changes: np.ndarray) -> np.ndarray:
    power = abs(changes * TO_LEVEL) ** 2
    return power / (power[IN_RANGE].sum() + 1e-30)


def _rate_of(power: np.ndarray) -> float:
    return round(float(_BPM[np.argmax(power * IN_RANGE)]), 1)


def _waveform(windows: Sequence[Window]) -> tuple[np.ndarray, np.ndarray]:
    times_s = np.concatenate([window.times_s for window in windows])
    changes = np.concatenate([np.tensordot(w.changes, w.beam, 2) for w in windows])
    grid = np.arange(times_s[0], times_s[-1], 1 / WAVEFORM_HZ)
    steps = np.diff(np.interp(grid, times_s, np.cumsum(changes)), prepend=changes[0])
    hz = np.fft.fftfreq(2 * len(grid), 1 / WAVEFORM_HZ)
    band = (hz > spectra.LOWEST_HZ) & (hz < spectra.HIGHEST_HZ)
    spectrum = np.fft.fft(steps - steps.mean(), len(hz))
    spectrum[band] *= 2 / (1 - np.exp(-2j * np.pi * hz[band] / WAVEFORM_HZ))
    return grid, np.fft.ifft(spectrum * band)[: len(grid)]
