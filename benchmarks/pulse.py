"""The pulse guard's headline figures, beside a plain transcode and the paper's method.

    .venv/bin/python -m benchmarks.pulse SHARED [PART...] [--rounds 3]

SHARED holds `samples/videos` and the judge's `tools`. It needs ffmpeg and a quiet machine.
The parts are remove, 130, 65, live, plain, paper, speed, frame and memory; the default is all.
"""

import argparse
import json
import os
import shlex
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np

from processing.media.reader import VideoReader
from processing.pulse.guard import Plan, PulseGuard
from processing.tools import Source

EDIT = [str(Path(sys.executable).with_name("aisafe")), "pulse", "edit", "--overwrite"]
X264 = ["-c:v", "libx264", "-preset", "veryfast", "-crf", "18"]
FFMPEG = ["ffmpeg", "-nostdin", "-v", "error", "-y"]
JUDGED = {  # the command to judge, and the rate that it sets
    "remove": ([*EDIT, "IN", "OUT"], None),
    "130": ([*EDIT, "IN", "OUT", "--bpm", "130"], "130"),
    "65": ([*EDIT, "IN", "OUT", "--bpm", "65"], "65"),
    "live": ([*EDIT, "IN", "OUT", "--live"], None),
    "plain": ([*FFMPEG, "-i", "IN", *X264, "-fps_mode", "passthrough", "OUT"], None),
    "paper": ([*EDIT, "IN", "OUT", "--method", "paper", "--no-check"], None),
}
SIZES = {"720p": "talking-66bpm.mp4", "1080p": "hands-hevc.mp4"}


@dataclass(frozen=True, order=True)
class Cost:
    wall_s: float
    cpu_s: float
    peak_mib: float


def cost_of(*command: str | Path) -> Cost:
    start = time.perf_counter()
    process = subprocess.Popen(
        command, stdout=subprocess.DEVNULL, env=os.environ | {"TQDM_DISABLE": "1"}
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{command} failed")
    return Cost(
        time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024
    )


def looped(sample: Path, seconds: int, target: Path, *flags: str) -> Path:
    cost_of(*FFMPEG, "-stream_loop", "-1", "-i", sample, "-t", str(seconds), *flags, target)
    return target


def judge(shared: Path, part: str, rounds: int) -> None:
    command, target = JUDGED[part]
    edit = shlex.join(command).replace("IN", "{}").replace("OUT", "{out}")
    line = [
        sys.executable,
        str(shared / "tools/pulse_judge.py"),
        "--rounds",
        str(rounds),
        "--edit",
        edit,
    ]
    line += ["--target", target] if target else []
    said = subprocess.run(line, check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()
    print(*(row for row in said if " bpm {" in row), sep="\n", file=sys.stderr)
    print(part, json.loads(said[-1]), flush=True)


def speed(videos: Path, scratch: Path, rounds: int) -> None:
    plain, edited = scratch / "plain.mp4", scratch / "edited.mp4"
    for size, name in SIZES.items():
        video = looped(videos / name, 30, scratch / f"{size}.mp4", "-vf", "fps=30", *X264)
        commands = {
            "transcode": [*FFMPEG, "-i", video, *X264, plain],
            "no check": [*EDIT, video, edited, "--no-check"],
            "with check": [*EDIT, video, edited],
        }
        runs = [
            {way: cost_of(*command) for way, command in commands.items()} for _ in range(rounds)
        ]
        best = {way: min(run[way] for run in runs) for way in commands}
        floor = best["transcode"]
        for way, cost in best.items():
            ratios = f"{cost.wall_s / floor.wall_s:.2f}× wall, {cost.cpu_s / floor.cpu_s:.2f}× CPU"
            print(f"{size} {way}: {cost.wall_s:.1f} s, {ratios}")
        print(f"{size} file size: {edited.stat().st_size / plain.stat().st_size:.2f}×", flush=True)
    short = looped(videos / SIZES["720p"], 10, scratch / "short.mp4", "-c", "copy")
    floor = cost_of(*FFMPEG, "-i", short, *X264, plain)
    paper = cost_of(*EDIT, short, edited, "--no-check", "--method", "paper")
    print(f"720p paper, on 10 s: {paper.wall_s:.1f} s, {paper.wall_s / floor.wall_s:.1f}× wall")


def frame(videos: Path, scratch: Path, rounds: int) -> None:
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


def memory(videos: Path, scratch: Path, rounds: int) -> None:
    once = looped(videos / SIZES["1080p"], 20, scratch / "once.mp4", "-vf", "fps=30", *X264)
    for minutes in (1, 10):
        video = looped(once, 60 * minutes, scratch / "long.mp4", "-c", "copy")
        peak_mib = cost_of(*EDIT, video, scratch / "edited.mp4").peak_mib
        print(f"1080p, {minutes} min: {peak_mib:.0f} MiB", flush=True)


def main() -> None:
    timed = {part.__name__: part for part in (speed, frame, memory)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("parts", nargs="*", default=[*JUDGED, *timed])
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for part in args.parts:
            if part in JUDGED:
                judge(args.shared, part, args.rounds)
            else:
                timed[part](args.shared / "samples/videos", Path(scratch), args.rounds)


if __name__ == "__main__":
    main()
