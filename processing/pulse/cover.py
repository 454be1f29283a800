"""False pulses that hide what cancelling leaves. Nothing here is told the true rate.

All randomness comes from the operating system, through a generator that is never seeded.
"""

import cv2
import numpy as np

SLOWEST_BPM, FASTEST_BPM = 42, 200  # wider than a heart's range, so that its ends are covered too
SHARED, LOCAL = 3, 6  # decoys seen on the whole area, and decoys that differ across it
_DWELL_S = (6.0, 16.0)
_GLIDE_S = 0.5
_WANDER_BPM = 1.5
_PATTERN_CELLS = 2.2  # about the size of a cheek
_DECOY_COLOUR = np.array([0.1, 1.0, 0.35])  # greener than a pulse: more for readers, for less seen


class Decoys:
    """Wandering tones, each with its own colour and its own pattern across the cells."""

    def __init__(self, grid: tuple[int, int], centre: np.ndarray) -> None:
        """`centre` weighs the cells over which the shared decoys have RMS 1 and the others 0."""
        self._random = random = np.random.default_rng()
        count = SHARED + LOCAL
        # Rates are drawn from a secret, lumpy distribution. Averaged over a long video, an even
        # one would leave a flat spectrum, on which the smallest bump or dent would stand out.
        self._rates_bpm = np.arange(SLOWEST_BPM, FASTEST_BPM, 0.5)
        lumps = cv2.GaussianBlur(random.normal(size=(1, len(self._rates_bpm))), (0, 0), 4)[0]
        self._odds = np.exp(0.9 * lumps / lumps.std())
        self._aims_bpm = np.full(count, np.inf)
        for decoy in range(count):
            self._aim(decoy)
        self._now_bpm = self._aims_bpm.copy()
        self._next_s = random.uniform(0, _DWELL_S[1], count)
        self._phases = random.uniform(0, 2 * np.pi, count)
        self._time_s: float | None = None

        centre = centre / centre.sum()
        patterns = np.array([self._pattern(grid, centre) for _ in range(count)])
        patterns[:SHARED] = 1 + 0.4 * patterns[:SHARED]
        colours = _DECOY_COLOUR + random.normal(0, (0.3, 0, 0.3), (count, 3))
        colours /= np.sqrt(np.mean(colours**2, 1, keepdims=True))
        shares = np.repeat([np.sqrt(2 / SHARED), np.sqrt(2 / LOCAL)], [SHARED, LOCAL])
        looks = patterns[..., None] * (colours * shares[:, None])[:, None]
        self._looks = looks.reshape(count, -1).astype(np.complex64)

    def at(self, time_s: float, shared: float, local: float) -> np.ndarray:
        """Return the cover by cell and RGB, with the two kinds at these RMS levels."""
        step_s = 0.0 if self._time_s is None else abs(time_s - self._time_s)
        self._time_s = time_s
        self._next_s -= step_s
        for decoy in np.flatnonzero(self._next_s <= 0):
            self._aim(decoy)
            self._next_s[decoy] = self._random.uniform(*_DWELL_S)
        pull = min(step_s / _GLIDE_S, 1)
        jitter = self._random.normal(0, _WANDER_BPM * np.sqrt(2 * pull), len(self._phases))
        self._now_bpm += pull * (self._aims_bpm - self._now_bpm) + jitter
        self._phases = (self._phases + 2 * np.pi * self._now_bpm / 60 * step_s) % (2 * np.pi)
        tones = np.exp(1j * self._phases) * np.repeat([shared, local], [SHARED, LOCAL])
        return (tones.astype(np.complex64) @ self._looks).real.reshape(-1, 3)

    def _aim(self, decoy: int) -> None:
        """Pick a new rate, away from the other decoys, so that they spread over the band."""
        room = abs(self._rates_bpm[:, None] - self._aims_bpm).min(1)
        odds = self._odds * np.minimum(room / 10 + 0.05, 1) ** 2
        self._aims_bpm[decoy] = self._random.choice(self._rates_bpm, p=odds / odds.sum())

    def _pattern(self, grid: tuple[int, int], centre: np.ndarray) -> np.ndarray:
        noise = cv2.GaussianBlur(self._random.normal(size=(*grid, 2)), (0, 0), _PATTERN_CELLS / 2)
        pattern = (noise @ [1, 1j]).ravel()
        pattern -= centre @ pattern
        return pattern / np.sqrt(centre @ abs(pattern) ** 2 + 1e-9)
