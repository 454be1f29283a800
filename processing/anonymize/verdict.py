"""What the checks of an attempt allow us to say."""

from processing.anonymize.tool import Options
from processing.anonymize.video import Attempt
from processing.tools import Verdict

_BRIEF_S = 1.0  # the recognisers need two looks at a face
_LIGHT = (
    "The recognisers here no longer match, but others may, since the light strength keeps part of "
    "the real features. A higher strength keeps none."
)


def judge(attempt: Attempt, options: Options) -> tuple[Verdict, str]:
    hidden = attempt.hidden
    if not attempt.traces:
        return Verdict.NOT_PROTECTED, "No face was found, so nothing was anonymised."
    if not hidden:
        return Verdict.NOT_PROTECTED, "Every face was left alone, so nothing was anonymised."
    one = "1 face" if attempt.left else "The face"
    done = f"{one} was replaced" if len(hidden) == 1 else f"{len(hidden)} faces were replaced"
    if len(hidden) < len(attempt.traces):
        done += f" and {len(attempt.traces) - len(hidden)} left alone"
    if attempt.identity is None:
        return Verdict.UNVERIFIED, f"{done}. The check was skipped, as you asked."
    if failure := _failure(attempt, options):
        return Verdict.NOT_PROTECTED, f"The video is not anonymous. {failure}"
    if doubt := _doubt(attempt, options) or _LIGHT * (options.chosen_strength == "light"):
        return Verdict.UNVERIFIED, f"{done}, but the check cannot vouch for it all. {doubt}"
    pulse = "" if options.keeps_pulse else " The real pulse was readable before, and is gone."
    return Verdict.PROTECTED, f"{done}. Face recognition matched before, and no longer does.{pulse}"


def _failure(attempt: Attempt, options: Options) -> str:
    if attempt.misses:
        return f"A face is still bare at {attempt.misses[0].time_s:.1f} s. Choose total strength."
    if attempt.strangers:
        face, time_s = attempt.strangers[0].face, attempt.strangers[0].time_s
        return f"Face {face} may be someone else at {time_s:.1f} s, so it cannot be left alone."
    if attempt.matching:
        stronger = " Choose a higher strength." * (options.chosen_strength != "total")
        return f"Face {attempt.matching[0]} still matches its original.{stronger}"
    removals = (pulse.removal for pulse in attempt.pulses if pulse.removal)
    return next((r.reason for r in removals if r.verdict is Verdict.NOT_PROTECTED), "")


def _doubt(attempt: Attempt, options: Options) -> str:
    assert attempt.identity
    identity, hidden = attempt.identity, attempt.hidden
    if identity.no_recogniser:
        return f"No recogniser could test it. {identity.no_recogniser}"
    if attempt.lessons.misses and options.chosen_strength != "total":
        time_s = attempt.lessons.misses[0].time_s
        return f"A face at {time_s:.1f} s was missed at first, and may be bare at other moments."
    if attempt.lessons.boldness > 1:
        return "It was made again until the recogniser failed, so that proves little."
    if unwatched := set(attempt.left) - identity.first_looks.keys():
        return f"Face {min(unwatched)} is too small to tell whether it is one person throughout."
    known = {face for face, each in identity.matches.items() if any(m.knew_the_face for m in each)}
    lasting = [trace for trace in hidden if trace.length_s >= _BRIEF_S]
    tested = lasting if options.chosen_strength == "total" else hidden
    if not known or any(trace.person not in known for trace in tested):
        count = f"{len(hidden) - len(known)} of them were" if len(hidden) > 1 else "It was"
        return f"{count} too small, brief or turned away for a recogniser to know in the original."
    if options.keeps_pulse:
        return ""
    removals = [pulse.removal for pulse in attempt.pulses if pulse.removal]
    # Where the pulse guard ran, it followed the faces that were left alone too.
    wanted = len(lasting) + len(attempt.left) * (options.chosen_strength != "total")
    if len(removals) < max(wanted, 1):
        return "A face is in view too briefly to check that its pulse is gone."
    return next((r.reason for r in removals if r.verdict is Verdict.UNVERIFIED), "")
