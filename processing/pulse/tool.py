"""The declarations of `pulse edit` and `pulse read`."""

from dataclasses import dataclass
from pathlib import Path

from processing import limits
from processing.tools import Input, Inputs, Output, Progress, Result, Tool, option

SLOWEST_BPM, FASTEST_BPM = 45, 180
SUFFIXES = (".mp4", ".mov", ".m4v", ".webm", ".mkv", ".avi", ".wmv")
VIDEO = Input("video", "Video", "A video with a face in it.", SUFFIXES, limits.VIDEO_BYTES)
LIKE = Input(
    "like",
    "Reference video",
    "Copy the pulse of the largest face in this video.",
    SUFFIXES,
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


@dataclass(frozen=True)
class ReadOptions:
    pass


def _edit(inputs: Inputs, options: EditOptions, folder: Path, progress: Progress) -> Result:
    from processing.pulse.edit import edit_pulse

    (video,), (like,) = inputs["video"], inputs.get("like", [None])
    return edit_pulse(video, folder, options, like, progress)


def _read(inputs: Inputs, options: ReadOptions, folder: Path, progress: Progress) -> Result:
    from processing.pulse.read import read_pulse

    return read_pulse(inputs["video"][0], progress)


def _sample(folder: Path) -> Path:
    from processing.pulse.sample import write_sample

    return write_sample(folder / "sample.mp4")


def _warm_up() -> None:
    from processing.faces.detection import load_models
    from processing.pulse import edit  # noqa: F401

    load_models()


EDIT = Tool(
    name="pulse-edit",
    title="Pulse guard",
    summary="Get a face video back looking the same, with the heart rate removed or replaced.",
    inputs=(VIDEO, LIKE),
    options_class=EditOptions,
    output=Output("The protected video.", suffixes=(".mp4",)),
    run=_edit,
    examples=(
        "aisafe pulse edit interview.mov safe.mp4",
        "aisafe pulse edit interview.mov calm.mp4 --bpm 65",
        "aisafe pulse edit interview.mov borrowed.mp4 --like resting.mp4",
    ),
    sample=_sample,
    warm_up=_warm_up,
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
)
TOOLS = (EDIT, READ)
