"""Measures what became of each face's pulse in the finished video."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from processing.pulse.check import FaceCheck, check_face
from processing.pulse.reading import Reading, read_windows
from processing.pulse.traces import Trace, retrace
from processing.tools import Report, Source

_SAME_RATE_BPM, _SAME_WAVEFORM = 3, 0.8


@dataclass(frozen=True)
class PulseCheck:
    trace: Trace
    before: Reading
    after: Reading
    removal: FaceCheck | None  # None where the pulse was to be kept

    @property
    def correlation(self) -> float | None:
        if self.before.bpm is None or not self.after.waveform.any():
            return None
        return round(
            float(np.corrcoef(self.before.waveform.real, self.after.waveform.real)[0, 1]), 3
        )

    @property
    def rate_error_bpm(self) -> float | None:
        if self.before.bpm is None or self.after.bpm is None:
            return None
        return round(abs(self.after.bpm - self.before.bpm), 1)

    @property
    def is_damaged(self) -> bool:
        """Whether a pulse that could be read, and was to be kept, reads differently now."""
        if self.removal or self.before.bpm is None:
            return False
        error = self.rate_error_bpm
        return error is None or error > _SAME_RATE_BPM or (self.correlation or 0) < _SAME_WAVEFORM

    def describe(self) -> Report:
        """What may be shared. The readings themselves are private."""
        if removal := self.removal:
            return {"verdict": str(removal.verdict), "reason": removal.reason, "kept": removal.kept}
        return {
            "readable_before": self.before.bpm is not None,
            "rate_error_bpm": self.rate_error_bpm,
            "correlation": self.correlation,
        }


def check_pulses(
    result: Source, traces: Sequence[Trace], keep: bool, progress: Callable[[float], None]
) -> list[PulseCheck]:
    """Check the faces that are in view for long enough to have a pulse."""
    traces, checks = [trace for trace in traces if trace.windows()], []
    for trace, changes in zip(
        traces, retrace(result, traces, progress) if traces else [], strict=True
    ):
        if keep:
            before, after = (read_windows(trace.windows(side)) for side in (None, changes))
            checks.append(PulseCheck(trace, before, after, None))
        else:
            removal = check_face(trace, changes)
            checks.append(PulseCheck(trace, removal.before, removal.after, removal))
    return checks
