"""A face as four blocks, each the product U Z of its principal components (equations 1 to 7)."""

from dataclasses import dataclass

import torch
from torch import Tensor

from processing.cloak import canvas

GRID = 2  # blocks along each side: the paper's num = 4
BLOCK_PX = canvas.SIDE_PX // GRID
KEPT = 0.98  # of the sum of the singular values


@dataclass(frozen=True)
class Components:
    """Each is (faces × 4 blocks, 3 colours, …), and zero beyond the components that are kept."""

    u: Tensor
    singular: Tensor
    vt: Tensor

    @property
    def z(self) -> Tensor:
        return self.singular[..., None] * self.vt


def split(pictures: Tensor) -> Tensor:
    tiles = pictures.reshape(-1, 3, GRID, BLOCK_PX, GRID, BLOCK_PX).permute(0, 2, 4, 1, 3, 5)
    return tiles.reshape(-1, 3, BLOCK_PX, BLOCK_PX)


def merge(blocks: Tensor) -> Tensor:
    tiles = blocks.reshape(-1, GRID, GRID, 3, BLOCK_PX, BLOCK_PX).permute(0, 3, 1, 4, 2, 5)
    return tiles.reshape(-1, 3, canvas.SIDE_PX, canvas.SIDE_PX)


def decompose(pictures: Tensor) -> Components:
    u, singular, vt = torch.linalg.svd(split(pictures))
    kept = singular.cumsum(-1) - singular < KEPT * singular.sum(-1, keepdim=True)
    # A component's sign is arbitrary. Matching each to a cosine gives like faces like components.
    places = torch.arange(BLOCK_PX, device=pictures.device)
    cosines = torch.cos(torch.pi * places[:, None] * (places + 0.5) / BLOCK_PX)
    signs = torch.where((vt * cosines).sum(-1) < 0, -1.0, 1.0) * kept
    return Components(u * signs[..., None, :], singular * kept, vt * signs[..., None])
