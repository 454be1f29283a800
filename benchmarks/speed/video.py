"""The video commands beside a plain transcode: by picture size, and by mode."""

import json
from collections.abc import Callable
from pathlib import Path

from benchmarks.commands import AISAFE, FFMPEG, X264, Command, best_of, cost_of
from benchmarks.speed.inputs import FPS
from benchmarks.speed.markdown import row, seconds, table, time_and_memory
from benchmarks.speed.run import Run
from processing.media.writer import PLAIN_SEARCH

# Seconds of video, for about as many pixels in each, and the frames that the paper's method gets.
SIZES = {"480p": (60, 120), "1080p": (20, 30), "4K": (6, 12)}
TRANSCODES_BY_FACES = {1: 1.3, 9: 2.0}
TIMES_THE_PAPER, TIMES_DEFACE = 5, 15
MODES_S = 30
MODES = {  # and the most transcodes that each should take
    "pulse edit --no-check": 1.5,
    "pulse edit": 2,
    "pulse edit --live --no-check": None,
    "anonymize --no-check": 2,
    "anonymize --for research --no-check": 2,
    "anonymize --for research": None,
}
FEW_FRAMES, DEFACE_FRAMES = 3, 60


def transcode(video: Path, out: Path, *flags: str) -> Command:
    return [*FFMPEG, "-i", video, *X264, *flags, out]


def decode(video: Path) -> Command:
    return [*FFMPEG, "-i", video, "-f", "null", "-"]


def deface(program: str, video: Path, out: Path) -> Command:
    return [program, video, "-o", out]


def _ours(words: str, video: Path, out: Path) -> Command:
    return [AISAFE, *words.split(), video, out, "--overwrite", "--json"]


def _extrapolated_s(
    run: Run, command: Callable[[Path], Command], video: Path, frames: int, length_s: float
) -> float:
    """A slow peer's time for a whole video, from two openings, so that its start counts once."""
    few_s, more_s = (
        cost_of(*command(run.inputs.opening(video, count))).wall_s for count in (FEW_FRAMES, frames)
    )
    return few_s + (more_s - few_s) * (length_s * FPS - FEW_FRAMES) / (frames - FEW_FRAMES)


def sizes(run: Run) -> None:
    table(
        "Pulse edit by size, with `--no-check`",
        *("Video", "Faces found", "Transcode", "Edit", "Transcodes (1.3, or 2 for nine)"),
        *("The same in CPU time", "Transcodes with our motion search"),
        *("The paper's method", "Faster than that (5)"),
    )
    out = run.scratch / "out.mp4"
    for size, (length_s, paper_frames) in SIZES.items():
        for faces, limit in TRANSCODES_BY_FACES.items():
            name = f"{length_s} s of {size}, {'one face' if faces == 1 else 'nine faces'}"
            if run.only not in name:
                continue
            video = run.inputs.video(size, length_s, faces)
            ways = {
                "plain": transcode(video, out),
                "alike": transcode(video, out, "-x264-params", PLAIN_SEARCH),
                "edit": _ours("pulse edit --no-check", video, out),
            }
            plain, alike, edit = best_of(run.long_rounds, ways).values()
            paper_s = _extrapolated_s(
                run,
                lambda clip: _ours("pulse edit --no-check --method paper", clip, out),
                video,
                paper_frames,
                length_s,
            )
            what, found = f"Pulse edit of {name}, beside", len(json.loads(edit.printed)["faces"])
            row(
                name,
                run.targets.at_least(faces, found, "{:d}", f"Faces found in {name}"),
                time_and_memory(plain),
                time_and_memory(edit),
                run.targets.at_most(
                    limit, edit.wall_s / plain.wall_s, "{:.2f}×", f"{what} a transcode"
                ),
                f"{edit.cpu_s / plain.cpu_s:.2f}×",
                f"{edit.wall_s / alike.wall_s:.2f}×",
                seconds(paper_s),
                run.targets.at_least(
                    TIMES_THE_PAPER, paper_s / edit.wall_s, "{:.1f}×", f"{what} the paper's method"
                ),
            )


def modes(run: Run) -> None:
    table(
        f"Modes, on {MODES_S} s of 720p",
        *("Command", "Time, memory", "Transcodes", "Aim", "The same in CPU time", "File size"),
        f"Faster than `deface` ({TIMES_DEFACE})",
    )
    video, plain_file = run.inputs.video("720p", MODES_S), run.scratch / "plain.mp4"
    plain = best_of(run.rounds, {"plain": transcode(video, plain_file)})["plain"]
    row("A transcode", time_and_memory(plain), *[""] * 5)
    deface_s, out = 0.0, run.scratch / "out.mp4"
    if program := run.deface:
        deface_s = _extrapolated_s(
            run, lambda clip: deface(program, clip, out), video, DEFACE_FRAMES, MODES_S
        )
        row("`deface`", seconds(deface_s), f"{deface_s / plain.wall_s:.1f}×", *[""] * 4)
    for words, limit in MODES.items():
        if run.only not in words:
            continue
        out.unlink(missing_ok=True)
        cost = best_of(run.long_rounds, {words: _ours(words, video, out)})[words]
        ratio, what, beside_deface = cost.wall_s / plain.wall_s, f"`{words}` at 720p, beside", ""
        if deface_s and limit and words.startswith("anonymize"):
            beside_deface = run.targets.at_least(
                TIMES_DEFACE, deface_s / cost.wall_s, "{:.1f}×", f"{what} `deface`"
            )
        row(
            f"`{words}`",
            time_and_memory(cost),
            run.targets.at_most(limit, ratio, "{:.2f}×", f"{what} a transcode")
            if limit
            else f"{ratio:.2f}×",
            f"{limit:g}×" if limit else "",
            f"{cost.cpu_s / plain.cpu_s:.2f}×",
            f"{out.stat().st_size / plain_file.stat().st_size:.2f}×"
            if out.exists()
            else "Withheld",
            beside_deface,
        )
