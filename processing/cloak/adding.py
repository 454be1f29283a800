"""Adds an ONNX recogniser to the models folder, once it has shown that it works."""

import re
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import onnx
import torch
from google.protobuf.message import DecodeError

from processing.cloak.sources import photos_in
from processing.cloak.survey import largest_face, survey
from processing.errors import BadInput
from processing.faces.recognition import OnnxRecogniser
from processing.media.photo import read_photo, rgb_of
from processing.models import cards, recognisers, store
from processing.models.cards import Card
from processing.models.device import device
from processing.models.download import hub_file
from processing.models.onnx_graph import Graph
from processing.tools import Source

FALSE_ACCEPTS = 0.001
MIN_PEOPLE = 50  # the fewest whose pairs number over 1 / FALSE_ACCEPTS
USUAL_SIDE_PX = 112  # for a model that takes any size


def add_recogniser(
    source: str, name: str | None, threshold: float | None, calibrate: Path | None, **facts: Any
) -> Card:
    """`facts` are the remaining fields of its `Card`."""
    if (threshold is None) == (calibrate is None):
        raise BadInput("Give either --threshold or --calibrate, so that a match has a meaning.")
    if threshold is not None and not -1 < threshold < 1:
        raise BadInput(f"threshold must be a cosine between -1 and 1, not {threshold:g}.")
    name = name or Path(source).stem
    file = re.sub(r"[^\w-]", "_", name) + ".onnx"
    store.folder().mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".add-", dir=store.folder()) as scratch:
        draft = Path(scratch) / file
        draft.write_bytes(_content(source, Path(scratch)))
        card = Card(name, file, threshold=threshold or 0.0, source=source, **facts)
        card = replace(card, side_px=_side_px(draft, source))
        _refuse_clash(card, draft)
        recogniser = _tried(card, draft)
        if calibrate:
            card = _calibrated(recogniser, calibrate)
        draft.replace(card.path)
    card.save()
    return card


def _content(source: str, scratch: Path) -> bytes:
    if not source.startswith("hf:"):
        return Path(source).read_bytes()
    if not (parts := re.fullmatch(r"hf:([\w.-]+/[\w.-]+)/([\w./-]+)", source, re.ASCII)):
        raise BadInput(f"A model on the hub is named hf:OWNER/REPOSITORY/FILE, not {source}.")
    try:
        return hub_file(parts[1], parts[2]).read(parts[2], scratch)
    except OSError as error:
        raise BadInput(f"{source} could not be downloaded: {error}.") from error


def _side_px(path: Path, source: str) -> int:
    try:
        graph = onnx.load(path, load_external_data=False).graph
    except DecodeError as error:
        raise BadInput(f"{source} is not an ONNX model.") from error
    constants = {item.name for item in graph.initializer}
    inputs = [item.type.tensor_type for item in graph.input if item.name not in constants]
    match [[axis.dim_value for axis in item.shape.dim] for item in inputs]:
        case [[_, 3, height, width]] if height == width:
            return height or USUAL_SIDE_PX
    raise BadInput(f"{source} must be an ONNX model of one square picture, shaped N×3×H×W.")


def _refuse_clash(card: Card, draft: Path) -> None:
    """A recogniser that cloaks under one name and checks under another would vouch for itself."""
    content = draft.read_bytes()
    if card.path.exists() and card.path.read_bytes() != content:
        raise BadInput(f"{card.path} is another model. Choose a different --name.")
    others = [other.path for other in cards.added()] + [store.folder() / recognisers.SFACE.file]
    for other in others:
        if other != card.path and other.exists() and other.read_bytes() == content:
            raise BadInput(f"That model is here already. Pass --name {other.stem} to change it.")


def _tried(card: Card, path: Path) -> OnnxRecogniser:
    noise = np.random.default_rng().uniform(0, 255, (1, 3, card.side_px, card.side_px))
    crops = noise.astype(np.float32)
    try:
        recogniser = OnnxRecogniser(card, path)
        expected = recogniser.describe(crops)
    except cv2.error as error:
        raise BadInput(f"OpenCV cannot run {card.source}: {error.err}") from error
    if card.use == "cloak":
        differs = BadInput(f"A cloak cannot be optimised through {card.source}. Use --use check.")
        try:
            found = Graph(path)(torch.from_numpy(card.prepared(crops)).to(device())).cpu().numpy()
        except (RuntimeError, TypeError, ValueError, KeyError) as error:
            raise differs from error
        if not np.linalg.norm(found - expected) <= 0.01 * np.linalg.norm(expected):
            raise differs
    return recogniser


def _calibrated(recogniser: OnnxRecogniser, folder: Path) -> Card:
    """Centre the embeddings, and set the threshold that passes 0.1% of pairs of strangers."""
    sources = photos_in([Source(folder, folder.name)])
    surveys = (survey(0, source, read_photo, ()) for source in sources)
    rows = []
    for found in (found for found in surveys if found.targets):
        rgb, pose = rgb_of(read_photo(found.source).image), largest_face(found).canvas.face.pose
        rows.append(recogniser.describe(recogniser.crops(rgb, [pose]))[0])
    if len(rows) < MIN_PEOPLE:
        raise BadInput(f"Calibrating needs {MIN_PEOPLE} people, and {folder} shows {len(rows)}.")
    centre = np.mean(rows, axis=0)
    vectors = (rows - centre) / np.linalg.norm(rows - centre, axis=1, keepdims=True).clip(1e-12)
    cosines = (vectors @ vectors.T)[np.triu_indices(len(rows), 1)]
    if not (threshold := float(np.quantile(cosines, 1 - FALSE_ACCEPTS))) < 0.99:
        raise BadInput(f"Some photos in {folder} are alike. Give one photo of each person.")
    return replace(recogniser.card, threshold=threshold, centre=tuple(centre.tolist()))
