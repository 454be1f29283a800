"""What a live stream shows. Imports nothing heavy, so pages and commands can use it."""

from processing.errors import BadInput
from processing.pulse.tool import FASTEST_BPM, SLOWEST_BPM

CALM_BPM = 65  # the default, since the noise that removal leaves can read as a racing heart


def checked_rate(bpm: object) -> float | None:
    """Return a rate to show, or None for removal."""
    if bpm is None:
        return None
    if not isinstance(bpm, int | float) or not SLOWEST_BPM <= bpm <= FASTEST_BPM:
        raise BadInput(f"The rate must be from {SLOWEST_BPM} to {FASTEST_BPM} beats a minute.")
    return float(bpm)
