"""Which job runs next, and on which kind of worker."""

import uuid
from datetime import timedelta

import pytest
from django.utils import timezone

from aisafe_web.jobs import housekeeping, lanes, submission
from aisafe_web.jobs.models import Worker
from aisafe_web.server import devices
from processing.errors import BadInput
from processing.registry import TOOLS
from tests.aisafe_web.in_process import carry_out, claim, queued_job, text
from tests.aisafe_web.toy import GPU_TOY


def worker(device):
    return Worker.objects.create(id=uuid.uuid4(), device=device, heartbeat_at=timezone.now())


@pytest.fixture
def gpu_job(owner, monkeypatch, settings):
    settings.WORKER_TIMEOUT = timedelta(hours=1)
    monkeypatch.setitem(TOOLS, GPU_TOY.name, GPU_TOY)
    return lambda: submission.submit_run(owner, GPU_TOY, {}, {"texts": [text(owner)]})


def test_people_take_turns_on_one_place(owner, django_user_model):
    first, second, third = (queued_job(owner) for _ in range(3))
    others, order = queued_job(django_user_model.objects.create_user("other")), []
    while job := claim():
        carry_out(job)
        order.append(job)
    assert order == [first, others, second, third]


@pytest.mark.parametrize(
    ("up", "on_cpu", "on_gpu"),
    [
        (["cpu"], {"toy", "gputoy"}, set()),
        (["cpu", "cuda:1"], {"toy"}, {"gputoy"}),
        (["cuda:0"], set(), {"toy", "gputoy"}),
    ],
)
def test_a_job_goes_to_its_kind_of_worker_if_one_is_up(owner, gpu_job, up, on_cpu, on_gpu):
    for device in up:
        worker(device)
    queued_job(owner), gpu_job()
    for lane, tools in ((lanes.CPU, on_cpu), (lanes.GPU, on_gpu)):
        assert {job.tool for job in lane.waiting()} == tools
        assert lane.huey.pending_count() == len(tools)


def test_the_cpu_takes_over_when_the_gpu_worker_falls_silent(gpu_job):
    worker("cpu"), worker("cuda:0")
    job = gpu_job()
    assert claim(lanes.CPU) is None
    Worker.objects.filter(device="cuda:0").update(heartbeat_at=timezone.now() - timedelta(days=1))
    housekeeping.recover()
    assert (lanes.CPU.huey.pending_count(), claim(lanes.CPU)) == (1, job)


@pytest.mark.parametrize(("name", "says"), [("gpu", "cpu or cuda:N"), ("cuda:99", "no cuda:99")])
def test_a_device_that_is_not_there_is_refused(name, says):
    with pytest.raises(BadInput, match=says):
        devices.checked(name)
