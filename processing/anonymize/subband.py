"""The one subband that passes from a real face to a rebuilt one, and that holds the pulse.

It is the coarsest in space, six cells across the face, and leaves out all that is slow in time.
So it says how the skin's colour is changing, and nothing of what that colour is.
"""

import math

import cv2
import numpy as np

from processing.faces.pose import PATCH_HEIGHT, PATCH_WIDTH
from processing.pulse.sampling import Sample, grid_of

GRID = grid_of((PATCH_HEIGHT, PATCH_WIDTH))
_MEMORY_S = 6.0  # turns a pulse at 60 bpm by 1.5°, which is an eighth of a frame
_LARGE = 0.04  # of the level. More is shading, which has the face's shape, and is soon forgotten
_LARGEST = 0.08
_OWN_SAY = 0.05  # a cell with less calm skin than this takes after its neighbours


class Subband:
    def __init__(self) -> None:
        self.cells = np.zeros((*GRID, 3), np.float32)  # as shares of the skin's level

    def add(self, sample: Sample, step_s: float) -> None:
        weight = np.repeat(sample.weight.reshape(*GRID, 1), 3, 2)
        weighed = sample.change.reshape(*GRID, 3) * weight
        nearby = cv2.GaussianBlur(weighed, (0, 0), 1) / (cv2.GaussianBlur(weight, (0, 0), 1) + 1e-3)
        self.cells += (weighed + _OWN_SAY * nearby) / (weight + _OWN_SAY)
        haste = 1 + np.mean((self.cells / _LARGE) ** 2, 2, keepdims=True)
        self.cells *= math.exp(-step_s / _MEMORY_S) ** haste
        self.cells.clip(-_LARGEST, _LARGEST, self.cells)
