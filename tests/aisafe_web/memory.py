"""Measure what large transfers add to a server's memory. The benchmark and a test share this."""

import os
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress

import psutil

from tests.aisafe_web.serving import PART_BYTES, Api, Server

MIB = 2**20


def added_mib(server: Server, transfer: Callable[[], object]) -> float:
    """The peak, during `transfer`, of the resident memory of all the server's processes."""
    processes, done = server.processes(), threading.Event()

    def resident() -> int:
        return sum(process.memory_info().rss for process in processes)

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            while not done.wait(0.01):
                readings.append(resident())

    readings = [resident()]
    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        transfer()
    finally:
        done.set()
        watcher.join()
    return (max(*readings, resident()) - readings[0]) / MIB


def upload(api: Api, size_mib: int) -> str:
    part, count = os.urandom(PART_BYTES), size_mib * MIB // PART_BYTES
    return api.upload_parts("large.mp4", count * PART_BYTES, [part] * count)


def download_slowly(api: Api, url: str, slow_s: float) -> int:
    """Read at 1 MiB a second for `slow_s`, then the rest at full speed. Return the byte count."""
    with closing(api.open("GET", url)) as connection:
        response, count = connection.getresponse(), 0
        for _ in range(round(slow_s * 16)):
            count += len(response.read(MIB // 16))
            time.sleep(1 / 16)
        while chunk := response.read(MIB):
            count += len(chunk)
    return count
