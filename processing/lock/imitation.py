"""A thief's stand-ins for the key: each scheme, relaxed so that gradients can shape it."""

import numpy as np
import torch
from scipy.optimize import linear_sum_assignment
from torch import Tensor, nn
from torch.nn import functional as F

from processing.lock import keying
from processing.lock.keying import Shape, Shuffle
from processing.lock.scoring import Transform, as_bytes, as_floats
from processing.models.device import device

FIT_BATCH = 64
FIT_STEPS = 600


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


def from_pairs(scheme: str, raw: np.ndarray, keyed: Transform) -> Transform:
    """Estimate the transform from these images and their keyed copies."""
    if keying.is_shuffle(scheme):
        return _solved(scheme, raw, keyed)
    copy = imitation(scheme, raw.shape[1:])
    optimiser = torch.optim.Adam(copy.parameters(), copy.rate, fused=True)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, FIT_STEPS)
    for _ in range(FIT_STEPS):  # equation 2.9
        batch = raw[torch.randperm(len(raw))[:FIT_BATCH].numpy()]
        optimiser.zero_grad()
        F.mse_loss(copy(as_floats(batch)), as_floats(keyed(batch))).mul(255**2).backward()
        optimiser.step()
        schedule.step()
    return copy.transform


def _solved(scheme: str, raw: np.ndarray, keyed: Transform) -> Shuffle:
    """Match each keyed value to the raw one that it follows, or mirrors, most closely."""
    blocks = keying.blocks_of(scheme, raw.shape[1:])
    agreement = np.zeros((len(blocks), blocks.shape[1], blocks.shape[1]))
    for part in np.array_split(raw, -(-raw.size // 2**22)):
        before, after = (x.reshape(len(x), -1)[:, blocks] - 127.5 for x in (part, keyed(part)))
        agreement += after.transpose(1, 2, 0) @ before.transpose(1, 0, 2)
    if scheme == "light":
        agreement = agreement.sum(axis=0, keepdims=True)
    order = np.array([linear_sum_assignment(-abs(block))[1] for block in agreement])
    return Shuffle(order, np.take_along_axis(agreement, order[..., None], 2)[..., 0] < 0, blocks)
