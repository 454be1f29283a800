"""`lock apply`: key images, and save them as PNG. It loads no torch."""

import io
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath

from processing.lock import wording
from processing.lock.card import read_card
from processing.lock.keying import Keying, Shape, default_scheme, keying
from processing.lock.options import ApplyOptions
from processing.lock.pictures import (
    Picture,
    Skipped,
    fitted,
    found_in,
    image_of,
    loaded,
    natural_shape,
)
from processing.media import collection
from processing.media.naming import Names, shortened
from processing.tools import Inputs, Progress, Result, ResultFile
from processing.wording import counted

ARCHIVE = "keyed.zip"


def run(inputs: Inputs, options: ApplyOptions, folder: Path, progress: Progress) -> Result:
    sources, skipped, key = inputs["images"], Skipped(), options.secret
    with found_in(sources, skipped) as pictures:
        if "model" in inputs:
            options.check_beside_model()
            card, _ = read_card(inputs["model"][0], key)
            scheme, shape = card.scheme, card.shape
        else:
            shape = natural_shape(pictures, options.size)
            scheme = options.scheme or default_scheme(shape)
        made = _pngs(pictures, keying(key, scheme, shape), shape, skipped, progress)
        packed = any(item.path.is_file() and collection.is_collection(item) for item in sources)
        paths = _packed(made, folder / ARCHIVE) if packed else _loose(made, folder)
    count = len(pictures) - len(skipped.broken)
    summary = (
        f"Keyed {counted(count, 'image')} with the scheme '{scheme}', for a model that "
        f"takes {wording.shape_text(shape)}.{skipped.sentence()}"
    )
    report = {"images": count, "scheme": scheme, "shape": shape, "skipped": skipped.report()}
    return Result(summary, report, tuple(map(ResultFile, paths)))


def _pngs(
    pictures: Sequence[Picture], keyed: Keying, shape: Shape, skipped: Skipped, progress: Progress
) -> Iterator[tuple[PurePosixPath, bytes]]:
    names = Names()
    for number, image in loaded(pictures, skipped):
        progress(number / len(pictures), "Keying")
        given = pictures[number].path
        path = PurePosixPath(names.take(str(given.parent / shortened(given.stem)), ".png"))
        image_of(keyed(fitted(image, shape)[None])[0]).save(file := io.BytesIO(), "PNG")
        yield path, file.getvalue()


def _packed(made: Iterator[tuple[PurePosixPath, bytes]], path: Path) -> list[Path]:
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in made:
            archive.writestr(str(name), content)
    return [path]


def _loose(made: Iterator[tuple[PurePosixPath, bytes]], folder: Path) -> list[Path]:
    paths = []
    for name, content in made:
        paths.append(path := folder / name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    return paths
