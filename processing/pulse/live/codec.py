"""H.264 for live pictures: a packet for each frame, at once, and no rhythm of keyframes."""

import math
import random
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal, cast

import av
from av.video.frame import PictureType
from av.video.reformatter import ColorPrimaries, ColorTrc

from processing.errors import BadInput
from processing.media.frame import Frame
from processing.media.reader import MIN_SIDE_PX

MAX_PIXELS = 1920 * 1080
MICROSECOND = Fraction(1, 1_000_000)
# Each keyframe is a step in the skin's colour, and one a second reads as 60 bpm. So they are
# made only on request, more slowly than any heart beats, and at uneven times.
KEYFRAME_GAP_S = (1.6, 3.2)
_X264 = {"preset": "ultrafast", "tune": "zerolatency", "forced-idr": "1"}
# On a still face, crf 18 with even chroma loses 7% of the edit in luma and up to 28% in colour.
_QUALITY = {"crf": "16", "chromaoffset": "-4"}
_BURST_S = 0.25  # how much of the bit rate one frame may borrow


@dataclass(frozen=True)
class Encoded:
    data: bytes  # Annex B; a keyframe carries the stream's parameters
    is_key: bool


class Encoder:
    def __init__(self, max_kbps: int) -> None:
        self._max_kbps = max_kbps
        self._context: av.VideoCodecContext | None = None
        self._format: object = None
        self._key_wanted = False
        self._key_allowed_s = -math.inf

    def request_keyframe(self) -> None:
        """Any thread may call it."""
        self._key_wanted = True

    def encode(self, frame: Frame) -> Encoded:
        picture = frame.to_av()
        picture.pts, picture.time_base = round(frame.time_s / MICROSECOND), MICROSECOND
        format = (frame.size, frame.matrix, frame.full_range)
        if self._context is None or format != self._format:
            self._context, self._format = self._open(picture), format
        if self._key_wanted and frame.time_s >= self._key_allowed_s:
            picture.pict_type = PictureType.I
        (packet,) = self._context.encode(picture)
        if packet.is_keyframe:
            self._key_wanted = False
            self._key_allowed_s = frame.time_s + random.SystemRandom().uniform(*KEYFRAME_GAP_S)
        return Encoded(bytes(packet), packet.is_keyframe)

    def _open(self, like: av.VideoFrame) -> av.VideoCodecContext:
        context = av.CodecContext.create("libx264", "w")
        context.width, context.height, context.pix_fmt = like.width, like.height, "yuv420p"
        context.colorspace, context.color_range = like.colorspace, like.color_range
        # Chromium ignores a description with a part missing, and would stretch full-range levels.
        context.color_primaries, context.color_trc = ColorPrimaries.BT709, ColorTrc.BT709
        context.time_base, context.framerate = MICROSECOND, Fraction(30)
        context.thread_count = 1
        cap = f"vbv-maxrate={self._max_kbps}:vbv-bufsize={round(self._max_kbps * _BURST_S)}"
        context.options = _X264 | _QUALITY | {"x264-params": f"keyint=infinite:scenecut=0:{cap}"}
        return context


class Decoder:
    """Takes every packet of a stream, in order, from a keyframe on."""

    def __init__(self, codec: Literal["h264", "vp8"]) -> None:
        self._context = cast(av.VideoCodecContext, av.CodecContext.create(codec, "r"))
        self._context.thread_count = 1
        self._context.options = {"max_pixels": str(2 * MAX_PIXELS)}

    def decode(self, data: bytes) -> list[av.VideoFrame]:
        try:
            return self._context.decode(av.Packet(data))
        except av.FFmpegError as error:
            raise BadInput("The camera's video could not be decoded. Start it again.") from error


def checked_frame(picture: av.VideoFrame, time_s: float) -> Frame:
    width, height = picture.width, picture.height
    if width * height > MAX_PIXELS or min(width, height) < MIN_SIDE_PX:
        raise BadInput(
            f"The camera's picture is {width}×{height}. Choose a size from {MIN_SIDE_PX} pixels "
            "a side up to 1920×1080."
        )
    return Frame.from_av(picture, time_s)
