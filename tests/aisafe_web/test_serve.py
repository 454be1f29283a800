"""Starting, stopping and restarting `aisafe serve`."""

import os
import signal
import stat
import subprocess
import sys
from urllib.parse import urlsplit

import psutil
import pytest

from tests.aisafe_web.serving import TOY_AISAFE, Server, eventually, is_running
from tests.aisafe_web.test_workers import start, start_waiting

STOPS = {
    "Ctrl-C": lambda pid: os.killpg(pid, signal.SIGINT),
    "SIGTERM": lambda pid: os.kill(pid, signal.SIGTERM),
    "SIGKILL": lambda pid: os.kill(pid, signal.SIGKILL),
}


def test_every_kind_of_stop_ends_every_process_and_the_job_survives(tmp_path):
    with Server(tmp_path / "home", TOY_AISAFE) as server:
        api, gate = server.api("owner"), tmp_path / "gate"
        job, _ = start_waiting(api, gate)
        for name, stop in STOPS.items():
            eventually(lambda: api.job(job)["progress"] == 0.5)
            processes = server.processes()
            stop(server.process.pid)
            assert server.process.wait(60) == (-9 if name == "SIGKILL" else 0)
            eventually(lambda processes=processes: not any(map(is_running, processes)), 30)
            server.start(urlsplit(server.url).port)
        gate.touch()
        assert api.ended(job)["state"] == "done"
        # Django complains of a request whose client left just as the server stopped.
        lines = [
            line for line in server.log.read_text().splitlines() if "RequestAborted" not in line
        ]
        assert "Traceback" not in "".join(lines)


def test_a_killed_web_process_or_worker_comes_back(toy_api):
    child = psutil.Process(toy_api.ended(start(toy_api))["report"]["pid"])
    for process in (toy_api.server.web_process(), child.parent()):
        process.kill()
    eventually(lambda: not is_running(child))
    assert toy_api.ended(start(toy_api))["state"] == "done"
    assert toy_api.call("GET", "/healthz").status == 200


def test_a_port_in_use_is_one_line(toy_server):
    port = str(urlsplit(toy_server.url).port)
    assert "Address already in use" in toy_server.aisafe("serve", "--port", port)["error"]


def test_a_worker_alone_announces_itself_and_stops_cleanly(toy_server):
    command = [*TOY_AISAFE, "worker", "--workers", "1", "--json"]
    with subprocess.Popen(command, env=toy_server.env, stdout=subprocess.PIPE) as worker:
        announced = worker.stdout.readline()
        worker.terminate()
    assert (announced, worker.returncode) == (b'{"workers": 1}\n', 0)


def test_state_is_closed_to_other_system_users(toy_server):
    for name in ("secret-key", "database", "files", "scratch", "cache"):
        assert stat.S_IMODE((toy_server.home / name).stat().st_mode) & 0o077 == 0


def test_an_unknown_host_name_is_refused_with_the_remedy(toy_api):
    answer = toy_api.call("GET", "/", headers={"Host": "other.invalid"})
    assert answer.status == 400
    assert b"AISAFE_ALLOWED_HOSTS" in answer.body


def test_a_websocket_to_no_route_is_refused(toy_api):
    handshake = {
        "Connection": "Upgrade",
        "Upgrade": "websocket",
        "Origin": toy_api.server.url,
        "Sec-WebSocket-Version": "13",
        "Sec-WebSocket-Key": "dGhlIHNhbXBsZSBub25jZQ==",
    }
    assert toy_api.call("GET", "/ws/nothing/", headers=handshake).status == 403


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("import aisafe_web.main", {"django", "numpy"}),
        ("import aisafe_web.asgi, aisafe_web.urls", {"torch", "cv2", "av", "numpy"}),
    ],
)
def test_the_command_and_the_web_process_import_nothing_heavy(code, unwanted):
    command = [sys.executable, "-c", f"{code}, sys; print(*sys.modules)"]
    loaded = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert unwanted.isdisjoint(loaded)
