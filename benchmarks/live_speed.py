"""Frames a second and the round trip in headless Chromium, with the filter off and on by turns.

python -m benchmarks.live_speed SHARED [--turns 2] [--seconds 10]
"""

import argparse
import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.live_bench import OFF, TRANSPORTS, Bench, bench, pace, stop
from processing.pulse.live.rates import CALM_BPM

SIZES = ((640, 480), (1280, 720))
SETTLE_S = 6  # WebRTC's jitter buffer starts long
SUBMIT = """async () => {
  const { post } = await import("/static/js/api.js");
  const body = new FormData();
  body.set("tool", "pulse-edit");
  body.set("file", document.querySelector("#upload").files[0]);
  return (await post("/api/jobs/", body)).id;
}"""
STATE = "async (id) => (await (await fetch(`/api/jobs/${id}/`)).json()).state"


def measure(at: Bench, page: Any, transport: str, bpm: float, seconds: float) -> dict[str, float]:
    at.start(page, transport, bpm)
    page.wait_for_timeout(1000 * SETTLE_S)
    figures = asdict(pace(page, seconds))
    stop(page)
    return figures


def beside_jobs(at: Bench, page: Any, clip: Path, transport: str, seconds: float) -> dict[str, Any]:
    page.evaluate(
        """document.body.insertAdjacentHTML("beforeend", "<input id=upload type=file>")"""
    )
    page.locator("#upload").last.set_input_files(clip)
    jobs = [page.evaluate(SUBMIT) for _ in range(6)]
    figures: dict[str, Any] = measure(at, page, transport, CALM_BPM, seconds)
    return figures | {"jobs_afterwards": [page.evaluate(STATE, job) for job in jobs]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("--turns", type=int, default=2)
    parser.add_argument("--seconds", type=float, default=10)
    args = parser.parse_args()
    clip = args.shared / "samples/videos/expressions.mp4"
    with bench() as at:
        for size in SIZES:
            at.film(clip, size)
            with at.page(size) as page:
                for transport in TRANSPORTS:
                    turns = [
                        [measure(at, page, transport, bpm, args.seconds) for bpm in (OFF, CALM_BPM)]
                        for _ in range(args.turns)
                    ]
                    for name, runs in zip(("off", "on"), zip(*turns, strict=True), strict=True):
                        means = {k: round(np.mean([run[k] for run in runs]), 1) for k in runs[0]}
                        print(f"{size[1]}p, {transport}, {name}", json.dumps(means), flush=True)
        at.film(clip, SIZES[0])
        for transport in TRANSPORTS:
            with at.page(SIZES[0]) as page:
                figures = beside_jobs(at, page, clip, transport, args.seconds)
                print(f"480p, {transport}, beside upload jobs", json.dumps(figures), flush=True)


if __name__ == "__main__":
    main()
