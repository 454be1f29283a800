"""Packs still pictures into one video file, as they are, so that they can be read as any video."""

import io
from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path

import av
from PIL import Image

from processing import limits
from processing.errors import BadFile
from processing.media.collection import Member

SUFFIXES = (".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff")
_CODECS = {"PNG": "png", "JPEG": "mjpeg", "BMP": "tiff", "TIFF": "tiff"}
_TICK = Fraction(1, 600_000)  # whole for 24, 25, 30 and 29.97 frames a second, and under 2 µs


def pack_frames(
    frames: Sequence[Member], times_s: Sequence[Fraction], path: Path, name: str
) -> None:
    if times_s[-1] > limits.VIDEO_SECONDS:
        hours = f"{limits.VIDEO_SECONDS / 3600:g} hours"
        raise BadFile(f"The numbers of {name} span more than the limit of {hours}.")
    kind, size = _shape_of(frames[0])
    ticks = [round(time_s / _TICK) for time_s in times_s]
    ends = [*ticks[1:], 2 * ticks[-1] - ticks[-2]]
    with av.open(f"file:{path}", "w", "mov") as output:
        stream = output.add_mux_stream(_CODECS[kind], width=size[0], height=size[1])
        stream.time_base = _TICK
        for frame, tick, end in zip(frames, ticks, ends, strict=True):
            if _shape_of(frame) != (kind, size):
                raise BadFile(f"{frame.path} differs in size or format from the frames before it.")
            if end <= tick:
                raise BadFile(f"{frame.path} has the same time as the next frame.")
            packet = av.Packet(_content_of(frame, kind))
            packet.stream, packet.time_base, packet.is_keyframe = stream, _TICK, True
            packet.pts = packet.dts = tick
            packet.duration = end - tick
            output.mux(packet)


def _content_of(frame: Member, kind: str) -> bytes:
    with frame.open() as file:
        if kind != "BMP":
            return file.read()
        try:  # which is the one format that a MOV cannot hold
            Image.open(file).convert("RGB").save(content := io.BytesIO(), "TIFF")
        except (OSError, ValueError):
            raise BadFile(f"{frame.path} is cut off or damaged.") from None
        return content.getvalue()


def _shape_of(frame: Member) -> tuple[str, tuple[int, int]]:
    if frame.size_bytes > limits.PHOTO_BYTES:
        raise BadFile(f"{frame.path} is over the limit of {limits.PHOTO_BYTES // 2**20} MiB.")
    try:
        with frame.open() as file, Image.open(file, formats=list(_CODECS)) as image:
            return str(image.format), image.size
    except (OSError, ValueError, Image.DecompressionBombError):
        raise BadFile(f"{frame.path} is not a picture that can be read.") from None
