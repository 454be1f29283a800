"""The declarations of `lock train`, `predict`, `apply`, `attack` and `export`."""

import os
from collections.abc import Callable
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any

from processing import limits
from processing.lock import wording
from processing.lock.options import (
    MODEL_FILE,
    REPORT_FILE,
    SUFFIXES,
    ApplyOptions,
    AttackOptions,
    Keyed,
    PredictOptions,
    TrainOptions,
)
from processing.tools import Input, Inputs, Output, Progress, Result, Tool

DATA = Input(
    "data",
    "Labelled images",
    "A ZIP with a folder for each class, or an .npz with x_train, y_train, x_test and y_test.",
    (".zip", ".npz"),
    limits.ARCHIVE_BYTES,
    folder=True,
)
IMAGES = Input(
    "images",
    "Images",
    "Pictures, or a ZIP of them.",
    (*SUFFIXES, ".zip", ".npz"),
    limits.ARCHIVE_BYTES,
    many=True,
)
MODEL = Input(
    "model",
    "Model",
    f"The {MODEL_FILE} from a training.",
    (".lock",),
    limits.LOCK_MODEL_BYTES,
    folder=True,
)


def _engine(verb: str) -> Callable[[Inputs, Any, Path, Progress], Result]:
    def run(inputs: Inputs, options: Any, folder: Path, progress: Progress) -> Result:
        # With small pages, a third of a training's time goes on faults in freshly freed tensors.
        os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")
        _refuse_bad_archives(inputs)
        command = import_module(f"processing.lock.commands.{verb}")
        return command.run(inputs, options, folder, progress)

    return run


def _refuse_bad_archives(inputs: Inputs) -> None:
    """Importing torch takes seconds, which a refusal should not wait for."""
    from processing.media import collection

    for source in (*inputs.get(DATA.name, ()), *inputs.get(IMAGES.name, ())):
        if source.path.is_file() and collection.is_collection(source):
            with collection.opened(source):
                pass


def _sample(folder: Path) -> Path:
    from processing.lock.sample import write_sample

    return write_sample(folder / "drawn-shapes.zip")


TRAIN = Tool(
    name="lock-train",
    title="Model lock",
    summary="Train an AI to sort pictures only when it has your key, and see what a thief gets.",
    inputs=(DATA,),
    options_class=TrainOptions,
    output=Output(
        "The folder for the sealed model and its report.",
        flag="out",
        folder=True,
        names=(MODEL_FILE, REPORT_FILE),
    ),
    run=_engine("train"),
    examples=(
        "aisafe lock train digits.npz --out model --key digits.key --quick",
        "aisafe lock train pets/ --out model --key pets.key --size 64 --mirror",
    ),
    sample=_sample,
    describe=wording.table_text,
    uses_gpu=True,
    resumes=True,
)
PREDICT = Tool(
    name="lock-predict",
    title="Smart camera",
    summary="Classify pictures with a locked model: with the key, with none, and with a wrong one.",
    inputs=(IMAGES, MODEL),
    options_class=PredictOptions,
    output=Output("Also write the answers to this .csv file.", "out", False, False, (".csv",)),
    run=_engine("predict"),
    examples=(
        "aisafe lock predict seven.png more/ --model model --key digits.key",
        "aisafe lock predict keyed/ --keyed --model model --key digits.key --out answers.csv",
    ),
    describe=wording.predictions_text,
)
APPLY = Tool(
    name="lock-apply",
    title="Key images",
    summary="Transform images with your key, as an authorised camera would.",
    inputs=(IMAGES, replace(MODEL, required=False)),
    options_class=ApplyOptions,
    output=Output("The folder for the keyed images.", flag="out", folder=True),
    run=_engine("apply"),
    examples=(
        "aisafe lock apply scans/ --model model --key digits.key --out keyed",
        "aisafe lock apply cat.jpg --scheme light --size 64 --key pets.key --out keyed",
    ),
)
ATTACK = Tool(
    name="lock-attack",
    title="Attack my model",
    summary="See what a thief would get from your model's unsealed weights.",
    inputs=(DATA, MODEL),
    options_class=AttackOptions,
    output=None,
    run=_engine("attack"),
    examples=("aisafe lock attack digits.npz --model model --key digits.key",),
    describe=wording.table_text,
    uses_gpu=True,
)
EXPORT = Tool(
    name="lock-export",
    title="Export to ONNX",
    summary="Get a locked model as an ONNX file, which is unsealed and holds no key.",
    inputs=(MODEL,),
    options_class=Keyed,
    output=Output("The .onnx file to write.", flag="out", suffixes=(".onnx",)),
    run=_engine("export"),
    examples=("aisafe lock export model --key digits.key --out digits.onnx",),
)
TOOLS = (TRAIN, PREDICT, APPLY, ATTACK, EXPORT)
