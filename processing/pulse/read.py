"""`pulse read`: what heart rate a video gives away."""

from processing.pulse.naturalness import describe_naturalness
from processing.pulse.reading import Reading, read_windows
from processing.pulse.traces import Trace, trace_faces
from processing.tools import Progress, Report, Result, Source, no_progress


def read_pulse(video: Source, progress: Progress = no_progress) -> Result:
    """Read every face. The rates are private, so they are in the result's `private_report`."""
    traces = trace_faces(video, lambda share: progress(share, "Reading the pulse"))
    faces = [_describe(trace) for trace in traces]
    readable = sum(face["bpm"] is not None for face in faces)
    if not faces:
        summary = f"No face was found in {video.name}, so there is no readable pulse."
    elif len(faces) == 1:
        summary = "The face has a readable pulse." if readable else "There is no readable pulse."
    else:
        summary = f"A pulse is readable in {readable} of {len(faces)} faces."
    thumbnails = {str(trace.person): trace.thumbnail for trace in traces}
    return Result(summary, {}, private_report={"faces": faces, "thumbnails": thumbnails})


def read_trace(trace: Trace) -> Reading:
    return read_windows(trace.windows())


def _describe(trace: Trace) -> Report:
    parts = trace.windows()
    reading = read_windows(parts)
    return trace.describe() | reading.describe() | describe_naturalness(parts, bool(reading.bpm))
