"""200 mixed jobs from 20 accounts, while a pool child, a worker or a web process is killed.

    .venv/bin/python -m benchmarks.server_chaos [--scaled-out] [--jobs 200] [--kill-every-s 10]

It exits 1 if a job was lost, ended twice, or delivered a file that is not whole.
"""

import argparse
import http.client
import io
import itertools
import json
import os
import random
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import av
import psutil

from benchmarks import server_bench
from tests.aisafe_web.fleet import Fleet
from tests.aisafe_web.serving import Api, Server, eventually

ACCOUNTS = 20
MIX = {"audit": 8, "mitigate": 2, "pulse-read": 5, "pulse-edit": 3, "not a video": 2}
LEDGER = """
import json
from aisafe_web import storage
from django.core.files.storage import default_storage
folders = [f"jobs/{name}" for name in storage.subfolders("jobs")]
stored = {f"{folder}/{name}" for folder in folders for name in default_storage.listdir(folder)[1]}
print(json.dumps({
    "endings": sum(tally.count for tally in Tally.objects.all()),
    "retried": Job.objects.filter(attempts__gt=1).count(),
    "stray": len(stored ^ set(JobFile.objects.values_list("key", flat=True))),
}))
"""


def victims(machines: list[Server]) -> dict[str, list[psutil.Process]]:
    def spawned_by(parent: psutil.Process) -> list[psutil.Process]:
        return [child for child in parent.children() if "spawn_main" in " ".join(child.cmdline())]

    services = [p for machine in machines for p in spawned_by(psutil.Process(machine.process.pid))]
    workers = [service for service in services if spawned_by(service)]
    return {
        "child": [child for worker in workers for child in spawned_by(worker)],
        "worker": workers,
        "web": [service for service in services if service not in workers],
    }


def keep_killing(machines: list[Server], every_s: float, done: threading.Event, kills: Counter):
    for kind in itertools.cycle(("child", "worker", "web")):
        if done.wait(every_s):
            return
        with suppress(psutil.NoSuchProcess, IndexError):
            random.choice(victims(machines)[kind]).kill()
            kills[kind] += 1


def persistently(request: Callable[[], Any]) -> Any:
    """Ask again when the web process was killed before it answered."""
    while True:
        with suppress(OSError, http.client.HTTPException):
            return request()


def is_whole(api: Api, file: dict[str, Any]) -> bool:
    content = persistently(lambda: api.call("GET", file["url"]).body)
    if len(content) != file["size_bytes"]:
        return False
    if file["name"].endswith(".mp4"):
        with av.open(io.BytesIO(content)) as video:
            return sum(packet.size > 0 for packet in video.demux(video=0)) == 12 * 30
    return True


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scaled-out", action="store_true", help="use PostgreSQL, Redis and S3")
    parser.add_argument("--jobs", type=int, default=200)
    parser.add_argument("--kill-every-s", type=float, default=10)
    args = parser.parse_args()
    with server_bench.site(args.scaled_out) as (site, folder):
        work, people = server_bench.generate_work(folder), server_bench.accounts(site, ACCOUNTS)
        machines = site.machines if isinstance(site, Fleet) else [site]
        done, kills, accepted, began = threading.Event(), Counter(), {}, time.monotonic()
        killer = threading.Thread(
            target=keep_killing, args=(machines, args.kill_every_s, done, kills)
        )
        killer.start()
        try:
            kinds = random.choices(list(MIX), list(MIX.values()), k=args.jobs)
            for kind, api in zip(kinds, itertools.cycle(people)):
                accepted[persistently(lambda: work[kind].submit(api))["id"]] = kind  # noqa: B023
                time.sleep(0.25)  # so that the kills meet uploads too
            for api in people:
                while persistently(lambda: server_bench.is_busy(api)):  # noqa: B023
                    assert time.monotonic() - began < 3600, "Some jobs never ended."
                    time.sleep(1)
        finally:
            done.set()
            killer.join()
        eventually(lambda: persistently(lambda: people[0].call("GET", "/healthz").status == 200))
        jobs = {job["id"]: (api, job) for api in people for job in server_bench.listed(api)}
        ledger = json.loads(site.python(LEDGER))
        faults = {
            "lost": len(accepted.keys() - jobs.keys()),
            "ended twice": ledger["endings"] - len(jobs),
            "broken files": sum(
                not is_whole(api, f) for api, j in jobs.values() for f in j["files"]
            ),
            "stray files": ledger["stray"],
        }
        print(f"{len(accepted)} jobs in {time.monotonic() - began:.0f} s; kills: {dict(kills)}")
        print(
            f"retried: {ledger['retried']}; queued but not answered: {len(jobs.keys() - accepted)}"
        )
        endings = Counter((accepted.get(id), j["state"], j["error"]) for id, (_, j) in jobs.items())
        for ending, count in sorted(endings.items(), key=str):
            print(f"{count:5}", *filter(None, ending))
        print(faults, f"at a load average of {os.getloadavg()[0]:.1f}")
    sys.exit(any(faults.values()))


if __name__ == "__main__":
    main()
