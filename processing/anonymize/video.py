"""Anonymises one video, attacks the finished file, and tries again if that finds anything."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from processing.anonymize.anonymiser import Anonymiser
from processing.anonymize.following import Follower
from processing.anonymize.leaving import Leaving, Stranger
from processing.anonymize.missed import Miss, Recalled
from processing.anonymize.pulse_check import PulseCheck, check_pulses
from processing.anonymize.searching import Searcher
from processing.anonymize.stand_in import Style
from processing.anonymize.tool import Options
from processing.media.filtering import Chain, VideoFilter, Written, filter_video
from processing.media.writer import Encoding
from processing.pulse.guard import Plan, PulseGuard
from processing.pulse.traces import Recorder, Trace
from processing.stages import stage_of
from processing.tools import Progress, Source

if TYPE_CHECKING:
    from processing.anonymize.identity_check import IdentityCheck

ATTEMPTS = 3
_RECALLED_HOLD_S = 1.0  # two of the check's steps
_BOLDER = 1.3
_SHARES = (0.55, 0.85)  # of an attempt's time: when the edit is done, and the first check


@dataclass(frozen=True)
class Lessons:
    """What earlier attempts have taught."""

    attempts: int = 0
    misses: tuple[Miss, ...] = ()
    strangers: tuple[Stranger, ...] = ()
    boldness: float = 1.0
    thorough: bool = False
    first_faces: int | None = None  # how many the first attempt found; others have no fixed number


@dataclass(frozen=True)
class Attempt:
    lessons: Lessons
    written: Written
    traces: list[Trace]
    left: Collection[int]  # the faces that were left alone
    doubtful: list[list[int]]
    identity: "IdentityCheck | None"  # None when the check was skipped, or there was no face
    pulses: list[PulseCheck]

    @property
    def matching(self) -> list[int]:
        matches = self.identity.matches if self.identity else {}
        return [face for face, each in matches.items() if any(m.still_matches for m in each)]

    @property
    def misses(self) -> list[Miss]:
        return self.identity.misses if self.identity else []

    @property
    def strangers(self) -> list[Stranger]:
        return self.identity.strangers if self.identity else []

    @property
    def hidden(self) -> list[Trace]:
        return [trace for trace in self.traces if trace.person not in self.left]

    @property
    def leaks(self) -> bool:
        return any(pulse.removal and pulse.removal.suspect for pulse in self.pulses)


def anonymize_video(video: Source, target: Path, options: Options, progress: Progress) -> Attempt:
    """Write `target`, and return the last attempt at it, which may have failed its check."""
    attempt = _attempt(video, target, options, Lessons(), progress)
    first_faces = len(attempt.traces)
    for count in range(1, ATTEMPTS):
        if not (attempt.misses or attempt.strangers or attempt.matching or attempt.leaks):
            break
        was = attempt.lessons
        lessons = Lessons(
            count,
            (*was.misses, *attempt.misses),
            (*was.strangers, *attempt.strangers),
            was.boldness * (_BOLDER if attempt.matching else 1),
            was.thorough or attempt.leaks,
            first_faces,
        )
        attempt = _attempt(video, target, options, lessons, progress)
    return attempt


def _attempt(
    video: Source, target: Path, options: Options, lessons: Lessons, progress: Progress
) -> Attempt:
    style = Style(options.chosen_strength, options.keeps_pulse, lessons.boldness)
    followers = [Follower(Searcher().look)]
    leave, known = set(options.leave), lessons.first_faces
    if known is not None:  # missed faces are followed apart, so that the others keep their numbers
        followers.append(Follower(Recalled(lessons.misses), known + 1, _RECALLED_HOLD_S))
        leave = {number for number in leave if number <= known}
    anonymiser = Anonymiser(style, followers, Leaving(leave, lessons.strangers))
    whole: VideoFilter = anonymiser
    guarded = None if style.keeps_pulse or style.is_all_drawn else Recorder()
    if guarded:
        whole = Chain(PulseGuard(Plan(thorough=lessons.thorough), recorder=guarded), anonymiser)

    edited, looked = (1.0, 1.0) if options.no_check else _SHARES
    stage = "Trying again, more strongly" if lessons.attempts else "Hiding the faces"
    encoding = Encoding(options.lossless, options.keep_audio, faint_colours=style.keeps_pulse)
    written = filter_video(video, target, whole, stage_of(progress, stage, 0, edited), encoding)
    traces = anonymiser.recorder.traces()
    left = leave & {trace.person for trace in traces}
    attempt = Attempt(lessons, written, traces, left, anonymiser.doubtful, None, [])
    if options.no_check:
        return attempt

    from processing.anonymize.identity_check import IdentityCheck  # brings in torch

    result, identity = Source(target, "the anonymised video"), IdentityCheck(traces, left)
    looking = stage_of(progress, "Looking for faces in the result", edited, looked)
    identity.read(video, result, looking)
    hidden = guarded.traces() if guarded else attempt.hidden
    reading = stage_of(progress, "Reading the result's pulse", looked, 1)
    pulses = check_pulses(result, hidden, style.keeps_pulse, reading)
    return replace(attempt, identity=identity, pulses=pulses)
