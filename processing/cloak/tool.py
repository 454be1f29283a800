"""The declaration of `cloak`."""

import re
from dataclasses import dataclass
from pathlib import Path

from processing import limits
from processing.errors import BadInput
from processing.tools import Input, Inputs, Output, Progress, Report, Result, Tool, option

STRENGTHS_DB = {"low": 40.0, "medium": 36.0, "high": 32.0}  # PSNR inside the face's box
SUFFIXES = (".jpg", ".jpeg", ".png", ".webp", ".heic", ".heif")
GENERATOR_BYTES = 16 * 2**20
MIN_FACE_PX = 24  # a smaller face has too few pixels to hold a cloak, or to be checked

PHOTOS = Input(
    "photos", "Photos", "JPEG, PNG, WebP or HEIC.", SUFFIXES, limits.PHOTO_BYTES, many=True
)
REFERENCE = Input(
    "reference",
    "Another photo of you",
    "Also check against the largest face in this photo. It plays no part in making the cloak.",
    SUFFIXES,
    limits.PHOTO_BYTES,
    required=False,
)
TRAIN = Input(
    "train",
    "Training photos",
    "For pcadvgan: train on these, and not on the photos to cloak.",
    SUFFIXES,
    limits.PHOTO_BYTES,
    many=True,
    required=False,
)
GENERATOR = Input(
    "generator",
    "Generator",
    "For pcadvgan: use this generator from an earlier run, and train nothing.",
    (".safetensors",),
    GENERATOR_BYTES,
    required=False,
)


@dataclass(frozen=True)
class CloakOptions:
    strength: str = option(
        "medium",
        label="Strength",
        help="A stronger cloak stops more recognisers, and shows more.",
        choices=tuple(STRENGTHS_DB),
    )
    method: str = option(
        "ensemble",
        label="Method",
        help="'pcadvgan' is a published method that trains a generator. It protects less.",
        choices=("ensemble", "pcadvgan"),
    )
    face: tuple[str, ...] = option(
        (),
        label="Faces",
        help="Cloak only this face, counted from the left: 2 in every photo, or 3:2 in the third.",
    )
    keep_unprotected: bool = option(
        False,
        label="Give me a photo even if it still matches",
        help="Deliver a cloaked photo that still matches, named NAME.not-protected.",
    )
    previews: bool = option(
        False,
        label="Keep pictures to compare",
        help="Keep private before, after and difference pictures for the job's page.",
        server_only=True,
    )

    def __post_init__(self) -> None:
        for choice in self.face:
            if not re.fullmatch(r"([1-9][0-9]{0,8}:)?[1-9][0-9]{0,8}", choice):
                raise BadInput(f"face must be like 2, or 3:2 for the third photo, not {choice!r}.")

    def chooses(self, photo: int, face: int) -> bool:
        return not self.face or str(face) in self.face or f"{photo}:{face}" in self.face


def _run(inputs: Inputs, options: CloakOptions, folder: Path, progress: Progress) -> Result:
    if options.method != "pcadvgan" and (misplaced := inputs.keys() & {"train", "generator"}):
        raise BadInput(f"{min(misplaced)} is only for the method pcadvgan. Choose that method.")
    if "train" in inputs and "generator" in inputs:
        raise BadInput("Give either photos to train on or a generator, not both.")
    from processing.cloak.batch import cloak_photos

    return cloak_photos(inputs, options, folder, progress)


def _inspect(inputs: Inputs) -> Report:
    from processing.cloak.previews import faces_to_choose

    return faces_to_choose(inputs["photos"])


def _sample(folder: Path) -> Path:
    from PIL import Image
    from skimage import data

    Image.fromarray(data.astronaut()).save(path := folder / "sample.jpg", quality=92)
    return path


def _describe(result: Result) -> str:
    from processing.cloak.wording import listing

    return listing(result)


CLOAK = Tool(
    name="cloak",
    title="Photo cloak",
    summary="Change the faces in your photos slightly, so that face recognition misses you.",
    inputs=(PHOTOS, REFERENCE, TRAIN, GENERATOR),
    options_class=CloakOptions,
    output=Output("The folder for the cloaked photos.", flag="out", folder=True),
    run=_run,
    examples=(
        "aisafe cloak me.jpg holiday/ --out cloaked",
        "aisafe cloak group.heic --face 2 --reference me.jpg --strength high --out cloaked",
        "aisafe cloak mine/ --method pcadvgan --out cloaked",
    ),
    inspect=_inspect,
    sample=_sample,
    describe=_describe,
    uses_gpu=True,
)
TOOLS = (CLOAK,)
