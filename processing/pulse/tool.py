"""The declarations of `pulse edit` and `pulse read`."""

import re
from dataclasses import dataclass
from pathlib import Path

from processing import limits
from processing.errors import BadInput
from processing.media.formats import VIDEO_SUFFIXES
from processing.tools import Input, Inputs, Output, Progress, Report, Result, Tool, option
from processing.verdicts import headline, in_words

SLOWEST_BPM, FASTEST_BPM = 45, 180
STRENGTHS = {"normal": 1.0, "strong": 1.8}
VIDEO = Input("video", "Video", "A video with a face in it.", VIDEO_SUFFIXES, limits.VIDEO_BYTES)
VIDEOS = Input(
    "video",
    "Video",
    "One video with a face in it, or several, or a ZIP of them.",
    (*VIDEO_SUFFIXES, ".zip"),
    limits.VIDEO_BYTES,
    many=True,
)
LIKE = Input(
    "like",
    "Reference video",
    "Copy the pulse of the largest face in this video.",
    VIDEO_SUFFIXES,
    limits.VIDEO_BYTES,
    required=False,
)


@dataclass(frozen=True)
class EditOptions:
    bpm: float | None = option(
        None,
        label="Heart rate to show",
        help=f"Show this rate, {SLOWEST_BPM} to {FASTEST_BPM} beats a minute, in place of none.",
        minimum=SLOWEST_BPM,
        maximum=FASTEST_BPM,
    )
    face: tuple[str, ...] = option(
        (),
        label="Settings for single faces",
        help="Treat one face differently, by its number in an earlier report: 2=65 or 2=remove.",
    )
    strength: str = option(
        "normal",
        label="Strength",
        help="'strong' keeps a set rate readable after a site compresses it, and shows more.",
        choices=tuple(STRENGTHS),
    )
    live: bool = option(
        False,
        label="Use the live filter",
        help="Run the file through the webcam's filter, which cannot look ahead.",
    )
    no_check: bool = option(
        False,
        label="Skip the check",
        help="Do not read the finished file. Faster, but the verdict is 'unverified'.",
    )
    method: str = option(
        "guard",
        label="Method",
        help="'paper' is PulseEdit as published, for research. It leaks, and always writes OUT.",
        choices=("guard", "paper"),
        cli_only=True,
    )
    format: str | None = option(
        None, label="Format", help="Set by OUT.", choices=("mp4", "zip"), cli_only=True
    )

    def __post_init__(self) -> None:
        self.rates_by_face()
        if self.method == "paper" and (self.live or self.face):
            raise BadInput("The paper's method has no live filter and edits only one face.")

    def rates_by_face(self) -> dict[int, float | None]:
        """Return the rate to show on each face that has its own setting; None removes it."""
        rates: dict[int, float | None] = {}
        for setting in self.face:
            parts = re.fullmatch(
                r"(\d{1,6})=(?:remove|(\d+(?:\.\d+)?))", setting.lower().replace(" ", "")
            )
            if not parts or (parts[2] and not SLOWEST_BPM <= float(parts[2]) <= FASTEST_BPM):
                raise BadInput(
                    f"face must look like 2=remove, or 2=65 with a rate from {SLOWEST_BPM} "
                    f"to {FASTEST_BPM}, not {setting!r}."
                )
            rates[int(parts[1])] = float(parts[2]) if parts[2] else None
        return rates


@dataclass(frozen=True)
class ReadOptions:
    pass


def _edit(inputs: Inputs, options: EditOptions, folder: Path, progress: Progress) -> Result:
    from processing.pulse.batch import edit_pulses

    (like,) = inputs.get("like", [None])
    return edit_pulses(inputs["video"], folder, options, like, progress)


def _read(inputs: Inputs, options: ReadOptions, folder: Path, progress: Progress) -> Result:
    from processing.pulse.read import read_pulse

    return read_pulse(inputs["video"][0], progress)


def _sample(folder: Path) -> Path:
    from processing.pulse.sample import write_sample

    return write_sample(folder / "sample.mp4")


def _warm_up() -> None:
    from processing.faces.detection import load_models
    from processing.pulse import batch  # noqa: F401

    load_models()


def _rate(reading: Report) -> str:
    return f"{reading['bpm']:.0f} bpm" if reading["bpm"] else "no readable pulse"


def _describe_edit(result: Result) -> str:
    private = result.private_report
    lines = [headline(result)]
    for row in private.get("videos", ()):
        fate = f"now {row['file']}" if row["file"] else "left out"
        lines.append(f"{row['name']}: {in_words(row['verdict'])}, {fate}. {row['summary']}")
    for before, face in zip(private.get("before", ()), private.get("faces", ()), strict=False):
        kept = "" if face["kept"] is None else f"; {face['kept']:.0%} of the real pulse is left"
        lines.append(
            f"Face {face['face']}: {_rate(before)} before, {_rate(face['after'])} after{kept}"
        )
    if result.report["mode"] == "remove" and result.files:
        lines.append("After removal a reader sees noise, and may report any rate.")
    return "\n".join([*lines, *result.report["notes"]])


def _describe_read(result: Result) -> str:
    lines = []
    for face in result.private_report["faces"]:
        line = (
            f"Face {face['face']}, {face['first_s']:.1f} to {face['last_s']:.1f} s: {_rate(face)}"
        )
        if face["bpm"]:
            methods = ", ".join(f"{name} {bpm:.0f}" for name, bpm in face["methods"].items())
            line += f", confidence {face['confidence']:.2f} ({methods})"
            line += f"; regions agree {face['agreement']:.0%}, looks {face['looks']}"
        lines.append(line)
    return "\n".join(lines) or result.summary


EDIT = Tool(
    name="pulse-edit",
    title="Pulse guard",
    summary="Remove or replace the heart rate that software can read off a video of your face.",
    inputs=(VIDEOS, LIKE),
    options_class=EditOptions,
    output=Output(
        "The protected video, or a ZIP of them.", suffixes=(".mp4", ".zip"), format_option="format"
    ),
    run=_edit,
    examples=(
        "aisafe pulse edit interview.mov safe.mp4",
        "aisafe pulse edit interview.mov calm.mp4 --bpm 65",
        "aisafe pulse edit interview.mov borrowed.mp4 --like resting.mp4",
        "aisafe pulse edit monday.mp4 tuesday.mp4 older/ safe.zip",
    ),
    sample=_sample,
    warm_up=_warm_up,
    describe=_describe_edit,
)
READ = Tool(
    name="pulse-read",
    title="Pulse reader",
    summary="See what heart rate a video gives away.",
    inputs=(VIDEO,),
    options_class=ReadOptions,
    output=None,
    run=_read,
    examples=("aisafe pulse read interview.mov",),
    sample=_sample,
    warm_up=_warm_up,
    describe=_describe_read,
)
TOOLS = (EDIT, READ)
