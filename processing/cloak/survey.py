"""The first look at each photo: its faces, and what every recogniser makes of them.

Only small pictures and vectors are kept, so that a large batch fits in memory.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from processing.cloak.canvas import Canvas
from processing.cloak.tool import MIN_FACE_PX
from processing.errors import BadInput
from processing.faces.alignment import AlignedFace
from processing.faces.recognition import Recogniser
from processing.faces.stills import faces_in
from processing.media.photo import Photo, rgb_of
from processing.tools import Source


@dataclass(frozen=True, eq=False)
class Target:
    """A face to be cloaked."""

    photo: int  # both count from 1
    number: int
    canvas: Canvas
    embeddings: list[np.ndarray]  # by recogniser


@dataclass(frozen=True)
class Survey:
    number: int
    source: Source
    faces: Sequence[AlignedFace] = ()
    targets: Sequence[Target] = ()
    too_small: Sequence[int] = ()  # the numbers of chosen faces that cannot hold a cloak
    error: str | None = None  # why the photo could not be read


def survey(
    number: int,
    source: Source,
    read: Callable[[Source], Photo],
    recognisers: Sequence[Recogniser],
    chooses: Callable[[int, int], bool] = lambda photo, face: True,
) -> Survey:
    try:
        rgb = rgb_of(read(source).image)
    except BadInput as error:
        return Survey(number, source, error=str(error))
    faces, targets, too_small = faces_in(rgb), [], []
    for place, face in enumerate(faces, 1):
        if not chooses(number, place):
            continue
        if face.box.size < MIN_FACE_PX:
            too_small.append(place)
            continue
        embeddings = [recogniser.embed(rgb, [face.pose])[0] for recogniser in recognisers]
        targets.append(Target(number, place, Canvas.cut(rgb, face), embeddings))
    return Survey(number, source, faces, targets, too_small)


def largest_face(found: Survey) -> Target:
    if not found.targets:
        raise BadInput(found.error or f"No face was found in {found.source.name}.")
    return max(found.targets, key=lambda target: target.canvas.face.box.size)
