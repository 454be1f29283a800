"""dlib's ResNet face recogniser in torch, where it is faster and has gradients."""

from functools import cache

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from processing.models import recognisers
from processing.models.device import device
from processing.models.dlib_weights import BLOCKS, read_weights
from processing.models.store import path_of

SIDE_PX = 150
MEAN_RGB = (122.782, 117.001, 104.298)


class Layers:
    """The steps between convolutions. A subclass can vary them without touching the weights."""

    def activate(self, values: Tensor, index: int) -> Tensor:
        return F.relu(values)

    def branch(self, values: Tensor) -> Tensor:
        return values


class ResNet(nn.Module):
    mean: Tensor
    projection: Tensor

    def __init__(self, dtype: torch.dtype) -> None:
        super().__init__()
        convolutions, projection = read_weights(path_of(recognisers.DLIB_RESNET))
        self.filters = nn.ParameterList(torch.from_numpy(f).to(dtype) for f, _ in convolutions)
        self.biases = nn.ParameterList(torch.from_numpy(b).to(dtype) for _, b in convolutions)
        self.register_buffer("mean", torch.tensor(MEAN_RGB).view(1, 3, 1, 1))
        self.register_buffer("projection", torch.from_numpy(projection))
        self.requires_grad_(False)

    def forward(self, crops: Tensor, layers: Layers | None = None) -> tuple[Tensor, list[Tensor]]:
        """Take RGB crops, 0 to 255. Return their embeddings, and the output of every block."""
        layers = layers or Layers()
        values = (crops - self.mean) / 256
        values = values.to(self.filters[0].dtype, memory_format=torch.channels_last)
        values = layers.activate(F.max_pool2d(self._convolve(values, 0, True), 3, 2), 0)
        outputs = []
        for block, (width, halves) in enumerate(BLOCKS):
            first, second = 2 * block + 1, 2 * block + 2
            branch = layers.activate(self._convolve(values, first, halves), first)
            branch = layers.branch(self._convolve(branch, second, False))
            if halves:  # dlib adds tensors of unequal shape by filling out each with zeros
                values = F.pad(F.avg_pool2d(values, 2), (0, 0, 0, 0, 0, width - values.shape[1]))
                short = values.shape[2] - branch.shape[2]
                branch = F.pad(branch, (0, short, 0, short))
            values = layers.activate(values + branch, second)
            outputs.append(values)
        return values.float().mean((2, 3)) @ self.projection, outputs

    def _convolve(self, values: Tensor, index: int, halves: bool) -> Tensor:
        stride, padding = (2, 0) if halves else (1, 1)
        return F.conv2d(values, self.filters[index], self.biases[index], stride, padding)


@cache
def resnet(dtype: torch.dtype) -> ResNet:
    network = ResNet(dtype).to(device())
    for filters in network.filters:
        filters.data = filters.data.contiguous(memory_format=torch.channels_last)
    return network
