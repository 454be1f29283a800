"""Who can still be recognised after the anonymiser, beside deface's blur and mosaic.

    python -m benchmarks.anonymize_identity SAMPLES JUDGES [PART...] [--deface PROGRAM]

JUDGES is the folder that cloak_judges.py wrote. The parts are frames, picking and bare.
"""

import argparse
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import av
import cv2
import dlib
import numpy as np
from PIL import Image

from benchmarks.anonymize_ways import DEFACE_WAYS, OUR_WAYS, Ways
from benchmarks.cloak import Panel, pixels, subject
from processing.anonymize.missed import is_unchanged
from processing.faces import detection
from processing.faces.alignment import align
from processing.faces.pose import Pose
from processing.faces.stills import faces_in
from processing.media.miniature import reduced
from processing.media.reader import VideoReader
from processing.pulse.sample import write_pictures
from processing.tools import Source

CLIPS = ("still-53bpm.mp4", "dim-54bpm.mp4", "talking-66bpm.mp4")
MORE_CLIPS = ("expressions.mp4", "filtered.mp4", "hand-over-face.mp4", "small-face-50fps.avi")
EVERY = 15  # frames


def pictures(video: Path) -> Iterator[np.ndarray]:
    with av.open(str(video)) as container:
        for frame in islice(container.decode(video=0), 0, None, EVERY):
            yield np.ascontiguousarray(
                np.rot90(frame.to_ndarray(format="rgb24"), frame.rotation // 90)
            )


def seen_by(panel: Panel, rgb: np.ndarray, known: detection.Face) -> tuple[list[np.ndarray], bool]:
    """Embed the face near `known`. Where no detector finds one, the attacker still knows where."""
    found = [face for face in faces_in(rgb) if face.box.overlaps(known)]
    return panel.embed(rgb, (found[0] if found else align(rgb, known)).pose), bool(found)


def frames(samples: Path, panel: Panel, ways: Ways) -> None:
    """Compare each frame with the same frame of the original, which is the hardest test."""
    hog, rows = dlib.get_frontal_face_detector(), defaultdict(list)
    for name in (*CLIPS, *MORE_CLIPS):
        video, originals = samples / "videos" / name, []
        for rgb in pictures(video):
            face = max(faces_in(rgb), key=lambda face: face.box.size, default=None)
            originals.append(face and (face.box, panel.embed(rgb, face.pose)))
        for way in ways.names if name in CLIPS else OUR_WAYS:
            for rgb, original in zip(pictures(ways.video(way, video)), originals, strict=False):
                if original:
                    vectors, found = seen_by(panel, rgb, original[0])
                    matched = panel.cosines(vectors, original[1]) >= panel.thresholds
                    scale = 160 / original[0].size
                    by_hog = len(hog(cv2.resize(rgb, None, fx=scale, fy=scale))) > 0
                    rows[way].append([*matched, found, by_hog])
    print("way: frames; matched by each recogniser; found by BlazeFace or YuNet, and by dlib")
    for way, table in rows.items():
        print(f"{way}: {len(table)};", (100 * np.mean(table, 0)).round(1), flush=True)


def picking(samples: Path, panel: Panel, ways: Ways) -> None:
    """Each photo in turn is the probe, against one other photo of each of the 40 people."""
    paths = sorted(samples.glob("photos/person-*/*"))
    boxes = [subject(pixels(path))[1].box for path in paths]
    owners = np.unique([path.parent.name for path in paths], return_inverse=True)[1]
    turns = np.arange(len(paths)) % (len(paths) // (owners.max() + 1))
    for way in ways.names:
        seen = [
            seen_by(panel, *pair)[0] for pair in zip(_photos(way, paths, ways), boxes, strict=True)
        ]
        picked, matched = [], []
        for judge, rows in enumerate(map(np.array, zip(*seen, strict=True))):
            originals = np.array([panel.originals[path][judge] for path in paths])
            matched.append(np.mean(np.sum(rows * originals, 1) >= panel.thresholds[judge]))
            rows = rows - rows.mean(0)  # an attacker would take out the face that they all share
            rows /= np.linalg.norm(rows, axis=1, keepdims=True)
            hits = [
                (rows[turns != turn] @ rows[turns == turn].T).argmax(1) == owners[turns != turn]
                for turn in set(turns)
            ]
            picked.append(np.mean(hits))
        shares = (100 * np.array([picked, matched])).round(1)
        print(f"{way}: picked {shares[0]}; matches its own original {shares[1]}", flush=True)


def _photos(way: str, paths: list[Path], ways: Ways) -> list[np.ndarray]:
    if way in DEFACE_WAYS:
        copies = [ways.scratch / f"{way}-{index}.png" for index in range(len(paths))]
        for path, copy in zip(paths, copies, strict=True):
            Image.open(path).save(copy)
        subprocess.run([*ways.deface(way), *copies], check=True, capture_output=True)
        return [pixels(copy.with_stem(f"{copy.stem}_anonymized")) for copy in copies]
    clips = (write_pictures(ways.scratch / "photo.mp4", iter([pixels(p)] * 2)) for p in paths)
    return [next(pictures(ways.video(way, clip))) for clip in clips]


def bare(samples: Path, panel: Panel, ways: Ways) -> None:
    """Search more frames, in more detail, than the product does, for faces left as they were."""
    for video in sorted((samples / "videos").iterdir()):
        result, faces, left = ways.video("strong", video), 0, []
        every = 1 if video.name == "crowd.mp4" else 5
        with VideoReader(Source(video, "")) as before, VideoReader(Source(result, "")) as after:
            for old, new in islice(
                zip(before.frames(), after.frames(), strict=True), 0, None, every
            ):
                rgb = reduced(old, 1600 if every == 1 else 640)
                for face in detection.small_faces(rgb, 1600):
                    pose = Pose.of(face).scaled(max(old.size) / max(rgb.shape)).as_stored(old)
                    faces += 1
                    if is_unchanged(old, new, pose):
                        left.append(
                            (round(old.time_s, 2), round(face.x), round(face.y), face.score)
                        )
        print(f"{video.name}: {len(left)} of {faces} sightings are bare {left[:12]}", flush=True)


def main() -> None:
    parts = {part.__name__: part for part in (frames, picking, bare)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("samples", type=Path)
    parser.add_argument("judges", type=Path)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--deface", help="its program, in an environment of its own")
    parser.add_argument(
        "--keep", type=Path, help="a folder in which deface's slow results are kept"
    )
    args = parser.parse_args()
    panel = Panel(args.samples, args.judges)
    print("Recognisers:", *(judge.name for judge in panel.judges), sep="  ")
    with tempfile.TemporaryDirectory() as scratch:
        for part in args.parts:
            parts[part](args.samples, panel, Ways(args.keep or Path(scratch), args.deface))


if __name__ == "__main__":
    main()
