"""Cloak large frames of the sample videos, shrink them as a site does, and time the command.

python -m benchmarks.cloak_large SAMPLES JUDGES [--timing]
"""

import os
import subprocess
import sys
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
RUNS = 2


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


def show_timing(samples: Path, scratch: Path) -> None:
    frame = Image.open(frames(samples / "videos" / CLIPS[1], scratch)[0])
    selfie = np.asarray(frame.resize((3024, 4032), box=(0, 300, frame.width, 3324)))
    grain = np.random.default_rng().normal(0, 3, selfie.shape)  # or it would compress too easily
    large = scratch / "large.jpg"
    Image.fromarray((selfie + grain).clip(0, 255).astype(np.uint8)).save(large, quality=92)
    small = sorted((samples / "photos/person-20").iterdir())
    for name, paths in (("12 megapixels", [large]), ("1 face", small[:1]), ("4 photos", small)):
        command = [Path(sys.executable).with_name("aisafe"), "cloak", *paths, "--overwrite"]
        times_s, cpu_before_s = [], sum(os.times()[2:4])
        for _ in range(RUNS):
            start_s = time.perf_counter()
            options = ("--keep-unprotected", "--out", scratch / "timed")
            subprocess.run([*command, *options], check=True, capture_output=True)
            times_s.append(round(time.perf_counter() - start_s, 2))
        cpu_s = (sum(os.times()[2:4]) - cpu_before_s) / RUNS
        print(f"{name}, the whole command: {times_s} s, and {cpu_s:.2f} CPU seconds")
    rgb = pixels(small[0])
    canvases, generator = [Canvas.cut(rgb, subject(rgb)[1])], Generator().to(device())
    times_ms = []
    for _ in range(20):
        start_s = time.perf_counter()
        cloak_faces(generator, canvases, 32)
        times_ms.append(1000 * (time.perf_counter() - start_s))
    print(f"pcadvgan, one face: {np.median(times_ms):.1f} ms on {torch.get_num_threads()} threads")


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--timing", action="store_true", help="time the command instead")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if given.timing:
            show_timing(given.samples, Path(scratch))
            return
        panel = Panel(given.samples, given.judges)
        for strength in given.strength or ["medium"]:
            score_shrinking(given.samples, panel, strength, given.out or Path(scratch))


if __name__ == "__main__":
    main()
