"""`aisafe camera`, which needs no browser and no server."""

import json
from dataclasses import asdict
from pathlib import Path

import click

from processing.cli import examples, json_flag
from processing.errors import BadInput
from processing.pulse.live.rates import CALM_BPM, checked_rate

SIZES = {"360p": (640, 360), "480p": (640, 480), "720p": (1280, 720), "1080p": (1920, 1080)}


@click.command(
    short_help="Protect a camera, and offer it to call apps.",
    epilog=examples("aisafe camera", "aisafe camera --source 1 --size 480p --bpm 70"),
)
@click.option("--source", default="0", show_default=True, help="A camera's number, or a video.")
@click.option("--device", help="The virtual camera, such as /dev/video9. [default: the first]")
@click.option(
    "--size", type=click.Choice(list(SIZES)), default="720p", show_default=True, help="To ask for."
)
@click.option("--bpm", type=float, help=f"The heart rate to show. [default: {CALM_BPM}]")
@click.option("--remove", is_flag=True, help="Show no rate. Readers may then report any.")
@json_flag
def camera(
    source: str, device: str | None, size: str, bpm: float | None, remove: bool, as_json: bool
) -> None:
    """Protect a camera's picture and offer it to call apps as a virtual camera, until Ctrl-C."""
    if remove and bpm is not None:
        raise BadInput("Choose --bpm or --remove, not both.")
    rate = None if remove else checked_rate(CALM_BPM if bpm is None else bpm)
    if not source.isdecimal() and not Path(source).is_file():
        raise BadInput(f"--source takes a camera's number, such as 0, or a video, not {source!r}.")

    from processing.media.camera import camera_frames, file_frames
    from processing.pulse.live.relay import relay

    def started(name: str) -> None:
        click.echo(
            f"Choose {name} as the camera in your call (Ctrl-C stops it). If it stops, a call app "
            "may switch to your real camera.",
            err=True,
        )

    is_camera = source.isdecimal()
    frames = camera_frames(int(source), SIZES[size]) if is_camera else file_frames(Path(source))
    done = relay(frames, device, rate, started)
    text = f"Sent {done.frames} protected frames, and dropped {done.dropped} late ones."
    click.echo(json.dumps(asdict(done)) if as_json else text)
