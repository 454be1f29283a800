"""The generator and the discriminator (the paper's figures 3 to 5), and cloaking in one pass."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from processing.cloak import canvas
from processing.cloak.canvas import Canvas
from processing.cloak.pcadvgan import blocks
from processing.cloak.pcadvgan.blocks import BLOCK_PX, GRID, Components

WIDTH = 8  # channels after the first convolution
SLOPE = 0.2
REACH = 24.0  # the most levels by which the generator asks a pixel to change
SMOOTHING_PX, COLOUR = 0.5, 0.7  # these soften the deconvolutions' coloured checkerboard
DAMPING = 5.0  # components with a singular value below this are mostly noise, and change little
BATCH_FACES = 16


def _stage(layer: nn.Conv2d | nn.ConvTranspose2d) -> nn.Module:
    return nn.Sequential(layer, _instance_norm(layer.out_channels), nn.LeakyReLU(SLOPE))


def _instance_norm(channels: int) -> nn.Module:
    return nn.GroupNorm(channels, channels)  # the same, and faster on a CPU than InstanceNorm2d


class _Residual(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        first, second = (nn.Conv2d(channels, channels, 3, padding=1) for _ in range(2))
        self.branch = nn.Sequential(
            first, _instance_norm(channels), nn.ReLU(), second, _instance_norm(channels)
        )

    def forward(self, values: Tensor) -> Tensor:
        return values + self.branch(values)


class Generator(nn.Module):
    """Takes each block's U, and gives the perturbation N to add to it."""

    def __init__(self) -> None:
        super().__init__()
        self.encoder = nn.Sequential(
            _stage(nn.Conv2d(3, WIDTH, 3, padding=1)),
            _stage(nn.Conv2d(WIDTH, 2 * WIDTH, 4, 2, 1)),
            _stage(nn.Conv2d(2 * WIDTH, 4 * WIDTH, 4, 2, 1)),
        )
        # Convolutions cannot tell which block they are in, or where in it.
        self.places = nn.Parameter(torch.randn(GRID**2, 4 * WIDTH, BLOCK_PX // 4, BLOCK_PX // 4))
        self.decoder = nn.Sequential(
            *(_Residual(4 * WIDTH) for _ in range(4)),
            _stage(nn.ConvTranspose2d(4 * WIDTH, 2 * WIDTH, 4, 2, 1)),
            _stage(nn.ConvTranspose2d(2 * WIDTH, WIDTH, 4, 2, 1)),
            nn.ConvTranspose2d(WIDTH, 3, 3, padding=1),
            nn.Tanh(),
        )

    def forward(self, parts: Components) -> Tensor:
        code = self.encoder(parts.u).unflatten(0, (-1, GRID**2)) + self.places
        # V and the singular values differ between photos, so one N would have another effect on
        # each. The layers therefore draw the effect, and N is the least-squares way to get it.
        drawn = canvas.blurred(self.decoder(code.flatten(0, 1)), SMOOTHING_PX)
        effect = REACH * torch.lerp(drawn.mean(1, keepdim=True), drawn, COLOUR)
        inverse = parts.singular / (parts.singular**2 + DAMPING**2)
        return effect @ parts.vt.mT * inverse[..., None, :]


class Discriminator(nn.Sequential):
    """Gives the logit of a canvas being unchanged. The loss applies the sigmoid."""

    def __init__(self) -> None:
        super().__init__(
            nn.Conv2d(3, WIDTH, 4, 2, 1),
            nn.LeakyReLU(SLOPE),
            _stage(nn.Conv2d(WIDTH, 2 * WIDTH, 4, 2, 1)),
            _stage(nn.Conv2d(2 * WIDTH, 4 * WIDTH, 4, 2, 1)),
            nn.Flatten(),
            nn.Linear(4 * WIDTH * (canvas.SIDE_PX // 8) ** 2, 1),
        )


def change_of(noise: Tensor, parts: Components, canvases: Sequence[Canvas]) -> Tensor:
    """(U + N) Z less U Z, faded out at the face's outline so that it can be laid on the photo."""
    change = blocks.merge(noise @ parts.z) * canvas.windows(canvases)
    colour = canvas.each([not item.is_grey for item in canvases])
    return torch.lerp(change.mean(1, keepdim=True), change, colour)


@torch.no_grad()
def cloak_faces(
    generator: Generator, canvases: Sequence[Canvas], psnr_db: float
) -> list[np.ndarray]:
    changes: list[np.ndarray] = []
    for start in range(0, len(canvases), BATCH_FACES):
        batch = canvases[start : start + BATCH_FACES]
        parts = blocks.decompose(canvas.pictures(batch))
        change = change_of(generator(parts), parts, batch)
        change *= canvas.budgets(batch, psnr_db) / canvas.lengths(change)
        changes.extend(change.permute(0, 2, 3, 1).cpu().numpy())
    return changes
