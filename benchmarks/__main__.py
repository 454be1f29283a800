"""Time every tool through every interface, beside its floor or peer, and print Markdown tables.

SHARED is a folder with `samples`. It needs Linux, ffmpeg, Chromium and a quiet machine.
"""

import argparse
import compileall
import os
import tempfile
import time
from functools import partial
from pathlib import Path

import aisafe_web
import processing
from benchmarks.speed import engines, pages, tools, video
from benchmarks.speed.cases import CASES
from benchmarks.speed.inputs import Inputs
from benchmarks.speed.run import Run

PARTS = {
    "start": tools.start,
    "sizes": video.sizes,
    "modes": video.modes,
    **{case.tool: partial(tools.through_every_interface, case) for case in CASES},
    "pages": pages.measure,
    "audit-engine": engines.audit,
    "lock-engine": engines.lock,
}


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("shared", type=Path, metavar="SHARED")
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"all of: {', '.join(PARTS)}")
    parser.add_argument("--rounds", type=int, default=2, help="a third as many for long runs")
    parser.add_argument("--inputs", type=Path, help="a folder that keeps the generated inputs")
    parser.add_argument("--deface", metavar="PROGRAM", help="also time this deface")
    parser.add_argument("--only", metavar="TEXT", default="", help="only inputs named so: 1080p")
    parser.add_argument("--scaled-out", action="store_true", help="use PostgreSQL, Redis and S3")
    given = parser.parse_intermixed_args()
    if unknown := [part for part in given.parts if part not in PARTS]:
        parser.error(f"there is no part {unknown[0]!r}. The parts are {', '.join(PARTS)}.")
    if given.rounds < 1:
        parser.error("--rounds must be at least 1.")
    if not (given.shared / "samples").is_dir():
        parser.error(f"{given.shared} has no folder named samples.")
    return given


def main() -> None:
    given, began, load = arguments(), time.monotonic(), os.getloadavg()[0]
    for package in (processing, aisafe_web):  # as any first run does, unless Python is told not to
        compileall.compile_dir(package.__path__[0], quiet=1)
    with tempfile.TemporaryDirectory() as scratch:
        inputs = Inputs(given.shared / "samples", given.inputs or Path(scratch, "inputs"))
        run = Run(inputs, Path(scratch), given.rounds, given.deface, given.only, given.scaled_out)
        for part in given.parts or PARTS:
            PARTS[part](run)
    print(f"\n{run.targets.summary()}\n")
    minutes = (time.monotonic() - began) / 60
    print(f"It took {minutes:.0f} min on {os.cpu_count()} cores, from a load of {load:.1f}.")


if __name__ == "__main__":
    main()
