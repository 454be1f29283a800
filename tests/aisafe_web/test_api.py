"""What the API accepts and refuses, and who may see what. No worker runs here."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from aisafe_web.jobs.models import Job
from aisafe_web.uploads import receiving
from aisafe_web.uploads.models import Upload
from tests.aisafe_web.in_process import finished_job, text


def submit(client, **fields):
    usual = {"tool": "toy", "file": SimpleUploadedFile("a.txt", b"hi")}
    return client.post("/api/jobs/", {k: v for k, v in (usual | fields).items() if v is not None})


def test_form_fields_get_their_declared_types(owners_client):
    job = submit(owners_client, times="3", shout="false", words=["a b", "c"], gate="").json()
    assert job["options"] == {"times": 3, "shout": False, "words": ["a b", "c"]}
    assert (job["state"], job["progress"], job["error"]) == ("queued", 0, None)
    assert (job["report"], job["files"]) == (None, [])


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
    "body", ["[]", "{", '{"tool": {}}', '{"tool": "toy", "upload": {}, "words": [[]]}']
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


def test_only_the_owner_reaches_a_job_its_files_and_its_original(
    owner, owners_client, django_user_model
):
    job = finished_job(owner)
    original, base = job.inputs.get(), f"/api/jobs/{job.id}/"
    readable = [base, f"{base}archive.zip", original.url, *(f.url for f in job.files.all())]
    readable += [f"/jobs/{job.id}/", f"/tools/toy/?from={job.id}"]
    requests = [("GET", url) for url in readable] + [
        ("DELETE", base),
        ("POST", f"{base}cancel/"),
        ("POST", f"/jobs/{job.id}/cancel/"),
        ("POST", f"/jobs/{job.id}/delete/"),
        *((method, original.url) for method in ("HEAD", "PATCH", "DELETE")),
    ]
    outsider, anonymous = Client(), Client()
    outsider.force_login(django_user_model.objects.create_user("outsider"))
    for method, url in requests:
        assert outsider.generic(method, url).status_code == 404, (method, url)
        expected = 401 if url.startswith("/api/") else 302
        assert anonymous.generic(method, url).status_code == expected, (method, url)
    assert submit(outsider, upload=original.upload_id).status_code == 404
    assert outsider.get("/api/jobs/").json()["results"] == []
    assert str(job.id) not in outsider.get("/jobs/").content.decode()
    assert [owners_client.get(url).status_code for url in readable] == [200] * len(readable)
    assert owners_client.get("/api/jobs/").json()["results"][0]["id"] == str(job.id)


def test_a_browser_session_needs_the_csrf_token(owner):
    browser = Client(enforce_csrf_checks=True)
    browser.force_login(owner)
    assert submit(browser).status_code == 403


def test_health_is_503_without_a_worker(site, client):
    assert client.get("/healthz").status_code == 503
