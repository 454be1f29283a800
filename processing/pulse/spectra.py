"""The spectral arithmetic that reading and cancelling a pulse share."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

# How a pulse changes red, green and blue, as shares of their levels (de Haan and van Leest, 2014).
PULSE_COLOUR = np.array([0.43, 1.0, 0.69])
GREY = np.ones(3)
RATE_HZ = 30.0  # series are resampled to this, whatever the video's rate
LOWEST_HZ, HIGHEST_HZ = 0.62, 4.5  # from 37 bpm to the second harmonic of 135 bpm


def taper(times_s: np.ndarray, edge_s: float = 1.5) -> np.ndarray:
    """Return weights that fade in and out over `edge_s`, or over a quarter of a short series."""
    edge_s = min(edge_s, (times_s[-1] - times_s[0]) / 4 + 1e-3)
    inside = np.minimum(times_s - times_s[0], times_s[-1] - times_s) / edge_s
    return np.sin(np.pi / 2 * (inside + 0.02).clip(0, 1)) ** 2


def transform(times_s: np.ndarray, changes: np.ndarray, hz: np.ndarray) -> np.ndarray:
    """Return the Fourier transform along time of frame-to-frame changes, at uneven times."""
    angles = np.outer(2 * np.pi * hz, times_s - times_s[0]).astype(np.float32)
    weights = taper(times_s).astype(np.float32)
    flat = changes.reshape(len(times_s), -1)
    spectrum = (np.cos(angles) * weights) @ flat - 1j * ((np.sin(angles) * weights) @ flat)
    return spectrum.reshape(len(hz), *changes.shape[1:])


def floor_of(power: np.ndarray, step_hz: float, reach_hz: float = 0.7) -> np.ndarray:
    """Return the noise under a spectrum: the median nearby, which its peaks do not lift."""
    reach = int(min(max(reach_hz / step_hz, 2), len(power) - 1))
    nearby = sliding_window_view(np.pad(power, reach, mode="reflect"), 2 * reach + 1)
    return smoothed(np.partition(nearby, reach, axis=1)[:, reach], reach // 2) + 1e-20


def smoothed(values: np.ndarray, reach: int) -> np.ndarray:
    kernel = np.hanning(2 * reach + 3)[1:-1]
    return np.convolve(np.pad(values, reach, mode="edge"), kernel / kernel.sum(), "valid")


def beam(spectra: np.ndarray, step_hz: float, trust: np.ndarray) -> np.ndarray:
    """Return the weights, by cell and colour, that give the pulse with the least noise.

    `spectra` is frequency, cell, RGB. Each cell is steered at the pulse's colour and away from
    its own noise, which is mostly motion and light (a minimum-variance beamformer). Cells then
    count by how quiet that leaves them, and by `trust`.
    """
    colour = pulse_colour(spectra)
    rough = _steer(spectra, colour, trust)
    # A strong pulse of a slightly different colour would be taken for noise, and steered away from.
    power = abs(np.tensordot(spectra, rough, 2)) ** 2
    off_peak = np.minimum(4 * floor_of(power, step_hz) / (power + 1e-30), 1).astype(np.float32)
    return _steer(spectra * np.sqrt(off_peak)[:, None, None], colour, trust)


def _steer(spectra: np.ndarray, colour: np.ndarray, trust: np.ndarray) -> np.ndarray:
    by_cell = spectra.transpose(1, 2, 0)
    noise = (by_cell @ by_cell.conj().transpose(0, 2, 1)).real.astype(np.float64)
    total = np.trace(noise, axis1=1, axis2=2)
    typical = np.average(total, weights=trust + 1e-9) + 1e-20
    noise += np.eye(3) * (1e-4 * total + 1e-5 * typical)[:, None, None]
    steered = np.linalg.solve(noise, colour)
    precision = steered @ colour
    say = precision * trust
    if not say.any():
        return np.zeros_like(steered)
    say = np.minimum(say, np.quantile(say[say > 0], 0.8))  # a burnt-out cell is quiet, and useless
    return steered * (say / say.sum() / precision)[:, None]


def pulse_colour(spectra: np.ndarray) -> np.ndarray:
    """In black-and-white video the pulse has no colour of its own."""
    hue = abs(spectra[..., 1] - spectra[..., 0]).sum()
    return GREY if hue < 0.01 * abs(spectra[..., 1]).sum() else PULSE_COLOUR
