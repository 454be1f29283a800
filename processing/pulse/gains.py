"""Fits how strongly, in what colour and how late the pulse shows in each cell of skin."""

import numpy as np

from processing.pulse.spectra import GREY, PULSE_COLOUR, floor_of, smoothed

# A cell's gain is fitted as three parts, because motion disturbs brightness far more than hue.
_PARTS = np.array([PULSE_COLOUR, GREY, np.cross(PULSE_COLOUR, GREY) / 0.7])
_TO_PARTS = np.linalg.inv(_PARTS)
_SHARED_SPREAD = (0.5, 0.35, 0.25)  # of each part, over all the skin: cameras and codecs differ
_LOCAL_SPREAD = (0.45, 0.2, 0.15)  # and from place to place
_SMOOTH_CELLS = 1.5
_LAG_SHARE = 0.5  # skin is mostly in step, so the quadrature part is expected to be smaller


def fit_gains(
    hz: np.ndarray,
    spectra: np.ndarray,
    pulse: np.ndarray,
    places: np.ndarray,
    expected: np.ndarray,
    band: np.ndarray,
    doubt: float = 1,
) -> np.ndarray:
    """Return complex gains, by cell and RGB, from the `pulse` spectrum to the cells' `spectra`.

    `band` weighs the frequencies that count.

    Where a cell is too noisy to tell, its gain leans on its neighbours' (`places` are complex, in
    cells) and then on `expected`. An unshrunk fit would paint the pulse on to whatever moves.
    """
    power = abs(pulse) ** 2
    step_hz = hz[1] - hz[0]
    excess = np.maximum(power - 2 * floor_of(power, step_hz), 0) * band / hz**2
    if not excess.any():
        return expected.astype(np.complex64)
    focus = np.sqrt(excess / excess.max()) / hz**2
    probe = focus * pulse.conj() / (focus @ power)
    surplus = (spectra - pulse[:, None, None] * expected) @ _TO_PARTS
    measured = np.tensordot(probe, surplus, 1)
    nearby = smoothed(abs(probe) ** 2, int(max(0.4 / step_hz, 3)))
    errors = (surplus - pulse[:, None, None] * measured) * np.sqrt(nearby / 2)[:, None, None]
    closeness = np.exp(-(abs(places[:, None] - places) ** 2) / (2 * _SMOOTH_CELLS**2))
    closeness = 0.8 * closeness + 0.2 * np.eye(len(places))
    fitted = np.empty_like(measured)
    for part in range(3):
        error = np.concatenate([errors[..., part].real, errors[..., part].imag])
        noise = error.T @ error
        noise = 0.6 * noise + np.diag(0.6 * np.diag(noise) + 1e-4)  # few samples: trust it less
        prior = doubt**2 * (_SHARED_SPREAD[part] ** 2 + _LOCAL_SPREAD[part] ** 2 * closeness)
        lag_prior = _LAG_SHARE**2 * prior
        fitted[:, part] = prior @ np.linalg.solve(prior + noise, measured[:, part].real)
        fitted[:, part] += (
            1j * lag_prior @ np.linalg.solve(lag_prior + noise, measured[:, part].imag)
        )
    return (expected + fitted @ _PARTS).astype(np.complex64)
