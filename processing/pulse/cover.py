"""False pulses that hide what cancelling leaves. Nothing here is told the true rate.

All randomness comes from the operating system, through generators that are never seeded.
"""

import cv2
import numpy as np

RATES_BPM = np.arange(42, 200, 0.5)  # wider than a heart's range, so that its ends are covered too
SHARED, LOCAL = 3, 6  # decoys seen on the whole area, and decoys that differ across it
_LEAN, _LIKELIEST_BPM = 2.5, 160  # about one decoy in seven is under 110
_DWELL_S = (8.0, 18.0)
_GLIDE_S = 0.5
_WANDER_BPM = 1.5
_PATTERN_CELLS = 2.2  # about the size of a cheek
_SHARED_COLOUR = (0.3, 1.0, 0.55)  # near to a pulse's, which is what readers look for
_LOCAL_COLOUR = (-0.1, 1.0, 0.25)  # greener: more for readers, and less brightness for the eye
_COLOUR_SPREAD = (0.25, 0, 0.25)  # so that no mix of red, green and blue is free of decoys


class Tones:
    """Oscillators that each hold a random rate for some seconds, then glide to another."""

    def __init__(self, count: int) -> None:
        self._random = random = np.random.default_rng()
        # Rates are drawn from a secret, lumpy distribution. Averaged over a long video, an even
        # one would leave a flat spectrum, on which the smallest bump or dent would stand out.
        # It leans to fast rates, because a face's own motion already fills the slow ones.
        lumps = cv2.GaussianBlur(random.normal(size=(1, len(RATES_BPM))), (0, 0), 4)[0]
        self._odds = (
            np.exp(0.9 * lumps / lumps.std()) * np.minimum(RATES_BPM, _LIKELIEST_BPM) ** _LEAN
        )
        self._aims_bpm = np.full(count, np.inf)
        for tone in range(count):
            self._aim(tone)
        self._now_bpm = self._aims_bpm.copy()
        self._next_s = random.uniform(0, _DWELL_S[1], count)
        self._phases = random.uniform(0, 2 * np.pi, count)
        self._time_s: float | None = None

    def at(self, time_s: float) -> np.ndarray:
        """Move on to this time, and return each tone as a complex number of size 1."""
        step_s = 0.0 if self._time_s is None else abs(time_s - self._time_s)
        self._time_s = time_s
        self._next_s -= step_s
        for tone in np.flatnonzero(self._next_s <= 0).tolist():
            self._aim(tone)
            self._next_s[tone] = self._random.uniform(*_DWELL_S)
        pull = min(step_s / _GLIDE_S, 1)
        jitter = self._random.normal(0, _WANDER_BPM * (2 * pull) ** 0.5, len(self._phases))
        self._now_bpm += pull * (self._aims_bpm - self._now_bpm) + jitter
        self._phases = (self._phases + 2 * np.pi * self._now_bpm / 60 * step_s) % (2 * np.pi)
        return np.exp(1j * self._phases)

    def _aim(self, tone: int) -> None:
        """Pick a new rate, away from the other tones, so that they spread over the band."""
        room = abs(RATES_BPM[:, None] - self._aims_bpm).min(1)
        odds = self._odds * np.minimum(room / 10 + 0.05, 1) ** 2
        self._aims_bpm[tone] = self._random.choice(RATES_BPM, p=odds / odds.sum())


class Decoys:
    """Tones on skin, each with its own colour and its own pattern across the cells."""

    def __init__(self, grid: tuple[int, int], centre: np.ndarray) -> None:
        """`centre` weighs the cells over which the shared decoys have RMS 1 and the others 0."""
        random = np.random.default_rng()
        kinds = [SHARED, LOCAL]
        self._tones = Tones(sum(kinds))
        patterns = np.array(
            [_pattern(random, grid, centre / centre.sum()) for _ in range(sum(kinds))]
        )
        patterns[:SHARED] = 1 + 0.4 * patterns[:SHARED]
        colours = random.normal(
            np.repeat([_SHARED_COLOUR, _LOCAL_COLOUR], kinds, 0), _COLOUR_SPREAD
        )
        colours /= np.sqrt(np.mean(colours**2, 1, keepdims=True))
        colours *= np.repeat(np.sqrt(2 / np.array(kinds)), kinds)[:, None]
        looks = patterns[..., None] * colours[:, None]
        self._looks = looks.reshape(len(looks), -1).astype(np.complex64)

    def at(self, time_s: float, shared: float, local: float) -> np.ndarray:
        """Return the cover by cell and RGB, with the two kinds at these RMS levels."""
        tones = self._tones.at(time_s) * np.repeat([shared, local], [SHARED, LOCAL])
        return (tones.astype(np.complex64) @ self._looks).real.reshape(-1, 3)


def _pattern(random: np.random.Generator, grid: tuple[int, int], centre: np.ndarray) -> np.ndarray:
    noise = cv2.GaussianBlur(random.normal(size=(*grid, 2)), (0, 0), _PATTERN_CELLS / 2)
    pattern = (noise @ [1, 1j]).ravel()
    pattern -= centre @ pattern
    return pattern / np.sqrt(centre @ abs(pattern) ** 2 + 1e-9)
