"""Things break, on one machine and on several, and each job still ends exactly once."""

import http.client
import json
import os
import shutil
import signal
import sqlite3
import uuid
from contextlib import closing
from urllib.parse import urlsplit

import psutil
import psycopg
import pytest

from tests.aisafe_web.fleet import Fleet
from tests.aisafe_web.serving import TOY_AISAFE, TUS, Server, eventually, is_running
from tests.aisafe_web.test_workers import scratch_is_cleared, start, start_waiting
from tests.aisafe_web.toy import digest

QUICK = {"WORKER_TIMEOUT_SECONDS": "1.5", "SWEEP_SECONDS": "0.2"}
PART = TUS | {"Content-Type": "application/offset+octet-stream"}


@pytest.fixture(scope="module", params=["embedded", "scaled out"])
def setup(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("setup")
    if request.param == "embedded":
        made = Server(folder / "home", TOY_AISAFE, **QUICK)
    else:
        made = Fleet(folder, request.getfixturevalue("backing"), TOY_AISAFE, **QUICK)
    with made:
        yield made


@pytest.fixture(scope="module")
def api(setup):
    return setup.api("owner")


def events(setup, job):
    lines = (json.loads(line) for line in setup.log.read_text().splitlines() if job["id"] in line)
    return [line["event"] for line in lines if line.get("event") not in (None, "queued")]


def files_of(setup, id):
    return [file for file in setup.stored_files() if id in file.parts]


def checkpoint_of(setup, job):
    query = f"SELECT checkpoint_key FROM jobs_job WHERE id = '{uuid.UUID(job['id']).hex}'"
    if isinstance(setup, Fleet):
        with psycopg.connect(setup.settings["DATABASE_URL"]) as database:
            return database.execute(query).fetchone()[0]
    with closing(sqlite3.connect(setup.home / "database" / "aisafe.sqlite3", 60)) as database:
        return database.execute(query).fetchone()[0]


def assert_done_once(api, job, content=b"HI"):
    ended = api.ended(job)
    assert (ended["state"], ended["error"]) == ("done", None)
    assert [api.call("GET", file["url"]).body for file in ended["files"]] == [content]
    eventually(lambda: "done" in events(api.server, job))
    assert events(api.server, job).count("done") == 1
    eventually(lambda: len(files_of(api.server, job["id"])) == 2)  # that one, and the private one
    return ended


def kill_worker(setup, child):
    """With several machines, the worker's whole machine is lost, and a blank one replaces it."""
    if isinstance(setup, Fleet):
        os.killpg(setup.worker.process.pid, signal.SIGKILL)
        setup.worker.stop()
        shutil.rmtree(setup.worker.home)
        setup.worker.start()
    else:
        child.parent().kill()
    eventually(lambda: not is_running(child))


def kill_web(setup, child):
    for process in (processes := setup.web_processes()):
        process.kill()
    eventually(lambda: not any(map(is_running, processes)))


def begin_upload(api):
    """Send the first of two parts. Return the upload's address."""
    url = api.call("POST", "/api/uploads/", headers=TUS | {"Upload-Length": "10"}).json()["url"]
    assert api.call("PATCH", url, b"first", PART | {"Upload-Offset": "0"}).status == 204
    return url


def stall_in_second_part(api, url):
    connection = http.client.HTTPConnection(urlsplit(api.server.url).netloc)
    headers = {"Authorization": f"Token {api.token}", "Upload-Offset": "5", "Content-Length": "5"}
    connection.request("PATCH", urlsplit(url).path, b"XX", PART | headers)
    return closing(connection)


@pytest.mark.parametrize(
    ("kill", "resumed_from"),
    [(lambda setup, child: child.kill(), 2), (kill_worker, 2), (kill_web, 0)],
    ids=["child", "worker", "web"],
)
def test_a_kill_in_mid_job_and_mid_upload_loses_neither(setup, api, tmp_path, kill, resumed_from):
    gate, key = tmp_path / "gate", "open sesame 4711"
    job, child = start_waiting(api, gate, act="train", key=key)
    eventually(lambda: checkpoint_of(setup, job))
    with stall_in_second_part(api, url := begin_upload(api)):
        kill(setup, child)

    assert api.call("GET", url).status == 409
    assert api.call("HEAD", url).headers["Upload-Offset"] == "5"
    assert api.call("PATCH", url, b"other", PART | {"Upload-Offset": "5"}).status == 204
    assert api.call("GET", url).body == b"firstother"

    eventually(lambda: api.job(job)["interim"] == {"epoch": resumed_from + 2, "loss": None})
    written = [setup.log, *(setup.home / "database").glob("*.sqlite3")]
    assert not any(key.encode() in path.read_bytes() for path in written)
    gate.touch()
    report = assert_done_once(api, job)["report"]
    assert (report["resumed_from"], report["key_digest"]) == (resumed_from, digest(key))


def test_a_result_that_was_half_stored_is_never_served(setup, api, tmp_path):
    job = start(api, act="stall_delivery", gate=str(tmp_path / "gate"))
    eventually(lambda: files_of(setup, job["id"]))
    assert api.job(job)["files"] == []
    assert api.call("GET", f"/api/jobs/{job['id']}/files/1/0-a.txt").status == 404
    kill_worker(setup, psutil.Process(int((tmp_path / "gate").read_text())))
    assert_done_once(api, job)


def test_a_job_that_keeps_crashing_stops_after_three_tries(setup, api, tmp_path):
    job = api.ended(start(api, act="die", gate=str(tmp_path / "deaths")))
    assert (job["state"], job["files"]) == ("failed", [])
    assert "3 times" in job["error"]
    assert (tmp_path / "deaths").read_text() == "xxx"


def test_a_lost_queue_loses_no_job(setup, api, tmp_path):
    running, _ = start_waiting(api, tmp_path / "gate")
    waiting = [start(api)]
    if isinstance(setup, Fleet):
        setup.backing.redis.stop()
        waiting.append(start(api))
        assert api.call("GET", "/healthz").json()["checks"]["queue"] == "failing"
        setup.backing.redis.start()
    else:
        with (
            closing(sqlite3.connect(setup.home / "database" / "queue.sqlite3", 60)) as queue,
            queue,
        ):
            assert queue.execute("DELETE FROM task").rowcount
    (tmp_path / "gate").touch()
    for job in (running, *waiting):
        assert_done_once(api, job)
        assert events(setup, job) == ["started", "done"]


@pytest.mark.parametrize("what", ["job", "account"])
def test_a_deletion_in_mid_run_leaves_no_process_and_no_file(setup, api, tmp_path, what):
    api = setup.api(name := f"leaver-{uuid.uuid4().hex[:8]}") if what == "account" else api
    scratch_is_cleared(api)
    before = set(setup.stored_files())
    if what == "account":
        api.ended(start(api))
        begin_upload(api)
    job, child = start_waiting(api, tmp_path / "gate", act="train")
    eventually(lambda: checkpoint_of(setup, job))
    if what == "account":
        setup.python(f"User.objects.get(username='{name}').delete()")
    else:
        assert api.call("DELETE", f"/api/jobs/{job['id']}/").status == 204
    eventually(lambda: set(setup.stored_files()) <= before and not is_running(child))


def test_expired_originals_abandoned_uploads_and_stray_files_are_swept(setup, api):
    job, abandoned, fresh = api.ended(start(api)), begin_upload(api), begin_upload(api)
    gone = [job["inputs"][0]["upload"], abandoned.rpartition("/")[2]]
    assert all(files_of(setup, id) for id in gone)
    setup.python(f"""
from aisafe_web import storage
storage.save("jobs/stray", storage.Streamed([b"no row"]))
Job.objects.filter(pk="{job["id"]}").update(ended_at="2020-01-01 00:00Z")
Upload.objects.filter(pk="{gone[1]}").update(touched_at="2020-01-01 00:00Z")
""")
    eventually(lambda: not any(files_of(setup, id) for id in (*gone, "stray")))
    assert len(files_of(setup, job["id"])) == 1
    assert api.call("GET", job["files"][0]["url"]).body == b"HI"
    assert api.call("HEAD", fresh).headers["Upload-Offset"] == "5"


def test_one_persons_long_jobs_do_not_hold_up_anothers_short_one(setup, api, tmp_path):
    long, _ = start_waiting(api, tmp_path / "gate")
    more = [start(api, act="wait", gate=str(tmp_path / "gate")) for _ in range(2)]
    other = setup.api("other")
    assert_done_once(other, start(other))
    assert [api.job(job)["state"] for job in (long, *more)] == ["running", "queued", "queued"]
    (tmp_path / "gate").touch()
    assert api.ended(more[-1])["state"] == "done"
