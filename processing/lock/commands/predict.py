"""`lock predict`: classify pictures, and show what other cameras would have got."""

import base64
import io
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import numpy as np
from PIL import Image
from scipy.special import softmax

from processing.csv_files import as_csv
from processing.errors import BadInput
from processing.lock import wording
from processing.lock.keying import Shape, keying
from processing.lock.keys import Key
from processing.lock.model import LockedModel
from processing.lock.options import PredictOptions
from processing.lock.pictures import Picture, Skipped, fitted, found_in, image_of, loaded
from processing.lock.scoring import Transform, logits, unchanged
from processing.tools import Inputs, Progress, Report, Result, ResultFile
from processing.wording import counted

ANSWERS_FILE = "answers.csv"
CAMERAS = {"key": "With the key", "no_key": "With no key", "wrong_key": "With a wrong key"}
GUESSING_MARGIN = 0.05  # an answer this near to chance is shown as no answer
AT_ONCE = 256
SHOWN = 8  # pictures that get a preview


def run(inputs: Inputs, options: PredictOptions, folder: Path, progress: Progress) -> Result:
    model, skipped = LockedModel.load(inputs["model"][0], options.secret), Skipped()
    card = model.card
    cameras: dict[str, Transform] = {"key": unchanged}
    drawn = cameras
    if not options.keyed:
        wrong = keying(Key.new(), card.scheme, card.shape)
        cameras = {"key": model.keyed, "no_key": unchanged, "wrong_key": wrong}
        # A picture beside its truly keyed copy would be a leaked pair, and so as good as the key.
        drawn = cameras | {"key": keying(Key.new(), card.scheme, card.shape)}
    rows: list[Report] = []
    previews: list[Report] = []
    with found_in(inputs["images"], skipped) as pictures:
        stream = _fitted(pictures, card.shape, options.keyed, skipped)
        while batch := list(islice(stream, AT_ONCE)):
            progress(len(rows) / len(pictures), "Classifying")
            images = np.stack([pixels for _, pixels in batch])
            answers = {camera: _answers(model, take(images)) for camera, take in cameras.items()}
            for number, (name, pixels) in enumerate(batch):
                rows.append({"name": name} | {item: answers[item][number] for item in cameras})
                if options.previews and len(previews) < SHOWN:
                    previews.append(_preview(rows[-1], pixels, drawn))
    _write_csv(rows, folder / ANSWERS_FILE)
    return Result(
        f"Classified {counted(len(rows), 'image')}.{skipped.sentence()}",
        {"images": len(rows), "keyed": options.keyed, "skipped": skipped.report()},
        (ResultFile(folder / ANSWERS_FILE),),
        private_report={"predictions": rows, "previews": previews},
    )


def _fitted(
    pictures: Sequence[Picture], shape: Shape, keyed: bool, skipped: Skipped
) -> Iterator[tuple[str, np.ndarray]]:
    for number, image in loaded(pictures, skipped):
        name = str(pictures[number].path)
        given = (image.height, image.width, 1 if image.mode == "L" else 3)
        if keyed and given != shape:
            raise BadInput(
                f"{name} is {wording.shape_text(given)}, so it was not keyed for this model, "
                f"which takes {wording.shape_text(shape)}. Key it again, giving the model."
            )
        yield name, fitted(image, shape)


def _answers(model: LockedModel, images: np.ndarray) -> list[Report]:
    return [
        {
            "class": model.card.classes[row.argmax()],
            "confidence": round(float(row.max()), 4),
            "guessing": bool(row.max() < 1 / len(row) + GUESSING_MARGIN),
        }
        for row in softmax(logits(model.network, images), axis=1)
    ]


def _preview(row: Report, pixels: np.ndarray, drawn: dict[str, Transform]) -> Report:
    cameras = [
        {"label": CAMERAS[name], "picture": _data_url(image_of(draw(pixels[None])[0])), **row[name]}
        for name, draw in drawn.items()
    ]
    return {"name": row["name"], "cameras": cameras}


def _data_url(image: Image.Image) -> str:
    image.save(file := io.BytesIO(), "PNG")
    return "data:image/png;base64," + base64.b64encode(file.getvalue()).decode()


def _write_csv(rows: Sequence[Report], path: Path) -> None:
    table = [
        {"image": row["name"], "class": row["key"]["class"], "confidence": row["key"]["confidence"]}
        for row in rows
    ]
    path.write_text(as_csv(table), "utf-8", newline="")
