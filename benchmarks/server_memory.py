"""What a large upload and a slow download add to the server's memory, and how it starts and stops.

    .venv/bin/python -m benchmarks.server_memory [--gib 2] [--slow-s 30]

It runs its own `aisafe serve` on loopback, and needs twice the upload's size in temporary space.
"""

import argparse
import os
import signal
import tempfile
import time
from pathlib import Path

from benchmarks.server_bench import wait_until_idle
from tests.aisafe_web import memory
from tests.aisafe_web.serving import Server, is_running


def measure_transfers(server: Server, size_mib: int, slow_s: float) -> None:
    api, ids, counts = server.api("benchmark"), [], []
    wait_until_idle(server.processes(), 2)
    print(f"web process at rest: {server.web_process().memory_info().rss / memory.MIB:.0f} MiB")
    began = time.monotonic()
    added = memory.added_mib(server, lambda: ids.append(memory.upload(api, size_mib)))
    print(f"upload of {size_mib} MiB in {time.monotonic() - began:.1f} s: {added:+.0f} MiB")
    url = f"/api/uploads/{ids[0]}"
    added = memory.added_mib(
        server, lambda: counts.append(memory.download_slowly(api, url, slow_s))
    )
    print(f"download of {counts[0] // memory.MIB} MiB, slow for {slow_s:g} s: {added:+.0f} MiB")


def measure_stop_and_start(server: Server) -> None:
    processes, began = server.processes(), time.monotonic()
    os.killpg(server.process.pid, signal.SIGINT)
    server.process.wait()
    took_s = time.monotonic() - began
    time.sleep(0.2)  # Python's resource tracker leaves just after the process that started it
    left = sum(map(is_running, processes))
    print(f"Ctrl-C: {took_s:.1f} s, {left} of {len(processes)} processes left")
    began = time.monotonic()
    server.start()
    print(f"second start: {time.monotonic() - began:.1f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gib", type=float, default=2, help="the size of the upload")
    parser.add_argument("--slow-s", type=float, default=30, help="how long to read at 1 MiB/s")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder) / "home") as server:
        measure_transfers(server, round(arguments.gib * 1024), arguments.slow_s)
        measure_stop_and_start(server)


if __name__ == "__main__":
    main()
