"""Drawn shapes to try the lock on."""

import io
import zipfile
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

CORNERS = {"circle": 32, "square": 4, "triangle": 3}
CLASSES = (*CORNERS, "cross")
SIDE_PX = 28
FINE = 4  # drawn this many times larger, for smooth edges


def drawn(shape: str, random: np.random.Generator) -> Image.Image:
    side = SIDE_PX * FINE
    image = Image.new("L", (side, side), int(random.integers(215, 256)))
    pen, ink, width = ImageDraw.Draw(image), int(random.integers(70)), int(random.integers(8, 14))
    x, y, radius = random.uniform((0.45, 0.45, 0.32), (0.55, 0.55, 0.42)) * side
    if shape == "cross":
        pen.line([x - radius, y, x + radius, y], ink, width)
        pen.line([x, y - radius, x, y + radius], ink, width)
    else:
        turn = random.uniform(-10, 10)
        pen.regular_polygon((x, y, radius), CORNERS[shape], turn, outline=ink, width=width)
    return image.reduce(FINE)


def write_sample(path: Path, each: int = 300) -> Path:
    random = np.random.default_rng(0)
    with zipfile.ZipFile(path, "w") as archive:
        for shape in CLASSES:
            for number in range(each):
                drawn(shape, random).save(file := io.BytesIO(), "PNG")
                archive.writestr(f"{shape}/{number}.png", file.getvalue())
    return path
