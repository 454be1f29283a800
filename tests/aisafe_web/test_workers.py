"""Jobs on a real server, with real worker processes."""

import io
import threading
import zipfile

import psutil

from tests.aisafe_web.serving import eventually, is_running


def start(api, content=b"hi", **options):
    return api.submit("toy", upload=api.upload("a.txt", content), **options)


def process_at(gate):
    pid = gate.with_suffix(".pid")
    return psutil.Process(int(eventually(lambda: pid.exists() and pid.read_text())))


def start_waiting(api, gate, act="wait", **options):
    """Start a job that waits for the file `gate`. Return it, and the process that runs it."""
    job = start(api, act=act, gate=str(gate), **options)
    eventually(lambda: api.job(job)["progress"] == 0.5)
    return job, process_at(gate)


def scratch_is_cleared(api):
    return eventually(lambda: not any((api.server.home / "scratch").iterdir()))


def test_a_job_gives_its_report_and_a_file_that_can_be_read_in_ranges(toy_api):
    job = toy_api.ended(start(toy_api, b"hello", signature=toy_api.upload("me.txt", b"me")))
    assert (job["state"], job["progress"], job["verdict"]) == ("done", 1, "protected")
    assert job["report"]["first_text"] == "hello"
    (file,) = job["files"]
    assert toy_api.call("GET", file["url"]).body == b"HELLO ME"
    part = toy_api.call("GET", file["url"], headers={"Range": "bytes=1-3", "Accept": "video/*"})
    assert (part.status, part.body, part.headers["Content-Range"]) == (206, b"ELL", "bytes 1-3/8")
    assert toy_api.call("GET", file["url"], headers={"Range": "bytes=99-"}).status == 416
    assert toy_api.call("GET", file["url"], headers={"Range": "lines=1"}).body == b"HELLO ME"


def test_a_request_can_wait_for_its_job_to_end(toy_api, tmp_path):
    job, _ = start_waiting(toy_api, tmp_path / "gate")

    def asked(seconds):
        return toy_api.call("GET", f"/api/jobs/{job['id']}/?wait={seconds}")

    assert asked(0.1).json()["state"] == "running"
    assert (asked(60).status, asked("soon").status) == (400, 400)
    threading.Timer(0.3, toy_api.call, ["POST", f"/api/jobs/{job['id']}/cancel/"]).start()
    assert asked(2).json()["state"] == "cancelled"


def test_jobs_share_one_warm_process_of_lower_priority(toy_api):
    first, second = (toy_api.ended(start(toy_api))["report"] for _ in range(2))
    assert first["pid"] == second["pid"]
    assert first["niceness"] == min(19, toy_api.server.web_process().nice() + 10)


def test_several_results_come_as_a_zip_without_the_private_one(toy_api):
    uploads = [toy_api.upload('"é" <b>.txt', b"one"), toy_api.upload("../b.txt", b"two")]
    job = toy_api.ended(toy_api.submit("toy", upload=uploads))
    with zipfile.ZipFile(io.BytesIO(toy_api.call("GET", job["archive_url"]).body)) as archive:
        contents = {name: archive.read(name) for name in archive.namelist()}
    assert contents == {'0-"é" <b>.txt': b"ONE", "1-b.txt": b"TWO"}
    disposition = toy_api.call("GET", job["files"][0]["url"]).headers["Content-Disposition"]
    assert disposition == "attachment; filename*=utf-8''0-%22%C3%A9%22%20%3Cb%3E.txt"


def test_bad_input_fails_in_the_tools_words_and_the_next_job_runs(toy_api):
    job = toy_api.ended(start(toy_api, act="refuse"))
    assert (job["state"], job["error"]) == ("failed", "<b>This</b> text will not do.")
    assert job["files"] == []
    assert scratch_is_cleared(toy_api)
    assert toy_api.ended(start(toy_api))["state"] == "done"


def test_a_bug_is_logged_without_its_text(toy_api):
    job = toy_api.ended(start(toy_api, act="raise"))
    log = toy_api.server.log.read_text()
    assert job["state"] == "failed"
    assert "KeyError" in log
    assert "a private cell" not in log + job["error"]


def test_not_protected_fails_with_its_report_and_no_file(toy_api):
    job = toy_api.ended(start(toy_api, act="leak"))
    assert (job["state"], job["error"], job["files"]) == ("failed", "It still leaks.", [])
    assert job["report"]["verdict"] == "not_protected"
    assert toy_api.call("GET", f"/api/jobs/{job['id']}/archive.zip").status == 404
    anyway = toy_api.ended(start(toy_api, act="leak_anyway"))
    assert (anyway["state"], anyway["verdict"], len(anyway["files"])) == (
        "done",
        "not_protected",
        1,
    )


def test_cancel_kills_the_process_and_the_next_job_runs(toy_api, tmp_path):
    job, process = start_waiting(toy_api, tmp_path / "gate")
    assert toy_api.job(job)["stage"] == "Halfway"
    following = start(toy_api)
    toy_api.call("POST", f"/api/jobs/{job['id']}/cancel/")
    assert toy_api.ended(following)["state"] == "done"
    assert not is_running(process)
    assert (toy_api.job(job)["state"], toy_api.job(job)["files"]) == ("cancelled", [])


def test_a_child_killed_while_idle_is_replaced(toy_api):
    process = psutil.Process(toy_api.ended(start(toy_api))["report"]["pid"])
    process.kill()
    eventually(lambda: not is_running(process))
    assert toy_api.ended(start(toy_api))["state"] == "done"


def test_samples_and_inspections_do_not_wait_behind_a_run(toy_api, tmp_path):
    job, _ = start_waiting(toy_api, tmp_path / "gate")
    sample = toy_api.ended(toy_api.submit("toy", "/api/samples/"))["report"]
    inspection = toy_api.submit("toy", "/api/inspections/", upload=sample["upload"])
    assert toy_api.ended(inspection)["report"] == {"lengths": [len("a sample")]}
    assert toy_api.call("GET", "/api/jobs/").json()["results"][0]["id"] == job["id"]
    (tmp_path / "gate").touch()
    assert toy_api.ended(job)["state"] == "done"
