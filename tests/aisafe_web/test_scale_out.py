"""What is particular to several machines: shared services, devices, live streams and metrics."""

import io
import json
import zipfile

import pytest
from playwright.sync_api import expect
from prometheus_client.parser import text_string_to_metric_families

from tests.aisafe_web import memory
from tests.aisafe_web.backing import Gateway
from tests.aisafe_web.fleet import Fleet
from tests.aisafe_web.live import rig
from tests.aisafe_web.serving import TOY_AISAFE, Server, eventually, is_running
from tests.aisafe_web.test_nothing_lost import assert_done_once, events
from tests.aisafe_web.test_workers import process_at, start, start_waiting

IS_LIT = """() => {
  const canvas = document.querySelector("canvas");
  return canvas.getContext("2d").getImageData(8, canvas.height - 8, 1, 1).data[1] > 40;
}"""
SCRAPER = {"Authorization": "Bearer for-prometheus"}


@pytest.fixture(scope="module")
def gateway(backing):
    with Gateway(backing.s3) as running:
        yield running


@pytest.fixture(scope="module")
def fleet(tmp_path_factory, backing, gateway):
    settings = {"TOY_GPU": "1", "METRICS_TOKEN": "for-prometheus", "S3_URL": gateway.url}
    settings |= {"OPEN_SIGNUP": "1", "LIVE_WEBRTC": "0"}
    with Fleet(tmp_path_factory.mktemp("fleet"), backing, TOY_AISAFE, **settings) as running:
        yield running


@pytest.fixture(scope="module")
def chromium_flags():
    return ["--use-fake-device-for-media-stream"]


@pytest.fixture(scope="module")
def api(fleet):
    return fleet.api("owner")


def test_files_cross_machines_whole_in_ranges_and_as_a_zip(fleet, api):
    uploads = [api.upload_parts("a.txt", 6, [b"one", b"two"]), api.upload("b.txt", b"")]
    job = api.ended(api.submit("toy", upload=uploads))
    url = job["files"][0]["url"]
    for wanted, status, body in (
        ("bytes=1-3", 206, b"NET"),
        ("bytes=-2", 206, b"WO"),
        ("bytes=99-", 416, b""),
        ("lines=1", 200, b"ONETWO"),
    ):
        answer = api.call("GET", url, headers={"Range": wanted})
        assert (answer.status, answer.body) == (status, body)
    assert api.call("HEAD", url).headers["Content-Length"] == "6"
    with zipfile.ZipFile(io.BytesIO(api.call("GET", job["archive_url"]).body)) as archive:
        assert [archive.read(name) for name in archive.namelist()] == [b"ONETWO", b""]
    assert not any(web.stored_files() for web in fleet.webs)


def test_a_report_keeps_its_order_and_any_character(api):
    report = api.ended(start(api, b"a\0b"))["report"]
    assert (list(report)[:3], report["first_text"]) == (["verdict", "summary", "pid"], "a\0b")


def test_a_large_file_passes_through_in_flat_memory(fleet, api):
    urls = []
    assert memory.added_mib(fleet, lambda: urls.append(memory.upload(api, 128))) < 100
    url = f"/api/uploads/{urls[0]}"
    assert memory.added_mib(fleet, lambda: memory.download_slowly(api, url, slow_s=1)) < 100
    api.call("DELETE", url)


def test_deleting_a_job_drops_what_a_killed_worker_had_sent(fleet, api):
    job, s3 = api.ended(start(api)), fleet.backing.s3.client
    s3.create_multipart_upload(Bucket=fleet.bucket, Key=f"jobs/{job['id']}/large.mp4")
    assert s3.list_multipart_uploads(Bucket=fleet.bucket).get("Uploads")
    api.call("DELETE", f"/api/jobs/{job['id']}/")
    assert not s3.list_multipart_uploads(Bucket=fleet.bucket).get("Uploads")


def test_gpu_jobs_go_to_a_gpu_worker_and_one_that_runs_out_of_memory_fails_alone(
    fleet, api, tmp_path
):
    def begin(tool, **options):
        return api.submit(tool, upload=api.upload("a.txt", b"hi"), **options)

    def device_of(tool):
        return api.ended(begin(tool))["report"]["device"]

    assert device_of("gputoy") == "cpu"
    with fleet.machine("gpu", "worker", "--device", "cuda:0", "--workers", "2"):
        assert (device_of("gputoy"), device_of("toy")) == ("cuda:0", "cpu")
        neighbour = begin("gputoy", act="wait", gate=str(tmp_path / "gate"))
        child = process_at(tmp_path / "gate")
        failed = api.ended(begin("gputoy", act="exhaust_gpu"))
        assert failed["error"].startswith("The GPU ran out of memory")
        assert device_of("gputoy") == "cuda:0"
        assert is_running(child)
    eventually(lambda: events(fleet, neighbour) == ["started"])  # the CPU worker has taken it over
    (tmp_path / "gate").touch()
    assert api.ended(neighbour)["report"]["device"] == "cpu"


def test_metrics_need_their_token_and_count_across_machines(api, toy_api, tmp_path):
    def scrape():
        text = api.call("GET", "/metrics", headers=SCRAPER).body.decode()
        samples = (s for family in text_string_to_metric_families(text) for s in family.samples)
        return {(s.name, *sorted(s.labels.values())): s.value for s in samples}

    assert api.call("GET", "/metrics").status == 404
    assert toy_api.call("GET", "/metrics", headers={"Authorization": "Bearer "}).status == 404
    start_waiting(api, tmp_path / "gate")
    last, before = start(api), scrape()
    assert before["aisafe_queue_depth", "cpu"] == before["aisafe_jobs_running",] == 1
    assert (before["aisafe_worker_places", "cpu"], before["aisafe_live_streams",]) == (1, 0)
    (tmp_path / "gate").touch()
    api.ended(last)
    api.call("DELETE", f"/api/jobs/{last['id']}/")
    after, count = scrape(), ("aisafe_job_seconds_count", "done", "toy")
    assert (after["aisafe_queue_depth", "cpu"], after[count] - before.get(count, 0)) == (0, 2)


def test_a_live_stream_reaches_an_output_page_on_another_web_machine(fleet, browser):
    here, there = fleet.webs
    with browser.new_context(base_url=here.url, permissions=["camera"]) as context:
        context.set_default_timeout(60_000)
        rig.sign_up(page := context.new_page(), here, "streamer")
        page.goto("/live/")
        rig.choose_size(page, (320, 240))
        rig.start_camera(page, "WebSocket")
        output = context.new_page()
        output.goto(rig.make_link(page).replace(here.url, there.url))
        output.wait_for_function(IS_LIT, polling=100)

        second = context.new_page()
        second.goto(f"{there.url}/live/")
        second.get_by_role("button", name="Start the camera").click()
        expect(second.get_by_role("alert")).to_contain_text("Busy: your account", timeout=60_000)

        fleet.backing.redis.stop()
        output.wait_for_function(f"() => !({IS_LIT})()", polling=100)
        fleet.backing.redis.start()
        output.wait_for_function(IS_LIT, polling=100)
        assert rig.live_processes(here)
        assert not rig.live_processes(there)


def test_every_line_of_the_log_is_json(fleet, api):
    assert_done_once(api, job := start(api))
    lines = [json.loads(line) for line in fleet.log.read_text().splitlines()]
    ending = [line for line in lines if line.get("job") == job["id"]][-1]
    assert {"time", "level", "message", "tool", "attempt", "ran_s"} <= ending.keys()


def test_a_job_outlasts_a_restart_of_the_database_and_of_the_store(fleet, gateway, api, tmp_path):
    job, _ = start_waiting(api, tmp_path / "gate")
    fleet.backing.postgres.stop()
    fleet.backing.postgres.start()
    # Both web processes, and each connection in their pools.
    eventually(lambda: all(api.call("GET", "/healthz").status == 200 for _ in range(20)))
    gateway.stop()
    try:
        (tmp_path / "gate").touch()
        health = api.call("GET", "/healthz")
        assert (health.status, health.json()["checks"]["storage"]) == (503, "failing")
    finally:
        gateway.start()
    assert_done_once(api, job)
    assert events(fleet, job) == ["started", "done"]


@pytest.mark.parametrize(
    ("wrong", "named"),
    [
        ({"SECRET_KEY": ""}, "AISAFE_SECRET_KEY"),
        ({"DATABASE_URL": ""}, "another database"),
        ({"S3_SECRET_KEY": "other"}, "AISAFE_S3_"),
    ],
)
def test_a_wrong_setting_is_named_at_the_start(fleet, tmp_path, wrong, named):
    machine = Server(tmp_path / "home", TOY_AISAFE, **fleet.settings | wrong)
    assert named in machine.aisafe("invite")["error"]
