"""What the API accepts and refuses, and who may see what. No worker runs here."""

import errno
from itertools import count
from types import SimpleNamespace
from unittest.mock import Mock

import pytest
from django.core.cache.backends.locmem import LocMemCache
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from aisafe_web.api import throttling
from aisafe_web.jobs import lifecycle, submission, waiting
from aisafe_web.jobs.models import Job
from aisafe_web.uploads import receiving
from aisafe_web.uploads.models import Upload
from tests.aisafe_web.in_process import finished_job, queued_job, text


def submit(client, **fields):
    usual = {"tool": "toy", "file": SimpleUploadedFile("a.txt", b"hi")}
    return client.post("/api/jobs/", {k: v for k, v in (usual | fields).items() if v is not None})


def test_form_fields_get_their_declared_types(owners_client):
    job = submit(owners_client, times="3", shout="false", words=["a b", "c"], gate="").json()
    assert job["options"] == {"times": 3, "shout": False, "words": ["a b", "c"]}
    assert (job["state"], job["progress"], job["error"]) == ("queued", 0, None)
    assert (job["report"], job["files"]) == (None, [])


def test_a_wait_stops_as_soon_as_the_job_has_ended(owner, owners_client, monkeypatch):
    job = queued_job(owner)
    clock = Mock(**{"monotonic.side_effect": count(step=0.01)})
    clock.sleep.side_effect = lambda seconds: lifecycle.cancel(job)
    monkeypatch.setattr(waiting, "time", clock)
    assert owners_client.get(f"/api/jobs/{job.id}/?wait=2").json()["state"] == "cancelled"
    (slept,) = clock.sleep.call_args_list
    assert slept.args[0] <= 0.1


def test_inputs_are_files_or_upload_ids_in_the_order_given(owner, owners_client):
    ids = [str(text(owner, name).id) for name in ("z.txt", "a.txt")]
    signature = SimpleUploadedFile("me.txt", b"me")
    job = submit(owners_client, file=None, upload=ids, signature=signature).json()
    given = [(item["input"], item["name"]) for item in job["inputs"]]
    assert given == [("texts", "z.txt"), ("texts", "a.txt"), ("signature", "me.txt")]


@pytest.mark.parametrize(
    ("fields", "status", "message"),
    [
        ({"tool": "nothing"}, 400, "tool must be one of"),
        ({"times": "9"}, 400, "times must be from 1 to 5, not 9."),
        ({"times": "lots"}, 400, "times: A valid integer is required."),
        ({"act": "dance"}, 400, "act must be one of"),
        ({"colour": "red"}, 400, "toy has no option 'colour'."),
        ({"secret": "true"}, 400, "secret is only offered on the command line."),
        ({"file": None}, 400, "Texts is needed"),
        ({"upload": "not-an-id"}, 404, "You have no upload with that id."),
        ({"signature": SimpleUploadedFile("s", b"x" * 11)}, 413, "limit of 10 bytes"),
        ({"signature": [SimpleUploadedFile(n, b"") for n in "ab"]}, 400, "takes one file, not 2"),
        ({"tool": "pulse-edit", "bpm": "20"}, 400, "bpm must be from 45 to 180, not 20."),
        ({"tool": "pulse-edit", "bpm": "nan"}, 400, "bpm"),
        ({"tool": "pulse-edit", "method": "paper"}, 400, "only offered on the command line"),
    ],
)
def test_a_refused_job_names_the_cause_and_leaves_nothing(
    owners_client, settings, fields, status, message
):
    response = submit(owners_client, **fields)
    assert response.status_code == status
    assert message in response.json()["error"]
    assert not Job.objects.exists()
    assert not Upload.objects.exists()
    assert list(settings.MEDIA_ROOT.glob("*/*")) == []


@pytest.mark.parametrize(
    "body",
    [
        *("[]", "{", '{"tool": {}}', '{"tool": "toy", "upload": {}, "words": [[]]}'),
        pytest.param("[" * 100_000, id="deep"),
        pytest.param('{"tool": "toy", "times": 1' + "0" * 400 + "}", id="huge"),
    ],
)
def test_malformed_json_is_refused(owners_client, body):
    response = owners_client.post("/api/jobs/", body, "application/json")
    assert (response.status_code, list(response.json())) == (400, ["error"])


def test_an_unfinished_upload_cannot_be_used(owner, owners_client):
    upload = receiving.begin(owner, "a.txt", 5)
    assert "Only 0 of 5 bytes" in submit(owners_client, upload=upload.id).json()["error"]


def test_the_queue_is_limited_for_each_account(owners_client, settings):
    settings.MAX_QUEUED_JOBS = 1
    first = submit(owners_client).json()
    assert submit(owners_client).status_code == 429
    assert owners_client.post(f"/api/jobs/{first['id']}/cancel/").json()["state"] == "cancelled"
    assert submit(owners_client).status_code == 201


def test_another_accounts_upload_or_result_cannot_be_an_input(owner, django_user_model):
    job, outsider = finished_job(owner), Client()
    outsider.force_login(django_user_model.objects.create_user("outsider"))
    assert submit(outsider, upload=job.inputs.get().upload_id).status_code == 404
    assert submit(outsider, signature=f"job:{job.id}").status_code == 404


def test_following_next_gives_every_job_once_newest_first(owner, owners_client):
    made = [str(queued_job(owner).id) for _ in range(5)]
    seen, url = [], "/api/jobs/?page_size=2"
    while url:
        page = owners_client.get(url).json()
        assert (page["count"], len(page["results"]) <= 2) == (5, True)
        seen, url = seen + [job["id"] for job in page["results"]], page["next"]
    assert seen == made[::-1]


def test_the_list_is_filtered_by_state_and_tool(owner, owners_client):
    done = finished_job(owner)
    queued_job(owner)
    (found,) = owners_client.get("/api/jobs/?state=done&tool=toy").json()["results"]
    assert found["id"] == str(done.id)
    assert owners_client.get("/api/jobs/?tool=cloak").json()["count"] == 0


def test_past_the_rate_limit_one_account_is_told_how_long_to_wait(
    owners_client, settings, django_user_model
):
    settings.API_REQUESTS_PER_MINUTE = 3
    answers = [owners_client.get("/api/jobs/") for _ in range(4)]
    assert [answer.status_code for answer in answers] == [200, 200, 200, 429]
    assert 0 < int(answers[-1]["Retry-After"]) <= 60
    assert list(answers[-1].json()) == ["error"]
    other = Client()
    other.force_login(django_user_model.objects.create_user("other"))
    assert other.get("/api/jobs/").status_code == 200


def test_the_limit_on_starting_jobs_leaves_them_readable(owners_client, settings):
    settings.API_JOBS_PER_MINUTE = 1
    assert submit(owners_client).status_code == 201
    assert owners_client.post("/api/samples/", {"tool": "toy"}).status_code == 429
    assert owners_client.get("/api/jobs/").status_code == 200


def test_a_batch_of_500_files_and_four_polling_pages_fit_in_one_minute(owner):
    request = SimpleNamespace(user=owner)
    throttle = throttling.Requests()
    throttle.cache, throttle.timer = LocMemCache("batch", {}), lambda: 0
    assert all(throttle.allow_request(request, None) for _ in range(2 * 500 + 4 * 150))


def test_a_job_can_be_deleted_when_the_disk_is_too_full_to_count_requests(
    owner, owners_client, monkeypatch
):
    job = finished_job(owner)
    full = Mock(get=Mock(return_value=[]), set=Mock(side_effect=OSError(errno.ENOSPC, "Full")))
    monkeypatch.setattr(throttling.Requests, "cache", full)
    assert owners_client.delete(f"/api/jobs/{job.id}/").status_code == 204
    assert full.set.called


@pytest.mark.parametrize(
    ("method", "url", "headers", "status"),
    [
        ("GET", "/api/nothing/", {}, 404),
        ("GET", "/api/jobs/not-an-id/", {}, 404),
        ("GET", "/api/jobs/?page=9", {}, 404),
        ("GET", "/api/jobs/?state=asleep", {}, 400),
        ("PUT", "/api/jobs/", {}, 405),
        ("GET", "/api/jobs/", {"Authorization": "Token wrong"}, 401),
        ("GET", "/api/jobs/", {"Authorization": "Token caf\xe9"}, 401),
        ("GET", "/api/jobs/", {"Host": "other.invalid"}, 400),
    ],
)
def test_every_refusal_has_one_shape(owners_client, method, url, headers, status):
    response = owners_client.generic(method, url, headers=headers)
    assert (response.status_code, list(response.json())) == (status, ["error"])


def test_a_fault_has_that_shape_too_and_no_details(owners_client, monkeypatch):
    monkeypatch.setattr(submission, "submit_run", Mock(side_effect=KeyError("private")))
    owners_client.raise_request_exception = False
    response = submit(owners_client)
    assert response.status_code == 500
    assert response.json() == {"error": "Something went wrong on the server."}


def test_health_is_503_without_a_worker(site, client):
    assert client.get("/healthz").status_code == 503
