"""Judges whether a pulse looks like a heart's, for people who take one as a sign of life."""

from collections.abc import Sequence

import numpy as np

from processing.pulse.readers import pos
from processing.pulse.reading import peak_of
from processing.pulse.windows import HZ, TO_LEVEL, Window
from processing.tools import Report

_GREEN_MAGENTA = np.array([-0.5, 1, -0.5])
_RED_BLUE = np.array([0.866, 0, -0.866])  # as long as the other, and at right angles to it
# Motion and sensor noise set regions apart less in green than in red and blue. Decoys do not.
_GREENER_THAN_NOISE = 1.05
_UNEXPLAINED_GREEN = 5e-4  # an amplitude, as a share of the level, that a real face stays under
_QUIET_HZ = (HZ > 1.5) & (HZ < 3.4)  # above most motion


def describe_naturalness(windows: Sequence[Window], readable: bool) -> Report:
    """Return how well the regions agree, 0 to 1, and `looks`: natural, absent or edited."""
    if not windows:
        return {"agreement": None, "looks": "absent"}
    agreement, greenness, unexplained = np.median([_signs(window) for window in windows], 0)
    edited = greenness > _GREENER_THAN_NOISE or unexplained > _UNEXPLAINED_GREEN
    looks = "absent" if not readable else "edited" if edited else "natural"
    return {"agreement": round(float(agreement), 2) if readable else None, "looks": looks}


def _signs(window: Window) -> tuple[float, float, float]:
    peak, weights = peak_of(window), window.face_weights
    levels = window.spectra * (2 * TO_LEVEL / window.weighed_s)[:, None, None]
    face = np.einsum("frc,r->fc", levels, weights)
    beats = levels[peak] @ pos(face)
    agreement = abs(weights @ beats) ** 2 / (weights @ abs(beats) ** 2 + 1e-30)

    away = _QUIET_HZ & (abs(HZ - HZ[peak]) > 0.15) & (abs(HZ - 2 * HZ[peak]) > 0.15)
    own = (levels - face[:, None])[away]
    spread = np.einsum("frc,frd,r->cd", own, own.conj(), weights).real / away.sum()
    spread += 1e-14 * np.eye(3)
    greenness = (_GREEN_MAGENTA @ spread @ _GREEN_MAGENTA) / (_RED_BLUE @ spread @ _RED_BLUE)
    return agreement, greenness**0.5, np.linalg.inv(spread)[1, 1] ** -0.5
