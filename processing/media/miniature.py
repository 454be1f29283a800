"""The small, exact copy of a frame that analysis works on, and the way back to full size."""

from functools import cached_property

import cv2
import numpy as np

from processing.media.frame import Frame

LONGEST_SIDE_PX = 400  # keeps a face of a thirtieth of the frame's width findable
_STEPS = 16  # a change is carried in sixteenths of a level, so it spans ±7 levels in a byte
_DITHER_SLACK_PX = 128

# OpenCV's own threads only contend with the codecs', on pictures this small.
cv2.setNumThreads(1)


class Miniature:
    """An upright RGB copy in floats, 0 to 255. Rounding would eat a pulse, which is under 1."""

    def __init__(self, frame: Frame) -> None:
        self.frame = frame
        self.time_s = frame.time_s
        luma, blue, red = (plane.astype(np.float32) for plane in frame.planes)
        planes, self.shrink = [halved(luma), blue, red], 2
        while max(planes[0].shape) > LONGEST_SIDE_PX:
            planes, self.shrink = [halved(plane) for plane in planes], self.shrink * 2
        rgb = cv2.transform(cv2.merge(planes), frame.yuv_to_rgb)
        self.rgb = np.ascontiguousarray(np.rot90(rgb, frame.quarter_turns))
        self._pyramid = [self.rgb]

    def level(self, halvings: int) -> np.ndarray:
        while len(self._pyramid) <= halvings:
            self._pyramid.append(halved(self._pyramid[-1]))
        return self._pyramid[halvings]

    @cached_property
    def rgb8(self) -> np.ndarray:
        return self.rgb.clip(0, 255).astype(np.uint8)

    def detailed(self, longest_side_px: int) -> np.ndarray:
        """Return upright 8-bit RGB with more detail than the miniature, for finding small faces."""
        scale = min(longest_side_px / max(self.frame.size), 1)
        size = [max(round(side * scale), 1) for side in self.frame.size]
        yuv = cv2.merge([cv2.resize(plane, size) for plane in self.frame.planes])
        rgb = cv2.transform(yuv, self.frame.yuv_to_rgb)
        return np.ascontiguousarray(np.rot90(rgb, self.frame.quarter_turns))


def halved(picture: np.ndarray) -> np.ndarray:
    height, width = picture.shape[:2]
    if height % 2 or width % 2:
        picture = cv2.copyMakeBorder(picture, 0, height % 2, 0, width % 2, cv2.BORDER_REPLICATE)
    return cv2.resize(picture, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)


class Painter:
    """Adds changes of a fraction of a level to frames, by dithering.

    The dither is secret and moves with each frame. A known or still pattern would let a reader
    work out the change from which pixels flipped, and the change holds the pulse, inverted.
    """

    def __init__(self) -> None:
        self._random = np.random.default_rng()
        self._dither = np.empty((0, 0), np.uint8)

    def add(self, frame: Frame, change: np.ndarray, shrink: int) -> Frame:
        """Add `change`, an upright RGB picture at 1/`shrink` of the frame's size."""
        change = np.ascontiguousarray(np.rot90(change, -frame.quarter_turns))
        to_steps = np.column_stack([frame.rgb_to_yuv[:, :3] * _STEPS, np.full(3, 128)])
        steps = cv2.split(cv2.convertScaleAbs(cv2.max(cv2.transform(change, to_steps), 0.0)))  # type: ignore[call-overload]
        luma, blue, red = (
            self._add_to_plane(plane, small, scale)
            for plane, small, scale in zip(
                frame.planes, steps, (shrink, shrink // 2, shrink // 2), strict=True
            )
        )
        return frame.with_planes((luma, blue, red))

    def _add_to_plane(self, plane: np.ndarray, steps: np.ndarray, scale: int) -> np.ndarray:
        height, width = plane.shape
        steps = cv2.resize(steps, None, fx=scale, fy=scale)[:height, :width]
        needed = (height + _DITHER_SLACK_PX, width + _DITHER_SLACK_PX)
        if self._dither.shape[0] < needed[0] or self._dither.shape[1] < needed[1]:
            self._dither = self._random.integers(_STEPS, size=needed, dtype=np.uint8)
        top, left = self._random.integers(_DITHER_SLACK_PX, size=2)
        steps = cv2.add(steps, self._dither[top : top + height, left : left + width])
        return cv2.addWeighted(plane, 1, steps, 1 / _STEPS, -(128 + (_STEPS - 1) / 2) / _STEPS)
