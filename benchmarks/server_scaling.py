"""Jobs a minute from one one-core worker and from two, with PostgreSQL, Redis and S3. Linux only.

    .venv/bin/python -m benchmarks.server_scaling [--jobs 6]

On a two-core machine the services and the web process share those cores, which counts against two.
"""

import argparse
import os
import tempfile
import time
from contextlib import ExitStack
from datetime import datetime
from pathlib import Path

from benchmarks import server_bench
from benchmarks.server_bench import Work
from tests.aisafe_web.backing import Backing
from tests.aisafe_web.serving import AISAFE, Api, Server


def jobs_a_minute(api: Api, work: Work, count: int) -> tuple[float, float]:
    """Also give the time that the workers spent in jobs, as a share of the time that passed."""
    upload = api.upload(work.file.name, work.file.read_bytes())
    jobs = [api.submit(work.tool, upload=upload) for _ in range(count)]
    while server_bench.is_busy(api):
        time.sleep(1)
    jobs = [api.job(job) for job in jobs]
    assert all(job["state"] == "done" for job in jobs)
    starts, ends = (
        [datetime.fromisoformat(job[moment]).timestamp() for job in jobs]
        for moment in ("started_at", "ended_at")
    )
    took_s = max(ends) - min(starts)
    return 60 * count / took_s, (sum(ends) - sum(starts)) / took_s


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=6, help="for each worker")
    each = parser.parse_args().jobs
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        settings = stack.enter_context(Backing()).fresh_settings()
        web = Server(folder / "web", AISAFE, ["serve", "--workers", "0"], **settings)
        api, rates = stack.enter_context(web).api("benchmark"), []
        work = server_bench.generate_work(folder)["pulse-edit"]
        for count, core in enumerate(sorted(os.sched_getaffinity(0))[:2], 1):
            pinned, alone = ("taskset", "-c", str(core), *AISAFE), ["worker", "--workers", "1"]
            stack.enter_context(Server(folder / f"worker-{count}", pinned, alone, **settings))
            jobs_a_minute(api, work, count)  # warms each worker
            rate, busy = jobs_a_minute(api, work, each * count)
            rates.append(rate)
            print(f"{count} worker(s): {rate:.1f} jobs a minute, {busy:.2f} running at a time")
        print(f"two give {rates[1] / rates[0]:.2f}×; load average: {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main()
