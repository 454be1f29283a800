"""Figures for Prometheus. Those of jobs come from the database, so all web processes agree."""

from collections import Counter
from collections.abc import Iterator
from itertools import accumulate

from django.conf import settings
from django.db.models import Count, Min
from django.http import Http404, HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.crypto import constant_time_compare
from django.views.decorators.http import require_safe
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from prometheus_client.core import GaugeMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.registry import Collector
from prometheus_client.utils import floatToGoString

from aisafe_web.jobs.lanes import LANES
from aisafe_web.jobs.models import Job, State, Tally, Worker
from aisafe_web.live import seats


@require_safe
def metrics(request: HttpRequest) -> HttpResponse:
    """There is no such page but for whoever has AISAFE_METRICS_TOKEN."""
    given = request.headers.get("Authorization", "")
    token = settings.METRICS_TOKEN
    if not (token and constant_time_compare(given, f"Bearer {token}")):
        raise Http404
    return HttpResponse(generate_latest(Figures()), content_type=CONTENT_TYPE_PLAIN_0_0_4)


class Figures(Collector):
    def collect(self) -> Iterator[Metric]:
        yield from _queues()
        yield from _workers()
        yield _job_times()
        for name, held in (("streams", seats.STREAMS), ("viewers", seats.VIEWERS)):
            yield GaugeMetricFamily(f"aisafe_live_{name}", "On this web process.", held.count)


def _queues() -> Iterator[Metric]:
    depth = GaugeMetricFamily("aisafe_queue_depth", "Jobs that are waiting.", labels=["queue"])
    age = GaugeMetricFamily("aisafe_queue_oldest_seconds", "The longest wait.", labels=["queue"])
    now = timezone.now()
    for lane in LANES:
        waiting = lane.waiting().aggregate(count=Count("id"), since=Min("created_at"))
        depth.add_metric([lane.name], waiting["count"])
        age.add_metric([lane.name], (now - (waiting["since"] or now)).total_seconds())
    yield from (depth, age)


def _workers() -> Iterator[Metric]:
    running = Job.objects.filter(state=State.RUNNING).count()
    yield GaugeMetricFamily("aisafe_jobs_running", "Jobs that a worker has in hand.", running)
    counts = Counter(cpu=0, cuda=0)
    for worker in Worker.alive():
        counts[worker.device.partition(":")[0]] += worker.places
    places = GaugeMetricFamily("aisafe_worker_places", "Jobs that can run.", labels=["device"])
    for device, count in counts.items():
        places.add_metric([device], count)
    yield places


def _job_times() -> Metric:
    times = HistogramMetricFamily(
        "aisafe_job_seconds", "How long each run's last attempt took.", labels=["tool", "state"]
    )
    tallies = list(Tally.objects.all())
    for labels in sorted({(tally.tool, tally.state) for tally in tallies}):
        own = [tally for tally in tallies if (tally.tool, tally.state) == labels]
        counts = {tally.at_most_s: tally.count for tally in own}
        so_far = accumulate(counts.get(bound, 0) for bound in Tally.BOUNDS_S)
        buckets = list(zip(map(floatToGoString, Tally.BOUNDS_S), so_far, strict=True))
        times.add_metric(labels, buckets, sum(tally.total_s for tally in own))
    return times
