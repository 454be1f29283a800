"""The processor time and memory that a live stream and a video take, for the capacity model.

.venv/bin/python -m benchmarks.server_costs SHARED
"""

import argparse
import time
from pathlib import Path

from benchmarks import live_bench
from benchmarks.commands import X264, filling, looped
from benchmarks.server_bench import Work, cpu_s
from benchmarks.speed.served import ended
from processing.pulse.live.rates import CALM_BPM
from tests.aisafe_web.live import rig
from tests.aisafe_web.serving import AISAFE, Server, eventually

SIZE, STREAM_S, VIDEO_S = (1280, 720), 10, 30


def measure_stream(at: live_bench.Bench, page: object, transport: str) -> None:
    at.start(page, transport, CALM_BPM)
    time.sleep(5)
    stream, meter = rig.live_processes(at.server)
    parts = {"filter": [stream], "meter": [meter], "web": [stream.parent().parent()]}
    before, began = {name: cpu_s(part) for name, part in parts.items()}, time.monotonic()
    fps = live_bench.pace(page, STREAM_S).fps
    took_s = time.monotonic() - began
    cores = {name: round((cpu_s(part) - before[name]) / took_s, 3) for name, part in parts.items()}
    own_mib = sum(process.memory_full_info().uss for process in (stream, meter)) / 2**20
    print(f"720p over {transport} at {fps} fps: cores {cores}, {own_mib:.0f} MiB of its own")
    live_bench.stop(page)
    eventually(lambda: not rig.live_processes(at.server))


def measure_video(clip: Path, folder: Path) -> None:
    video = folder / "720p.mp4"
    looped(clip, VIDEO_S, video, "-an", "-vf", f"{filling(SIZE)},fps=30", *X264)
    with Server(folder / "jobs") as server:
        api = server.api("benchmark")
        api.ended(Work("pulse-read", clip, {}).submit(api))
        web = server.web_process()
        others = [process for process in server.processes() if process != web]
        before = cpu_s(others), cpu_s([web])
        job = ended(api, Work("pulse-edit", video, {}).submit(api))
        sizes = [video.stat().st_size, *(file["size_bytes"] for file in job["files"])]
        for file in job["files"]:
            api.call("GET", file["url"])
        print(
            f"{VIDEO_S} s of 720p, {job['verdict']}: {cpu_s(others) - before[0]:.1f} CPU s in "
            f"the worker, {cpu_s([web]) - before[1]:.2f} in the web process; MB in and out:",
            *(round(size / 1e6, 1) for size in sizes),
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    clip = parser.parse_args().shared / "samples/videos/expressions.mp4"
    with live_bench.bench(AISAFE) as at:
        at.film(clip, SIZE)
        with at.page(SIZE) as page:
            for transport in live_bench.TRANSPORTS:
                measure_stream(at, page, transport)
        measure_video(clip, at.folder)


if __name__ == "__main__":
    main()
