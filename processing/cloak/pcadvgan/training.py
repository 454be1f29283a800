"""Trains a generator on the paper's four losses (equations 8 to 12)."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor
from torch.nn import functional as F

from processing.cloak import canvas, views
from processing.cloak.canvas import Canvas
from processing.cloak.pcadvgan import blocks
from processing.cloak.pcadvgan.networks import Discriminator, Generator, change_of
from processing.cloak.surrogates import Surrogate
from processing.models.device import device

CHI_ADVERSARIAL, CHI_NOISE, CHI_SIMILAR = 1.0, 30.0, 0.1  # the paper's weights
RHO = 1e-4  # the paper leaves it to the range of U; here it keeps the noise loss below the others
CLOSE_DB = 40.0
MARGIN = 10.0  # the recogniser's loss is this times a cosine, as a softmax's logit would be
MAX_BLUR_PX = 1.2  # about what a median filter removes
BATCH_FACES = 4
MIN_STEPS, STEPS_A_FACE, MAX_STEPS = 120, 30, 3000
GENERATOR_RATE, DISCRIMINATOR_RATE = 4e-3, 1e-4
MOVED = 0.75  # the share of steps on moved copies, which stand in for photos yet to be taken


def train(
    canvases: Sequence[Canvas],
    surrogates: Sequence[Surrogate],
    psnr_db: float,
    progress: Callable[[float], None],
) -> Generator:
    generator, discriminator = Generator().to(device()), Discriminator().to(device())
    generating = torch.optim.Adam(generator.parameters(), GENERATOR_RATE, betas=(0.5, 0.99))
    judging = torch.optim.Adam(discriminator.parameters(), DISCRIMINATOR_RATE, betas=(0.5, 0.99))
    steps = min(max(STEPS_A_FACE * len(canvases), MIN_STEPS), MAX_STEPS)
    schedule = torch.optim.lr_scheduler.LinearLR(generating, 1.0, 0.1, steps)
    identities = [F.normalize(surrogate.describe_clean(canvases)[0]) for surrogate in surrogates]
    for step in range(steps):
        picks = torch.randperm(max(len(canvases), BATCH_FACES))[:BATCH_FACES] % len(canvases)
        batch = [canvases[index] for index in picks]
        real = canvas.pictures(batch)
        if torch.rand(()) < MOVED:
            real = views.framed(real, canvas.FRAMING, canvas.SIDE_PX, jitter=0.5)
        parts = blocks.decompose(real)
        noise = generator(parts)
        change = change_of(noise, parts, batch)
        # The networks judge what would be saved, and a saved cloak has its strength's size.
        fake = real + change * canvas.budgets(batch, psnr_db) / canvas.lengths(change)

        judging.zero_grad()
        (_doubt(discriminator, real, 1) + _doubt(discriminator, fake.detach(), 0)).backward()
        judging.step()

        pairs = zip(surrogates, identities, strict=True)
        recognised = sum(_recognised(surrogate, fake, known[picks]) for surrogate, known in pairs)
        loss = (
            _doubt(discriminator, fake, 1)
            + CHI_ADVERSARIAL * recognised / len(surrogates)
            + CHI_NOISE * RHO * canvas.lengths(noise).mean()
            + CHI_SIMILAR * dissimilarity(change)
        )
        generating.zero_grad()
        loss.backward(inputs=list(generator.parameters()))
        generating.step()
        schedule.step()
        progress((step + 1) / steps)
    return generator


def dissimilarity(change: Tensor) -> Tensor:
    """Equation 11: how far the PSNR falls short of 40 dB, as a share of that."""
    psnr_db = 10 * torch.log10(255**2 / change.square().mean((1, 2, 3)).clamp(min=1e-6))
    return ((CLOSE_DB - psnr_db) / CLOSE_DB).mean().relu()


def _doubt(discriminator: Discriminator, pictures: Tensor, label: int) -> Tensor:
    logits = discriminator(pictures / 127.5 - 1)
    return F.binary_cross_entropy_with_logits(logits, torch.full_like(logits, label))


def _recognised(surrogate: Surrogate, fake: Tensor, identities: Tensor) -> Tensor:
    posted = views.posted(fake, MAX_BLUR_PX)
    crops = views.framed(posted, surrogate.framing, surrogate.side_px, jitter=0.5)
    embeddings = F.normalize(surrogate.describe(crops, varied=True)[0])
    return MARGIN * (embeddings * identities).sum(1).relu().mean()
