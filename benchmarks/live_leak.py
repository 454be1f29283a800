"""Judge the frames that reach the browser, and the same frames after a call's own encode.

python -m benchmarks.live_leak SHARED [--show 65 remove off] [--rounds 1]

Every clip is the camera of a new stream, so the filter meets each face cold. Frames are numbered,
and the last one is held over a gap. "off" is the control: the same path with no filter.
"""

import argparse
import json
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from importlib import import_module
from itertools import chain, product
from pathlib import Path
from typing import Any

import av
import numpy as np

from benchmarks.commands import FFMPEG, LOSSLESS
from benchmarks.live_bench import OFF, TRANSPORTS, Bench, bench, filtered, stop
from processing.pulse.live.rates import CALM_BPM
from tests.aisafe_web.live import rig

LEAD_S = {"WebRTC": 3, "WebSocket": 6}  # of black, while the transport connects
LONGEST_SIDE_PX = 720
SAVE = """() => {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob(kept.map((frame) => frame.planes)));
  link.download = "frames";
  link.click();
  return kept.splice(0).map(({ number, format }) => [number, format]);
}"""


@dataclass(frozen=True)
class Take:
    case: Any
    target: float | None
    file: Path
    held: float


def ffmpeg(source: Path | str, target: Path, *options: str) -> Path:
    subprocess.run([*FFMPEG, "-i", source, *options, target], check=True)
    return target


def as_webcam(clip: str, target: Path) -> Path:
    """Upright, in BT.601 as the fake camera is, and no larger than a webcam's picture."""
    side = f"'min({LONGEST_SIDE_PX},iw)':'min({LONGEST_SIDE_PX},ih)'"
    fit = "force_original_aspect_ratio=decrease:force_divisible_by=2:out_color_matrix=bt601"
    scale = ("-vf", f"scale={side}:{fit}", "-colorspace", "smpte170m")
    return ffmpeg(clip, target, "-t", "20", "-an", *scale, *LOSSLESS)


def with_room_for_number(video: str) -> Iterator[av.VideoFrame]:
    return filtered(video, f"pad=iw:ih+{rig.BIT_PX}")


def record(at: Bench, case: Any, transport: str, bpm: float | None, target: Path) -> float:
    """Write what the page received for `case`. Return the share of frames that had to be held."""
    count, rate = len(case.times), round(1 / np.median(np.diff(case.times)))
    first = next(with_room_for_number(case.video))
    width, height, lead = first.width, first.height, LEAD_S[transport] * rate
    black = av.VideoFrame.from_ndarray(np.zeros((height, width, 3), np.uint8), "rgb24")
    pictures = chain([black] * lead, with_room_for_number(case.video), [black] * 2 * rate)
    rig.write_camera(at.camera, pictures, rate)
    with at.page((width, height)) as page:
        page.evaluate("keeping = true")
        at.start(page, transport, bpm)
        page.wait_for_function("(end) => kept.at(-1)?.number >= end", arg=lead + count, polling=200)
        stop(page)
        with page.expect_download() as download:
            numbers, formats = zip(*page.evaluate(SAVE), strict=True)
        planes = np.fromfile(download.value.path(), np.uint8).reshape(len(numbers), -1)
    if set(formats) != {"I420"} or min(numbers) > lead or sorted(numbers) != list(numbers):
        raise SystemExit("The stream began too late, or restarted. Try on a quieter machine.")
    shown = np.searchsorted(numbers, lead + np.arange(count), "right") - 1
    shown = np.maximum(shown, np.searchsorted(numbers, lead))  # never the black lead
    raw = ("-f", "rawvideo", "-s", f"{width}x{height}", "-r", str(rate), "-i", "-")
    crop = ("-vf", f"crop=iw:ih-{rig.BIT_PX}:0:0")
    command = [*FFMPEG, *raw, *crop, *LOSSLESS, str(target)]
    subprocess.run(command, input=planes[shown].tobytes(), check=True)
    return 1 - len(set(shown)) / count


def through_a_call(video: Path) -> Path:
    """To RGB as in OBS, to VP8 at 360 lines and 1 Mbit/s, and back to size for the judge."""
    with av.open(str(video)) as container:
        width, height = container.streams.video[0].width, container.streams.video[0].height
    shrink = ("-vf", "format=rgb24,scale=-2:360,format=yuv420p")
    vp8 = ("-c:v", "libvpx", "-deadline", "realtime", "-cpu-used", "-6", "-g", "3000")
    vp8 += ("-threads", "1")  # its threads spin while they wait for one another
    rate = ("-b:v", "1M", "-minrate", "1M", "-maxrate", "1M", "-bufsize", "1M")
    sent = ffmpeg(video, video.with_suffix(".webm"), *shrink, *vp8, *rate)
    return ffmpeg(sent, video.with_suffix(".call.mp4"), "-s", f"{width}x{height}", *LOSSLESS)


def prepare(judge: Any, spec: str, stem: Path) -> Any:
    """Return the judge's case for one of its clips, with a pulse implanted if none is known."""
    clip, _, known = spec.partition(":")
    video = str(as_webcam(clip, stem.with_suffix(".mp4")))
    if known:
        return judge.Case(video, float(known), *judge.face_grid.track(video))
    random = np.random.default_rng()
    bpm = float(random.integers(CALM_BPM + judge.APART_BPM, 111))
    return judge.implant(video, bpm, str(stem.with_suffix(".implanted.mp4")), random)


def record_all(at: Bench, cases: list[Any], transport: str, show: str) -> list[Take]:
    takes = []
    target = None if show in ("remove", "off") else float(show)
    for case in cases:
        file = Path(f"{case.video}.{transport}-{show}.mp4")
        held = record(at, case, transport, OFF if show == "off" else target, file)
        takes.append(Take(case, target, file, held))
    return takes


def report(judge: Any, name: str, takes: list[Take]) -> None:
    held = round(float(np.mean([take.held for take in takes])), 3)
    for where, passed_on in (("in the browser", Path), ("after a call", through_a_call)):
        verdicts = [judge.judge(t.case, str(passed_on(t.file)), t.target) for t in takes]
        leaks = [judge.pooled([verdict])["leak"] for verdict in verdicts]
        figures = judge.pooled(verdicts) | {"held": held, "leak_by_clip": leaks}
        print(f"{name}, {where}", json.dumps(figures), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("--show", nargs="+", default=[str(CALM_BPM), "remove"])
    parser.add_argument("--over", nargs="+", choices=TRANSPORTS, default=TRANSPORTS)
    parser.add_argument("--rounds", type=int, default=1)
    args = parser.parse_args()
    sys.path.append(str(args.shared / "tools"))
    judge = import_module("pulse_judge")
    with bench() as at:
        specs = enumerate(judge.STANDARD * args.rounds)
        cases = [prepare(judge, spec, at.folder / str(number)) for number, spec in specs]
        for transport, show in product(args.over, args.show):
            report(judge, f"{transport}, {show}", record_all(at, cases, transport, show))


if __name__ == "__main__":
    main()
