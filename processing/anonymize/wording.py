"""Turns an attempt into a verdict, a report and words."""

from pathlib import Path

from processing.anonymize.tool import STILL_IDENTIFIES, Options
from processing.anonymize.video import Attempt
from processing.pulse.traces import Trace
from processing.tools import Report, Result, ResultFile, Source, Verdict

HEALTH_DATA = "The pulse was kept. It is health data, and can help to tell people apart."
_BRIEF_S = 1.0  # the recognisers need two looks at a face


def result_of(attempt: Attempt, video: Source, target: Path, options: Options) -> Result:
    """Judge the attempt. Its file is deleted unless it may be delivered."""
    verdict, summary = _verdict(attempt, options)
    report = describe_options(options) | {
        "video": attempt.written.describe(video.path, target),
        "faces": [_face(trace, attempt, options) for trace in attempt.traces],
        "doubtful_frames": attempt.doubtful,
        "checked_frames": attempt.identity.frames if attempt.identity else 0,
        "missed_s": sorted({round(miss.time_s, 2) for miss in attempt.misses}),
        "pulses": [pulse.describe() for pulse in attempt.pulses],
        "notes": _notes(attempt, options),
    }
    private = {
        "origin_s": attempt.written.origin_s,
        "thumbnails": {str(trace.person): trace.thumbnail for trace in attempt.traces},
        "readings": [
            {
                "portrait": p.trace.thumbnail,
                "before": p.before.describe(),
                "after": p.after.describe(),
            }
            for p in attempt.pulses
        ],
    }
    if verdict is Verdict.NOT_PROTECTED:
        target.unlink()
        return Result(summary, report, (), verdict, private)
    return Result(summary, report, (ResultFile(target),), verdict, private)


def describe_options(options: Options) -> Report:
    identifies = STILL_IDENTIFIES[options.chosen_strength]
    identifies += " The sound was kept, and a voice identifies its owner." * options.keep_audio
    return {
        "for": options.for_,
        "strength": options.chosen_strength,
        "still_identifies": identifies,
        "warning": HEALTH_DATA if options.keeps_pulse else None,
    }


def _verdict(attempt: Attempt, options: Options) -> tuple[Verdict, str]:
    hidden = [trace for trace in attempt.traces if trace.person not in options.leave]
    if not attempt.traces:
        return Verdict.NOT_PROTECTED, "No face was found, so nothing was anonymised."
    if not hidden:
        return Verdict.NOT_PROTECTED, "Every face was left alone, so nothing was anonymised."
    done = "The face was replaced" if len(hidden) == 1 else f"{len(hidden)} faces were replaced"
    if len(hidden) < len(attempt.traces):
        done += f" and {len(attempt.traces) - len(hidden)} left alone"
    if attempt.identity is None:
        return Verdict.UNVERIFIED, f"{done}. The check was skipped, as you asked."
    if failure := _failure(attempt, options):
        return Verdict.NOT_PROTECTED, f"The video is not anonymous. {failure}"
    if doubt := _doubt(attempt, hidden, options):
        return Verdict.UNVERIFIED, f"{done}, but the check cannot vouch for it all. {doubt}"
    pulse = "" if options.keeps_pulse else " The real pulse was readable before, and is gone."
    return Verdict.PROTECTED, f"{done}. Face recognition matched before, and no longer does.{pulse}"


def _failure(attempt: Attempt, options: Options) -> str:
    if attempt.misses:
        return f"A face is still bare at {attempt.misses[0].time_s:.1f} s. Choose total strength."
    if attempt.matching:
        stronger = " Choose a higher strength." * (options.chosen_strength != "total")
        return f"Face {attempt.matching[0]} still matches its original.{stronger}"
    removals = (pulse.removal for pulse in attempt.pulses if pulse.removal)
    return next((r.reason for r in removals if r.verdict is Verdict.NOT_PROTECTED), "")


def _doubt(attempt: Attempt, hidden: list[Trace], options: Options) -> str:
    assert attempt.identity
    if attempt.identity.no_recogniser:
        return f"No recogniser could test it. {attempt.identity.no_recogniser}"
    matches = attempt.identity.matches
    unknown = [t for t in hidden if not any(m.knew_the_face for m in matches.get(t.person, ()))]
    lasting = [t for t in unknown if t.times_s[-1] - t.times_s[0] >= _BRIEF_S]
    if lasting or len(unknown) == len(hidden):
        count = f"{len(unknown)} of them were" if len(hidden) > 1 else "It was"
        return f"{count} too small, brief or turned away for a recogniser to know in the original."
    if options.keeps_pulse:
        return ""
    removals = [pulse.removal for pulse in attempt.pulses if pulse.removal]
    if not removals:
        return "No face is in view for long enough to check that its pulse is gone."
    return next((r.reason for r in removals if r.verdict is Verdict.UNVERIFIED), "")


def _face(trace: Trace, attempt: Attempt, options: Options) -> Report:
    matches = attempt.identity.matches.get(trace.person, []) if attempt.identity else []
    return {
        "face": trace.person,
        "first_s": round(float(trace.times_s[0]), 2),
        "last_s": round(float(trace.times_s[-1]), 2),
        "left_alone": trace.person in options.leave,
        "matches": [each.describe() for each in matches],
    }


def _notes(attempt: Attempt, options: Options) -> list[str]:
    notes = list(attempt.written.notes)
    if attempt.lessons.attempts:
        notes.append("The check found something in an earlier attempt, so another was made.")
    if any(pulse.is_damaged for pulse in attempt.pulses):
        notes.append("A pulse reads differently from the original's. Compare them before use.")
    absent = sorted(set(options.leave) - {trace.person for trace in attempt.traces})
    return notes + [f"There is no face {number} to leave alone." for number in absent]


def for_terminal(result: Result) -> str:
    report = result.report
    lines = [f"{result.verdict}: {result.summary}"]
    lines += [
        f"{row['file']}: {row['verdict']}. {row['summary']}" for row in report.get("videos", ())
    ]
    for face in report.get("faces", ()):
        parts = [f"Face {face['face']}, {face['first_s']:.1f} to {face['last_s']:.1f} s"]
        parts += ["left alone"] * face["left_alone"]
        for match in (m for m in face["matches"] if m["matched_before"] is not None):
            shares = f"{match['matched_before']:.0%} before, {match['matched_after']:.0%} after"
            parts.append(f"{match['recogniser']} matched {shares}")
        lines.append("; ".join(parts))
    if runs := ", ".join(f"{first}-{last}" for first, last in report.get("doubtful_frames", ())):
        lines.append(f"Doubtful frames, covered more widely: {runs}")
    for pulse in (pulse for pulse in report.get("pulses", ()) if pulse.get("correlation")):
        lines.append(
            f"The pulse's waveform correlates {pulse['correlation']:.2f} with the original's."
        )
    lines += [*report["notes"], f"What can still identify: {report['still_identifies']}"]
    return "\n".join([*lines, *filter(None, [report["warning"]])])
