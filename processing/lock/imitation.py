"""A thief's stand-ins for the key: each scheme, relaxed so that gradients can shape it."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from processing.lock import keying
from processing.lock.keying import Shape, Shuffle
from processing.lock.scoring import as_bytes, as_floats
from processing.models.device import device


class Imitation(nn.Module):
    """Takes and gives images as a network takes them."""

    rate: float  # for Adam

    def transform(self, images: np.ndarray) -> np.ndarray:
        with torch.no_grad():
            return as_bytes(self(as_floats(images)))


class SoftShuffle(Imitation):
    """Each value is a blend of its block's values, with a sign from -1 to 1."""

    rate = 0.02

    def __init__(self, scheme: str, shape: Shape) -> None:
        super().__init__()
        blocks = torch.tensor(keying.blocks_of(scheme, shape), device=device())
        self.places, self.back = blocks, blocks.flatten().argsort()
        count, values = len(blocks) if scheme == "block" else 1, blocks.shape[1]
        self.affinity = nn.Parameter(0.01 * torch.randn(count, values, values))
        self.sign = nn.Parameter(torch.zeros(count, 1, values))

    def start_from(self, shuffle: Shuffle, possible: np.ndarray) -> None:
        """Take its signs, and rule out each source that is not `possible` for a place."""
        self.sign.requires_grad_(False)
        with torch.no_grad():
            self.sign.copy_(torch.tensor(2.0 - 4 * shuffle.negated[:, None]))
            self.affinity.copy_(torch.tensor(np.where(possible, 0.0, -30.0)).mT)

    def forward(self, images: Tensor) -> Tensor:
        last = images.permute(0, 2, 3, 1)
        blocks = last.flatten(1)[:, self.places].transpose(0, 1) * 2 - 1
        blend: Tensor = self.affinity
        for axis in (1, 2, 1, 2, 1):  # Sinkhorn's steps towards a permutation
            blend = blend.log_softmax(axis)
        mixed = blocks.float() @ blend.exp() * (3 * self.sign).tanh()
        flat = mixed.transpose(0, 1).flatten(1)[:, self.back]
        return flat.reshape(last.shape).permute(0, 3, 1, 2) / 2 + 0.5


class SoftPerturbation(Imitation):
    """Equation 2.10: the random network with real weights, and a pattern without steps."""

    rate = 1e-3

    def __init__(self, scheme: str, shape: Shape) -> None:
        super().__init__()
        self.spatial, self.step = scheme == "spatial", keying.pattern_step(shape)
        sizes = keying.layer_sizes(scheme, shape)
        layers = [part for a, b in sizes for part in (nn.Linear(a, b, bias=False), nn.ReLU())]
        self.layers = nn.Sequential(*layers[:-1])

    def forward(self, images: Tensor) -> Tensor:
        count, _, height, width = images.shape
        seen = images[:, :, :: self.step, :: self.step]
        output = self.layers(seen.flatten(1) * 2 - 1).float()
        output = output - output.amin(1, keepdim=True)
        pattern = 2 * output / output.amax(1, keepdim=True).clamp(min=1e-9) - 1
        pattern = pattern.reshape(count, -1, *seen.shape[2:])
        pattern = F.interpolate(pattern, scale_factor=self.step)[:, :, :height, :width]
        if not self.spatial:
            return (images + pattern * keying.ADDITIVE_BUDGET / 255).clamp(0, 1)
        rows = pattern[:, 0] + torch.arange(height, device=images.device)[:, None]
        columns = pattern[:, 1] + torch.arange(width, device=images.device)
        grid = torch.stack([columns / (width - 1), rows / (height - 1)], dim=-1) * 2 - 1
        return F.grid_sample(images, grid, padding_mode="border", align_corners=True)


def imitation(scheme: str, shape: Shape) -> Imitation:
    kind = SoftShuffle if keying.is_shuffle(scheme) else SoftPerturbation
    return kind(scheme, shape).to(device())
