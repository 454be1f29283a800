"""Runs an ONNX recogniser in torch, for its gradients. It knows the operators that those use."""

import math
from collections.abc import Callable
from functools import reduce
from pathlib import Path
from typing import Any

import onnx
import torch
from onnx import helper, numpy_helper
from torch import Tensor
from torch.nn import functional as F

from processing.errors import BadInput
from processing.models.device import device


def _padded(x: Tensor, options: dict[str, Any], fill: float = 0.0) -> Tensor:
    top, left, bottom, right = options.get("pads", [0] * 4)
    return F.pad(x, (left, right, top, bottom), value=fill) if top + left + bottom + right else x


def _conv(x: Tensor, filters: Tensor, bias: Tensor | None = None, **options: Any) -> Tensor:
    steps, gaps = options.get("strides", 1), options.get("dilations", 1)
    return F.conv2d(_padded(x, options), filters, bias, steps, 0, gaps, options.get("group", 1))


def _gemm(a: Tensor, b: Tensor, c: Tensor | float = 0.0, **options: Any) -> Tensor:
    product = (a.T if options.get("transA") else a) @ (b.T if options.get("transB") else b)
    return options.get("alpha", 1.0) * product + options.get("beta", 1.0) * c


def _reshape(x: Tensor, shape: Tensor, **_: Any) -> Tensor:
    return x.reshape([size or x.shape[axis] for axis, size in enumerate(shape.tolist())])


def _pool(pool: Callable[..., Tensor], fill: float) -> Callable[..., Tensor]:
    return lambda x, **o: pool(_padded(x, o, fill), o["kernel_shape"], o.get("strides", 1))


_OPERATORS: dict[str, Callable[..., Tensor]] = {
    "Abs": torch.abs,
    "Add": torch.add,
    "AveragePool": _pool(F.avg_pool2d, 0.0),
    "BatchNormalization": lambda x, gain, bias, mean, variance, **o: F.batch_norm(
        x, mean, variance, gain, bias, eps=o.get("epsilon", 1e-5)
    ),
    "Clip": lambda x, *bounds, **o: x.clamp(*bounds, **o),
    "Concat": lambda *parts, axis: torch.cat(parts, axis),
    "Constant": lambda value: _tensor(value),
    "Conv": _conv,
    "Div": torch.div,
    "Dropout": lambda x, *_, **__: x,
    "Flatten": lambda x, axis=1: x.reshape(math.prod(x.shape[:axis]), -1),
    "Gemm": _gemm,
    "GlobalAveragePool": lambda x: x.mean((2, 3), keepdim=True),
    "Identity": lambda x: x,
    "LeakyRelu": lambda x, alpha=0.01: F.leaky_relu(x, alpha),
    "MatMul": torch.matmul,
    "Max": lambda *parts: reduce(torch.maximum, parts),
    "MaxPool": _pool(F.max_pool2d, -math.inf),
    "Min": lambda *parts: reduce(torch.minimum, parts),
    "Mul": torch.mul,
    "PRelu": lambda x, slopes: F.prelu(x, slopes.flatten()),
    "Relu": F.relu,
    "Reshape": _reshape,
    "Sigmoid": torch.sigmoid,
    "Sub": torch.sub,
    "Transpose": lambda x, perm: x.permute(perm),
}


def _tensor(stored: onnx.TensorProto) -> Tensor:
    return torch.tensor(numpy_helper.to_array(stored), device=device())


class Graph:
    def __init__(self, path: Path) -> None:
        graph = onnx.load(path, load_external_data=False).graph
        if unknown := sorted({node.op_type for node in graph.node} - _OPERATORS.keys()):
            raise BadInput(
                f"{path.name} uses {', '.join(unknown)}, which a cloak cannot be optimised "
                "through. It can still be added with --use check."
            )
        self._constants = {item.name: _tensor(item) for item in graph.initializer}
        self._input = next(item.name for item in graph.input if item.name not in self._constants)
        self._output = graph.output[0].name
        self._steps = [
            (
                _OPERATORS[node.op_type],
                list(node.input),
                {item.name: helper.get_attribute_value(item) for item in node.attribute},
                node.output[0],
            )
            for node in graph.node
        ]

    def __call__(self, pictures: Tensor) -> Tensor:
        """Return a row for each picture. They go singly, since many graphs fix their batch size."""
        return torch.stack([self._run(picture[None]).flatten() for picture in pictures])

    def _run(self, picture: Tensor) -> Tensor:
        values = self._constants | {self._input: picture}
        for operator, inputs, options, output in self._steps:
            values[output] = operator(*(values.get(name) for name in inputs), **options)
        return values[self._output]
