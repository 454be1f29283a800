"""Measure what dlib's ResNet makes of the average face, which a cloak takes as its origin.

python -m benchmarks.cloak_averages

The faces are the 100 small grey ones that scikit-image ships, enlarged and tinted.
The result replaces processing/cloak/dlib_averages.json.
"""

import json
from itertools import cycle

import cv2
import numpy as np
import torch
from skimage import data

from processing.cloak.surrogates import AVERAGES, FEATURE_BLOCK
from processing.faces.alignment import FRAMINGS, crop
from processing.faces.stills import faces_in
from processing.models import dlib_resnet
from processing.models.device import device

TINTS = ((1.3, 1.0, 0.85), (1.4, 1.05, 0.8), (1.25, 1.05, 0.95), (1.05, 0.75, 0.6))  # of skin


class Spreads(dlib_resnet.Layers):
    def __init__(self) -> None:
        self.found: list[float] = []

    def activate(self, values: torch.Tensor, index: int) -> torch.Tensor:
        self.found.append(round(float(values.var((0, 2, 3)).mean().sqrt()), 3))
        return values.relu()


def tinted(grey: np.ndarray, tint: tuple[float, float, float]) -> np.ndarray:
    large = cv2.resize(grey, (150, 150), interpolation=cv2.INTER_LANCZOS4)
    large += 1.5 * (large - cv2.GaussianBlur(large, (0, 0), 3))
    framed = np.pad(large, 50, mode="edge")
    return (255 * framed[..., None] * tint).clip(0, 255).astype(np.uint8)


def main() -> None:
    crops = []
    for grey, tint in zip(data.lfw_subset()[:100], cycle(TINTS)):
        rgb = tinted(grey, tint)
        for face in faces_in(rgb)[:1]:
            chip = crop(rgb, face.pose, FRAMINGS["dlib"], dlib_resnet.SIDE_PX)
            crops += [chip, chip[:, ::-1]]
    batch = torch.tensor(np.stack(crops), device=device()).permute(0, 3, 1, 2).float()
    embeddings, blocks = dlib_resnet.resnet(torch.float32)(batch, spreads := Spreads())
    averages = {
        "spreads": spreads.found,
        "embedding": embeddings.mean(0).double().round(decimals=4).tolist(),
        "features": blocks[FEATURE_BLOCK].mean(0).flatten().double().round(decimals=2).tolist(),
    }
    AVERAGES.write_text(json.dumps(averages, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
