"""A batch's two tables: the checks, which go in the ZIP, and the old names, which never do."""

from processing.anonymize.recordings import Frames
from processing.media.video_batch import Recording
from processing.tools import Report, Result

CHECKS = "checks.csv"


def check_row(file: str, result: Result) -> Report:
    """Where a video has several faces, each figure is the worst face's."""
    faces, pulses, doubtful = (
        result.report.get(part, []) for part in ("faces", "pulses", "doubtful_frames")
    )
    matches = [match for face in faces for match in face["matches"]]

    def known(rows: list[Report], key: str) -> list[float]:
        return [row[key] for row in rows if row.get(key) is not None]

    video = result.report.get("video", {})
    return {
        "file": file,
        "verdict": str(result.verdict),
        "frames": video.get("frames"),
        "duration_s": video.get("duration_s"),
        "faces": len(faces),
        "doubtful_frames": sum(last - first + 1 for first, last in doubtful),
        "matched_before": min(known(matches, "matched_before"), default=None),
        "matched_after": max(known(matches, "matched_after"), default=None),
        "pulse_rate_error_bpm": max(known(pulses, "rate_error_bpm"), default=None),
        "pulse_correlation": min(known(pulses, "correlation"), default=None),
        "pulse_left": max(known(pulses, "kept"), default=None),
        "summary": " ".join([result.summary, *result.report.get("notes", [])]),
    }


def name_row(file: str, recording: Recording, result: Result) -> Report:
    return {
        "file": file,
        "original": recording.name,
        "first_frame": recording.members[0].path.name if isinstance(recording, Frames) else None,
        "origin_s": result.private_report.get("origin_s"),
        "problem": result.private_report.get("problem"),
    }
