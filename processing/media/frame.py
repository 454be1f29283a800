"""One picture of a video, in the 8-bit 4:2:0 planes that it is stored and sent in."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache

import av
import numpy as np
from av.video.reformatter import ColorRange, Colorspace

Planes = tuple[np.ndarray, np.ndarray, np.ndarray]  # Y, then Cb and Cr at half size

# Matrices by their code in ITU-T H.273, with the shares of red and blue in luma.
RGB_MATRIX, BT709, UNTAGGED = 0, 1, 2
_LUMA_SHARES = {BT709: (0.2126, 0.0722), 7: (0.212, 0.087), 9: (0.2627, 0.0593)}
_BT601_SHARES = (0.299, 0.114)  # also what FFmpeg takes an untagged video to be


@dataclass(frozen=True)
class Frame:
    planes: Planes  # as stored, which may be sideways
    time_s: float
    quarter_turns: int = 0  # anticlockwise, to make it upright
    matrix: int = UNTAGGED
    full_range: bool = False
    duration_s: float = 0.0  # 0 where it is not known
    is_last: bool = False  # of its video, where `marking_last` has said so
    fine: tuple[int, int, int, int] | None = None  # left, top, right, bottom: to encode more finely
    canvas: np.ndarray | None = None  # from `blank`: the one block of memory that `planes` view

    @classmethod
    def from_av(cls, picture: av.VideoFrame, time_s: float, duration_s: float = 0.0) -> "Frame":
        """Take a picture of any pixel format. An odd side gains a copy of its last line."""
        quarter_turns = round(picture.rotation / 90) % 4
        if picture.format.is_rgb or picture.format.has_palette:
            picture = picture.reformat(
                format="yuv420p", dst_colorspace=Colorspace.ITU709, dst_color_range=ColorRange.MPEG
            )
            matrix, full_range = BT709, False
        else:
            matrix = UNTAGGED if picture.colorspace == RGB_MATRIX else picture.colorspace
            full_range = picture.color_range == ColorRange.JPEG
            if picture.format.name not in ("yuv420p", "yuvj420p"):
                levels = ColorRange.JPEG if full_range else ColorRange.MPEG
                picture = picture.reformat(
                    format="yuv420p", src_color_range=levels, dst_color_range=levels
                )
        luma, blue, red = planes_of(picture)
        if picture.width % 2 or picture.height % 2:
            luma = np.pad(luma, ((0, picture.height % 2), (0, picture.width % 2)), mode="edge")
        return cls((luma, blue, red), time_s, quarter_turns, matrix, full_range, duration_s)

    def to_av(self) -> av.VideoFrame:
        canvas = self.canvas
        if canvas is None:
            canvas = np.concatenate(self.planes, axis=None).reshape(-1, self.size[0])
        picture = av.VideoFrame.from_numpy_buffer(canvas, "yuv420p")
        picture.colorspace = self.matrix
        picture.color_range = ColorRange.JPEG if self.full_range else ColorRange.MPEG
        return picture

    def with_planes(self, planes: Planes) -> "Frame":
        return replace(self, planes=planes, canvas=None)

    def blank(self) -> "Frame":
        """Return a frame like this one whose planes are to be filled, and then need no copying."""
        width, height = self.size
        canvas = np.empty((height * 3 // 2, width), np.uint8)
        blue, red = canvas[height:].reshape(2, height // 2, width // 2)
        return replace(self, planes=(canvas[:height], blue, red), canvas=canvas)

    @property
    def size(self) -> tuple[int, int]:
        """Width and height as stored."""
        return self.planes[0].shape[1], self.planes[0].shape[0]

    @property
    def upright_size(self) -> tuple[int, int]:
        return self.size[::-1] if self.quarter_turns % 2 else self.size

    @property
    def rgb_to_yuv(self) -> np.ndarray:
        """The 3×4 affine map from RGB, 0 to 255, to this frame's stored values."""
        return _colour_maps(self.matrix, self.full_range)[0]

    @property
    def yuv_to_rgb(self) -> np.ndarray:
        return _colour_maps(self.matrix, self.full_range)[1]


def marking_last(frames: Iterator[Frame]) -> Iterator[Frame]:
    frame = next(frames)
    for following in frames:
        yield frame
        frame = following
    yield replace(frame, is_last=True)


def planes_of(picture: av.VideoFrame) -> Planes:
    """Return views of a planar 8-bit picture, without the padding at the end of each line."""
    luma, blue, red = (
        np.ndarray((plane.height, plane.width), np.uint8, plane, strides=(plane.line_size, 1))  # type: ignore[arg-type]
        for plane in picture.planes
    )
    return luma, blue, red


@cache
def _colour_maps(matrix: int, full_range: bool) -> tuple[np.ndarray, np.ndarray]:
    red, blue = _LUMA_SHARES.get(matrix, _BT601_SHARES)
    luma = np.array([red, 1 - red - blue, blue])
    black, luma_span, chroma_span = (0, 255, 255) if full_range else (16, 219, 224)
    forward = np.eye(4)
    forward[0, :3] = luma * luma_span / 255
    forward[1, :3] = (np.eye(3)[2] - luma) / (2 - 2 * blue) * chroma_span / 255
    forward[2, :3] = (np.eye(3)[0] - luma) / (2 - 2 * red) * chroma_span / 255
    forward[:3, 3] = black, 128, 128
    return forward[:3], np.linalg.inv(forward)[:3]
