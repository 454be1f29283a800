"""Tells skin by its likeness to the faces in the same picture, so that every tone counts."""

import cv2
import numpy as np

from processing.faces.pose import FACE_RADIUS
from processing.models import catalogue
from processing.models.litert import network

DARK_LEVEL = 8.0  # added before dividing by a level, since black has no hue
_HUE_SPREAD = 0.1  # shading, lips and hands stay within this of the cheeks' hue
_CHEEKS = FACE_RADIUS < 0.7
# From very dark to very light skin under plain light, for a picture with no face to learn from.
USUAL_TONES = np.array([[70, 45, 32], [150, 100, 72], [225, 180, 155]], np.float32)


def tone_of(patch: np.ndarray) -> np.ndarray:
    """Return a face's skin colour: that of its brighter half, which leaves out beard and eyes."""
    colours = patch[_CHEEKS]
    brightness = colours[:, 0] + colours[:, 1]
    order = np.argsort(brightness)
    return colours[order[int(0.45 * len(order)) : int(0.9 * len(order))]].mean(0)


def likeness(rgb: np.ndarray, tone: np.ndarray) -> np.ndarray:
    """Return, from 0 to 1, how much each pixel looks like skin of this tone."""
    tone = np.maximum(tone, 0) + DARK_LEVEL
    ones = np.ones((1, 3))
    lifted = cv2.max(rgb, 0.0) + np.float32(DARK_LEVEL)
    total = cv2.transform(lifted, ones)
    off_hue = cv2.transform(lifted, (np.eye(3) - np.outer(tone / tone.sum(), ones)) / _HUE_SPREAD)
    distance = cv2.transform(off_hue * off_hue, ones) / (total * total)
    lit = (total - 3 * DARK_LEVEL) * np.float32(5 / max(tone.sum() - 3 * DARK_LEVEL, 1)) - 0.5
    return cv2.exp(-distance) * lit.clip(0, 1)


def people(rgb8: np.ndarray) -> np.ndarray:
    """Return, from 0 to 1, where the people near the camera are. It misses those in a crowd."""
    net = network(catalogue.PEOPLE)
    (mask,) = net(cv2.resize(rgb8, (net.side, net.side)) / np.float32(255))
    return cv2.resize(mask, rgb8.shape[1::-1])
