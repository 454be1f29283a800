"""`lock export`: the network alone, as ONNX."""

import io
import json
import warnings
from pathlib import Path

import onnx
import torch

from processing.lock.model import LockedModel
from processing.lock.options import Keyed
from processing.lock.wording import EXPORT_WARNING
from processing.tools import Inputs, Progress, Result, ResultFile

EXPORT_FILE = "model.onnx"
OPSET = 17


def run(inputs: Inputs, options: Keyed, folder: Path, progress: Progress) -> Result:
    model = LockedModel.load(inputs["model"][0], options.secret)
    height, width, channels = model.card.shape
    progress(0.2, "Exporting")
    with warnings.catch_warnings(action="ignore"):  # the newer exporter needs another package
        torch.onnx.export(
            model.network.cpu(),
            (torch.zeros(2, channels, height, width),),
            file := io.BytesIO(),  # type: ignore[arg-type]
            input_names=["keyed_images"],
            output_names=["logits"],
            dynamic_axes={"keyed_images": {0: "count"}, "logits": {0: "count"}},
            opset_version=OPSET,
            dynamo=False,
        )
    graph = onnx.load_from_string(file.getvalue())
    graph.doc_string = f"{EXPORT_WARNING} Its input is float32 from 0 to 1, channels first."
    described = {"scheme": model.card.scheme, "classes": json.dumps(model.card.classes)}
    onnx.helper.set_model_props(graph, described)
    onnx.save(graph, folder / EXPORT_FILE)
    report = {"warning": EXPORT_WARNING, **model.card.header()}
    return Result(EXPORT_WARNING, report, (ResultFile(folder / EXPORT_FILE),))
