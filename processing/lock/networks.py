"""The classifiers. Each takes floats from 0 to 1, as (count, channels, height, width)."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from processing.lock.keying import BLOCK_PX, Shape
from processing.models.device import device

LARGEST_MAP = 8  # cells a side before a dense layer, as the paper has on 32 pixels
LARGEST_STEM_PX = 64  # a ResNet halves a larger image first


def build(name: str, shape: Shape, classes: int) -> nn.Module:
    if name.startswith("resnet"):
        layers = _resnet(shape, int(name.removeprefix("resnet")))
    else:
        layers = {"cnn": _stacked, "tiles": _tiles}[name](shape)
    body = nn.Sequential(Centred(), *layers)
    with torch.no_grad():
        features = body.eval()(torch.zeros(1, shape[2], *shape[:2])).shape[1]
    network = nn.Sequential(*body, nn.Linear(features, classes)).train()
    return network.to(device(), memory_format=torch.channels_last)  # type: ignore[call-overload]


class Adopted(nn.Module):
    """Someone's own network. It gets torch's usual memory layout, which its `view` may need."""

    def __init__(self, own: nn.Module) -> None:
        super().__init__()
        self.own = own.to(device())

    def forward(self, images: Tensor) -> Tensor:
        return self.own(images.clone(memory_format=torch.contiguous_format))


class Centred(nn.Module):
    def forward(self, images: Tensor) -> Tensor:
        return images * 2 - 1


class Tiles(nn.Module):
    """Like a convolution whose stride is its size, but with weights of its own for each block."""

    def __init__(self, shape: Shape, outputs: int) -> None:
        super().__init__()
        self.rows, self.columns = shape[0] // BLOCK_PX, shape[1] // BLOCK_PX
        count, values = self.rows * self.columns, BLOCK_PX**2 * shape[2]
        self.weight = nn.Parameter(torch.randn(count, values, outputs) * 0.6 / values**0.5)
        self.bias = nn.Parameter(torch.zeros(count, 1, outputs))

    def forward(self, images: Tensor) -> Tensor:
        count, values, outputs = self.weight.shape
        cut = images.permute(0, 2, 3, 1).reshape(
            -1, self.rows, BLOCK_PX, self.columns, values // BLOCK_PX
        )
        blocks = cut.permute(1, 3, 0, 2, 4).reshape(count, -1, values)
        mixed = torch.baddbmm(self.bias, blocks, self.weight).transpose(0, 1).contiguous()
        return mixed.reshape(-1, self.rows, self.columns, outputs).permute(0, 3, 1, 2)


class Residual(nn.Module):
    """He et al.'s block for CIFAR, whose shortcut has no weights."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.stride, self.added = outputs // inputs, outputs - inputs
        self.change = nn.Sequential(
            *_normalised(inputs, outputs, self.stride), *_normalised(outputs, outputs)[:-1]
        )
        self.activation = nn.ReLU(inplace=True)

    def forward(self, features: Tensor) -> Tensor:
        change = self.change(features)
        if self.added:
            features = F.pad(features[:, :, ::2, ::2], (0, 0, 0, 0, 0, self.added))
        return self.activation(change + features)


def _normalised(inputs: int, outputs: int, stride: int = 1, padding: int = 1) -> list[nn.Module]:
    convolution = nn.Conv2d(inputs, outputs, 3, stride, padding, bias=False)
    return [convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True)]


def _stacked(shape: Shape) -> list[nn.Module]:
    """Table 2.1, with more stages for a larger image. Pooling first spares the ReLU work."""
    height, width, channels = shape
    layers: list[nn.Module] = []
    while channels < 64 or max(height, width) > LARGEST_MAP:
        outputs = 64 if layers else 32
        pool = nn.MaxPool2d(2, ceil_mode=True)
        layers += [nn.Conv2d(channels, outputs, 3, padding=1), pool, nn.ReLU(inplace=True)]
        height, width, channels = -(-height // 2), -(-width // 2), outputs
    dense = nn.Linear(height * width * channels, 1024)
    return [*layers, nn.Flatten(), dense, nn.ReLU(inplace=True), nn.Dropout(0.5)]


def _tiles(shape: Shape) -> list[nn.Module]:
    """A stacked CNN behind `Tiles`. Shared filters are slow to learn a key that varies by place."""
    tiles = Tiles(shape, 32)
    rows, columns = tiles.rows, tiles.columns
    layers = [tiles, nn.BatchNorm2d(32), nn.ReLU(inplace=True), *_normalised(32, 64)]
    while max(rows, columns) > LARGEST_MAP:
        layers += _normalised(64, 64, stride=2)
        rows, columns = -(-rows // 2), -(-columns // 2)
    layers += _normalised(64, 64, stride=2)
    dense = nn.Linear(-(-rows // 2) * -(-columns // 2) * 64, 256)
    return [*layers, nn.Flatten(), dense, nn.ReLU(inplace=True)]


def _resnet(shape: Shape, depth: int) -> list[nn.Module]:
    """Table 2.2, for a depth of 6n + 2."""
    layers, side = _normalised(shape[2], 16), max(shape[:2])
    while side > LARGEST_STEM_PX:
        layers, side = layers + _normalised(16, 16, stride=2), side // 2
    for inputs, outputs in ((16, 16), (16, 32), (32, 64)):
        layers.append(Residual(inputs, outputs))
        layers += [Residual(outputs, outputs) for _ in range((depth - 2) // 6 - 1)]
    return [*layers, nn.AdaptiveAvgPool2d(1), nn.Flatten()]
