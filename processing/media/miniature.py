"""The small, exact copy of a frame that analysis works on."""

from collections import deque
from collections.abc import Generator, Hashable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property

import cv2
import numpy as np

from processing.media.frame import Frame

LONGEST_SIDE_PX = 400  # keeps a face of a thirtieth of the frame's width findable
_MADE_AHEAD = 8  # miniatures: enough to last through a search for faces

# OpenCV's own threads only contend with the codecs', on pictures this small.
cv2.setNumThreads(1)


class Pyramid:
    """A picture at its own size and at each half of that, made as they are asked for."""

    def __init__(self, picture: np.ndarray) -> None:
        self._levels = [picture]

    def level(self, halvings: int) -> np.ndarray:
        while len(self._levels) <= halvings:
            self._levels.append(halved(self._levels[-1]))
        return self._levels[halvings]


class Miniature(Pyramid):
    """An upright RGB copy in floats, 0 to 255. Rounding would eat a pulse, which is under 1."""

    def __init__(self, frame: Frame) -> None:
        self.frame = frame
        self.time_s = frame.time_s
        luma, blue, red = frame.planes
        # Over the many pixels of a large frame, one rounding of luma averages out.
        luma = halved(luma if max(luma.shape) > 2 * LONGEST_SIDE_PX else luma.astype(np.float32))
        planes = [plane.astype(np.float32) for plane in (luma, blue, red)]
        self.shrink = shrink_of(frame)
        for _ in range(self.shrink.bit_length() - 2):
            planes = [halved(plane) for plane in planes]
        rgb = cv2.transform(cv2.merge(planes), frame.yuv_to_rgb)
        self.rgb = np.ascontiguousarray(np.rot90(rgb, frame.quarter_turns))
        super().__init__(self.rgb)
        self.cuts: dict[Hashable, np.ndarray] = {}  # parts that were cut out of it, by their place

    @cached_property
    def rgb8(self) -> np.ndarray:
        return self.rgb.clip(0, 255).astype(np.uint8)


def miniatures(frames: Iterator[Frame]) -> Generator[Miniature, None, None]:
    """Decode and shrink on another thread. Close this before the frames' reader."""
    made = map(Miniature, frames)
    with ThreadPoolExecutor(1) as thread:
        coming = deque(thread.submit(next, made, None) for _ in range(_MADE_AHEAD))
        while miniature := coming.popleft().result():
            coming.append(thread.submit(next, made, None))
            yield miniature


def shrink_of(frame: Frame) -> int:
    """Return how many times smaller the frame's miniature is: a power of two."""
    return max(1 << ((max(frame.size) - 1) // LONGEST_SIDE_PX).bit_length(), 2)


def reduced(frame: Frame, longest_side_px: int) -> np.ndarray:
    """Return a quick, upright copy in 8-bit RGB, for finding faces."""
    scale = min(longest_side_px / max(frame.size), 1)
    size = [max(round(side * scale), 1) for side in frame.size]
    yuv = cv2.merge([cv2.resize(plane, size) for plane in frame.planes])
    rgb = cv2.transform(yuv, frame.yuv_to_rgb)
    return np.ascontiguousarray(np.rot90(rgb, frame.quarter_turns))


def halved(picture: np.ndarray) -> np.ndarray:
    height, width = picture.shape[:2]
    if height % 2 or width % 2:
        picture = cv2.copyMakeBorder(picture, 0, height % 2, 0, width % 2, cv2.BORDER_REPLICATE)
    # At exactly half size, linear interpolation is the mean of four pixels, by a faster route.
    return cv2.resize(picture, ((width + 1) // 2, (height + 1) // 2))
