"""Makes the inputs from the samples, and keeps them for later runs.

Videos get no noise: it would slow the plain transcode most, and so flatter every ratio.
"""

import shutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import duckdb
import numpy as np
from PIL import Image, ImageOps

from benchmarks.commands import FFMPEG, X264, cost_of, looped
from processing.fairness import sample as applicants
from processing.lock import sample as shapes

FPS = 30
LAP_S = 10  # a longer video plays this much back and forth
SHAPES = {"480p": (480, 854), "720p": (720, 1280), "1080p": (1080, 1920), "4K": (2160, 3840)}
SELFIE, STANDING = "talking-66bpm.mp4", "hands-hevc.mp4"  # filmed at 720p, and at 1080p
CALLERS = (SELFIE, "expressions.mp4", "dim-54bpm.mp4", "filtered.mp4", "still-53bpm.mp4")


@dataclass(frozen=True)
class Inputs:
    samples: Path
    folder: Path

    def video(self, size: str, seconds: float, faces: int = 1) -> Path:
        """An upright phone video, mirrored: one person, or a call of nine."""
        lap_s = min(seconds, LAP_S) if size == "4K" else LAP_S
        lap = self._kept(
            f"lap-{size}-{faces}-{lap_s:g}.mp4", lambda path: self._film(path, size, faces, lap_s)
        )
        return self._kept(
            f"{size}-{faces}-faces-{seconds:g}s.mp4",
            lambda path: looped(lap, seconds, path, "-c", "copy"),
        )

    def opening(self, video: Path, frames: int) -> Path:
        cut = ["-i", video, "-frames:v", str(frames), "-c", "copy"]
        return self._kept(f"{video.stem}-{frames}.mp4", lambda path: cost_of(*FFMPEG, *cut, path))

    def photos(self, count: int, size: tuple[int, int]) -> list[Path]:
        """Mirrored portraits with a sensor's grain, three of each person."""
        found = sorted(self.samples.glob("photos/person-*/[123].jpg"), reverse=True)[:count]
        return [
            self._kept(f"photo-{size[0]}-{number}.jpg", partial(_enlarge, portrait, size))
            for number, portrait in enumerate(found)
        ]

    def applicants(self, rows: int) -> Path:
        return self._kept(f"applicants-{rows}.csv", lambda to: applicants.write_sample(to, rows))

    def scores(self, rows: int) -> Path:
        """Ten groups, and a different score in every row, which is the audit's slowest case."""
        query = f"""COPY (SELECT id, sex, race, score, (random() < score)::INT AS label FROM (
            SELECT i id, ['Female', 'Male'][1 + (hash(i) % 2)::INT] sex,
                ['Asian', 'Black', 'Hispanic', 'White', 'Other'][1 + (hash(-i) % 5)::INT] race,
                random() score FROM range({rows}) t(i))) TO ?"""
        return self._kept(f"scores-{rows}.csv", lambda path: duckdb.execute(query, [str(path)]))

    def shapes(self, count: int) -> Path:
        each = count // len(shapes.CLASSES)
        return self._kept(f"shapes-{count}.zip", lambda path: shapes.write_sample(path, each))

    def _kept(self, name: str, make: Callable[[Path], object]) -> Path:
        if not (path := self.folder / name).exists():
            self.folder.mkdir(parents=True, exist_ok=True)
            make(unfinished := self.folder / f"unfinished-{name}")
            shutil.move(unfinished, path)
        return path

    def _film(self, path: Path, size: str, faces: int, lap_s: float) -> None:
        (width, height), across = SHAPES[size], round(faces**0.5)
        alone = SELFIE if width <= 720 else STANDING
        names = list(islice(cycle(CALLERS), faces)) if faces > 1 else [alone]
        tile = ":".join(str(side // across // 2 * 2) for side in (width, height))
        steps = [
            f"[{at}:v]trim=end_frame={round(lap_s * FPS)},settb=1/{FPS},setpts=N,"
            f"scale={tile}:force_original_aspect_ratio=increase,crop={tile},setsar=1,"
            f"{'null' if at >= len(CALLERS) else 'hflip'}[{at}t];"
            for at in range(faces)
        ]
        steps += [f"[{at}t]" for at in range(faces)]
        steps += [f"xstack=grid={across}x{across},pad={width}:{height}" if faces > 1 else "null"]
        if lap_s == LAP_S:
            steps += [",split[there][copy];[copy]reverse[back];[there][back]concat"]
        sources = [part for name in names for part in ("-i", self.samples / "videos" / name)]
        graph = ["-filter_complex", "".join(steps) + f",settb=1/{FPS},setpts=N", "-r", str(FPS)]
        # Without B-frames it can be cut at any frame.
        cost_of(*FFMPEG, *sources, *graph, "-an", *X264, "-bf", "0", "-pix_fmt", "yuv420p", path)


def _enlarge(portrait: Path, size: tuple[int, int], path: Path) -> None:
    large = ImageOps.fit(ImageOps.mirror(Image.open(portrait)), size)
    grain = 3 * np.random.default_rng().standard_normal((*size[::-1], 3), np.float32)
    Image.fromarray((large + grain).clip(0, 255).astype(np.uint8)).save(path, quality=92)
