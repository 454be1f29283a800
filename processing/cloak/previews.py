"""Small pictures for the pages. They show the originals, and so are private."""

import base64
import io
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from processing.cloak.sources import photos_in
from processing.cloak.tool import MIN_FACE_PX
from processing.errors import BadInput
from processing.faces.alignment import FRAMINGS, AlignedFace, crop
from processing.faces.stills import faces_in
from processing.media.photo import read_photo, rgb_of
from processing.tools import Report, ResultFile, Source

PORTRAIT_PX = 112
VIEW_PX = 2048
AMPLIFY = 6  # at the default strength, this makes the difference span black to white


def faces_to_choose(sources: Sequence[Source]) -> Report:
    photos = []
    for number, source in enumerate(photos_in(sources), 1):
        entry: Report = {"photo": number, "name": source.name, "error": None, "faces": []}
        try:
            rgb = rgb_of(read_photo(source).image)
        except BadInput as error:
            entry["error"] = str(error)
        else:
            entry["faces"] = [_choice(rgb, *numbered) for numbered in enumerate(faces_in(rgb), 1)]
        photos.append(entry)
    return {"photos": photos}


def write_views(
    number: int, before: np.ndarray, after: np.ndarray, profile: bytes | None, folder: Path
) -> Report:
    """Write before, after and their difference as JPEG, which every browser shows."""
    height, width = before.shape[:2]
    scale = min(VIEW_PX / max(height, width), 1)
    size = (max(round(width * scale), 1), max(round(height * scale), 1))
    before, after = (cv2.resize(rgb, size, interpolation=cv2.INTER_AREA) for rgb in (before, after))
    views = {"before": before, "after": after}
    views["difference"] = cv2.addWeighted(after, AMPLIFY, before, -AMPLIFY, 128)
    names = {kind: f"{number}-{kind}.jpg" for kind in views}
    for kind, rgb in views.items():
        Image.fromarray(rgb).save(folder / names[kind], quality=95, icc_profile=profile)
    return {"width": width, "height": height, "amplified": AMPLIFY, **names}


def view_files(folder: Path) -> list[ResultFile]:
    return [ResultFile(path, private=True) for path in sorted(folder.glob("*.jpg"))]


def _choice(rgb: np.ndarray, number: int, face: AlignedFace) -> Report:
    content = io.BytesIO()
    Image.fromarray(crop(rgb, face.pose, FRAMINGS["loose"], PORTRAIT_PX)).save(content, "JPEG")
    portrait = "data:image/jpeg;base64," + base64.b64encode(content.getvalue()).decode()
    return {"face": number, "portrait": portrait, "too_small": face.box.size < MIN_FACE_PX}
