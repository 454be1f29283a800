"""The published ways to get a pulse from skin colour, each as weights on red, green and blue.

Each takes `spectrum`, the in-band Fourier transform (frequency, RGB) of the skin's colour as a
share of its level. The methods are linear, so they can tune themselves on that as well as on time.
"""

from collections.abc import Callable

import numpy as np


def green(spectrum: np.ndarray) -> np.ndarray:
    """Verkruysse, Svaasand and Nelson, 2008."""
    return np.array([0.0, 1.0, 0.0])


def chrom(spectrum: np.ndarray) -> np.ndarray:
    """De Haan and Jeanne, 2013, with its sign turned to agree with the others."""
    return _balanced(spectrum, np.array([-3.0, 2.0, 0.0]), np.array([1.5, 1.0, -1.5]))


def pos(spectrum: np.ndarray) -> np.ndarray:
    """Wang, den Brinker, Stuijk and de Haan, 2017."""
    return _balanced(spectrum, np.array([0.0, 1.0, -1.0]), np.array([-2.0, 1.0, 1.0]))


def ica(spectrum: np.ndarray) -> np.ndarray:
    """Poh, McDuff and Picard, 2010: of the independent components, the one with the highest peak.

    They are separated by their differing rhythms (AMUSE), which needs no iteration.
    """
    variances, axes = np.linalg.eigh((spectrum.conj().T @ spectrum).real)
    whiten = axes / np.sqrt(np.maximum(variances, 1e-6 * variances.max() + 1e-30))
    white = spectrum @ whiten
    lagged = np.cos(np.linspace(0.5, 3, len(white)))[:, None] * white
    _, turn = np.linalg.eigh((white.conj().T @ lagged).real)
    weights = (whiten @ turn)[:, (abs(white @ turn) ** 2).max(0).argmax()]
    return weights if weights[1] >= 0 else -weights


def _balanced(spectrum: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Add two signals in which the pulse agrees and motion is opposed, at equal strength."""
    ratio = np.linalg.norm(spectrum @ first) / (np.linalg.norm(spectrum @ second) + 1e-30)
    return first + ratio * second


READERS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "GREEN": green,
    "CHROM": chrom,
    "POS": pos,
    "ICA": ica,
}
