"""The declaration of `anonymize`."""

from dataclasses import dataclass
from pathlib import Path

from processing import limits
from processing.pulse import tool as pulse
from processing.tools import Input, Inputs, Output, Progress, Report, Result, Tool, option

STRENGTH_FOR = {"person": "total", "research": "strong"}
STILL_IDENTIFIES = {
    "light": "Skin tone, age, hair, ears, body, clothes, surroundings and the way they move. "
    "Someone who knows the person may still recognise the face.",
    "strong": "Hair, ears, the skin of neck and hands, body, clothes, surroundings, "
    "the outline of the head and the way they move.",
    "total": "The way they move their head, blink and speak, and how many people there are.",
}
USUAL_FPS = 30
NAMES = "names.csv"  # beside a ZIP: what each of its videos was called


@dataclass(frozen=True)
class Options:
    for_: str = option(
        "person",
        label="Purpose",
        help="'person' removes the pulse too. 'research' keeps it, and a pulse is health data.",
        choices=tuple(STRENGTH_FOR),
    )
    strength: str | None = option(
        None,
        label="Strength",
        help="'light' warps the face, 'strong' rebuilds it, and 'total' also removes all else. "
        "[default: total for a person, strong for research]",
        choices=tuple(STILL_IDENTIFIES),
    )
    leave: tuple[int, ...] = option(
        (),
        label="Faces to leave alone",
        help="Leave this face as it is, by its number in an earlier report of the same video.",
        minimum=1,
    )
    lossless: bool = option(
        False,
        label="Encode without loss",
        help="Exact for 8-bit 4:2:0 video. Many times the size, and not every browser plays it.",
    )
    keep_audio: bool = option(
        False, label="Keep the sound", help="A voice identifies its owner, so sound is dropped."
    )
    fps: float | None = option(
        None,
        label="Frames a second of numbered frames",
        help=f"For pictures whose names are not timestamps. [default: {USUAL_FPS}]",
        minimum=1,
        maximum=480,
    )
    no_check: bool = option(
        False,
        label="Skip the check",
        help="Do not read the finished file. Faster, but the verdict is 'unverified'.",
    )
    format: str | None = option(
        None, label="Format", help="Set by OUT.", choices=("mp4", "zip"), cli_only=True
    )

    @property
    def chosen_strength(self) -> str:
        return self.strength or STRENGTH_FOR[self.for_]

    @property
    def keeps_pulse(self) -> bool:
        return self.for_ == "research"


def _run(inputs: Inputs, options: Options, folder: Path, progress: Progress) -> Result:
    from processing.anonymize.batch import anonymize

    return anonymize(inputs["video"], folder, options, progress)


def _inspect(inputs: Inputs) -> Report:
    from processing.anonymize.preview import first_faces

    return first_faces(inputs["video"])


def _describe(result: Result) -> str:
    from processing.anonymize.terminal import for_terminal

    return for_terminal(result)


VIDEO = Input(
    "video",
    "Video",
    "One video or several, or a ZIP of videos or of numbered frames.",
    pulse.VIDEOS.suffixes,
    limits.ARCHIVE_BYTES,
    many=True,
)
ANONYMIZE = Tool(
    name="anonymize",
    title="Anonymiser",
    summary="Share a video without showing who is in it, or publish one for pulse research.",
    inputs=(VIDEO,),
    options_class=Options,
    output=Output(
        "The video, or a ZIP of them.",
        suffixes=(".mp4", ".zip"),
        format_option="format",
        asides=((".zip", NAMES),),
    ),
    run=_run,
    examples=(
        "aisafe anonymize witness.mov safe.mp4",
        "aisafe anonymize street.mp4 safe.mp4 --strength strong --leave 1 --keep-audio",
        "aisafe anonymize recordings/ data-set.zip --for research --lossless",
    ),
    inspect=_inspect,
    sample=pulse.EDIT.sample,
    warm_up=pulse.EDIT.warm_up,
    describe=_describe,
)
TOOLS = (ANONYMIZE,)
