"""How soon a job starts, what the server adds to it, and how fast the pages are.

.venv/bin/python -m benchmarks.server_speed [--scaled-out]
"""

import json
import os
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from pathlib import Path

from aisafe_web.jobs.child import NICENESS
from benchmarks import server_bench
from benchmarks.server_bench import Work, cpu_s
from processing.registry import TOOLS
from processing.tools import Source, no_progress
from tests.aisafe_web.fleet import Fleet
from tests.aisafe_web.serving import Api, Server

ROUNDS = 3
POLL_S = 0.05
# Adds copies of a finished job, each with a file that a form can offer, and counts queries.
CROWD = """
import json, uuid
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
job = Job.objects.get(pk="{job}")
client = Client(SERVER_NAME="localhost")
client.force_login(job.owner)
reusable = ("model", "generator")
while (count := job.owner.jobs.count()) < {count}:
    job.pk, job._state.adding = uuid.uuid4(), True
    job.save()
    job.inputs.create(input="table", name="applicants.csv")
    job.files.create(number=1, name="made", size_bytes=1, reusable_as=reusable[count % 2])
queries = dict()
for page in {pages}:
    with CaptureQueriesContext(connection) as asked:
        assert client.get(page).status_code == 200, page
    queries[page] = len(asked)
print(json.dumps([client.cookies["aisafe_session"].value, queries]))
"""


def through_api(api: Api, work: Work) -> tuple[float, dict]:
    """From the upload's first byte to the last byte of the results."""
    began, job = time.perf_counter(), work.submit(api)
    while (job := api.job(job))["ended_at"] is None:
        time.sleep(POLL_S)
    assert job["state"] == "done", job["error"]
    for file in job["files"]:
        api.call("GET", file["url"])
    return time.perf_counter() - began, job


def directly(work: Work) -> float:
    tool = TOOLS[work.tool]
    inputs = {tool.inputs[0].name: [Source(work.file, work.file.name)]}
    with tempfile.TemporaryDirectory() as folder:
        began = time.perf_counter()
        tool.run(inputs, tool.parse(work.options), Path(folder), no_progress)
        return time.perf_counter() - began


def measure_jobs(api: Api, work: dict[str, Work]) -> dict:
    # On Linux this lowers one thread's priority, so that both sides meet other work alike.
    waits, like_a_child = [], ThreadPoolExecutor(1, initializer=os.nice, initargs=[NICENESS])
    for name in ("pulse-read", "audit"):
        direct, served, around, extra_cpu = [], [], [], []
        for _ in range(ROUNDS + 2):  # two more, since each of two children has a first time
            own_s = time.process_time()
            direct.append(like_a_child.submit(directly, work[name]).result())
            own_s, before_s = time.process_time() - own_s, cpu_s(api.server.processes())
            took_s, job = through_api(api, work[name])
            extra_cpu.append(cpu_s(api.server.processes()) - before_s - own_s)
            served.append(took_s)
            created, started, ended = (
                datetime.fromisoformat(job[f"{moment}_at"]).timestamp()
                for moment in ("created", "started", "ended")
            )
            waits.append(started - created)
            around.append(took_s - (ended - started))
        added_s = min(served) - min(direct)
        print(f"{name}: {min(direct):.2f} s in a warm process, {added_s:+.2f} s through the API")
        print(f"  before it starts and after it ends: {statistics.median(around):.2f} s")
        print(f"  added CPU time, polling included: {statistics.median(extra_cpu):+.2f} s")
    print(f"an idle worker starts in {statistics.median(waits):.3f} s, {max(waits):.3f} at worst")
    return job


def time_page(api: Api, page: str, session: str) -> float:
    began = time.perf_counter()
    assert api.call("GET", page, headers={"Cookie": f"aisafe_session={session}"}).status == 200
    return 1000 * (time.perf_counter() - began)


def measure_pages(site: Server | Fleet, api: Api, job: dict, other: Api, load: Work) -> None:
    pages = ["/", "/accounts/", "/jobs/", f"/jobs/{job['id']}/", "/api/jobs/"]
    pages += [f"/tools/{name}/" for name in TOOLS]
    (_, few), (session, many) = (
        json.loads(site.python(CROWD.format(job=job["id"], count=count, pages=pages)))
        for count in (30, 1000)
    )
    for page in pages:
        took_ms = statistics.median(time_page(api, page, session) for _ in range(7))
        print(
            f"{page:48}{took_ms:4.0f} ms; {few[page]} queries with 30 jobs, {many[page]} with 1,000"
        )
    jobs = [load.submit(other) for _ in range(30)]
    times = [time_page(api, page, session) for _ in range(12) for page in pages]
    assert other.job(jobs[-1])["state"] == "queued", "The workers ran out of work."
    p95_ms = statistics.quantiles(times, n=20)[-1]
    print(f"{len(times)} pages beside busy workers: p95 {p95_ms:.0f} ms")


def main() -> None:
    with server_bench.site(server_bench.parser(__doc__).parse_args().scaled_out) as (site, folder):
        work, (api, other) = server_bench.generate_work(folder), server_bench.accounts(site, 2)
        measure_pages(site, api, measure_jobs(api, work), other, work["pulse-edit"])


if __name__ == "__main__":
    main()
