"""Draws a face that is no one's, on a canvas that is a pose's patch enlarged `ZOOM` times."""

from functools import cache

import cv2
import numpy as np

from processing.anonymize.bearing import Bearing, radius
from processing.faces.pose import FACE_CENTRE, FACE_PX, PATCH_HEIGHT, PATCH_WIDTH

ZOOM = 4
SIZE = (ZOOM * PATCH_WIDTH, ZOOM * PATCH_HEIGHT)
UNIT_PX = ZOOM * FACE_PX  # one face
SKIN = np.array([190, 150, 128], np.float32)
ROWS, COLUMNS = np.mgrid[: SIZE[1], : SIZE[0]].astype(np.float32)
# Each point of the canvas, from the face's centre, in faces.
PLACES = (COLUMNS + 1j * ROWS + (0.5 + 0.5j) - ZOOM * FACE_CENTRE) / UNIT_PX
RADIUS = radius(PLACES).astype(np.float32)
_X, _Y = PLACES.real.astype(np.float32), PLACES.imag.astype(np.float32)
FACE = ((1.13 - RADIUS) / 0.07).clip(0, 1)  # opaque a little beyond the outline
_NECK = ((0.33 - abs(_X)) / 0.02).clip(0, 1) * (_Y > 0) * ((1.2 - _Y) / 0.15).clip(0, 1)
HEAD_AND_NECK = np.maximum(((1.12 - RADIUS) / 0.03).clip(0, 1), _NECK)

_EYES, _MOUTH = (-0.215 - 0.23j, 0.215 - 0.23j), 0.24j
_SWING = 0.3  # how far the nose moves, in faces, when the head turns side on
_SUBPIXELS = 4  # bits
_ARC = np.linspace(-1, 1, 13)


def draw(bearing: Bearing, warp: np.ndarray) -> np.ndarray:
    """Return float RGB. `warp` is where each point is taken from, as a complex shift in faces."""
    picture = _skin().copy()
    for side, (centre, openness) in enumerate(zip(_EYES, bearing.eyes, strict=True)):
        _draw_eye(picture, centre, openness, bearing.brows, outwards=2 * side - 1)
    _draw_mouth(picture, bearing)
    return warped(picture, _turned(bearing, warp)).astype(np.float32)


def features(bearing: Bearing, warp: np.ndarray) -> np.ndarray:
    """Return where `draw` puts the points of `features_of`."""
    smile = _smile(bearing)
    mouth = _MOUTH + 0.165 + smile / 2 - 0.45j * max(smile, 0) + 0.2j * bearing.mouth
    eye, brow = _EYES[1], _EYES[1] + 0.03 - 0.14j - 1j * bearing.brows
    right = np.array([eye + 0.085, eye - 0.085, brow, 0.095 + 0.08j, mouth])
    flat = places = np.column_stack([-right.conj(), right]).ravel()
    shifts = _turned(bearing, warp)
    for _ in range(3):  # the shifts say where a point is taken from, not where it goes
        pixels = _points(places) >> _SUBPIXELS
        places = flat - shifts[pixels[:, 1], pixels[:, 0]]
    return places


def _turned(bearing: Bearing, warp: np.ndarray) -> np.ndarray:
    swing = _SWING * complex(bearing.turn.real, 0.7 * bearing.turn.imag)
    return warp - np.complex64(swing) * _depth()


def _smile(bearing: Bearing) -> float:
    return min(max(bearing.smile, -0.08), 0.1)


def warped(picture: np.ndarray, shifts: np.ndarray) -> np.ndarray:
    across, down = COLUMNS + UNIT_PX * shifts.real, ROWS + UNIT_PX * shifts.imag
    return cv2.remap(picture, across, down, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def _bump(x: float, y: float, width: float, height: float) -> np.ndarray:
    """A pair of smooth hills, mirrored about the nose."""
    return np.exp(-(((abs(_X) - x) / width) ** 2) - ((_Y - y) / height) ** 2)


@cache
def _depth() -> np.ndarray:
    dome = (1 - (RADIUS / 1.12) ** 2).clip(0, 1) ** 0.8
    return dome * (1 + 0.3 * _bump(0, 0.02, 0.12, 0.16))


@cache
def _skin() -> np.ndarray:
    """Only brightness varies, so that motion adds nothing to the hue in which pulses are read."""
    light = 1 - 0.3 * np.minimum(RADIUS / 1.12, 1) ** 4
    for strength, hill in (
        (0.10, (0, -0.55, 0.3, 0.14)),  # forehead
        (-0.22, (0.2, -0.255, 0.15, 0.075)),  # eye sockets
        (0.08, (0.26, -0.03, 0.12, 0.1)),  # cheeks
        (0.13, (0, -0.08, 0.04, 0.15)),  # the nose's ridge,
        (-0.13, (0.085, -0.08, 0.035, 0.14)),  # sides,
        (-0.22, (0.11, 0.05, 0.022, 0.04)),  # wings,
        (-0.25, (0, 0.1, 0.09, 0.025)),  # shadow
        (-0.45, (0.052, 0.078, 0.028, 0.015)),  # and nostrils
        (-0.09, (0.19, 0.17, 0.04, 0.1)),  # folds beside the mouth
        (-0.15, (0, 0.35, 0.11, 0.03)),  # under the lip
        (0.08, (0, 0.46, 0.13, 0.07)),  # chin
    ):
        light = light * (1 + strength * _bump(*hill))
    beyond = ((RADIUS - 1.1) / 0.03).clip(0, 1) * ((_Y - 0.4) / 0.1).clip(0, 1)
    neck = 0.6 + 0.3 * ((_Y - 0.6) / 0.4).clip(0, 1) - 0.8 * _X**2
    return cv2.convertScaleAbs((light + beyond * (neck - light))[..., None] * SKIN)


def _points(places: np.ndarray) -> np.ndarray:
    pixels = (places * UNIT_PX + ZOOM * FACE_CENTRE - (0.5 + 0.5j)) * 2**_SUBPIXELS
    return np.column_stack([pixels.real, pixels.imag]).round().astype(np.int32)


def _fill(picture: np.ndarray, upper: np.ndarray, lower: np.ndarray, colour: np.ndarray) -> None:
    outline = _points(np.concatenate([upper, lower[::-1]]))
    cv2.fillPoly(picture, [outline], colour.tolist(), cv2.LINE_AA, _SUBPIXELS)


def _draw_eye(
    picture: np.ndarray, centre: complex, openness: float, raised: float, outwards: int
) -> None:
    arch, line = 1j * (1 - _ARC**2), centre + 0.085 * _ARC
    upper, lower = line + (0.018 - 0.056 * openness) * arch, line + 0.022 * arch
    _fill(picture, upper, lower, 1.12 * SKIN + (0, 30, 45))
    iris = np.s_[4:9]
    _fill(picture, upper[iris], lower[iris], 0.28 * SKIN)
    _fill(picture, upper - 0.008 * arch, upper, 0.25 * SKIN)
    brow = centre + outwards * (0.015 + 0.12 * _ARC) - 1j * (0.105 + np.clip(raised, -0.03, 0.05))
    brow = brow - 0.025 * arch
    _fill(picture, brow - 0.02j * (1 - _ARC) ** 0.5, brow, 0.45 * SKIN)


def _draw_mouth(picture: np.ndarray, bearing: Bearing) -> None:
    smile, gap = _smile(bearing), min(bearing.mouth, 0.2)
    arch = 1j * (1 - _ARC**2) ** 0.7
    line = _MOUTH + (0.165 + smile / 2) * _ARC - 0.45j * max(smile, 0) * _ARC**2 + 0.2j * gap
    upper, lower = line - 0.35 * gap * arch, line + 0.55 * gap * arch
    _fill(picture, upper - 0.03 * arch, lower + 0.045 * arch, SKIN * (0.82, 0.72, 0.74))
    _fill(picture, upper, lower, 0.3 * SKIN)
