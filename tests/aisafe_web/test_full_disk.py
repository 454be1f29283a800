"""A small disk of the test's own, mounted where only the servers see it, fills up."""

import subprocess
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import pytest

from tests.aisafe_web.backing import Seaweed
from tests.aisafe_web.serving import TOY_AISAFE, TUS, Server, eventually
from tests.aisafe_web.test_nothing_lost import PART
from tests.aisafe_web.test_workers import start


class SmallDisk:
    def __init__(self, path):
        self.path = path
        path.mkdir()

    def __enter__(self):
        hold = [
            "unshare",
            "-rm",
            "sh",
            "-c",
            'mount -t tmpfs -o size=96m tmpfs "$0" && echo && cat',
        ]
        self._holder = subprocess.Popen([*hold, self.path], stdin=-1, stdout=-1)
        if not self._holder.stdout.readline():
            self._holder.communicate()
            pytest.skip("This needs Linux with user namespaces.")
        target = f"--target={self._holder.pid}"
        self.enter = ("nsenter", target, "-U", "-m", "--preserve-credentials")
        return self

    def __exit__(self, *_):
        self._holder.communicate()

    @contextmanager
    def full(self):
        filler = Path(f"/proc/{self._holder.pid}/root{self.path}/filler")
        with filler.open("wb", buffering=0) as file, suppress(OSError):
            while True:
                file.write(bytes(2**20))
        yield
        filler.unlink()


@pytest.fixture(params=["embedded", "scaled out"])
def cramped(request, tmp_path):
    """A server whose home is on the small disk, as is the S3 server's data if there is one."""
    with ExitStack() as stack:
        disk, settings = stack.enter_context(SmallDisk(tmp_path / "disk")), {}
        if request.param == "scaled out":
            backing = request.getfixturevalue("backing")
            settings = backing.fresh_settings(stack.enter_context(Seaweed(disk.path, disk.enter)))
            settings["S3_BUCKET"] = "ping"  # a new one would take this young server 15 s
        server = Server(disk.path / "home", (*disk.enter, *TOY_AISAFE), **settings)
        server.log = tmp_path / "log"
        yield disk, stack.enter_context(server).api("owner")


def test_a_full_disk_is_named_and_earlier_results_stay_whole(cramped):
    disk, api = cramped
    earlier = api.ended(start(api, b"kept " * 2000))
    greedy = api.ended(start(api, act="fill_disk"))
    assert (greedy["state"], greedy["files"]) == ("failed", [])
    assert "disk is full" in greedy["error"]

    size = 2**20
    url = api.call("POST", "/api/uploads/", headers=TUS | {"Upload-Length": str(size)}).json()[
        "url"
    ]

    def send():
        return api.call("PATCH", url, bytes(size), PART | {"Upload-Offset": "0"})

    with disk.full():
        refused = send()
        assert (refused.status, "full" in refused.json()["error"]) == (507, True)
        assert api.call("GET", url).status == 409
        assert api.call("GET", earlier["files"][0]["url"]).body == b"KEPT " * 2000
        assert api.call("GET", "/api/jobs/").json()["count"] == 2
        eventually(lambda: api.call("DELETE", f"/api/jobs/{greedy['id']}/").status == 204)
    eventually(lambda: send().status == 204)
    assert api.ended(start(api))["state"] == "done"
