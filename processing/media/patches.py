"""Cuts a small RGB picture out of a frame, and lays one over it.

A `view` is the 2×3 affine map from the small picture's pixels to those of the stored luma plane.
"""

from functools import cache

import cv2
import numpy as np

from processing.media.frame import Frame

Box = tuple[int, int, int, int]  # left, top, right, bottom
_TILE_PX = 64
_TO_CHROMA = np.array([[0.5, 0, -0.25], [0, 0.5, -0.25]])


def cut_out(frame: Frame, view: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """Return float RGB, 0 to 255. Beyond the frame's edge, the edge is repeated."""
    inverse = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    planes = [
        cv2.warpAffine(plane, matrix, size, flags=inverse, borderMode=cv2.BORDER_REPLICATE)
        for plane, matrix in zip(frame.planes, _by_plane(view), strict=True)
    ]
    return cv2.transform(cv2.merge(planes).astype(np.float32), frame.yuv_to_rgb)


def lay_over(frame: Frame, view: np.ndarray, rgb: np.ndarray, opacity: np.ndarray) -> Box:
    """Blend float `rgb` into the frame's own planes, dithered so that fractions of a level last.

    The dither moves with each frame, or an encoder would skip a still face's small changes.
    """
    box = _reach(frame, view, opacity)
    colours = cv2.split(cv2.transform(rgb, frame.rgb_to_yuv))
    down, across = np.random.default_rng().integers(_TILE_PX, size=2)
    for index, (plane, matrix) in enumerate(zip(frame.planes, _by_plane(view), strict=True)):
        left, top, right, bottom = (edge // 2 if index else edge for edge in box)
        area = plane[top:bottom, left:right]
        if not area.size:
            continue
        matrix, size = matrix - [[0, 0, left], [0, 0, top]], area.shape[::-1]
        if index < 2:
            kept = cv2.warpAffine(1 - opacity, matrix, size, borderValue=(1,))
        paint = cv2.warpAffine(colours[index] * opacity, matrix, size)
        paint += cv2.multiply(area, kept, dtype=cv2.CV_32F)
        dither = _dither(*plane.shape)[down : down + size[1], across : across + size[0]]
        area[:] = cv2.add(paint, dither, dtype=cv2.CV_8U)
    return box


def restore(frame: Frame, source: Frame, view: np.ndarray, opacity: np.ndarray) -> None:
    """Copy back from `source`, at full detail, what lies under `opacity`."""
    for plane, original, matrix in zip(frame.planes, source.planes, _by_plane(view), strict=True):
        where = cv2.warpAffine(opacity, matrix, plane.shape[::-1]) > 0.5
        np.copyto(plane, original, where=where)


def _by_plane(view: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    chroma = _TO_CHROMA @ np.vstack([view, (0, 0, 1)])
    return view, chroma, chroma


def _reach(frame: Frame, view: np.ndarray, opacity: np.ndarray) -> Box:
    left, top, width, height = cv2.boundingRect((opacity > 0).view(np.uint8))
    across, down = [left - 1, left + width], [top - 1, top + height]
    corners = view @ [np.repeat(across, 2), down * 2, [1] * 4]
    low, high = (2 * (edge // 2).astype(int) for edge in (corners.min(1), corners.max(1) + 3))
    (left, top), (right, bottom) = (edge.clip(0, frame.size).tolist() for edge in (low, high))
    return left, top, right, bottom


@cache
def _tile() -> np.ndarray:
    ranks = np.random.default_rng().permutation(_TILE_PX**2).reshape(_TILE_PX, _TILE_PX)
    return ((ranks + 0.5) / ranks.size - 0.5).astype(np.float32) * np.float32(0.99)


@cache
def _dither(height: int, width: int) -> np.ndarray:
    return np.tile(_tile(), (height // _TILE_PX + 2, width // _TILE_PX + 2))
