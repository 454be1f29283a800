"""What happens to a posted photo before a recogniser sees it, at random and with gradients."""

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from processing.cloak import canvas
from processing.faces.alignment import Framing

SHRINK_PX = 24  # how far a canvas may shrink, for each pixel of blur that it must outlast
JPEG_QUALITIES = (65, 95)
# Far more than detectors disagree by: a cloak that survives it carries over to other recognisers.
TURN_RAD, ZOOM, STRETCH, SHIFT = 0.12, 0.1, 0.06, 0.06


def posted(batch: Tensor, max_blur_px: float) -> Tensor:
    """Blur, shrink and compress canvases."""
    batch = canvas.blurred(batch, max_blur_px * torch.rand_like(batch[:, :1, :1, :1]))
    side_px = canvas.SIDE_PX - int(SHRINK_PX * max_blur_px * torch.rand(()))
    batch = F.interpolate(batch, side_px, mode="bilinear")
    return batch + (_compressed(batch.detach()) - batch.detach())


def framed(batch: Tensor, framing: Framing, side_px: int, jitter: float = 1.0) -> Tensor:
    """Crop canvases as a recogniser does, mirrored at random and aligned imperfectly."""
    limits = torch.tensor([TURN_RAD, ZOOM, STRETCH, SHIFT, SHIFT])[:, None]
    turn, zoom, stretch, right, down = jitter * limits * (2 * torch.rand(5, len(batch)) - 1)
    size = zoom.exp() * framing.side / canvas.FRAMING.side
    mirror = torch.where(torch.rand(len(batch)) < 0.5 * jitter, -1, 1)
    wide, high = size * stretch.exp() * mirror, size / stretch.exp()
    centre = 2 * (framing.centre - canvas.FRAMING.centre) / canvas.FRAMING.side
    rows = (
        (wide * turn.cos(), -high * turn.sin(), centre.real + right),
        (wide * turn.sin(), high * turn.cos(), centre.imag + down),
    )
    maps = torch.stack([torch.stack(row, 1) for row in rows], 1).to(batch.device)
    grid = F.affine_grid(maps, [len(batch), 3, side_px, side_px], align_corners=False)
    return F.grid_sample(batch, grid, padding_mode="border", align_corners=False)


def _compressed(batch: Tensor) -> Tensor:
    pictures = batch.round().clamp(0, 255).byte().flip(1).permute(0, 2, 3, 1).contiguous().cpu()
    qualities = torch.randint(*JPEG_QUALITIES, (len(batch),)).tolist()
    files = (
        cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, quality])[1]
        for bgr, quality in zip(pictures.numpy(), qualities, strict=True)
    )
    decoded = np.array([cv2.imdecode(file, cv2.IMREAD_COLOR_RGB) for file in files])
    return torch.from_numpy(decoded).to(batch).permute(0, 3, 1, 2)
