"""Judge the frames that reach the browser, and the same frames after a call's own encode.

python -m benchmarks.live_leak SHARED [--show 65 remove off] [--rounds 1]

Every clip is the camera of a new stream, so the filter meets each face cold. Frames are numbered,
and the last one is held over a gap. "off" is the control: the same path with no filter.
"""

import argparse
import json
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from importlib import import_module
from itertools import chain
from pathlib import Path
from typing import Any

import av
import numpy as np

from benchmarks.live_bench import OFF, TRANSPORTS, Bench, bench, filtered, stop
from tests.aisafe_web.live import rig

LEAD_S = {"WebRTC": 3, "WebSocket": 6}  # of black, while the transport connects
LONGEST_SIDE_PX = 720
LOSSLESS = ("-c:v", "libx264", "-qp", "0", "-preset", "ultrafast")
SAVE = """() => {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob(kept.map((frame) => frame.planes)));
  link.download = "frames";
  link.click();
  return kept.splice(0).map(({ number, format }) => [number, format]);
}"""


def ffmpeg(source: Path | str, target: Path, *options: str) -> Path:
    subprocess.run(["ffmpeg", "-v", "error", "-y", "-i", source, *options, target], check=True)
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
    command = ["ffmpeg", "-v", "error", "-y", *raw, *crop, *LOSSLESS, str(target)]
    subprocess.run(command, input=planes[shown].tobytes(), check=True)
    return 1 - len(set(shown)) / count


def through_a_call(video: Path) -> Path:
    """To RGB as in OBS, to VP8 at 360 lines and 1 Mbit/s, and back to size for the judge."""
    with av.open(str(video)) as container:
        width, height = container.streams.video[0].width, container.streams.video[0].height
    shrink = ("-vf", "format=rgb24,scale=-2:360,format=yuv420p")
    vp8 = ("-c:v", "libvpx", "-deadline", "realtime", "-cpu-used", "-6", "-g", "3000")
    rate = ("-b:v", "1M", "-minrate", "1M", "-maxrate", "1M", "-bufsize", "1M")
    sent = ffmpeg(video, video.with_suffix(".webm"), *shrink, *vp8, *rate)
    return ffmpeg(sent, video.with_stem("call"), "-s", f"{width}x{height}", *LOSSLESS)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("--show", nargs="+", default=["65", "remove"])
    parser.add_argument("--over", nargs="+", choices=TRANSPORTS, default=TRANSPORTS)
    parser.add_argument("--rounds", type=int, default=1)
    args = parser.parse_args()
    sys.path.append(str(args.shared / "tools"))
    judge = import_module("pulse_judge")
    random, verdicts = np.random.default_rng(), defaultdict(list)
    with bench() as at:
        for spec in judge.STANDARD * args.rounds:
            clip, _, known = spec.partition(":")
            video = str(as_webcam(clip, at.folder / "clip.mp4"))
            if known:
                case = judge.Case(video, float(known), *judge.face_grid.track(video))
            else:
                bpm = float(random.integers(65 + judge.APART_BPM, 111))
                case = judge.implant(video, bpm, str(at.folder / "implanted.mp4"), random)
            for transport, show in ((t, show) for t in args.over for show in args.show):
                target = None if show in ("remove", "off") else float(show)
                got = at.folder / "received.mp4"
                held = record(at, case, transport, OFF if show == "off" else target, got)
                for where, file in (("browser", got), ("call", through_a_call(got))):
                    name = f"{transport}, {show}, {where}"
                    verdicts[name].append(judge.judge(case, str(file), target))
                    figures = judge.pooled(verdicts[name][-1:]) | {"held": round(held, 3)}
                    print(f"  {Path(clip).stem}: {name}", json.dumps(figures), flush=True)
    for name, found in verdicts.items():
        print(name, json.dumps(judge.pooled(found)))


if __name__ == "__main__":
    main()
