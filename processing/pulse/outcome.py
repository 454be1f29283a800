"""Turns the last attempt at an edit into a verdict and a report."""

from pathlib import Path

from processing.pulse.attempt import Attempt
from processing.pulse.check import FALSE_ALARM_RATE
from processing.pulse.reading import Reading
from processing.pulse.reference import same_pulse
from processing.pulse.tool import EditOptions
from processing.tools import Report, Result, ResultFile, Source, Verdict


def result_of(
    attempt: Attempt, video: Source, target: Path, options: EditOptions, reference: Reading | None
) -> Result:
    """The attempt's file is deleted unless it may be delivered."""
    verdict, summary = _verdict(video, attempt, options, reference)
    faces = _describe_faces(attempt)
    report = {
        "mode": "copy" if reference else "set" if options.bpm else "remove",
        "target_bpm": options.bpm,
        "video": attempt.written.describe(video.path, target),
        "false_alarm_rate": FALSE_ALARM_RATE if attempt.checks else None,
        "notes": [*attempt.written.notes, *_notes(attempt, options)],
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


def _verdict(
    video: Source, attempt: Attempt, options: EditOptions, reference: Reading | None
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
    if reference and any(same_pulse(reference, reading) for reading in attempt.originals()):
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


def _notes(attempt: Attempt, options: EditOptions) -> list[str]:
    notes = []
    if attempt.is_second:
        notes.append("The first attempt seemed to leave some pulse, so a stronger edit was made.")
    absent = sorted(options.rates_by_face().keys() - {trace.person for trace in attempt.traces})
    return notes + [f"There is no face {person}, so its setting was not used." for person in absent]


def _describe_faces(attempt: Attempt) -> list[Report]:
    skipped = {"verdict": "unverified", "reason": "Not checked.", "kept": None, "after": None}
    faces = [trace.describe() | skipped for trace in attempt.traces]
    for face, check in zip(faces, attempt.checks, strict=False):
        face |= {"verdict": str(check.verdict), "reason": check.reason, "kept": check.kept}
        face["after"] = check.after.describe()
    return faces
