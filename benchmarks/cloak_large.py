"""Cloak large frames of the sample videos, and shrink them as a site does.

python -m benchmarks.cloak_large SAMPLES JUDGES [--timing]
"""

import tempfile
import time
from pathlib import Path

import av
import numpy as np
import torch
from PIL import Image

from benchmarks.cloak import Panel, Tally, arguments, cloak, pixels, saved, subject
from processing.cloak.canvas import Canvas
from processing.cloak.pcadvgan.networks import Generator, cloak_faces
from processing.models.device import device

CLIPS = ("hands-hevc.mp4", "talking-66bpm.mp4", "dim-54bpm.mp4", "still-53bpm.mp4")
FRAMES = 3
SITE_PX = 1080
LARGE_PX = 4032  # the longer side of a 12-megapixel photo


def resized(image: Image.Image, longer_px: int) -> Image.Image:
    size = [round(length * longer_px / max(image.size)) for length in image.size]
    return image.resize((size[0], size[1]), Image.Resampling.LANCZOS)


def frames(video: Path, folder: Path) -> list[Path]:
    """Save frames a second apart. One smaller than 1080p is enlarged to a phone photo's size."""
    paths: list[Path] = []
    with av.open(str(video)) as container:
        for frame in container.decode(video=0):
            if frame.time >= len(paths):
                image = frame.to_image()
                image = image if min(image.size) >= SITE_PX else resized(image, LARGE_PX)
                paths.append(folder / f"{video.stem}-{len(paths)}.jpg")
                image.save(paths[-1], quality=92)
            if len(paths) == FRAMES:
                break
    return paths


def score_shrinking(samples: Path, panel: Panel, strength: str, scratch: Path) -> None:
    tally = Tally(panel)
    for clip in CLIPS:
        paths = frames(samples / "videos" / clip, scratch)
        known = {path: panel.see(pixels(path)) for path in paths}
        for path in paths:
            folder = scratch / strength / path.stem
            file = saved([path], cloak([path], folder, {}, strength=strength), folder)[path]
            small = np.asarray(resized(Image.open(file), SITE_PX))
            for size, rgb in (("as saved", pixels(file)), ("shrunk", small)):
                seen = panel.see(rgb)
                for other in paths:
                    measure = f"{'own' if other == path else 'other'} frame, {size}"
                    cosines = (panel.cosines(probe, known[other]) for probe in (known[path], seen))
                    tally.add(measure, *cosines)
    print(strength)
    tally.show()


def show_timing(samples: Path) -> None:
    rgb = pixels(samples / "photos/person-20/0.jpg")
    canvases, generator = [Canvas.cut(rgb, subject(rgb)[1])], Generator().to(device())
    times_ms = []
    for _ in range(20):
        start_s = time.perf_counter()
        cloak_faces(generator, canvases, 32)
        times_ms.append(1000 * (time.perf_counter() - start_s))
    print(f"pcadvgan, one face: {np.median(times_ms):.1f} ms on {torch.get_num_threads()} threads")


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--timing", action="store_true", help="time a generator instead")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if given.timing:
            show_timing(given.samples)
            return
        panel, out = Panel(given.samples, given.judges), given.out or Path(scratch)
        out.mkdir(parents=True, exist_ok=True)
        for strength in given.strength or ["medium"]:
            score_shrinking(given.samples, panel, strength, out)


if __name__ == "__main__":
    main()
