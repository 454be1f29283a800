"""Estimates a keyed transform from leaked pairs: images, and their keyed copies."""

import numpy as np
import torch
from torch.nn import functional as F

from processing.lock.imitation import SoftPerturbation
from processing.lock.keying import Shuffle, blocks_of
from processing.lock.scoring import Transform, as_floats
from processing.models.device import device

FIT_BATCH = 64
FIT_STEPS = 600
CHUNK_VALUES = 2**22


def fitted_perturbation(scheme: str, raw: np.ndarray, keyed: Transform) -> Transform:
    """Equation 2.9."""
    copy = SoftPerturbation(scheme, raw.shape[1:]).to(device())
    optimiser = torch.optim.Adam(copy.parameters(), copy.rate, fused=True)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, FIT_STEPS)
    for _ in range(FIT_STEPS):
        batch = raw[torch.randperm(len(raw))[:FIT_BATCH].numpy()]
        optimiser.zero_grad()
        F.mse_loss(copy(as_floats(batch)), as_floats(keyed(batch))).mul(255**2).backward()
        optimiser.step()
        schedule.step()
    return copy.transform


def solved_shuffle(scheme: str, raw: np.ndarray, keyed: Transform) -> tuple[Shuffle, np.ndarray]:
    """Match each keyed value to a raw one that it always equals, or always mirrors.

    Also say, by block, place and source, which matches are possible: a plain area leaves many.
    """
    from scipy.optimize import linear_sum_assignment  # slow to import, and no training needs it

    blocks = blocks_of(scheme, raw.shape[1:])
    agreement, energy = np.zeros((2, len(blocks), blocks.shape[1], blocks.shape[1]))
    for part in np.array_split(raw, -(-raw.size // CHUNK_VALUES)):
        before, after = (x.reshape(len(x), -1)[:, blocks] - 127.5 for x in (part, keyed(part)))
        agreement += after.transpose(1, 2, 0) @ before.transpose(1, 0, 2)
        energy += (after**2).sum(axis=0)[:, :, None] + (before**2).sum(axis=0)[:, None]
    if scheme == "light":
        agreement, energy = (x.sum(axis=0, keepdims=True) for x in (agreement, energy))
    mismatch = energy - 2 * abs(agreement)
    order = np.array([linear_sum_assignment(block)[1] for block in mismatch])
    negated = np.take_along_axis(agreement, order[..., None], 2)[..., 0] < 0
    return Shuffle(order, negated, blocks, raw.shape[1:]), mismatch < 0.5
