"""What the anonymiser does to the pulse, beside deface and a plain encode.

    python -m benchmarks.anonymize SHARED [PART...] [--deface PROGRAM] [--readers PYTHON]

The parts are research, person and waveform. PROGRAM and PYTHON are in environments of their own,
which have deface and open-rppg 0.1.1.
"""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.anonymize_ways import Ways
from benchmarks.commands import AISAFE, FFMPEG, X264, judged
from benchmarks.pulse_cases import RATE, Bench
from benchmarks.pulse_neural import REAL, save_faces

ANONYMIZE = [AISAFE, "anonymize", "--overwrite"]
FACEPHYS = """
import json, sys, numpy, rppg
model, said = rppg.Model("FacePhys.rlap"), []
for path in sys.argv[1:]:
    rate = (model.process_faces_tensor(numpy.load(path)) or {}).get("hr") or 0
    said.append([float(rate), numpy.asarray(model.bvp()[0], float).tolist()])
print(json.dumps(said))
"""


def judge(args: argparse.Namespace, name: str, command: list[str]) -> None:
    """The same seed gives every edit the same implanted pulses."""
    said = judged(args.shared, command, "--seed", "7", "--rounds", str(args.rounds))
    print(name, said[-1], flush=True)


def research(args: argparse.Namespace, ways: Ways) -> None:
    judge(args, "research", [*ANONYMIZE, "IN", "OUT", "--for", "research", "--no-check"])
    for crf in ("18", "10"):  # the quality of the whole frame, and about that of a face
        plain = [*FFMPEG, "-i", "IN", *X264[:-1], crf, "-fps_mode", "passthrough", "OUT"]
        judge(args, f"plain, crf {crf}", plain)


def person(args: argparse.Namespace, ways: Ways) -> None:
    for strength in ("total", "strong"):
        judge(args, strength, [*ANONYMIZE, "IN", "OUT", "--strength", strength, "--no-check"])


def waveform(args: argparse.Namespace, ways: Ways) -> None:
    """Read each result where the original's face is, so that deface's blur can be read too."""
    bench, read = Bench(args.shared, ways.scratch), {}
    for name in REAL:
        original = bench.videos / name
        times_s, boxes = bench.grid.track(str(original))
        skin = None
        for way in ("original", *ways.names):
            video = original if way == "original" else ways.video(way, original)
            pictures = (rgb for _, rgb in bench.grid.frames(str(video)))
            samples = np.array(list(map(bench.grid.sample, pictures, boxes)))
            skin = bench.grid.skin_weights(samples) if skin is None else skin
            face = bench.grid.traces(samples, skin, times_s).mean(bench.readers.REGIONS["face"])
            wave = bench.readers.waveform(face, RATE, "POS")
            rate = bench.readers.BPM[bench.readers.spectrum(wave, RATE).argmax()]
            read[name, way] = [save_faces(bench, video, boxes, f"{name}-{way}"), (rate, wave)]
    if args.readers:
        command = [args.readers, "-c", FACEPHYS, *(row[0] for row in read.values())]
        said = subprocess.check_output(command, text=True, stderr=subprocess.DEVNULL)
        for row, reading in zip(read.values(), json.loads(said.splitlines()[-1]), strict=True):
            row.append(reading)
    for (name, way), (_, *readings) in read.items():
        cells = map(_compared, ("POS", "FacePhys"), read[name, "original"][1:], readings)
        print(f"{name}, {way}:", "; ".join(cells))


def _compared(reader: str, before: tuple[float, list], after: tuple[float, list]) -> str:
    lags = [np.corrcoef(np.roll(before[1], lag), after[1])[0, 1] for lag in range(-5, 6)]
    error, lag = after[0] - before[0], np.argmax(lags) - 5
    return f"{reader} {error:+.1f} bpm, correlation {lags[5]:.2f}, best lag {lag} frames"


def main() -> None:
    parts = {part.__name__: part for part in (research, person, waveform)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--deface", metavar="PROGRAM")
    parser.add_argument("--readers", metavar="PYTHON")
    parser.add_argument(
        "--keep", type=Path, help="a folder in which deface's slow results are kept"
    )
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for part in args.parts:
            parts[part](args, Ways(args.keep or Path(scratch), args.deface))


if __name__ == "__main__":
    main()
