"""Turns an attempt into a result."""

from pathlib import Path

from processing.anonymize.tool import STILL_IDENTIFIES, Options
from processing.anonymize.verdict import judge
from processing.anonymize.video import Attempt
from processing.pulse.traces import Trace
from processing.tools import Report, Result, ResultFile, Source, Verdict

FALSE_MATCH_RATE = 0.001  # of one comparison with a stranger, at the strict thresholds
HEALTH_DATA = "The pulse was kept. It is health data, and can help to tell people apart."


def result_of(attempt: Attempt, video: Source, target: Path, options: Options) -> Result:
    """Judge the attempt. Its file is deleted unless it may be delivered."""
    verdict, summary = judge(attempt, options)
    report = describe_options(options) | {
        "video": attempt.written.describe(video.path, target),
        "faces": [_face(trace, attempt) for trace in attempt.traces],
        "doubtful_frames": attempt.doubtful,
        "checked_frames": attempt.identity.frames if attempt.identity else 0,
        "false_match_rate": FALSE_MATCH_RATE,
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


def _face(trace: Trace, attempt: Attempt) -> Report:
    matches = attempt.identity.matches.get(trace.person, []) if attempt.identity else []
    return {
        "face": trace.person,
        "first_s": round(float(trace.times_s[0]), 2),
        "last_s": round(float(trace.times_s[-1]), 2),
        "left_alone": trace.person in attempt.left,
        "matches": [each.describe() for each in matches],
    }


def _notes(attempt: Attempt, options: Options) -> list[str]:
    notes = list(attempt.written.notes)
    if attempt.lessons.attempts:
        notes.append("The check found something in an earlier attempt, so another was made.")
    for face in sorted({stranger.face for stranger in attempt.lessons.strangers}):
        notes.append(
            f"Face {face} did not always look like one person, and was hidden at those times."
        )
    if options.keeps_pulse and attempt.identity and not any(p.before.bpm for p in attempt.pulses):
        notes.append("No pulse could be read in the original, so how well it is kept is unknown.")
    if any(pulse.is_damaged for pulse in attempt.pulses):
        notes.append("A pulse reads differently from the original's. Compare them before use.")
    absent = sorted(set(options.leave) - set(attempt.left))
    return notes + [f"There is no face {number} to leave alone." for number in absent]
