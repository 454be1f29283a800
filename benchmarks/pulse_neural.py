"""The pulse guard against neural readers, which need an environment of their own.

python3 -m venv readers && readers/bin/pip install open-rppg==0.1.1
.venv/bin/python -m benchmarks.pulse_neural SHARED readers/bin/python [--rounds N]
"""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path

import cv2
import numpy as np

from benchmarks.pulse_cases import Bench, pooled, steady

REAL = {"still-53bpm.mp4": 53.0, "dim-54bpm.mp4": 54.0, "talking-66bpm.mp4": 66.0}
IMPLANTED = ("expressions.mp4", "filtered.mp4", "close-crop.mov")
MODELS = ("FacePhys.rlap", "PhysNet.rlap", "EfficientPhys.rlap")
SET_BPM = 130.0
READ = """
import json, sys, numpy, rppg
model = rppg.Model(sys.argv[1])
rates = [(model.process_faces_tensor(numpy.load(path)) or {}).get("hr") for path in sys.argv[2:]]
print(json.dumps([float(rate or 0) for rate in rates]))
"""


def save_faces(bench: Bench, video: Path, boxes: np.ndarray, name: str) -> str:
    crops = []
    for (x, y, width, height), (_, rgb) in zip(boxes, bench.grid.frames(str(video)), strict=False):
        crop = cv2.getRectSubPix(
            rgb, (round(width), round(height)), (x + width / 2, y + height / 2)
        )
        crops.append(cv2.resize(crop, (128, 128), interpolation=cv2.INTER_AREA))
    np.save(path := bench.scratch / f"{name}.npy", crops)
    return str(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("python", help="of the environment that has open-rppg")
    parser.add_argument("--rounds", type=int, default=2)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        bench, truths, files = Bench(args.shared, Path(scratch)), [], []
        for name in (*REAL, *IMPLANTED):
            bpm = REAL.get(name) or bench.random.uniform(70, 110)
            if name in REAL:
                video = bench.videos / name
                boxes = bench.grid.track(str(video), 10)[1]
            else:
                case = bench.implant(bench.clip(name), steady(bpm))
                video, boxes = case.video, case.boxes
            truths.append(bpm)
            files.append(save_faces(bench, video, boxes, name))
            for index, rate in enumerate([None, SET_BPM] * args.rounds):
                edited, _ = bench.edit(video, bpm=rate, no_check=True)
                files.append(save_faces(bench, edited, boxes, f"{name}-{index}"))
        for model in MODELS:
            said = subprocess.check_output([args.python, "-c", READ, model, *files], text=True)
            rates = np.reshape(json.loads(said.splitlines()[-1]), (len(truths), -1))
            true = abs(rates - np.array(truths)[:, None]) <= 5
            shown = np.mean(abs(rates[:, 2::2] - SET_BPM) <= 3)
            print(f"{model}: reads {true[:, 0].sum()} of {len(truths)} clips; set rate {shown:.2f}")
            print(f"  leak {pooled(true[true[:, 0], 1:].reshape(-1, 1).tolist())}", flush=True)


if __name__ == "__main__":
    main()
