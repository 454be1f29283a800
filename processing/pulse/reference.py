"""The video whose pulse is copied."""

import numpy as np

from processing.errors import BadInput
from processing.pulse.read import read_trace
from processing.pulse.reading import Reading
from processing.pulse.traces import trace_faces
from processing.tools import Progress, Source

_SAME_PULSE = 0.8  # a correlation that two pulses reach only at the same rate


def read_reference(like: Source, progress: Progress) -> Reading:
    traces = trace_faces(like, lambda share: progress(0, "Reading the reference's pulse"))
    if not traces:
        raise BadInput(f"No face was found in {like.name}. Choose another video to copy from.")
    reading = read_trace(max(traces, key=lambda trace: trace.size * len(trace.rows)))
    if reading.bpm is None:
        raise BadInput(
            f"{like.name} has no readable pulse to copy. "
            "Use ten seconds or more of a still, well-lit face, or set a rate."
        )
    return reading


def same_pulse(first: Reading, second: Reading) -> bool:
    """Compare them at every shift that overlaps most of the shorter, as one may be trimmed."""
    if second.bpm is None:
        return False
    one, other = first.waveform.real, second.waveform.real

    def sums(left: np.ndarray, right: np.ndarray) -> np.ndarray:
        size = len(left) + len(right) - 1
        return np.fft.irfft(np.fft.rfft(left, size) * np.fft.rfft(right[::-1], size), size)

    ones, others = np.ones_like(one), np.ones_like(other)
    enough = sums(ones, others) > 0.7 * min(len(one), len(other))
    energies = (sums(one**2, others) * sums(ones, other**2))[enough]
    return bool(np.any(sums(one, other)[enough] > _SAME_PULSE * np.sqrt(abs(energies))))
