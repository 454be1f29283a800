"""The pulse guard's headline figures, beside a plain transcode and the paper's method.

    .venv/bin/python -m benchmarks.pulse SHARED [PART...] [--rounds 3]

SHARED holds `samples/videos` and the judge's `tools`. It needs ffmpeg and a quiet machine.
The parts are remove, 130, 65, live, plain, paper and frame; the default is all.
"""

import argparse
import json
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path

import numpy as np

from benchmarks.commands import AISAFE, FFMPEG, X264, judged, looped
from processing.media.reader import VideoReader
from processing.pulse.guard import Plan, PulseGuard
from processing.tools import Source

EDIT = [AISAFE, "pulse", "edit", "--overwrite"]
JUDGED = {  # the command to judge, and the rate that it sets
    "remove": ([*EDIT, "IN", "OUT"], None),
    "130": ([*EDIT, "IN", "OUT", "--bpm", "130"], "130"),
    "65": ([*EDIT, "IN", "OUT", "--bpm", "65"], "65"),
    "live": ([*EDIT, "IN", "OUT", "--live"], None),
    "plain": ([*FFMPEG, "-i", "IN", *X264, "-fps_mode", "passthrough", "OUT"], None),
    "paper": ([*EDIT, "IN", "OUT", "--method", "paper", "--no-check"], None),
}


def judge(shared: Path, part: str, rounds: int) -> None:
    command, target = JUDGED[part]
    said = judged(
        shared, command, "--rounds", str(rounds), *(["--target", target] if target else [])
    )
    print(*(row for row in said if " bpm {" in row), sep="\n", file=sys.stderr)
    print(part, json.loads(said[-1]), flush=True)


def frame(videos: Path, scratch: Path) -> None:
    """The live filter's time on one core, tracking included."""
    for size, name, shape in (
        ("480p", "expressions.mp4", "640:480"),
        ("720p", "hand-over-face.mp4", "1280:720"),
    ):
        video = looped(
            videos / name, 30, scratch / "live.mp4", "-vf", f"scale={shape},fps=30", *X264
        )
        guard, times_ms = PulseGuard(Plan(), live=True), []
        with VideoReader(Source(video, name)) as reader:
            for picture in islice(reader.frames(), 900):
                start = time.thread_time()
                guard.observe(picture)
                guard.apply(picture)
                times_ms.append(1000 * (time.thread_time() - start))
        median, worst = np.quantile(times_ms, (0.5, 0.99))
        print(f"live filter at {size}: median {median:.1f} ms, p99 {worst:.1f} ms", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("parts", nargs="*", default=[*JUDGED, "frame"])
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for part in args.parts:
            if part in JUDGED:
                judge(args.shared, part, args.rounds)
            elif part == "frame":
                frame(args.shared / "samples/videos", Path(scratch))
            else:
                parser.error(f"There is no part {part}.")


if __name__ == "__main__":
    main()
