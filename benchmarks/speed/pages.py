"""How fast the pages are with many jobs and with busy workers, and how soon a job starts."""

import json
import statistics

from benchmarks import server_bench
from benchmarks.commands import cost_here
from benchmarks.speed.markdown import row, table
from benchmarks.speed.run import Run
from benchmarks.speed.served import ended, seconds_between
from processing.registry import TOOLS
from tests.aisafe_web.serving import Api

FEW_JOBS, MANY_JOBS = 30, 1000
PAGE_MS, BUSY_PAGE_MS, START_S = 100, 200, 0.3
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
print(json.dumps(queries))
"""


def _page_ms(api: Api, page: str, session: str) -> float:
    def get() -> None:
        assert api.call("GET", page, headers={"Cookie": f"aisafe_session={session}"}).status == 200

    return 1000 * cost_here(get).wall_s


def measure(run: Run) -> None:
    table("Pages and the queue", "", "Measured", "Aim")

    def at_most(limit: float, figure: float, shown: str, what: str) -> None:
        row(what, run.targets.at_most(limit, figure, shown, what), shown.format(limit))

    with server_bench.site(run.scaled_out) as (site, folder):
        work, (api, other) = server_bench.generate_work(folder), server_bench.accounts(site, 2)
        server_bench.wait_until_idle(site.processes())
        jobs = [ended(api, work["audit"].submit(api)) for _ in range(10)]
        wait_s = max(seconds_between(job, "created", "started") for job in jobs)
        at_most(START_S, wait_s, "{:.2f} s", "An idle worker starts a job, the worst of ten")

        job, session = jobs[-1]["id"], server_bench.session_of(api)
        pages = ["/", "/accounts/", "/jobs/", f"/jobs/{job}/", "/api/jobs/", "/live/"]
        pages += [f"/tools/{name}/" for name in TOOLS]
        few, many = (
            json.loads(site.python(CROWD.format(job=job, count=count, pages=pages)))
            for count in (FEW_JOBS, MANY_JOBS)
        )
        took_ms, slowest = max(
            (statistics.median(_page_ms(api, page, session) for _ in range(7)), page)
            for page in pages
        )
        what = f"The slowest of {len(pages)} pages with {MANY_JOBS:,} jobs in the account"
        at_most(PAGE_MS, took_ms, "{:.0f} ms", f"{what}, `{slowest.replace(job, 'ID')}`")
        what = f"Pages that make more queries then than with {FEW_JOBS} jobs"
        grown = sum(many[page] > few[page] for page in pages)
        at_most(0, grown, "{}", f"{what}; the most is {max(many.values())}")

        jobs = [work["pulse-edit"].submit(other) for _ in range(30)]
        times_ms = [_page_ms(api, page, session) for _ in range(12) for page in pages]
        assert other.job(jobs[-1])["state"] == "queued", "The workers ran out of work."
        p95_ms = statistics.quantiles(times_ms, n=20)[-1]
        at_most(BUSY_PAGE_MS, p95_ms, "{:.0f} ms", "Those pages while every worker is busy, p95")
