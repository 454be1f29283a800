"""The small upright picture of a face on which its cloak is worked out, and where it may fall."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from processing.faces.alignment import AlignedFace, Framing, crop
from processing.models.device import device

SIDE_PX = 128  # finer detail than this does not survive a site's resizing
FRAMING = Framing(0.5 + 0.5j, 1.6)
PX_PER_UNIT = SIDE_PX / FRAMING.side
GREY_SPREAD = 2.0  # a face whose channels differ by fewer levels than this is black and white
TEXTURE_POWER = 0.22  # more would spare smooth skin further, and fool fewer recognisers

_ALONG = (torch.arange(SIDE_PX) + 0.5 - SIDE_PX / 2) / PX_PER_UNIT
_DOWN, _ACROSS = FRAMING.centre.imag + _ALONG[:, None], FRAMING.centre.real + _ALONG[None]


@dataclass(frozen=True)
class Canvas:
    face: AlignedFace
    rgb: np.ndarray

    @classmethod
    def cut(cls, rgb: np.ndarray, face: AlignedFace) -> "Canvas":
        return cls(face, crop(rgb, face.pose, FRAMING, SIDE_PX))

    @property
    def zoom(self) -> float:
        """Canvas pixels for each pixel of the photo."""
        return PX_PER_UNIT / abs(self.face.pose.unit)

    @property
    def is_grey(self) -> bool:
        return bool(np.ptp(self.rgb, axis=2).mean() < GREY_SPREAD)


def pictures(canvases: Sequence[Canvas]) -> Tensor:
    stacked = torch.from_numpy(np.stack([canvas.rgb for canvas in canvases]))
    return stacked.to(device()).permute(0, 3, 1, 2).float().contiguous()


def each(values: Sequence[float]) -> Tensor:
    """One number for each picture of a batch, shaped to multiply it."""
    return torch.tensor(values, dtype=torch.float32, device=device()).view(-1, 1, 1, 1)


def rms_at(psnr_db: float) -> float:
    return float(255 * 10 ** (-psnr_db / 20))


def budgets(canvases: Sequence[Canvas], psnr_db: float) -> Tensor:
    """The length of the change that puts each face's box at this PSNR."""
    return each([c.face.box.size * c.zoom * 3**0.5 * rms_at(psnr_db) for c in canvases])


def lengths(changes: Tensor) -> Tensor:
    return torch.linalg.vector_norm(changes, dim=(1, 2, 3), keepdim=True).clamp(min=1e-12)


def blurred(batch: Tensor, sigma_px: Tensor | float) -> Tensor:
    """Gaussian blur as two matrix products, which lets each picture have a width of its own."""
    places = torch.arange(batch.shape[-1], device=batch.device)
    sigma = torch.as_tensor(sigma_px, device=batch.device).clamp(min=0.05)
    # The floor keeps the tails clear of denormal numbers, which slow a processor down.
    kernel = (-0.5 * ((places[:, None] - places) / sigma) ** 2).clamp(min=-20).softmax(-1)
    return kernel @ batch @ kernel.mT


def windows(canvases: Sequence[Canvas]) -> Tensor:
    """1 on the face, falling to 0 at its outline and on the open eyes."""
    radius = (((_ACROSS - 0.49).abs() / 0.64) ** 3 + ((_DOWN - 0.48).abs() / 0.68) ** 3) ** (1 / 3)
    outline = ((1.08 - radius) / 0.2).clamp(0, 1)
    marks = [canvas.face.landmarks for canvas in canvases]
    masks = [outline * _outside_eye(*mark[:2]) * _outside_eye(*mark[2:4]) for mark in marks]
    return torch.stack(masks)[:, None].to(device())


def texture_weights(batch: Tensor) -> Tensor:
    """Larger where the picture has detail to hide a change in."""
    grey = batch.mean(1, keepdim=True)
    detail = blurred((grey - blurred(grey, 2.0)) ** 2, 2.0).sqrt()
    return ((detail + 2).clamp(max=16) / 8) ** TEXTURE_POWER


def _outside_eye(outer: complex, inner: complex) -> Tensor:
    centre = (outer + inner) / 2
    across, down = _ACROSS - centre.real, _DOWN - centre.imag + 0.01
    return ((torch.hypot(across / 0.11, down / 0.04) - 0.8) / 0.6).clamp(0, 1)
