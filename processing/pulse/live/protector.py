"""The one door between a camera and anyone who watches it."""

from processing.faces.detection import load_models
from processing.media.frame import Frame
from processing.pulse.beats import SteadyBeat
from processing.pulse.guard import Plan, PulseGuard


class Protector:
    """The live filter. It has no setting that lets a frame through, and it catches no error."""

    def __init__(self, bpm: float | None) -> None:
        load_models()
        self._guard = PulseGuard(_plan(bpm), live=True)
        self._bpm = bpm

    def show(self, bpm: float | None) -> None:
        """Show this rate from the next frame on, or none. Any thread may call it."""
        if bpm != self._bpm:
            self._guard.plan, self._bpm = _plan(bpm), bpm

    def protect(self, frame: Frame) -> Frame:
        """Take frames at rising capture times."""
        self._guard.observe(frame)
        return self._guard.apply(frame)


def _plan(bpm: float | None) -> Plan:
    return Plan() if bpm is None else Plan(SteadyBeat(bpm))
