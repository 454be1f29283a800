"""`pulse edit`: protect a video, then attack the finished file to see whether that worked."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from processing.errors import BadInput
from processing.media.filtering import VideoFilter, Written, filter_video
from processing.pulse.beats import Beat, CopiedBeat, SteadyBeat
from processing.pulse.check import FALSE_ALARM_RATE, VOUCHED, FaceCheck, check_face
from processing.pulse.guard import Plan, PulseGuard
from processing.pulse.read import read_trace
from processing.pulse.reading import Reading
from processing.pulse.tool import STRENGTHS, EditOptions
from processing.pulse.traces import Recorder, Trace, retrace, trace_faces
from processing.stages import stage_of
from processing.tools import Progress, Report, Result, ResultFile, Source, Verdict, no_progress

_CHECK_SHARE = 0.2  # of a job's time
_SAME_PULSE = 0.8  # a correlation that two pulses reach only at the same rate


@dataclass(frozen=True)
class _Attempt:
    written: Written
    traces: list[Trace]
    saw_skin: bool
    checks: list[FaceCheck]  # one for each trace, or none

    def after(self, earlier: "_Attempt") -> "_Attempt":
        """A leak proved in an earlier attempt stands, unless this one is shown to be free of it."""
        checks = [
            replace(new, verdict=old.verdict, reason=old.reason)
            if old.verdict is Verdict.NOT_PROTECTED and (new.kept is None or new.kept > VOUCHED)
            else new
            for old, new in zip(earlier.checks, self.checks, strict=True)
        ]
        return replace(self, checks=checks)


def edit_pulse(
    video: Source,
    folder: Path,
    options: EditOptions = EditOptions(),  # noqa: B008 (it is frozen)
    like: Source | None = None,
    progress: Progress = no_progress,
) -> Result:
    """Write `video` into `folder` with its pulse removed, set to a rate, or copied from `like`."""
    if like and options.bpm:
        raise BadInput("Choose a rate to show or a video to copy the pulse from, not both.")
    reference = _reference(like, progress) if like else None
    plan = _plan(options, reference)
    target = folder / (re.sub(r"\W+", "-", Path(video.name).stem)[:50].strip("-") + "-edited.mp4")
    first = attempt = _attempt(video, target, options, plan, progress, "Protecting the video")
    notes = []
    if any(check.suspect for check in first.checks) and options.method == "guard":
        plan = replace(plan, thorough=True)
        attempt = _attempt(video, target, options, plan, progress, "Trying again, more strongly")
        attempt = attempt.after(first)
        notes.append("The first attempt seemed to leave some pulse, so a stronger edit was made.")
    verdict, summary = _verdict(video, attempt, options, reference)
    faces = _describe_faces(attempt)
    report = {
        "mode": "copy" if like else "set" if options.bpm else "remove",
        "target_bpm": options.bpm,
        "video": attempt.written.describe(video.path, target),
        "false_alarm_rate": FALSE_ALARM_RATE if attempt.checks else None,
        "notes": [*attempt.written.notes, *notes, *_absent_people(plan, attempt.traces)],
        # Unless all is protected, a reading of the result may be the true rate.
        "faces": faces if verdict is Verdict.PROTECTED else [f | {"after": None} for f in faces],
    }
    private = {
        "target_bpm": reference.bpm if reference else options.bpm,
        "faces": faces,
        "before": [
            {"face": trace.person, **check.before.describe()}
            for trace, check in zip(attempt.traces, attempt.checks, strict=False)
        ],
        "thumbnails": {str(trace.person): trace.thumbnail for trace in attempt.traces},
    }
    anyway = options.method == "paper"
    if verdict is Verdict.NOT_PROTECTED and not anyway:
        target.unlink()
        return Result(summary, report, (), verdict, private)
    return Result(summary, report, (ResultFile(target),), verdict, private, delivered_anyway=anyway)


def _reference(like: Source, progress: Progress) -> Reading:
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


def _plan(options: EditOptions, reference: Reading | None) -> Plan:
    beat: Beat | None = SteadyBeat(options.bpm) if options.bpm else None
    if reference and reference.bpm:
        beat = CopiedBeat(reference.times_s, reference.waveform, reference.bpm)
    people = {
        face: SteadyBeat(bpm) if bpm else None for face, bpm in options.rates_by_face().items()
    }
    return Plan(beat, people, STRENGTHS[options.strength])


def _attempt(
    video: Source, target: Path, options: EditOptions, plan: Plan, progress: Progress, stage: str
) -> _Attempt:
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
    return _Attempt(written, traces, recorder.saw_skin, checks)


def _filter(options: EditOptions, plan: Plan, recorder: Recorder) -> VideoFilter:
    if options.method == "paper":
        from processing.pulse.paper import PulseEdit  # brings in dlib and scipy

        return PulseEdit(plan.beat, recorder, checked=not options.no_check)
    return PulseGuard(plan, options.live, recorder)


def _verdict(
    video: Source, attempt: _Attempt, options: EditOptions, reference: Reading | None
) -> tuple[Verdict, str]:
    checks = attempt.checks
    if not attempt.traces and not (attempt.saw_skin and options.no_check):
        if attempt.saw_skin:
            return Verdict.UNVERIFIED, (
                "No face was found. The skin in view was edited, but only a face can be checked."
            )
        return Verdict.NOT_PROTECTED, (
            f"No face or skin was found in {video.name}, so there is nothing to protect."
        )
    if reference and any(_same_pulse(reference, read_trace(trace)) for trace in attempt.traces):
        return Verdict.NOT_PROTECTED, (
            "The reference has this video's own pulse, so copying it hides nothing. "
            "Choose another recording."
        )
    if options.no_check:
        return Verdict.UNVERIFIED, "The video was edited. The check was skipped, as you asked."
    for verdict, opening in (
        (Verdict.NOT_PROTECTED, "The video is not protected."),
        (Verdict.UNVERIFIED, "The video was edited, but the check cannot vouch for it."),
    ):
        for trace, check in zip(attempt.traces, checks, strict=True):
            if check.verdict is verdict:
                count = sum(other.verdict is verdict for other in checks)
                who = f"That holds for {count} of {len(checks)} faces. Face {trace.person}: "
                who *= len(checks) > 1
                return verdict, f"{opening} {who}{check.reason}"
    faces = "the face" if len(checks) == 1 else f"all {len(checks)} faces"
    return Verdict.PROTECTED, f"The real pulse could be read in {faces} before, and is now gone."


def _same_pulse(first: Reading, second: Reading) -> bool:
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


def _absent_people(plan: Plan, traces: Sequence[Trace]) -> list[str]:
    absent = sorted(plan.people.keys() - {trace.person for trace in traces})
    return [f"There is no face {person}, so its setting was not used." for person in absent]


def _describe_faces(attempt: _Attempt) -> list[Report]:
    skipped = {"verdict": "unverified", "reason": "Not checked.", "kept": None, "after": None}
    faces = [trace.describe() | skipped for trace in attempt.traces]
    for face, check in zip(faces, attempt.checks, strict=False):
        face |= {"verdict": str(check.verdict), "reason": check.reason, "kept": check.kept}
        face["after"] = check.after.describe()
    return faces
