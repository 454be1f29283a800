"""What is drawn in place of one face, from frame to frame."""

from dataclasses import dataclass
from functools import lru_cache, partial

import cv2
import numpy as np

from processing.anonymize import neutral
from processing.anonymize.placed import Placed
from processing.anonymize.reshaping import reshaped
from processing.anonymize.subband import GRID, Subband
from processing.faces.pose import Pose
from processing.media.frame import Frame
from processing.media.miniature import Miniature, halved
from processing.media.patches import cut_out
from processing.pulse.areas import FaceArea
from processing.pulse.cover import Decoys
from processing.pulse.nod import Steadier
from processing.pulse.observing import FaceSampler
from processing.pulse.regions import FACE_CELLS

_WIDER_BY_A_BOX, _WIDER_EACH_S, _WIDEST = 1.2, 0.8, 1.6  # without the mesh, and while unseen
_SURE_TURN, _SURE_SPEED = 0.5, 0.04  # 30°, and faces a frame: beyond, the mesh misses edges
_NARROWING_S = 0.3
_WARP = 0.022  # in faces: more looks odd, and less leaves everyone alike
_SLACK = 0.012  # in faces: 20 times a heartbeat's nod, which must not move the drawing
_DECOYS = (0.45, 0.6)  # RMS in levels, on the whole face and differing across it
_NEUTRAL_GREEN = 0.88 * float(neutral.SKIN[1])  # its mean, shading and features included


@dataclass(frozen=True)
class Style:
    strength: str
    keeps_pulse: bool
    boldness: float = 1.0  # of the warp

    @property
    def warp_amount(self) -> float:
        return self.boldness * _WARP

    @property
    def is_all_drawn(self) -> bool:
        """Nothing of the source is left to hold a pulse, so there is none to cancel."""
        return self.strength == "total" and not self.keeps_pulse


@dataclass(frozen=True)
class Drawing:
    view: np.ndarray  # from the canvas to the stored frame
    rgb: np.ndarray
    area: FaceArea | None  # for the record, of a face that has a number
    cover: np.ndarray  # the false pulse, by cell and RGB, as a share of the level


class StandIn:
    def __init__(self, style: Style, warp: np.ndarray) -> None:
        self._style, self.warp = style, warp
        self._neutral = lru_cache(1)(partial(neutral.draw, warp=warp))  # the mesh skips frames
        self._sampler, self._subband = FaceSampler(), Subband()
        self._decoys, self._steadier = Decoys(GRID, FACE_CELLS), Steadier()
        self.place: Pose  # where it was last drawn
        self._shown: Pose | None = None
        self._wider = 1.0
        self._number: int | None = None

    def draw(self, face: Placed, before: Miniature | None, now: Miniature) -> Drawing:
        frame, step_s = now.frame, now.time_s - (before or now).time_s
        area = self._sample(face, before, now)
        if area.sample:
            self._subband.add(area.sample, step_s)
        self.place = self._place(face, now.time_s, step_s)
        cover = np.zeros((len(FACE_CELLS), 3), np.float32)
        if self._style.strength == "light" and face.meshed:
            rgb = reshaped(frame, face, self.warp, self._style.boldness)
        else:
            cells = self._subband.cells
            if self._style.is_all_drawn:
                cover = self._decoys.at(now.time_s, *_DECOYS) / neutral.SKIN
                cells = cover.reshape(cells.shape)
            elif self._style.keeps_pulse:  # as many levels as it was, whatever the real skin's tone
                cells = cells * np.float32(self._sampler.tone[1] / _NEUTRAL_GREEN)
            rgb = self._neutral(face.bearing) * cv2.resize(1 + cells, neutral.SIZE)
        return Drawing(
            self.place.to_picture(neutral.ZOOM), rgb, area if face.number else None, cover
        )

    def _sample(self, face: Placed, before: Miniature | None, now: Miniature) -> FaceArea:
        def small(pose: Pose) -> Pose:
            return pose.as_upright(now.frame).scaled(1 / now.shrink)

        pose, earlier = small(face.pose), face.pose_before and small(face.pose_before)
        _, mask, sample = self._sampler.look(before, now, earlier, pose)
        portrait = portrait_of(now.frame, face.pose) if face.number != self._number else None
        self._number, lost = face.number, face.doubtful
        return FaceArea(
            sample, mask, mask, face.number or 0, face.number, pose, earlier, lost, portrait
        )

    def _place(self, face: Placed, time_s: float, step_s: float) -> Pose:
        wanted = min(_width_for(face), _WIDEST)
        self._wider = max(wanted, self._wider + (1 - self._wider) * min(step_s / _NARROWING_S, 1))
        pose = face.pose if self._style.keeps_pulse else self._steadied(face, time_s)
        return Pose(pose.centre, pose.axis * self._wider)

    def _steadied(self, face: Placed, time_s: float) -> Pose:
        """Follow the head only as far as it moves beyond some slack, and never its nod."""
        pose, shown = face.pose, self._shown or face.pose
        if face.pose_before:
            self._steadier.add(time_s, face.pose_before, pose)
        pose = Pose(pose.centre + abs(pose.axis) * self._steadier.shift_at(time_s), pose.axis)
        apart = max(pose.apart(shown), abs(pose.axis / shown.axis - 1) / 2)
        self._shown = shown.towards(pose, max(1 - _SLACK / max(apart, 1e-9), 0))
        return self._shown


def _width_for(face: Placed) -> float:
    """Cover more where the place is less sure: without the mesh, in profile, and in a blur."""
    if not face.meshed:
        return _WIDER_BY_A_BOX + _WIDER_EACH_S * face.unseen_s
    speed = abs(face.motion.centre) if face.motion else 0
    return 1 + max(abs(face.bearing.turn.real) - _SURE_TURN, 0) + 2 * max(speed - _SURE_SPEED, 0)


def portrait_of(frame: Frame, pose: Pose) -> np.ndarray:
    width, height = neutral.SIZE
    rgb = halved(cut_out(frame, pose.to_picture(neutral.ZOOM), (width, height)))
    return cv2.convertScaleAbs(np.maximum(rgb[4:92], 0))
