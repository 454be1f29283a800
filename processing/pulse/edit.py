"""`pulse edit`: protect a video, then attack the finished file to see whether that worked."""

import re
from dataclasses import replace
from pathlib import Path

from processing.errors import BadInput
from processing.pulse.attempt import attempt_edit
from processing.pulse.beats import Beat, CopiedBeat, SteadyBeat
from processing.pulse.guard import Plan
from processing.pulse.outcome import result_of
from processing.pulse.reading import Reading
from processing.pulse.reference import read_reference
from processing.pulse.tool import STRENGTHS, EditOptions
from processing.tools import Progress, Result, Source, no_progress

EDITED = "-edited.mp4"


def edit_pulse(
    video: Source,
    folder: Path,
    options: EditOptions = EditOptions(),  # noqa: B008 (it is frozen)
    like: Source | None = None,
    progress: Progress = no_progress,
) -> Result:
    """Write `video` into `folder` with its pulse removed, set to a rate, or copied from `like`."""
    return edit_video(video, folder, options, reference_for(options, like, progress), progress)


def reference_for(options: EditOptions, like: Source | None, progress: Progress) -> Reading | None:
    if like and options.bpm:
        raise BadInput("Choose a rate to show or a video to copy the pulse from, not both.")
    return read_reference(like, progress) if like else None


def plain_stem(name: str) -> str:
    return re.sub(r"\W+", "-", Path(name).stem)[:50].strip("-") or "video"


def edit_video(
    video: Source, folder: Path, options: EditOptions, reference: Reading | None, progress: Progress
) -> Result:
    plan = _plan(options, reference)
    target = folder / (plain_stem(video.name) + EDITED)
    first = attempt = attempt_edit(video, target, options, plan, progress, "Protecting the video")
    if any(check.suspect for check in first.checks) and options.method == "guard":
        plan = replace(plan, thorough=True)
        attempt = attempt_edit(
            video, target, options, plan, progress, "Trying again, more strongly"
        )
        attempt = attempt.after(first)
    return result_of(attempt, video, target, options, reference)


def _plan(options: EditOptions, reference: Reading | None) -> Plan:
    beat: Beat | None = SteadyBeat(options.bpm) if options.bpm else None
    if reference and reference.bpm:
        beat = CopiedBeat(reference.times_s, reference.waveform, reference.bpm)
    people = {
        face: SteadyBeat(bpm) if bpm else None for face, bpm in options.rates_by_face().items()
    }
    return Plan(beat, people, STRENGTHS[options.strength])
