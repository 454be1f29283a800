"""Asks the recognisers whether a face in the result is still the face in the original."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import cv2
import numpy as np

from processing.faces import mesh
from processing.faces.alignment import align
from processing.faces.detection import Face
from processing.faces.pose import Pose
from processing.faces.recognition import Recogniser
from processing.media.frame import Frame
from processing.media.patches import cut_out
from processing.tools import Report

_AROUND = 2.4  # faces; wider than any recogniser's framing


@dataclass
class Matches:
    """One recogniser's cosines for one face. "Before" compares two moments of the original."""

    recogniser: Recogniser
    before: list[float] = field(default_factory=list)
    after: list[float] = field(default_factory=list)
    _latest: np.ndarray | None = None

    def add(self, original: np.ndarray, result: np.ndarray) -> None:
        if self._latest is not None:
            self.before.append(float(original @ self._latest))
        self.after.append(float(original @ result))
        self._latest = original

    def share(self, cosines: list[float]) -> float | None:
        matched = np.greater_equal(cosines, self.recogniser.strict_threshold)
        return round(float(matched.mean()), 3) if cosines else None

    @property
    def knew_the_face(self) -> bool:
        return (self.share(self.before) or 0) >= 0.5

    @property
    def still_matches(self) -> bool:
        return bool(self.share(self.after))

    def describe(self) -> Report:
        return {
            "recogniser": self.recogniser.name,
            "frames": len(self.after),
            "threshold": round(self.recogniser.strict_threshold, 3),
            "matched_before": self.share(self.before),
            "matched_after": self.share(self.after),
            "likeness_before": round(float(np.median(self.before)), 3) if self.before else None,
            "likeness_after": round(float(np.median(self.after)), 3),
        }


def embed(frame: Frame, pose: Pose, recognisers: Sequence[Recogniser]) -> list[np.ndarray]:
    """Align the face at `pose` afresh, and return each recogniser's vector for it."""
    view, side = mesh.view_of(pose.centre, pose.axis * _AROUND / mesh.MARGIN), mesh.SIDE_PX
    rgb = cv2.convertScaleAbs(np.maximum(cut_out(frame, view, (side, side)), 0))
    aligned = align(rgb, Face(side / 2, side / 2, side / _AROUND, 0, 1)).pose
    return [recogniser.embed(rgb, [aligned])[0] for recogniser in recognisers]
