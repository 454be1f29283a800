"""Measure what dlib's ResNet makes of the average face, which a cloak takes as its origin.

python -m benchmarks.cloak_averages SAMPLES
"""

import argparse
import json
from pathlib import Path

import numpy as np
import torch

from processing.cloak.surrogates import AVERAGES, FEATURE_BLOCK
from processing.faces.alignment import FRAMINGS, crop
from processing.faces.stills import faces_in
from processing.media.photo import read_photo, rgb_of
from processing.models import dlib_resnet
from processing.models.device import device
from processing.tools import Source


class Spreads(dlib_resnet.Layers):
    def __init__(self) -> None:
        self.found: list[float] = []

    def activate(self, values: torch.Tensor, index: int) -> torch.Tensor:
        self.found.append(round(float(values.var((0, 2, 3)).mean().sqrt()), 3))
        return values.relu()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("samples", type=Path)
    crops = []
    for path in sorted((parser.parse_args().samples / "photos/strangers").iterdir()):
        rgb = rgb_of(read_photo(Source(path, path.name)).image)
        face = max(faces_in(rgb), key=lambda face: face.box.size)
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
