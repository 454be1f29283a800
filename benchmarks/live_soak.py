"""Memory and delay over a long stream with an output page, then over many short ones.

python -m benchmarks.live_soak SHARED [--minutes 20] [--connects 50] [--size 640 480]
"""

import argparse
import json
import time
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

import psutil

from benchmarks.live_bench import TRANSPORTS, Bench, bench, pace, stop
from processing.pulse.live.rates import CALM_BPM
from tests.aisafe_web.live import rig
from tests.aisafe_web.serving import AISAFE, eventually


def mib(processes: list[psutil.Process]) -> float:
    """Proportional set sizes, which count the pages that forks share only once."""
    total = 0
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            total += process.memory_full_info().pss
    return round(total / 2**20, 1)


def holdings(at: Bench) -> dict[str, Any]:
    streams = rig.live_processes(at.server)
    rest = [process for process in at.server.processes() if process not in streams]
    pages = [p for p in psutil.Process().children(True) if "--type=renderer" in str(p.cmdline())]
    return {
        "filter_and_meter_mib": [round(p.memory_info().rss / 2**20, 1) for p in streams],
        "rest_of_server_mib": round(sum(p.memory_info().rss for p in rest) / 2**20, 1),
        "open_files": sum(process.num_fds() for process in rest),
        "pages_mib": mib(pages),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("--minutes", type=int, default=20)
    parser.add_argument("--connects", type=int, default=50)
    parser.add_argument("--size", type=int, nargs=2, default=(640, 480))
    parser.add_argument("--transport", choices=TRANSPORTS, default=TRANSPORTS[0])
    args = parser.parse_args()
    with bench(AISAFE) as at:
        at.film(args.shared / "samples/videos/expressions.mp4", args.size)
        with at.page(args.size) as page:
            page.context.new_page().goto(rig.make_link(page))
            at.start(page, args.transport, CALM_BPM)
            for minute in range(1, args.minutes + 1):
                figures = asdict(pace(page, 60)) | {"page_says": page.inner_text("#live-pace")}
                print(json.dumps({"minute": minute} | figures | holdings(at)), flush=True)
            stop(page)
            for number in range(1, args.connects + 1):
                transport = TRANSPORTS[number % 2]
                at.start(page, transport, CALM_BPM)
                figures = asdict(pace(page, 1))
                stopped_s = time.monotonic()
                stop(page)
                eventually(lambda: not rig.live_processes(at.server))
                figures |= {"over": transport, "freed_s": round(time.monotonic() - stopped_s, 1)}
                print(json.dumps({"connect": number} | figures | holdings(at)), flush=True)


if __name__ == "__main__":
    main()
