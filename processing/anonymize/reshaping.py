"""The light strength: the real face, warped to a random shape and without its fine texture."""

import cv2
import numpy as np

from processing.anonymize import neutral
from processing.anonymize.placed import Placed
from processing.media.frame import Frame
from processing.media.miniature import halved
from processing.media.patches import cut_out

# Blurs, in faces, that part the subbands: colouring and light, then features, then texture.
_COLOURING, _TEXTURE = 0.1, 0.02
_OWN_SHARE = 0.35  # of the features. Warping alone left nine faces in ten recognisable
_COARSE = neutral.PLACES[4::8, 4::8]
_REACH = 0.16  # of one feature's shift, in faces
_FLOOR = np.float32(8)  # added before dividing by a level


def reshaped(frame: Frame, face: Placed, warp: np.ndarray, boldness: float) -> np.ndarray:
    """Return float RGB on the neutral face's canvas."""
    finer = face.pose.to_picture(2 * neutral.ZOOM)
    real = halved(cut_out(frame, finer, (2 * neutral.SIZE[0], 2 * neutral.SIZE[1])))
    real = neutral.warped(np.maximum(real, 0), _shifts(face, warp)) + _FLOOR
    drawn = neutral.draw(face.bearing, warp) + _FLOOR
    colouring, own = _blurred(real, _COLOURING), np.float32(_OWN_SHARE / boldness**2)
    features = own * _blurred(real, _TEXTURE) / colouring
    features += (1 - own) * drawn / _blurred(drawn, _COLOURING)
    return colouring * features - _FLOOR


def _blurred(picture: np.ndarray, faces: float) -> np.ndarray:
    side = 2 * round(faces * neutral.UNIT_PX) + 1
    for _ in range(3):
        picture = cv2.blur(picture, (side, side))
    return picture


def _shifts(face: Placed, warp: np.ndarray) -> np.ndarray:
    """Return the smooth field that brings each real feature to the place of the drawn one."""
    places = neutral.features(face.bearing, warp)

    def nearness(points: np.ndarray) -> np.ndarray:
        return np.exp(-(abs((points[..., None] - places) / _REACH) ** 2) / 2)

    weights = np.linalg.solve(nearness(places) + 0.02 * np.eye(len(places)), face.features - places)
    field = (nearness(_COARSE) @ weights).astype(np.complex64)
    return cv2.resize(field[..., None].view(np.float32), neutral.SIZE).view(np.complex64)[..., 0]
