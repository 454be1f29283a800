"""Score the cloak's saved files on recognisers that it was not optimised against.

    python -m benchmarks.cloak SAMPLES JUDGES [--half tuning] [--strength medium] [--alone]

JUDGES is the folder that cloak_judges.py wrote. Set AISAFE_MODELS to a folder with dlib alone.
"""

import argparse
import itertools
import json
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import cv2
import dlib
import numpy as np
from PIL import Image
from skimage.metrics import peak_signal_noise_ratio, structural_similarity

from processing.cloak import painting
from processing.cloak.tool import CLOAK, STRENGTHS_DB
from processing.faces.alignment import AlignedFace, Placement
from processing.faces.recognition import DlibRecogniser, OnnxRecogniser
from processing.faces.stills import faces_in
from processing.media.photo_encoding import after_jpeg
from processing.models.cards import Card
from processing.tools import Result, Source, no_progress

FALSE_ACCEPTS = 0.001
JUDGES = (
    Card("MobileFaceNet", "mobilefacenet.onnx", "check", 0),
    Card("faceres", "faceres.onnx", "check", 0, 224, "loose", "0..255"),
)
ATTACKS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "JPEG": lambda rgb: rgb,
    "blur": lambda rgb: cv2.GaussianBlur(rgb, (0, 0), 2),
    "median": lambda rgb: cv2.medianBlur(rgb, 3),
}


def pixels(path: Path) -> np.ndarray:
    return np.asarray(Image.open(path).convert("RGB"))


def subject(rgb: np.ndarray) -> tuple[int, AlignedFace]:
    """The face nearest the centre, which is the one that the data set names, and its number."""
    centre = complex(*rgb.shape[1::-1]) / 2
    faces = enumerate(faces_in(rgb), 1)
    return min(faces, key=lambda item: abs(complex(item[1].box.x, item[1].box.y) - centre))


def people_of(samples: Path, half: str) -> list[list[Path]]:
    people = [sorted(folder.iterdir()) for folder in sorted(samples.glob("photos/person-*"))]
    return people[: len(people) // 2] if half == "tuning" else people[len(people) // 2 :]


class Panel:
    """The recognisers, each with the threshold that passes 0.1% of pairs of different people."""

    def __init__(self, samples: Path, judges: Path) -> None:
        self.judges = [DlibRecogniser(), *(OnnxRecogniser(c, judges / c.file) for c in JUDGES)]
        paths = sorted(samples.glob("photos/*/*"))
        if not (cache := judges / "originals.npz").exists():
            np.savez(cache, *zip(*(self._raw(pixels(path)) for path in paths), strict=True))
        raw = list(np.load(cache).values())
        # faceres has only positive outputs, and tells people apart better about its mean.
        self._centres = [0, 0, raw[2].mean(axis=0)]
        self.originals = {p: self._unit([rows[i] for rows in raw]) for i, p in enumerate(paths)}
        owners = np.array([str(p if p.parent.name == "strangers" else p.parent) for p in paths])
        self.impostors = []
        for rows in map(np.array, zip(*self.originals.values(), strict=True)):
            self.impostors.append((rows @ rows.T)[owners[:, None] < owners])
        self.thresholds = np.quantile(self.impostors, 1 - FALSE_ACCEPTS, axis=1)

    def _raw(self, rgb: np.ndarray) -> list[np.ndarray]:
        pose = subject(rgb)[1].pose
        return [judge.embed(rgb, [pose])[0] for judge in self.judges]

    def _unit(self, vectors: Sequence[np.ndarray]) -> list[np.ndarray]:
        centred = (vector - centre for vector, centre in zip(vectors, self._centres, strict=True))
        return [vector / np.linalg.norm(vector) for vector in centred]

    def embed(self, rgb: np.ndarray, pose: Placement) -> list[np.ndarray]:
        return self._unit([judge.embed(rgb, [pose])[0] for judge in self.judges])

    def see(self, rgb: np.ndarray) -> list[np.ndarray]:
        """Embed a photo after JPEG quality 75 and fresh detection."""
        posted = after_jpeg(rgb, 75)
        return self.embed(posted, subject(posted)[1].pose)

    def cosines(self, one: Sequence[np.ndarray], other: Sequence[np.ndarray]) -> np.ndarray:
        return np.array([a @ b for a, b in zip(one, other, strict=True)])


class Tally:
    """For each measure and recogniser: of the pairs that matched, how many no longer do."""

    def __init__(self, panel: Panel) -> None:
        self._panel = panel
        self._rows: dict[str, list[tuple[np.ndarray, np.ndarray]]] = defaultdict(list)

    def add(self, measure: str, before: np.ndarray, after: np.ndarray) -> None:
        self._rows[measure].append((before >= self._panel.thresholds, after))

    def add_person(self, cloaked: dict[Path, np.ndarray], every: list[Path], attack: str) -> None:
        panel, known = self._panel, self._panel.originals
        seen = {path: panel.see(ATTACKS[attack](rgb)) for path, rgb in cloaked.items()}
        for path in seen:
            # An attack that breaks the match of an uncloaked photo is no credit to the cloak.
            plain = known[path] if attack == "JPEG" else panel.see(ATTACKS[attack](pixels(path)))
            for other in every:
                measure = "own original" if other == path else "other photos"
                cosines = (panel.cosines(probe, known[other]) for probe in (plain, seen[path]))
                self.add(f"{measure}, {attack}", *cosines)
        for one, other in itertools.combinations(seen if attack == "JPEG" else (), 2):
            before = panel.cosines(known[one], known[other])
            self.add("each other", before, panel.cosines(seen[one], seen[other]))

    def show(self) -> None:
        for measure, rows in self._rows.items():
            matched, after = (np.array(column) for column in zip(*rows, strict=True))
            stopped = (matched & (after < self._panel.thresholds)).sum(axis=0)
            cells = (
                f"{judge.name} {stopped[i] / max(total, 1):6.1%} of {total}"
                f" (cosine {after[:, i].mean():.3f})"
                for i, (judge, total) in enumerate(
                    zip(self._panel.judges, matched.sum(axis=0), strict=True)
                )
            )
            print(f"  {measure:22}", " | ".join(cells), flush=True)


def cloak(paths: Sequence[Path], folder: Path, extra: dict[str, Path], **options: Any) -> Result:
    """Run the tool on each photo's subject, and keep the files whatever their verdicts."""
    faces = [f"{number}:{subject(pixels(path))[0]}" for number, path in enumerate(paths, 1)]
    inputs = {"photos": [Source(path, path.name) for path in paths]}
    inputs |= {name: [Source(path, path.name)] for name, path in extra.items()}
    folder.mkdir(parents=True)
    parsed = CLOAK.parse(options | {"face": faces, "keep_unprotected": True})
    return CLOAK.run(inputs, parsed, folder, no_progress)


def saved(paths: Sequence[Path], result: Result, folder: Path) -> dict[Path, Path]:
    photos = zip(paths, result.report["photos"], strict=True)
    return {path: folder / photo["file"] for path, photo in photos}


def looks(original: Path, cloaked: Path) -> list[float]:
    before, after = pixels(original), pixels(cloaked)
    face = subject(before)[1].box
    box = painting.within(painting.bounds_of(face, before.shape[1::-1]))
    other = box
    for found in dlib.get_frontal_face_detector()(before):
        if found.contains(round(face.x), round(face.y)):
            other = np.s_[
                max(found.top(), 0) : found.bottom(), max(found.left(), 0) : found.right()
            ]
    return [
        peak_signal_noise_ratio(before[box], after[box]),
        peak_signal_noise_ratio(before[other], after[other]),
        structural_similarity(before[box], after[box], channel_axis=2),
        cloaked.stat().st_size / original.stat().st_size,
    ]


def show_looks(files: dict[Path, Path]) -> None:
    figures = np.array([looks(*pair) for pair in files.items()])
    names = ("PSNR", "PSNR in dlib's box", "SSIM", "growth")
    for name, values in zip(names, figures.T, strict=True):
        print(f"  {name} {values.mean():.4f} ({values.min():.3f} to {values.max():.3f})", end="")
    print()


def arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("samples", type=Path)
    parser.add_argument("judges", type=Path)
    parser.add_argument("--half", choices=("tuning", "scoring"), default="scoring")
    parser.add_argument("--people", type=int, help="use only so many of the half")
    parser.add_argument("--strength", choices=STRENGTHS_DB, action="append")
    parser.add_argument("--out", type=Path, help="keep the cloaked photos in this new folder")
    return parser


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--alone", action="store_true", help="cloak one photo of each person")
    given = parser.parse_args()
    panel, people = Panel(given.samples, given.judges), people_of(given.samples, given.half)
    print("Thresholds:", json.dumps(panel.thresholds.round(3).tolist()))
    passed = (panel.impostors[0] >= DlibRecogniser.threshold).mean()
    print(f"The product's threshold for dlib passes {passed:.2%} of different people.")
    with tempfile.TemporaryDirectory() as scratch:
        for strength in given.strength or STRENGTHS_DB:
            tally, files, spent_s = Tally(panel), {}, 0.0
            for every in people[: given.people]:
                paths = every[:1] if given.alone else every
                folder = (given.out or Path(scratch)) / strength / every[0].parent.name
                start_s = time.process_time()
                made = saved(paths, cloak(paths, folder, {}, strength=strength), folder)
                spent_s += time.process_time() - start_s
                files |= made
                for attack in ("JPEG", "blur") if strength == "medium" else ("JPEG",):
                    tally.add_person({p: pixels(file) for p, file in made.items()}, every, attack)
            print(f"{strength}: {len(files)} photos, {spent_s / len(files):.2f} CPU seconds each")
            tally.show()
            show_looks(files)


if __name__ == "__main__":
    main()
