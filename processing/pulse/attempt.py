"""Edits a video once, and checks the finished file."""

from dataclasses import dataclass, replace
from pathlib import Path

from processing.media.filtering import VideoFilter, Written, filter_video
from processing.pulse.check import FaceCheck, check_face
from processing.pulse.guard import Plan, PulseGuard
from processing.pulse.read import read_trace
from processing.pulse.reading import Reading
from processing.pulse.tool import EditOptions
from processing.pulse.traces import Recorder, Trace, retrace
from processing.stages import stage_of
from processing.tools import Progress, Source, Verdict

_CHECK_SHARE = 0.2  # of a job's time


@dataclass(frozen=True)
class Attempt:
    written: Written
    traces: list[Trace]
    saw_skin: bool
    checks: list[FaceCheck]  # one for each trace, or none
    is_second: bool = False

    def originals(self) -> list[Reading]:
        return [check.before for check in self.checks] or list(map(read_trace, self.traces))

    def after(self, earlier: "Attempt") -> "Attempt":
        """A leak proved in an earlier attempt stands, unless this one is shown to be free of it."""
        checks = [
            replace(new, verdict=old.verdict, reason=old.reason)
            if old.verdict is Verdict.NOT_PROTECTED and not new.is_clean
            else new
            for old, new in zip(earlier.checks, self.checks, strict=True)
        ]
        return replace(self, checks=checks, is_second=True)


def attempt_edit(
    video: Source, target: Path, options: EditOptions, plan: Plan, progress: Progress, stage: str
) -> Attempt:
    recorder = Recorder()
    edited = 1 if options.no_check else 1 - _CHECK_SHARE
    written = filter_video(
        video, target, _filter(options, plan, recorder), stage_of(progress, stage, 0, edited)
    )
    traces, checks = recorder.traces(), []
    if traces and not options.no_check:
        result = Source(target, "the edited video")
        changes = retrace(result, traces, stage_of(progress, "Checking the result", edited, 1))
        checks = [check_face(*pair) for pair in zip(traces, changes, strict=True)]
    return Attempt(written, traces, recorder.saw_skin, checks)


def _filter(options: EditOptions, plan: Plan, recorder: Recorder) -> VideoFilter:
    if options.method == "paper":
        from processing.pulse.paper import PulseEdit  # brings in dlib and scipy

        return PulseEdit(plan.beat, recorder, checked=not options.no_check)
    return PulseGuard(plan, options.live, recorder)
