"""The commands that benchmarks run, and what a run costs."""

import os
import shlex
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from processing.cli import EXIT_BAD_INPUT, EXIT_NOT_PROTECTED

Name = TypeVar("Name")
Command = list[str | Path]

AISAFE = str(Path(sys.executable).with_name("aisafe"))
FFMPEG = ["ffmpeg", "-nostdin", "-v", "error", "-y"]
X264 = ["-c:v", "libx264", "-preset", "veryfast", "-crf", "18"]
LOSSLESS = ["-c:v", "libx264", "-qp", "0", "-preset", "ultrafast"]
# Linux counts a parent's memory in its child's peak, so a small process starts the command.
_STOPWATCH = """
import os, sys, time
began = time.perf_counter()
_, status, used = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
took = time.perf_counter() - began, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024
print("\\n", os.waitstatus_to_exitcode(status), *took)
"""


@dataclass(frozen=True, order=True)
class Cost:
    wall_s: float
    cpu_s: float
    peak_mib: float = 0
    upload_s: float = 0  # apart from `wall_s`
    printed: str = ""


def cost_of(*command: str | Path, refusal: bool = False) -> Cost:
    """A file that its check withheld took no less work, so that is no failure here."""
    done = subprocess.run(
        [sys.executable, "-I", "-S", "-c", _STOPWATCH, *command], capture_output=True, text=True
    )
    printed, _, last = done.stdout.rstrip().rpartition("\n")
    passing = (0,) if "--no-check" in command else (0, EXIT_NOT_PROTECTED)
    if refusal:
        passing, printed = (EXIT_BAD_INPUT,), done.stderr
    if done.returncode or int(last.split()[0]) not in passing:
        raise SystemExit(f"{shlex.join(map(os.fspath, command))} failed:\n{done.stderr}")
    return Cost(*map(float, last.split()[1:]), printed=printed)


def cost_here(work: Callable[[], object]) -> Cost:
    wall_s, cpu_s = time.perf_counter(), time.process_time()
    work()
    return Cost(time.perf_counter() - wall_s, time.process_time() - cpu_s)


def best_of(rounds: int, ways: Mapping[Name, Callable[[], Cost] | Command]) -> dict[Name, Cost]:
    """Each way's quickest run. They take turns, so that a slow spell falls on all alike."""
    runs = [
        {name: way() if callable(way) else cost_of(*way) for name, way in ways.items()}
        for _ in range(rounds)
    ]
    return {name: min(run[name] for run in runs) for name in ways}


def looped(sample: Path, seconds: float, target: Path, *flags: str) -> Path:
    cost_of(*FFMPEG, "-stream_loop", "-1", "-i", sample, "-t", str(seconds), *flags, target)
    return target


def filling(size: tuple[int, int]) -> str:
    """The ffmpeg filter that scales and crops to fill this size."""
    return "scale={0}:{1}:force_original_aspect_ratio=increase,crop={0}:{1}".format(*size)


def judged(shared: Path, command: list[str], *flags: str) -> list[str]:
    """What the pulse judge prints of a command, whose files are the words IN and OUT."""
    edit = " ".join({"IN": "{}", "OUT": "{out}"}.get(word, shlex.quote(word)) for word in command)
    judge: Command = [sys.executable, shared / "tools/pulse_judge.py", "--edit", edit, *flags]
    return subprocess.check_output(judge, text=True).splitlines()
