"""The pulse guard on harder videos, against readers who try harder.

    .venv/bin/python -m benchmarks.pulse_hard SHARED TRIAL [--rounds N]

SHARED holds `samples/videos` and the judge's `tools`. Some trials need ffmpeg.
"""

import argparse
import subprocess
import tempfile
from collections import Counter, defaultdict
from contextlib import ExitStack
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from typing import Any
from unittest import mock

import av
import cv2
import numpy as np
from scipy import signal

from benchmarks.commands import FFMPEG, LOSSLESS
from benchmarks.pulse_cases import RATE, Bench, leaks, pooled, steady, true_rates
from processing.faces.tracking import Tracker
from processing.media.painting import Painter
from processing.pulse.cancelling import Canceller
from processing.pulse.cover import Decoys
from processing.pulse.read import read_pulse
from processing.tools import Source

CLIPS = (
    "still-53bpm.mp4",
    "talking-66bpm.mp4",
    "expressions.mp4",
    "filtered.mp4",
    "close-crop.mov",
)
TONES = {
    "very dark": (60, 42, 34),
    "dark": (110, 75, 55),
    "medium": (160, 115, 88),
    "light": (205, 160, 132),
    "very light": (235, 200, 182),
}
SITES = {
    "x264 crf 26": "-c:v libx264 -preset veryfast -crf 26",
    "half size": "-vf scale=trunc(iw/4)*2:-2 -c:v libx264 -preset veryfast -crf 23",
    "VP9": "-c:v libvpx-vp9 -crf 33 -b:v 0 -deadline good -cpu-used 5",
}


def tones(bench: Bench, rounds: int) -> None:
    """Each step has 5 people, 2 rates each, and `rounds` edits of each."""
    edits, verdicts = defaultdict(list), Counter[str]()
    for clip in map(bench.clip, CLIPS):
        for name, tone in TONES.items():
            toned = bench.retoned(clip, tone)
            for bpm in bench.random.uniform(70, 110, 2):
                case = bench.implant(toned, steady(bpm))
                before = bench.readings(bench.traces(case, case.video))
                for _ in range(rounds):
                    edited, result = bench.edit(case.video)
                    verdicts[str(result.verdict)] += 1
                    verdicts["second attempts"] += any(
                        "attempt" in n for n in result.report["notes"]
                    )
                    if result.files:
                        edits[name].append(
                            leaks(case, before, bench.readings(bench.traces(case, edited)))
                        )
                case.video.unlink()
    for name, hits in edits.items():
        print(f"{name}: leak {pooled(hits)}")
    print("verdicts:", dict(verdicts))


def rhythms(bench: Bench, rounds: int) -> None:
    def irregular(times_s: np.ndarray) -> np.ndarray:
        intervals_s = 0.7 * bench.random.lognormal(0, 0.15, 200)
        return 60 / intervals_s[np.searchsorted(np.cumsum(intervals_s), times_s)]

    trials = {
        "climbing from 60 to 140": (lambda times_s: 60 + 2 * times_s, 0),
        "irregular": (irregular, 0),
        "lamp at 120": (steady(78), 120),
    }
    clips = [bench.clip(name) for name in CLIPS[::2]]
    for name, (rhythm, lamp_bpm) in trials.items():
        edits, following = [], {"before": [], "after": []}  # type: ignore[var-annotated]
        for clip in clips:
            case = bench.implant(clip, rhythm, 40, lamp_bpm)
            before = bench.readings(bench.traces(case, case.video))
            for _ in range(rounds):
                after = bench.readings(bench.traces(case, bench.edit(case.video, no_check=True)[0]))
                edits.append(leaks(case, before, after))
                for side, read in (("before", before), ("after", after))[: 0 if lamp_bpm else 2]:
                    series = [window["POS face"] for window in read]
                    following[side].append(np.corrcoef(true_rates(case), series)[0, 1])
        print(f"{name}: leak {pooled(edits)}", flush=True)
        if not lamp_bpm:
            means = {
                side: round(float(np.nanmean(values)), 2) for side, values in following.items()
            }
            print(f"  correlation of POS's rates with the true ones: {means}")


def hands(bench: Bench, rounds: int) -> None:
    """A pulse in hands and forearms, read from those pixels alone while they stay in place."""
    clip = bench.clip("hands-hevc.mp4")
    height, width = clip.pictures[0].shape[:2]
    hues = np.array([picture[..., 0] > 1.22 * picture[..., 2] + 10.0 for picture in clip.pictures])
    hues[:, : int(0.62 * height)] = hues[..., : width // 6] = hues[..., -width // 6 :] = False
    start = max(range(0, len(hues) - 75, 5), key=lambda at: hues[at : at + 75].all(0).sum())
    rest = slice(start, start + 75)
    clip = replace(clip, pictures=clip.pictures[rest], boxes=clip.boxes[rest])
    where = hues[rest].all(0).astype(np.float32)
    halves = [where * (np.arange(width) < width // 2), where * (np.arange(width) >= width // 2)]

    def read(video: Path) -> list[dict[str, float]]:
        masks = [mask.astype(np.uint8) for mask in (where, *halves)]
        means = np.array(
            [
                [cv2.mean(rgb, mask)[:3] for mask in masks]
                for _, rgb in bench.grid.frames(str(video))
            ]
        )
        return [
            {
                f"{method} {part}": _rate(
                    bench, bench.readers.waveform(means[at:][: 10 * RATE, part], RATE, method)
                )
                for method in bench.readers.METHODS
                for part in range(len(masks))
            }
            for at in range(0, len(means) - 10 * RATE + 1, 5 * RATE)
        ]

    edits, neighbour = defaultdict(list), bench.clip(CLIPS[0])
    pair, back = bench.scratch / "pair.mp4", bench.scratch / "back.mp4"
    for bpm, other_bpm in bench.random.uniform(70, 110, (2 * rounds, 2)):
        case = bench.implant(clip, steady(bpm), 20, where=where)
        before = read(case.video)
        edits["alone"].append(leaks(case, before, read(bench.edit(case.video, no_check=True)[0])))
        other = bench.implant(neighbour, steady(other_bpm), 20).video
        both = ["-i", case.video, "-i", other, "-filter_complex", "[0]pad=2*iw[a];[a]overlay=W-w"]
        subprocess.run([*FFMPEG, *both, *LOSSLESS, pair], check=True)
        edited, crop = bench.edit(pair, no_check=True)[0], f"crop={width}:{height}:0:0"
        subprocess.run([*FFMPEG, "-i", edited, "-vf", crop, *LOSSLESS, back], check=True)
        edits["beside a larger face"].append(leaks(case, before, read(back)))
        case.video.unlink()
        other.unlink()
    for way, hits in edits.items():
        print(f"hands and arms, {way}: leak {pooled(hits)}")


def grid(bench: Bench, rounds: int) -> None:
    """A call of nine at 1280×720, each with a pulse of their own."""
    clips, edits, found = [bench.clip(name, 240) for name in CLIPS], [], []
    clips = [bench.cropped(clip, 240) for clip in islice(cycle(clips), 9)]
    places = [(92 + 426 * (tile % 3), 240 * (tile // 3)) for tile in range(9)]
    layout = "|".join(f"{left}_{top}" for left, top in places)
    call, tile = bench.scratch / "call.mp4", bench.scratch / "tile.mp4"
    for _ in range(rounds):
        cases = [bench.implant(clip, steady(bench.random.uniform(70, 110))) for clip in clips]
        inputs = [part for case in cases for part in ("-i", case.video)]
        stack = f"xstack=9:layout={layout}:fill=black,pad=1280:720"
        subprocess.run([*FFMPEG, *inputs, "-filter_complex", stack, *LOSSLESS, call], check=True)
        edited, result = bench.edit(call, no_check=True)
        found.append(len(result.report["faces"]))
        for case, (left, top) in zip(cases, places, strict=True):
            crop = f"crop=240:240:{left}:{top}"
            subprocess.run([*FFMPEG, "-i", edited, "-vf", crop, *LOSSLESS, tile], check=True)
            before, after = (bench.readings(bench.traces(case, v)) for v in (case.video, tile))
            edits.append(leaks(case, before, after))
    print(f"faces found {found}; leak {pooled(edits)}")


def people(bench: Bench, rounds: int) -> None:
    """Faces that are hard to follow. A filter makes each so, and another undoes it afterwards."""
    mirrored = "hflip=enable='mod(floor(t/5),2)',vflip=enable='gte(t,10)'"
    ways = {
        "lying sideways": ("transpose=clock", "transpose=cclock"),
        "cut every 5 s": (mirrored, mirrored),
        "a third of the size": ("pad=3*iw:3*ih:iw:ih:gray", "crop=iw/3:ih/3:iw/3:ih/3"),
        "never detected, as a full profile may be": ("null", "null"),
    }
    edits, hard, back = defaultdict(list), bench.scratch / "hard.mp4", bench.scratch / "back.mp4"
    for clip in map(bench.clip, CLIPS):
        for bpm in bench.random.uniform(70, 110, rounds):
            case = bench.implant(clip, steady(bpm), 20)
            before = bench.readings(bench.traces(case, case.video))
            for way, (there, undo) in ways.items():
                subprocess.run(
                    [*FFMPEG, "-i", case.video, "-vf", there, *LOSSLESS, hard], check=True
                )
                with ExitStack() as stack:
                    if there == "null":
                        stack.enter_context(mock.patch.object(Tracker, "_match"))
                    edited, result = bench.edit(hard, no_check=True)
                if result.files:
                    subprocess.run(
                        [*FFMPEG, "-i", edited, "-vf", undo, *LOSSLESS, back], check=True
                    )
                    edits[way].append(leaks(case, before, bench.readings(bench.traces(case, back))))
            case.video.unlink()
    for way, hits in edits.items():
        print(f"{way}: leak {pooled(hits)}")


def sharing(bench: Bench, rounds: int) -> None:
    leaked, on_target = defaultdict(list), defaultdict(list)
    modes = {
        "remove": {},
        "130": {"bpm": 130.0},
        "130 strong": {"bpm": 130.0, "strength": "strong"},
    }
    for clip in map(bench.clip, CLIPS):
        for bpm in bench.random.uniform(70, 110, rounds):
            case = bench.implant(clip, steady(bpm))
            before = bench.readings(bench.traces(case, case.video))
            for mode, options in modes.items():
                edited, _ = bench.edit(case.video, no_check=True, **options)
                for site, flags in SITES.items():
                    shared = bench.scratch / "shared.mkv"
                    subprocess.run([*FFMPEG, "-i", edited, *flags.split(), shared], check=True)
                    after = bench.readings(bench.traces(case, shared))
                    leaked[mode, site].append(leaks(case, before, after))
                    faces = [
                        window[f"{method} face"]
                        for window in after
                        for method in bench.readers.METHODS
                    ]
                    on_target[mode, site] += [abs(rate - 130) <= 3 for rate in faces]
    for (mode, site), hits in leaked.items():
        shown = "" if mode == "remove" else f"; on target {np.mean(on_target[mode, site]):.2f}"
        print(f"{mode}, {site}: leak {pooled(hits)}{shown}")


def long(bench: Bench, rounds: int) -> None:
    """Ten minutes, with each reader's spectra averaged over all of it."""
    clip, found = bench.clip(CLIPS[0], 200), defaultdict(list)
    for bpm in bench.random.uniform(70, 110, rounds):
        case = bench.implant(clip, steady(bpm), 600)
        for way, live in (("unedited", None), ("upload", False), ("live", True)):
            video = (
                case.video if live is None else bench.edit(case.video, live=live, no_check=True)[0]
            )
            traces = bench.traces(case, video)
            for region in bench.readers.REGIONS.values():
                for method in bench.readers.METHODS:
                    wave = bench.readers.waveform(traces.mean(region), RATE, method)
                    hz, power = signal.welch(wave, RATE, nperseg=20 * RATE, nfft=120 * RATE)
                    for kind, sign in (("peaks", 1), ("dips", -1)):
                        rates = 60 * hz[_three_highest(hz, sign * np.log(power))]
                        guessed = np.mean(
                            abs(rates[:, None] - np.arange(70, 110, 0.25)).min(0) <= 3
                        )
                        found[way, kind].append((abs(rates - bpm).min() <= 3, guessed))
        case.video.unlink()
    for (way, kind), pairs in found.items():
        hit, guess = np.mean(pairs, 0)
        print(f"{way}: in three {kind} {hit:.2f}; a guess {guess:.2f}; {len(pairs)} readings")


def _three_highest(hz: np.ndarray, values: np.ndarray) -> np.ndarray:
    places, facts = signal.find_peaks(values, prominence=0)
    heights = facts["prominences"] * ((hz[places] >= 0.75) & (hz[places] <= 3))
    return places[np.argsort(heights)[-3:]]


def nod(bench: Bench, rounds: int) -> None:
    """Follow corners on the face and read their motion (Balakrishnan, Durand and Guttag, 2013)."""

    def read(video: Path, box: np.ndarray) -> list[float]:
        with av.open(str(video)) as container:
            greys = [frame.to_ndarray(format="gray") for frame in container.decode(video=0)]
        left, top, width, height = np.maximum(box, 0).astype(int)
        mask = np.zeros_like(greys[0])
        mask[top : top + height, left : left + width] = 1
        points = [cv2.goodFeaturesToTrack(greys[0], 100, 0.01, 8, mask=mask)]
        for index in range(1, len(greys)):
            points.append(
                cv2.calcOpticalFlowPyrLK(*greys[index - 1 : index + 1], points[-1], None)[0]
            )
        paths = bench.readers.band(np.array(points)[:, :, 0], RATE)
        calm = paths[:, np.argsort(paths.std(0).sum(1))[:75]]  # leaves out eyelids and lips
        components = np.linalg.svd(calm[..., 1], full_matrices=False)[0].T[:3]
        periodic = max(components, key=lambda wave: bench.readers.spectrum(wave, RATE).max())
        return [_rate(bench, wave) for wave in (*calm.mean(1).T, periodic)]

    for name, bpm in (("still-53bpm.mp4", 53), ("dim-54bpm.mp4", 54)):
        video = bench.videos / name
        box = bench.grid.track(str(video))[1][0]
        able = abs(np.array(read(video, box)) - bpm) <= 5
        after = [
            np.array(read(bench.edit(video, no_check=True)[0], box)) for _ in range(2 * rounds)
        ]
        hits = [(abs(rates - bpm) <= 5)[able].tolist() for rates in after]
        print(f"{name}: {able.sum()} of 3 motion readers find the rate before; leak {pooled(hits)}")


def checks(bench: Bench, rounds: int) -> None:
    """What the product's own check, and `pulse read`, make of good and bad edits."""
    faults = {
        "only re-encoded": [(Painter, "add", lambda _, frame, *__: frame), (Decoys, "at", _silent)],
        "covered, nothing cancelled": [(Canceller, "pulse_at", lambda *_: np.zeros(2))],
    }
    tallies: defaultdict[str, Counter[str]] = defaultdict(Counter)

    def look(kind: str, video: Path) -> None:
        faces = read_pulse(Source(video, video.name)).private_report["faces"]
        tallies[f"pulse read, {kind}"][faces[0]["looks"]] += 1

    for clip in map(bench.clip, (*CLIPS, "dim-54bpm.mp4", "hand-over-face.mp4")):
        for bpm in bench.random.uniform(55, 110, rounds):
            case = bench.implant(clip, steady(bpm))
            look("natural", case.video)
            look("removed", bench.edit(case.video, no_check=True)[0])
            look("set", bench.edit(case.video, no_check=True, bpm=80.0)[0])
            for fault, patches in faults.items():
                with ExitStack() as stack:
                    for owner, name, broken in patches:
                        stack.enter_context(mock.patch.object(owner, name, broken))
                    tallies[f"check, {fault}"][str(bench.edit(case.video)[1].verdict)] += 1
            case.video.unlink()
    for name, tally in tallies.items():
        print(name, dict(tally))


def _silent(decoys: Decoys, time_s: float, *levels: float, loud: Any = Decoys.at) -> np.ndarray:
    return loud(decoys, time_s, 0, 0)


def _rate(bench: Bench, wave: np.ndarray) -> float:
    return float(bench.readers.BPM[bench.readers.spectrum(wave, RATE).argmax()])


def main() -> None:
    trials = {
        trial.__name__: trial
        for trial in (tones, rhythms, hands, grid, people, sharing, long, nod, checks)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("trial", choices=trials)
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        trials[args.trial](Bench(args.shared, Path(scratch)), args.rounds)


if __name__ == "__main__":
    main()
